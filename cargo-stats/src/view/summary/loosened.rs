//! Clauses that say how a change has made the gate ask less.

use std::collections::{BTreeMap, BTreeSet};

use super::report::{ComparisonRole, Report};
use crate::gate::loosening::Loosening;
use crate::gate::pairing::pieces::{Fate, Mismatch, Piece};
use crate::gate::pairing::{Change, Sides};
use crate::gate::{Assessment, Fault, Outcome, is_failure};
use crate::view::failures::reason;
use crate::view::spell::{self, counted};

/// Whether a fault is that the gate would see less from now on, rather than that a number moved.
pub(super) fn is_about_judging(fault: &Fault) -> bool {
    matches!(fault, Fault::Gone | Fault::LostIn(_) | Fault::Redeclared(_))
}

/// For the inputs and statistics whose removal was saved or accepted.
pub(super) fn by_losses(assessment: &Assessment<'_>, report: &Report<'_>) -> Vec<String> {
    let is_saved = report.role == ComparisonRole::Saved;
    let gone = assessment.pieces.iter().filter(|piece| piece.fate == Fate::GoneInput);
    let gone: Vec<_> = gone.filter(|piece| is_saved || !is_failure(report.policy, piece)).map(|it| &it.name).collect();
    let faults = assessment.judgements.iter().filter_map(|judgement| match &judgement.outcome {
        Outcome::Fails(Fault::Gone) if is_saved => Some((&judgement.change, "no longer in the baseline".into())),
        Outcome::Fails(fault) if is_saved && is_about_judging(fault) => {
            Some((&judgement.change, reason(&judgement.change, fault)))
        }
        Outcome::Accepted(fault) if is_about_judging(fault) => {
            Some((&judgement.change, reason(&judgement.change, fault)))
        }
        _ => None,
    });
    let fails_now = |piece: &&Piece| is_saved && matches!(piece.fate, Fate::Unexplained(Mismatch::FailsNow(_)));
    let failing: Vec<_> = assessment.pieces.iter().filter(fails_now).map(|it| &it.name).collect();
    let most = report.most(3);
    let failing =
        (!failing.is_empty()).then(|| format!("{}: now fails, so it is not judged", spell::list(failing, most)));
    removed_inputs(&gone, most).into_iter().chain(failing).chain(grouped(faults, most)).collect()
}

pub fn removed_inputs(names: &[impl AsRef<str>], most: usize) -> Option<String> {
    let inputs = counted(names.len(), "input was", "inputs were");
    (!names.is_empty()).then(|| format!("{inputs} removed: {}", spell::list(names, most)))
}

/// For what the flags and rules no longer ask. Each clause names at most `most` statistics.
pub fn by_settings(found: &[(&Change<'_>, Loosening)], most: usize) -> Vec<String> {
    let clause = |change: &Change<'_>, loosening: &Loosening| match loosening {
        Loosening::Ignored(rule) => format!("now ignored, by {rule}"),
        Loosening::Unjudged => "no longer judged".into(),
        Loosening::OtherDirection => "may now move in a direction that used to fail".into(),
        Loosening::Tolerance(Sides { base, new }) => {
            format!("the tolerance was {}, and is now {}", base.in_words(), new.in_words())
        }
        Loosening::CaseTolerance(before, now) => {
            let now = now.as_ref().map_or("off".into(), |now| now.in_words());
            format!("the tolerance for each input was {}, and is now {now}", before.in_words())
        }
        Loosening::Limit(key, before, now) => {
            let now = now.as_ref().map_or("gone".into(), |now| spell::exact(now, change.scale()));
            format!("the limit `{key}` was {}, and is now {now}", spell::exact(before, change.scale()))
        }
    };
    grouped(found.iter().map(|(change, loosening)| (*change, clause(change, loosening))), most)
}

/// One clause for all the statistics of which the same is said.
fn grouped<'a>(clauses: impl Iterator<Item = (&'a Change<'a>, String)>, most: usize) -> Vec<String> {
    let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
    for (change, clause) in clauses {
        groups.entry(clause).or_default().insert(&change.statistic.key);
    }
    groups.into_iter().map(|(clause, keys)| format!("{}: {clause}", spell::list(keys, most))).collect()
}
