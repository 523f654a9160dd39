//! Moves a coroutine's frame off the heap when its handle does not escape.

use stats_runtime::{Counter, statistic};

use crate::ir::{Function, Instruction, Op};

/// The # of coroutine get elided.
#[statistic(group = "coro-elide", name = "NumOfCoroElided", better = higher)]
static NUM_ELIDED: Counter;

pub fn run(function: &mut Function) {
    let mut rest = &mut function.body[..];
    while let [instruction, later @ ..] = rest {
        rest = later;
        let (Some(handle), Op::CoroNew { on_stack, .. }) = (&instruction.result, &mut instruction.op) else { continue };
        if !*on_stack && !escapes(handle, rest) {
            *on_stack = true;
            NUM_ELIDED.inc();
        }
    }
}

/// A handle stays put if it is only resumed, and is destroyed before the function returns or suspends.
fn escapes(handle: &str, later: &[Instruction]) -> bool {
    for instruction in later {
        match instruction.op {
            Op::CoroDestroy if instruction.uses(handle) => return false,
            Op::CoroResume => {}
            Op::Yield => return true,
            _ if instruction.uses(handle) => return true,
            _ => {}
        }
    }
    true
}
