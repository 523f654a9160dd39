//! Removes a `retain` and its `release` when nothing between them could free the object.

use crate::ir::{Function, Instruction, Op};

#[stats_runtime::statistic(group = "objc-arc")]
mod stats {
    use stats_runtime::{Counter, statistic};

    /// Number of retain+release pairs eliminated
    #[statistic(better = higher)]
    pub static NUM_PAIRS_ELIMINATED: Counter;
    /// Number of retains before optimization
    pub static NUM_RETAINS_BEFORE: Counter;
    /// Number of releases before optimization
    pub static NUM_RELEASES_BEFORE: Counter;
    /// Number of retains after optimization
    pub static NUM_RETAINS_AFTER: Counter;
    /// Number of releases after optimization
    pub static NUM_RELEASES_AFTER: Counter;
}

enum When {
    Before,
    After,
}

pub fn run(function: &mut Function) {
    // Gathering is a walk of its own, so it is skipped unless someone will see the numbers.
    if stats_runtime::is_active() {
        gather_statistics(function, When::Before);
    }
    remove_pairs(function);
    if stats_runtime::is_active() {
        gather_statistics(function, When::After);
    }
}

fn gather_statistics(function: &Function, when: When) {
    let (retains, releases) = match when {
        When::Before => (&stats::NUM_RETAINS_BEFORE, &stats::NUM_RELEASES_BEFORE),
        When::After => (&stats::NUM_RETAINS_AFTER, &stats::NUM_RELEASES_AFTER),
    };
    for instruction in &function.body {
        match instruction.op {
            Op::Retain => retains.inc(),
            Op::Release => releases.inc(),
            _ => {}
        }
    }
}

fn remove_pairs(function: &mut Function) {
    let mut kept: Vec<Instruction> = Vec::new();
    for instruction in function.body.drain(..) {
        match matching_retain(&kept, &instruction) {
            Some(retain) if stats::NUM_PAIRS_ELIMINATED.allow_with(|| &instruction) => _ = kept.remove(retain),
            _ => kept.push(instruction),
        }
    }
    function.body = kept;
}

fn matching_retain(earlier: &[Instruction], release: &Instruction) -> Option<usize> {
    if release.op != Op::Release {
        return None;
    }
    let is_match = |instruction: &Instruction| instruction.op == Op::Retain && instruction.operands == release.operands;
    let nearest = earlier.iter().rposition(|instruction| is_match(instruction) || may_release(&instruction.op))?;
    is_match(&earlier[nearest]).then_some(nearest)
}

/// Any release counts, since two values may be one object.
fn may_release(op: &Op) -> bool {
    matches!(op, Op::Release | Op::Call { .. } | Op::CoroResume | Op::Yield)
}
