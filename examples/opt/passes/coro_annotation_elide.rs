//! Puts a coroutine's frame inside its caller's, on the front end's word, and says why when it cannot.

use stats_runtime::{Counter, remark, statistic};

use crate::ir::{Function, Op};

const DEBUG_TYPE: &str = "coro-annotation-elide";

/// Number of frames put inside their caller's
#[statistic(group = DEBUG_TYPE, better = higher)]
static NUM_ELIDED: Counter;

pub fn run(function: &mut Function, file: &str) {
    // LLVM's word for a coroutine whose frame can still grow. Here, every coroutine's can.
    let caller_presplit = function.is_coroutine;
    let caller = &function.name;

    for call in &mut function.body {
        let Op::CoroNew { callee, elide_safe, on_stack: false } = &call.op else { continue };
        if caller_presplit && *elide_safe {
            if !NUM_ELIDED.allow_with(|| &*call) {
                continue;
            }
            remark!(
                passed, pass: DEBUG_TYPE, name: "CoroAnnotationElide",
                loc: (file, call.at.line, call.at.column),
                "'{callee}' elided in '{caller}'",
            );
            call.move_to_stack();
        } else {
            remark!(
                missed, pass: DEBUG_TYPE, name: "CoroAnnotationElide",
                loc: (file, call.at.line, call.at.column),
                "'{callee}' not elided in '{caller}' \
                 (caller_presplit={caller_presplit}, elide_safe_attr={elide_safe_attr})",
                elide_safe_attr = elide_safe,
            );
        }
    }
}
