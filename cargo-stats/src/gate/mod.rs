//! The one way from two datasets to a verdict.
//!
//! `pairing` says what became of each piece of work, and lines the numbers up. `policy` judges each number, less
//! what is accepted. `account` enters them all,
//! and only it can say that the gate passed.

mod acceptance;
mod account;
mod advice;
mod excess;
pub mod harm;
mod interval;
pub mod pairing;
mod policy;
mod repeats;
pub mod rules;
mod tolerance;

use std::collections::BTreeSet;

use anyhow::Result;
use regex::Regex;

pub use self::acceptance::Acceptance;
pub use self::account::{Passed, Verdict, is_failure};
use self::pairing::cases::Cases;
use self::pairing::pieces::{Fate, Piece};
use self::pairing::{Pairing, Sides};
pub use self::policy::{Fault, Judgement, Outcome, Policy, Redeclaration};
pub use self::repeats::Estimate;
pub use self::tolerance::{CaseTolerance, Tolerance};
use crate::dataset::Dataset;

pub struct Account<'a> {
    pub verdict: Verdict,
    /// Each piece of work that is not simply compared.
    pub pieces: Vec<Piece>,
    /// One for each number, by group and key.
    pub judgements: Vec<Judgement<'a>>,
    pub cases: Cases<'a>,
    pub warnings: Vec<String>,
    /// Why the sides do not stand for the same work, if they do not. The verdict is then undecided.
    pub missing_work: Option<String>,
    /// So it is if a rule that would tighten the gate matches nothing.
    pub idle_rules: Vec<String>,
    /// The lines that would accept what failed, limits apart.
    pub advice: Vec<Acceptance>,
}

impl Account<'_> {
    /// Whether all the work is there, and no number has a direction or a limit.
    pub fn has_nothing_to_judge(&self) -> bool {
        self.missing_work.is_none()
            && matches!(self.verdict, Verdict::Undecided(_))
            && self.judgements.iter().all(|it| matches!(it.outcome, Outcome::Unjudged))
    }
}

/// It takes out of the datasets what cannot be compared. `selection` narrows the numbers to those of some cases.
pub fn judge<'a>(policy: &Policy, sides: Sides<&'a mut Dataset>, selection: Option<&Regex>) -> Result<Account<'a>> {
    let Pairing { pieces, compared, changes, cases, mut warnings } =
        pairing::pair(sides, selection, policy.looks_at_cases())?;
    let mut idle_rules = Vec::new();
    let judgements = policy.judge(changes, &cases, &mut warnings, &mut idle_rules);
    warnings.dedup();
    warnings.extend(idle_lines(policy, &pieces, &judgements));
    let has_work = !pieces.iter().any(|piece| piece.fate.is_left_out())
        || compared.into_iter().any(|side| !side.cases.is_empty())
        || selection.is_none()
            && compared.into_iter().all(|side| side.coverage.processes > 0 && !side.coverage.has_unmarked_cases);
    let verdict = account::settle(policy, &pieces, &judgements, has_work, &idle_rules);
    let missing_work = pieces.iter().find_map(|piece| account::doubt_about(policy, piece));
    // With no work left, no line could make it pass.
    let can_accept = has_work && matches!(verdict, Verdict::Failed);
    let advice = if can_accept { advice::lines(policy, &pieces, &judgements) } else { Vec::new() };
    Ok(Account { verdict, pieces, judgements, cases, warnings, missing_work, idle_rules, advice })
}

fn idle_lines(policy: &Policy, pieces: &[Piece], judgements: &[Judgement<'_>]) -> BTreeSet<String> {
    let used: BTreeSet<_> = judgements.iter().flat_map(|judgement| &judgement.accepted_by).collect();
    let one_sided = || pieces.iter().filter(|piece| piece.fate == Fate::GoneInput || piece.fate.is_newcomer());
    let doubtful: Vec<_> = judgements.iter().filter(|it| matches!(it.outcome, Outcome::Doubtful(_))).collect();
    let idle = policy.accepted.iter().filter(|line| {
        !used.contains(&line.to_string())
            && !one_sided().any(|piece| line.is_for_input(&piece.name))
            && !doubtful.iter().any(|it| line.is_for(&it.change))
    });
    let warning = |line: &Acceptance| match line.key {
        Some(_) => format!("`{line}` matches nothing that got worse. It takes a whole key, and an outermost case"),
        None => format!("`{line}` matches nothing: `*` is for an input that is gone"),
    };
    idle.map(warning).collect()
}
