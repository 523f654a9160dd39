//! What the gate warns of: rules and lines that had no effect, and numbers that pass for an odd reason.

use std::collections::BTreeSet;

use super::acceptance::Acceptance;
use super::judgement::{Judgement, Outcome};
use super::pairing::pieces::{Fate, Piece};
use super::pairing::{SideValue, Status};
use super::policy::Policy;
use super::tolerance::Tolerance;
use crate::dataset::INSTRUCTIONS_KEY;
use crate::dataset::number::Scale;

/// Something that had no effect on one comparison, and may be meant for another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Idle {
    TighteningRule,
    HarmlessRule,
    Line,
}

/// A sentence for each rule that had no effect.
#[derive(Default)]
pub struct IdleRules {
    /// These would have tightened the gate, and match nothing, so the verdict is undecided.
    pub tightening: Vec<String>,
    pub harmless: Vec<String>,
    pub shared: BTreeSet<(Idle, String)>,
}

pub fn idle_rules(policy: &Policy, judgements: &[Judgement<'_>]) -> IdleRules {
    let mut has_matched = vec![false; policy.rules.len()];
    let mut is_used = vec![false; policy.rules.len()];
    for judgement in judgements {
        let is_judged = judgement.is_watched || !matches!(judgement.outcome, Outcome::Unjudged);
        for at in &judgement.rules {
            has_matched[*at] = true;
            is_used[*at] |= is_judged || policy.rules[*at].ignore;
        }
    }
    let mut idle = IdleRules::default();
    for (at, rule) in policy.rules.iter().enumerate().filter(|(at, _)| !is_used[*at] && !policy.is_for_history) {
        let lacks_instructions = !has_matched[at] && rule.pattern.is_match(INSTRUCTIONS_KEY);
        if lacks_instructions && policy.skips_instructions {
            continue;
        }
        let what = if has_matched[at] { "only what is ignored or has no direction" } else { "no statistic" };
        let advice = if lacks_instructions {
            "It needs --instructions. If you cannot count instructions, pass a file of rules that lacks this rule"
        } else {
            "`cargo stats show --format json` lists the keys"
        };
        let sentence = format!("{} matches {what}. {advice}", rule.origin);
        let is_tightening = rule.tightens() && !has_matched[at];
        if rule.is_shared {
            idle.shared.insert((if is_tightening { Idle::TighteningRule } else { Idle::HarmlessRule }, sentence));
        } else if policy.is_for_instructions_only {
            // The comparison with the baseline reports this rule.
        } else if is_tightening {
            idle.tightening.push(sentence);
        } else {
            idle.harmless.push(sentence);
        }
    }
    idle
}

pub fn idle_lines(policy: &Policy, pieces: &[Piece], judgements: &[Judgement<'_>]) -> BTreeSet<String> {
    let used: BTreeSet<_> = judgements.iter().flat_map(|judgement| &judgement.accepted_by).collect();
    let one_sided = || pieces.iter().filter(|piece| piece.fate == Fate::GoneInput || piece.fate.is_newcomer());
    let doubtful: Vec<_> = judgements.iter().filter(|it| matches!(it.outcome, Outcome::Doubtful(_))).collect();
    let idle = policy.accepted.iter().filter(|line| {
        !used.contains(&line.to_string())
            && !one_sided().any(|piece| line.is_for_input(&piece.name))
            && !doubtful.iter().any(|it| line.is_for(&it.change))
    });
    let warning = |line: &Acceptance| match line.key {
        Some(_) => {
            format!(
                "`{line}` matches nothing that got worse. Give the whole key, and after @ a case that is not inside another"
            )
        }
        None => format!("`{line}` matches nothing: `*` is for an input that is gone"),
    };
    idle.map(warning).collect()
}

/// A warning about a number that passes, if it may not mean what it seems to.
pub fn caveat(Judgement { change, outcome, is_watched, .. }: &Judgement<'_>, tolerance: &Tolerance) -> Option<String> {
    let is_passed_over = matches!(outcome, Outcome::Unjudged) && *is_watched;
    let has_moved_and_holds = matches!(outcome, Outcome::Holds) && change.status() != Status::Same;
    if change.statistic.is_instructions() && change.base == SideValue::Undeclared {
        Some("the base has no instructions, so they are not judged; a baseline never has any".into())
    } else if is_passed_over && change.status() == Status::GainedData {
        Some(format!("`{}` has no data in the base, so it is not judged", change.key()))
    } else if is_passed_over && change.is_unsaved.base && change.better().is_some() {
        let key = &change.statistic.key;
        Some(format!("`{key}` is not in the baseline, so it is not judged until you save the baseline again"))
    } else if has_moved_and_holds && change.new == SideValue::Absent {
        Some(format!("`{}` is absent and counts as 0, but it may have been renamed or removed", change.key()))
    } else if has_moved_and_holds && *is_watched && change.scale() == Scale::Quotient && tolerance.spans_any_ratio() {
        Some(format!(
            "a tolerance of {tolerance} lets the ratio `{}` go from 100% to 0%. One percentage point is 0.01",
            change.key()
        ))
    } else {
        None
    }
}

/// An input that a linter rejects is left out like one that crashes, unless the user says that its status is normal.
pub fn normal_failures(pieces: &[Piece]) -> Option<String> {
    let is_rejected = |piece: &Piece| matches!(&piece.fate, Fate::FailsAlike(how) if how == "exit status: 1");
    pieces.iter().any(is_rejected).then(|| {
        "an input that fails on both sides is not judged; if exit status 1 is normal for your program, pass --ok-exit 0,1".into()
    })
}
