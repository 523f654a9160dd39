//! Puts a coroutine's frame inside its caller's, on the front end's word, and says why when it cannot.

use stats_runtime::{remark, rewrite};

use crate::ir::{Function, Instruction, Op};

const DEBUG_TYPE: &str = "coro-annotation-elide";

pub fn run(function: &mut Function, file: &str) {
    for call in &mut function.body {
        // LLVM's word for a coroutine whose frame can still grow is "presplit". Here, every coroutine's can.
        elide(call, &function.name, function.is_coroutine, file);
    }
}

/// Number of frames put inside their caller's
#[rewrite(group = DEBUG_TYPE, name = "NUM_ELIDED", better = higher, describe = call)]
fn elide(call: &mut Instruction, caller: &str, caller_presplit: bool, file: &str) -> bool {
    let Op::CoroNew { callee, elide_safe, on_stack: false } = &call.op else { return false };
    if !(caller_presplit && *elide_safe) {
        remark!(
            missed, pass: DEBUG_TYPE, name: "CoroAnnotationElide",
            loc: (file, call.at.line, call.at.column),
            "'{callee}' not elided in '{caller}' \
             (caller_presplit={caller_presplit}, elide_safe_attr={elide_safe_attr})",
            elide_safe_attr = elide_safe,
        );
        return false;
    }
    remark!(
        passed, pass: DEBUG_TYPE, name: "CoroAnnotationElide",
        loc: (file, call.at.line, call.at.column),
        "'{callee}' elided in '{caller}'",
    );
    call.move_to_stack();
    true
}
