//! How far a baseline has fallen behind the new side. If a gain is not saved, a later change can lose it and still
//! pass.

use std::collections::BTreeSet;

use super::judgement::Judgement;
use super::pairing::cases::PairedCases;
use super::pairing::pieces::Piece;
use super::pairing::runs;
use super::policy::Policy;
use super::renames::Rename;

/// How many things of each kind saving the baseline again would update.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Lag {
    /// The statistics that gained more than their tolerance.
    pub gains: usize,
    /// The judged statistics that the base does not have.
    pub statistics: usize,
    /// The inputs that are new, or that failed in the base.
    pub inputs: usize,
    /// The statistics and inputs that were renamed. A rename is recognized only while the values stay the same, so it
    /// must be saved before they change.
    pub renames: usize,
}

impl Lag {
    pub fn of(
        policy: &Policy,
        pieces: &[Piece],
        judgements: &[Judgement<'_>],
        cases: &PairedCases<'_>,
        renames: &[Rename],
    ) -> Self {
        // No baseline holds what varies, or what depends on the machine.
        let would_be_saved = |Judgement { change, is_watched, rules, .. }: &&Judgement<'_>| {
            let is_judged = *is_watched || rules.iter().any(|at| policy.rules[*at].has_limit());
            is_judged && !change.is_noisy && !change.statistic.is_measured() && !runs::varies(change, cases).new
        };
        let count = |is_counted: fn(&Judgement<'_>) -> bool| {
            let counted = judgements.iter().filter(|it| is_counted(it)).filter(would_be_saved);
            counted.map(|it| &it.change.statistic.key).collect::<BTreeSet<_>>().len()
        };
        Self {
            gains: count(|it| it.has_gained),
            statistics: count(|it| it.change.is_unsaved.base && !it.has_gained),
            inputs: pieces.iter().filter(|piece| piece.fate.is_newcomer()).count(),
            renames: renames.len(),
        }
    }

    pub fn is_none(self) -> bool {
        self == Self::default()
    }
}
