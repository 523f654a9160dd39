//! Whether two sides stand for the same work.

use crate::dataset::Coverage;

pub fn warnings(base: Coverage, new: Coverage) -> Vec<String> {
    let [base, new] = [base, new].map(with_unfinished_as_lost);
    let merged = [("processes", base.processes, new.processes), ("scopes", base.scopes, new.scopes)];
    let unequal = merged.into_iter().filter(|(_, before, after)| before != after).map(|(what, before, after)| {
        format!(
            "the sides merged different numbers of {what}: {before} in the base, {after} in the new. \
             Sums may differ for that reason alone"
        )
    });
    unequal.chain((base.lost > Some(0) || new.lost > Some(0)).then(|| losses(base, new))).collect()
}

/// Why the sides cannot be judged, if one lost more processes than the other.
pub fn unequal_losses(base: Coverage, new: Coverage) -> Option<String> {
    let [base, new] = [base, new].map(with_unfinished_as_lost);
    let are_unequal = match (base.lost, new.lost) {
        (Some(before), Some(after)) => before != after,
        // The side that does not say may have lost as many, unless it merged more.
        (None, lost) => lost > Some(0) && new.processes < base.processes,
        (lost, None) => lost > Some(0) && base.processes < new.processes,
    };
    are_unequal.then(|| losses(base, new))
}

/// What such a process counted depends on when it was stopped.
fn with_unfinished_as_lost(side: Coverage) -> Coverage {
    let lost =
        if side.unfinished > 0 { Some(side.lost.unwrap_or(0).saturating_add(side.unfinished)) } else { side.lost };
    Coverage { lost, processes: side.processes.saturating_sub(side.unfinished), ..side }
}

fn losses(base: Coverage, new: Coverage) -> String {
    let [before, after] = [base, new].map(|side| side.lost.map_or("an unknown number".into(), |lost| lost.to_string()));
    format!(
        "processes were lost: {before} in the base, {after} in the new. \
         Each began, and was killed or aborted or had not ended, so what it counted is missing or unfinished"
    )
}
