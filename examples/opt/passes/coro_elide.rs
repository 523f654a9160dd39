//! Moves a coroutine's frame off the heap when its handle does not escape.

use stats_runtime::{Counter, remark, statistic};

use crate::ir::{Function, Instruction, Op};

/// The # of coroutine get elided.
#[statistic(group = "coro-elide", name = "NumOfCoroElided", better = higher)]
static NUM_ELIDED: Counter;

pub fn run(function: &mut Function, file: &str) {
    let mut rest = &mut function.body[..];
    while let [instruction, later @ ..] = rest {
        rest = later;
        let Instruction { result: Some(handle), op: Op::CoroNew { on_stack: false, .. }, at, .. } = &*instruction
        else {
            continue;
        };
        if let Some(why) = escape(handle, rest) {
            remark!(missed, pass: "coro-elide", name: "Escapes", loc: (file, at.line, at.column),
                "%{handle} stays on the heap: {why}");
        } else if NUM_ELIDED.allow_with(|| &*instruction) {
            remark!(passed, pass: "coro-elide", name: "Elided", loc: (file, at.line, at.column),
                "%{handle} moved to the stack");
            instruction.move_to_stack();
        }
    }
}

/// A handle stays put if it is only resumed, and is destroyed before the function returns or suspends.
fn escape(handle: &str, later: &[Instruction]) -> Option<&'static str> {
    for instruction in later {
        match instruction.op {
            Op::CoroDestroy if instruction.uses(handle) => return None,
            Op::CoroResume => {}
            Op::Yield => return Some("it is alive across a yield"),
            _ if instruction.uses(handle) => return Some("it is handed on"),
            _ => {}
        }
    }
    Some("it is never destroyed")
}
