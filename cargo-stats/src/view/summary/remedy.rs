//! Says how to accept what failed: by saving for a file, and with `Stats-Accept` lines for a revision.

use super::report::{ComparisonRole, Remedy, Report};
use crate::dataset::Origin;
use crate::gate::pairing::pieces::Fate;
use crate::gate::{Assessment, Fault, Judgement, Lag, Outcome, Verdict, is_failure};
use crate::view::spell::{self, counted};

#[derive(Default)]
pub struct RemedyText {
    pub sentences: Vec<String>,
    /// The sentence before the lines.
    pub introduction: Option<String>,
    pub lines: Vec<String>,
}

pub fn advice(assessment: &Assessment<'_>, report: &Report<'_>) -> RemedyText {
    let has_fault = |test: fn(&Judgement<'_>, &Fault) -> bool| {
        assessment.judgements.iter().any(|it| matches!(&it.outcome, Outcome::Fails(fault) if test(it, fault)))
    };
    let mut advice = RemedyText::default();
    if has_fault(|_, fault| matches!(fault, Fault::Below(..) | Fault::Above(..) | Fault::GoneFrom(_))) {
        advice
            .sentences
            .push("A new baseline does not lift a limit. To accept a value beyond one, edit its rule.".into());
    }
    let failing = assessment.pieces.iter().filter(|piece| is_failure(report.policy, piece));
    let gone = failing.filter(|piece| piece.fate == Fate::GoneInput).count();
    let dropping = match gone {
        0 => String::new(),
        _ => format!(" and drop {}", counted(gone, "input that is gone", "inputs that are gone")),
    };
    let these = if assessment.advice.len() == 1 { "this line" } else { "these lines" };
    match report.remedy {
        Remedy::Lines(place) if !assessment.advice.is_empty() => {
            let what = if report.policy.is_for_instructions_only { "slowdown" } else { "change" };
            advice.introduction = Some(format!("To accept the {what}{dropping}, add {these} to {place}:"));
        }
        Remedy::Step { keeping, dropping: with_drop, .. } if !assessment.advice.is_empty() => {
            let has_lost_column =
                has_fault(|it, fault| matches!(fault, Fault::Gone) && it.change.statistic.origin == Origin::Plain);
            let step = if gone == 0 && !has_lost_column { keeping } else { with_drop };
            if gone > 0 && report.role == ComparisonRole::OnlyGate {
                advice.sentences.push("If you split the run into shards, check that none is missing.".into());
            }
            advice.sentences.push(format!("To accept the change{dropping}: {step}"));
            advice.sentences.extend(report.has_selection.then(|| "That accepts what --case hides too.".into()));
            advice.introduction = (report.most(0) > 0).then(|| format!("Or, for one run, give {these} to --accept:"));
        }
        Remedy::Step { keeping, is_base_kept: true, .. } if !matches!(assessment.verdict, Verdict::Undecided(_)) => {
            let lacking = unsaved(assessment.lag);
            advice
                .sentences
                .extend(lacking.map(|what| format!("The baseline does not yet have {what}. To update it: {keeping}")));
        }
        Remedy::WholeCorpus(count) => {
            let inputs = counted(*count, "input that still exists", "inputs that still exist");
            advice
                .sentences
                .push(format!("The baseline has {inputs}, which this run did not select. Run the whole corpus."));
        }
        Remedy::None | Remedy::Lines(_) | Remedy::Step { .. } => {}
    }
    if advice.introduction.is_some() {
        advice.lines = assessment.advice.iter().map(ToString::to_string).collect();
    }
    advice
}

fn unsaved(Lag { gains, statistics, inputs, renames }: Lag) -> Option<String> {
    let counts = [
        (statistics, "new statistic", "new statistics"),
        (inputs, "new or fixed input", "new or fixed inputs"),
        (renames, "new name", "new names"),
        (gains, "gain, which a later change could undo unnoticed", "gains, which a later change could undo unnoticed"),
    ];
    let counts =
        counts.into_iter().filter(|(count, ..)| *count > 0).map(|(count, one, many)| counted(count, one, many));
    Some(spell::list(counts, usize::MAX)).filter(|list| !list.is_empty())
}
