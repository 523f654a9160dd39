//! The gate: the one way from two datasets, the *base* and the *new side*, to a verdict.
//!
//! A *number* is one value that can be judged. A counter has one, and a keyed statistic has one for each key. A *piece*
//! is a unit of work, such as an input. A *line* is a loss that someone has accepted, with `--accept` or
//! `Stats-Accept:`.
//!
//! Each stage has a file, and hands plain data to the next:
//!
//! | Stage | Question | Answer |
//! | --- | --- | --- |
//! | `folders`, `renames` | Which statistics and inputs only have a new name? | `Rename` |
//! | `pairing` | Which work do both sides have, and what did each number do over it? | `Piece`, `Change` |
//! | `demand` | What do the flags, rules and declarations ask of this number? | `Demand` |
//! | `doubts` | Is there a reason not to trust the number? | A sentence |
//! | `movement`, `limits` | Did it move too far, or pass a limit? | `Movement`, `Outcome` |
//! | `allowance` | How much of that has someone accepted? | `Remainder` |
//! | `advice` | Which lines would accept the rest? | `Advice` |
//! | `lag` | What would saving the base again add to it? | `Lag` |
//! | `verdict` | What do all the pieces and numbers come to? | `Verdict` |
//!
//! `stages` takes one number through these. For a number that varies from run to run, `repeats` replaces `movement` and
//! `allowance`. If a file can be read in two ways, `interpretations` makes the second, which must give the same
//! verdict.
//!
//! Three files decide no verdict. `loosening` tells the reviewer where a change asks less of a number than before,
//! `harm` ranks the failures, and `warnings` words what had no effect.

mod acceptance;
mod advice;
mod allowance;
mod demand;
mod doubts;
pub mod folders;
pub mod harm;
mod interpretations;
mod judgement;
mod lag;
mod limits;
pub mod loosening;
mod movement;
pub mod pairing;
mod policy;
pub mod renames;
mod repeats;
pub mod rules;
pub mod rules_file;
mod stages;
mod tolerance;
mod verdict;
mod warnings;

use std::collections::BTreeSet;
use std::mem::discriminant;

use anyhow::{Result, bail};
use regex::Regex;

pub use self::acceptance::Acceptance;
pub use self::doubts::why_unsteady;
pub use self::judgement::{Estimate, Fault, Judgement, Outcome, Redeclaration};
pub use self::lag::Lag;
use self::pairing::cases::PairedCases;
use self::pairing::pieces::Piece;
use self::pairing::{Change, Pairing, Sides};
pub use self::policy::Policy;
use self::renames::Rename;
pub use self::tolerance::{CaseTolerance, Tolerance};
pub use self::verdict::{Passed, Verdict, is_failure};
pub use self::warnings::Idle;
use crate::dataset::Dataset;

/// The verdict, and all that explains it.
pub struct Assessment<'a> {
    pub verdict: Verdict,
    /// The pieces of work that are new, gone, failed or otherwise notable. Those that were simply compared are left
    /// out.
    pub pieces: Vec<Piece>,
    /// One for each number, by group and key.
    pub judgements: Vec<Judgement<'a>>,
    /// The same numbers, without the directions that the rules give them.
    changes: Vec<Change<'a>>,
    pub cases: PairedCases<'a>,
    /// Some work is left to compare. If none is, the numbers mean nothing.
    pub has_work: bool,
    pub warnings: Vec<String>,
    /// Why the sides do not stand for the same work, if they do not. The verdict is then undecided.
    pub missing_work: Option<String>,
    /// A sentence for each rule that would tighten the gate, but matches nothing. The verdict is then undecided.
    pub idle_rules: Vec<String>,
    /// A sentence for each shared rule and each line that had no effect here.
    pub idle_here: BTreeSet<(Idle, String)>,
    pub renames: Vec<Rename>,
    pub lag: Lag,
    /// The lines that would accept what failed. No line can accept a broken `min` or `max`.
    pub advice: Vec<Acceptance>,
}

impl Assessment<'_> {
    /// The key that the base has for a statistic of the new side.
    pub fn key_in_base<'k>(&'k self, key: &'k str) -> &'k str {
        self.renames.iter().find(|it| !it.is_input && it.names.new == key).map_or(key, |it| &it.names.base)
    }

    /// Whether all the work is there, and no number has a direction or a limit.
    pub fn has_nothing_to_judge(&self) -> bool {
        self.missing_work.is_none()
            && matches!(self.verdict, Verdict::Undecided(_))
            && self.judgements.iter().all(|it| matches!(it.outcome, Outcome::Unjudged))
    }
}

