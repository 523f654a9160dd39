//! Finds the first step that fails, such as a commit, among steps of which some cannot be judged.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use anyhow::Result;

pub enum FirstFailure {
    /// The last step holds.
    Nothing,
    /// The last of these fails, the one before them holds, and the rest cannot be judged.
    Among(RangeInclusive<usize>),
    /// None of these, which are the last, can be judged, and the one before them holds.
    Unknown(RangeInclusive<usize>),
}

/// The first step holds. `fails` gives `None` for one that cannot be judged.
pub fn first_failing(
    steps: RangeInclusive<usize>,
    mut fails: impl FnMut(usize) -> Result<Option<bool>>,
) -> Result<FirstFailure> {
    let (mut holding, last) = steps.into_inner();
    let mut failing = last + 1;
    let mut skipped = BTreeSet::new();
    let mut next = Some(last);
    while let Some(step) = next {
        match fails(step)? {
            Some(true) => failing = step,
            Some(false) => holding = step,
            None => _ = skipped.insert(step),
        }
        // Steps that cannot be judged come in stretches, so try the middle of the widest gap next.
        let known: Vec<_> =
            [holding].into_iter().chain(skipped.range(holding..failing).copied()).chain([failing]).collect();
        next = known
            .windows(2)
            .filter(|gap| gap[1] - gap[0] > 1)
            .max_by_key(|gap| gap[1] - gap[0])
            .map(|gap| (gap[0] + gap[1]) / 2);
    }
    Ok(if holding == last {
        FirstFailure::Nothing
    } else if failing > last {
        FirstFailure::Unknown(holding + 1..=last)
    } else {
        FirstFailure::Among(holding + 1..=failing)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_takes_few_trials_and_blames_no_broken_commit() {
        for guilty in 1..=100 {
            for broken in [0..0, 40..43, 98..101] {
                let mut trials = 0;
                let finding = first_failing(0..=100, |commit| {
                    trials += 1;
                    Ok((!broken.contains(&commit)).then_some(commit >= guilty))
                });
                let first = if broken.contains(&guilty) || guilty == broken.end { broken.start } else { guilty };
                match finding.unwrap() {
                    FirstFailure::Among(found) => {
                        assert_eq!(found, first..=if broken.contains(&guilty) { broken.end } else { guilty })
                    }
                    FirstFailure::Unknown(found) => assert!(found == (98..=100) && guilty >= 98),
                    FirstFailure::Nothing => panic!("{guilty} was missed"),
                }
                assert!(trials <= 8 + 2 * broken.len(), "{trials} trials for {guilty}");
            }
        }
    }
}
