//! What the gate says of numbers that vary.

use super::spell;
use crate::dataset::number::Number;
use crate::gate::pairing::Change;
use crate::gate::pairing::cases::PairedCases;
use crate::gate::{Estimate, Fault, Judgement, Outcome};

/// The interval of a number that was repeated, and if it holds, how large a loss could have been missed.
pub fn estimate(judgement: &Judgement<'_>, cases: &PairedCases<'_>) -> Option<String> {
    let Estimate { runs, least, most, unseen, unseen_in } = judgement.estimate.as_ref()?;
    if !unseen.is_finite() {
        return Some(format!("Over {runs} runs, {} was mostly zero in the base.", judgement.change.key()));
    }
    let [least, most] = [least, most].map(|share| format!("{:+.1}%", share * 100.0));
    let line = format!("Over {runs} runs, {} changed by {least} to {most} (99% confidence).", judgement.change.key());
    let in_input = unseen_in.filter(|(_, share)| *share > unseen.max(0.0));
    let losses = [
        (*unseen > 0.0).then(|| format!("{:.1}% in all", unseen * 100.0)),
        in_input.map(|(pair, share)| format!("{:.1}% in {}", share * 100.0, cases.name(pair))),
    ];
    let losses: Vec<_> = losses.into_iter().flatten().filter(|_| matches!(judgement.outcome, Outcome::Holds)).collect();
    Some(if losses.is_empty() { line } else { format!("{line} It could be worse by up to {}.", losses.join(", and ")) })
}

/// For a noisy number that fails on one run.
pub fn unrepeated(Judgement { change, outcome, estimate, .. }: &Judgement<'_>) -> Option<String> {
    let has_moved = matches!(outcome, Outcome::Fails(Fault::Moved(..) | Fault::Cases(..)));
    let is_noisy = change.declarations.new.is_some_and(|it| it.noisy);
    (has_moved && is_noisy && estimate.is_none()).then(|| {
        format!("{} is noisy, so this failure may be chance: judge it with --each and --repeat 10.", change.key())
    })
}

/// For a number that two runs of one input gave differently.
pub fn jitter(change: &Change<'_>, input: &str, numbers: [Option<Number>; 2]) -> String {
    let [first, second] = numbers.map(|it| it.map_or("no data".into(), |it| spell::exact(&it, change.scale())));
    let is_free = change.is_noisy || change.statistic.may_vary();
    let remedy = if is_free { "judge it with --repeat 10" } else { "make it steady, or declare it `noisy`" };
    format!(
        "On a second run, {input} gave {second} for {}, not {first}. This failure may be chance: {remedy}.",
        change.key()
    )
}
