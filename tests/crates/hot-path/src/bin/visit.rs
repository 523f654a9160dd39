//! The shape of a real pass: it visits nested functions, and opens a named scope for each.
//!
//! `visit TREES COUNTERS NAMES` walks that many trees, and prints how many visits it made. A tree is four deep, and a
//! visit updates 15 of 166 counters, and the same 15 again after each child.
//!
//! - `COUNTERS` is `same` if every visit updates the same 15, or `different`.
//! - `NAMES` is `recurring` if every tree has the same functions, or `new` if every visit is a new case.

use std::env;
use std::hint::black_box;

use stats_runtime::{Counter, ENABLED, Scope, statistic};

const DEPTH: u32 = 4;
const CHILDREN: usize = 4;
const VISITS_IN_A_TREE: usize = (CHILDREN.pow(DEPTH) - 1) / (CHILDREN - 1);
const DECLARED: usize = 166;
const UPDATED: usize = 15;

/// Declares the same counters in each pass. `PASSES` lists them.
macro_rules! passes {
    ($($pass:ident)*, $counters:tt) => {
        $(mod $pass { counters! $counters; })*
        const PASSES: &[&[&Counter]] = &[$($pass::ALL),*];
    };
}

macro_rules! counters {
    ($($name:ident)*) => {
        use stats_runtime::{Counter, statistic};
        $(#[statistic] static $name: Counter;)*
        pub const ALL: &[&Counter] = &[$(&$name),*];
    };
}

passes!(
    arrays branches classes exports folding imports inlining literals loops members switches,
    (ADDED COMBINED DELETED EXPANDED FLATTENED HOISTED INVERTED LOWERED MERGED NARROWED RENAMED REORDERED SHORTENED
        SKIPPED UNWRAPPED)
);

#[statistic]
static FIXPOINTS: Counter;

struct Pass {
    counters: [&'static Counter; DECLARED],
    has_same_counters: bool,
    names: Vec<String>,
    visits: usize,
    updates: usize,
}

impl Pass {
    fn visit(&mut self, depth: u32) {
        let first = if self.has_same_counters { 0 } else { self.visits * 37 };
        let scope = Scope::named(black_box(&self.names[self.visits % self.names.len()]));
        let _entered = scope.enter();
        self.visits += 1;
        self.update(first);
        if depth < DEPTH {
            for _ in 0..CHILDREN {
                self.visit(depth + 1);
                self.update(first);
            }
        }
    }

    /// The counters lie far apart, as those that one function happens to fire do.
    #[inline(never)]
    fn update(&mut self, first: usize) {
        for step in 0..UPDATED {
            black_box(self.counters[(first + step * 11) % DECLARED]).inc();
        }
        self.updates += UPDATED;
    }
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [trees, counters, names] = &arguments[..] else { panic!("usage: visit TREES COUNTERS NAMES") };
    let trees: usize = trees.parse().unwrap();
    let has_same_counters = match counters.as_str() {
        "same" => true,
        "different" => false,
        other => panic!("`{other}` is neither `same` nor `different`"),
    };
    let functions = match names.as_str() {
        "recurring" => VISITS_IN_A_TREE,
        "new" => VISITS_IN_A_TREE * trees,
        other => panic!("`{other}` is neither `recurring` nor `new`"),
    };

    let mut pass = Pass {
        counters: [&PASSES.concat()[..], &[&FIXPOINTS]].concat().try_into().unwrap(),
        has_same_counters,
        names: (0..functions).map(|index| format!("function_{index}")).collect(),
        visits: 0,
        updates: 0,
    };
    for _ in 0..trees {
        pass.visit(1);
    }
    let counted: u64 = pass.counters.iter().map(|counter| counter.get()).sum();
    assert_eq!(counted, if ENABLED { pass.updates as u64 } else { 0 });
    println!("{}", pass.visits);
}
