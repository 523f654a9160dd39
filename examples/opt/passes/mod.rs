//! The passes. Each shows one way to use the library.
//!
//! | Pass | Shows |
//! | --- | --- |
//! | [`coro_elide`] | One counter, with a direction that a gate can judge, and remarks that explain it |
//! | [`sroa`] | A module of counters and maxima, and a walk that runs only when statistics are on |
//! | [`inline_cost`] | A struct of statistics for each call, printed on request in any build |
//! | [`coro_annotation_elide`] | `#[rewrite]`, and remarks that say why |
//! | [`objc_arc`] | Counters picked by reference, and gathered only when someone is looking |

mod coro_annotation_elide;
mod coro_elide;
mod inline_cost;
mod objc_arc;
mod sroa;

use std::str::FromStr;

use rayon::prelude::*;
use stats_runtime::{Scope, case};

use crate::ir::{Function, Module};

#[derive(Clone, Copy, Debug)]
pub enum Pass {
    InlineCost,
    Sroa,
    CoroAnnotationElide,
    CoroElide,
    ObjcArc,
}

impl Pass {
    /// Inlining comes first, since it shows the others what a call would hide.
    pub const ALL: [Self; 5] =
        [Self::InlineCost, Self::Sroa, Self::CoroAnnotationElide, Self::CoroElide, Self::ObjcArc];

    pub fn name(self) -> &'static str {
        match self {
            Self::InlineCost => "inline-cost",
            Self::Sroa => "sroa",
            Self::CoroAnnotationElide => "coro-annotation-elide",
            Self::CoroElide => "coro-elide",
            Self::ObjcArc => "objc-arc",
        }
    }

    pub fn run(self, module: &mut Module, print_inline_cost: bool) {
        match self {
            Self::InlineCost => {
                // Callees are read from a copy, so no result depends on which thread got there first.
                let original = module.clone();
                let calls: Vec<_> = in_parallel(&mut module.functions, |caller| inline_cost::run(caller, &original));
                if print_inline_cost {
                    calls.iter().flatten().for_each(inline_cost::print);
                }
            }
            Self::Sroa => in_parallel(&mut module.functions, sroa::run),
            Self::CoroAnnotationElide => {
                in_parallel(&mut module.functions, |caller| coro_annotation_elide::run(caller, &module.file))
            }
            Self::CoroElide => in_parallel(&mut module.functions, |function| coro_elide::run(function, &module.file)),
            Self::ObjcArc => in_parallel(&mut module.functions, objc_arc::run),
        }
    }
}

impl FromStr for Pass {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let pass = Self::ALL.into_iter().find(|pass| pass.name() == name);
        pass.ok_or_else(|| format!("unknown pass `{name}`: choose from {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// Makes each function a case. Collects the results in the order of the functions.
fn in_parallel<T: Send, C: FromParallelIterator<T>>(
    functions: &mut [Function],
    pass: impl Fn(&mut Function) -> T + Sync,
) -> C {
    // The totals see every thread anyway. This puts the workers' cases inside the caller's case or `capture`.
    let scope = Scope::current();
    functions.par_iter_mut().map(|function| scope.run(|| case(function.name.clone(), || pass(function)))).collect()
}