/// Judges the new side against the base. It removes from both datasets what cannot be compared.
///
/// `selection` is `--case`, which narrows the numbers to those of some cases.
pub fn judge<'a>(policy: &Policy, sides: Sides<&'a mut Dataset>, selection: Option<&Regex>) -> Result<Assessment<'a>> {
    if let Some(repetition) = sides.as_ref().into_iter().find_map(|side| side.notes.repetition()) {
        bail!("{repetition}");
    }
    let interpretations = interpretations::others(sides.as_ref().map(|side| &**side));
    let mut assessment = judge_as_read(policy, sides, selection)?;
    for mut interpretation in interpretations {
        let other = judge_as_read(policy, interpretation.sides.as_mut(), selection)?.verdict;
        if !matches!(assessment.verdict, Verdict::Undecided(_))
            && discriminant(&other) != discriminant(&assessment.verdict)
        {
            assessment.verdict = Verdict::Undecided(interpretation.doubt);
            assessment.advice.clear();
        }
    }
    Ok(assessment)
}

/// Whether any work is left to compare, once the pieces that cannot be compared have been removed.
fn has_work(pieces: &[Piece], compared: Sides<&Dataset>, has_selection: bool) -> bool {
    let is_nothing_removed = !pieces.iter().any(|piece| piece.fate.is_left_out());
    let has_cases = compared.into_iter().any(|side| !side.cases.is_empty());
    let has_work_outside_cases = |side: &Dataset| side.coverage.processes > 0 && !side.coverage.has_unmarked_cases;
    is_nothing_removed || has_cases || !has_selection && compared.into_iter().all(has_work_outside_cases)
}

fn judge_as_read<'a>(
    policy: &Policy,
    mut sides: Sides<&'a mut Dataset>,
    selection: Option<&Regex>,
) -> Result<Assessment<'a>> {
    let open_end = sides.as_ref().into_iter().find_map(|side| side.notes.open_end.clone());
    folders::align(sides.as_mut().map(|side| &mut **side));
    let trusts_names = policy.is_for_history || policy.allows_lost;
    let of_folders = || if trusts_names { None } else { folders::doubt(sides.as_ref().map(|side| &**side)) };
    // A base that a later run could not replace is still a base, but one that lacks a shard is not.
    let outdated = sides.new.notes.outdated().or(sides.base.notes.unsaved_shard.clone());
    let reservation = open_end.or(outdated).or_else(of_folders);
    let renames = renames::apply(sides.as_mut().map(|side| &mut **side), Some(policy));
    let pairing = pairing::pair(sides, selection, policy.looks_at_cases())?;
    let judgements = stages::judge_all(policy, &pairing);
    let Pairing { pieces, compared, changes, cases, mut warnings, .. } = pairing;

    let idle = warnings::idle_rules(policy, &judgements);
    warnings.extend(judgements.iter().filter_map(|judgement| judgement.caveat.clone()));
    warnings.extend(idle.harmless);
    warnings.extend(warnings::normal_failures(&pieces));
    warnings.dedup();
    let idle_lines = warnings::idle_lines(policy, &pieces, &judgements).into_iter().map(|it| (Idle::Line, it));
    let idle_here = idle_lines.chain(idle.shared).collect();

    let has_work = has_work(&pieces, compared, selection.is_some());
    let lag = Lag::of(policy, &pieces, &judgements, &cases, &renames);
    let verdict = verdict::settle(policy, &pieces, &judgements, has_work, &idle.tightening, lag, reservation);
    let missing_work = pieces.iter().find_map(|piece| verdict::doubt_about(policy, piece));
    // With no work left, no line could make it pass.
    let can_accept = has_work && matches!(verdict, Verdict::Failed);
    let advice = if can_accept { advice::for_run(policy, &pieces, &judgements) } else { Vec::new() };
    let idle_rules = idle.tightening;
    Ok(Assessment {
        verdict,
        pieces,
        judgements,
        changes,
        cases,
        has_work,
        warnings,
        missing_work,
        idle_rules,
        idle_here,
        renames,
        lag,
        advice,
    })
}
