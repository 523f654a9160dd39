//! The summary's table of statistics.

use num_traits::{Signed, ToPrimitive};

use super::loosened::is_about_judging;
use super::report::{ComparisonRole, Report};
use super::standing::Standing;
use crate::gate::pairing::{Change, Status};
use crate::gate::{Assessment, Fault, Judgement, Outcome};
use crate::page::{Row, Table, Tone};
use crate::revision::trailers;
use crate::view::spell::{self, counted};
use crate::view::{changes, description, failures, left, location, text};

pub struct StatisticRow {
    pub key: String,
    pub standing: Standing,
    pub trend: Trend,
    pub is_instructions: bool,
    /// The rest is the text of its cells.
    cells: [String; 5],
}

impl StatisticRow {
    /// Such as `3 -> 2 (-33.3%)`.
    pub fn total(&self) -> &str {
        &self.cells[0]
    }
}

/// Which of the reviewer's questions a row answers.
#[derive(Clone, Copy, PartialEq)]
pub enum Trend {
    Worse,
    /// Worse, by no more than its tolerance.
    Slipped,
    Better,
    /// Nothing shows what became of it. It may go on under another name.
    Gone,
    Neither,
}

/// In order. Also returns how many numbers moved, are not judged, and have no row.
pub fn rows(assessment: &Assessment<'_>, report: &Report<'_>) -> (Vec<StatisticRow>, usize) {
    let is_shown = |it: &&Judgement<'_>| report.filter.matches(it.change.statistic, &it.change.key());
    let is_meaningful = |it: &&Judgement<'_>| {
        assessment.has_work || matches!(it.outcome, Outcome::Fails(Fault::Below(..) | Fault::Above(..)))
    };
    let lists_unjudged = report.is_full || report.filter.pattern.is_some() || report.role == ComparisonRole::Saved;
    let mut faults = Vec::new();
    let mut others = Vec::new();
    let mut unlisted = 0;
    for judgement @ Judgement { change, outcome, .. } in
        assessment.judgements.iter().filter(is_shown).filter(is_meaningful)
    {
        match outcome {
            Outcome::Fails(fault) | Outcome::Accepted(fault) => faults.push((judgement, fault)),
            Outcome::Unjudged if report.policy.is_for_instructions_only => {}
            Outcome::Unjudged if !judgement.is_watched && !lists_unjudged => {
                unlisted += usize::from(changes::is_news(change))
            }
            _ => others.push(judgement),
        }
    }
    // The bits of floats that are not negative are in their order.
    others.sort_by_cached_key(|it| std::cmp::Reverse(share(&it.change).to_bits()));
    let faults =
        failures::gravest_first(faults).into_iter().map(|(judgement, fault)| of_fault(judgement, fault, report));
    (faults.chain(others.into_iter().filter_map(|judgement| of_other(judgement, report))).collect(), unlisted)
}

fn share(change: &Change<'_>) -> f64 {
    change.relative().and_then(|it| it.abs().to_f64()).unwrap_or(f64::INFINITY)
}

fn of_fault(judgement: &Judgement<'_>, fault: &Fault, report: &Report<'_>) -> StatisticRow {
    let change = &judgement.change;
    let standing = if judgement.outcome.fails() { Standing::of_failure(report.role) } else { Standing::Accepted };
    let has_moved = |is_worse: bool| {
        let moves = || judgement.spread.iter().flat_map(|spread| spread.moves());
        change.better().is_some_and(|better| {
            change.is_improvement(better) == Some(!is_worse) || moves().any(|it| it.is_worse(Some(better)) == is_worse)
        })
    };
    let trend = match fault {
        Fault::LostData => Trend::Worse,
        Fault::Gone | Fault::GoneFrom(_) => Trend::Gone,
        _ if has_moved(true) => Trend::Worse,
        _ if has_moved(false) && !is_about_judging(fault) => Trend::Better,
        _ => Trend::Neither,
    };
    let what = match (fault, trend) {
        (Fault::Moved(..) | Fault::Cases(..), Trend::Worse) if change.statistic.is_instructions() => "slower".into(),
        (Fault::Moved(..) | Fault::Cases(..), Trend::Worse) => "worse".into(),
        (Fault::Moved(..) | Fault::Cases(..), _) => "changed".into(),
        (Fault::Gone, _) if standing == Standing::Saved => "gone".into(),
        _ => failures::reason(change, fault),
    };
    let lines = judgement.accepted_by.iter().map(|line| trailers::value_of(line).unwrap_or(line).trim());
    let verdict = match standing {
        Standing::Saved => format!("{what}, and saved"),
        Standing::Allowed => format!("{what}, and allowed by the baseline"),
        Standing::Accepted => {
            format!("{what}, and accepted by Stats-Accept: {}", spell::list(lines, report.most(2)))
        }
        _ => format!("fails: {}", failures::reason(change, fault)),
    };
    let total = match fault {
        // A limit is on the whole new side, with the inputs that are not compared.
        Fault::Below(..) | Fault::Above(..) if change.whole_new != change.new => {
            let whole = change.whole_new.number().map(|it| spell::exact(&it, change.scale()));
            format!("{}, and {} in all", failures::movement(change), whole.unwrap_or("n/a".into()))
        }
        _ => failures::movement(change),
    };
    row(judgement, standing, trend, total, verdict)
}

/// `None` if there is nothing to tell.
fn of_other(judgement: &Judgement<'_>, report: &Report<'_>) -> Option<StatisticRow> {
    let change = &judgement.change;
    let is_saved = report.role == ComparisonRole::Saved;
    let (standing, trend, verdict) = match &judgement.outcome {
        // What cannot be compared may hide a loss.
        Outcome::Doubtful(why) | Outcome::Inconclusive(why) if is_saved => {
            (Standing::Saved, Trend::Worse, format!("may be worse, and saved: {why}"))
        }
        Outcome::Doubtful(_) | Outcome::Inconclusive(_) if report.role == ComparisonRole::Measured => return None,
        Outcome::Doubtful(_) | Outcome::Inconclusive(_) => (Standing::Undecided, Trend::Neither, "undecided".into()),
        // Its interval is in a note, and says more than its medians.
        _ if judgement.estimate.is_some() => return None,
        _ if judgement.has_gained => {
            let word = if change.statistic.is_instructions() { "faster" } else { "better" };
            let is_unsaved = report.policy.needs_current_base && !change.is_noisy;
            let saving = if is_saved {
                ", and saved"
            } else if is_unsaved {
                ", and not yet saved"
            } else {
                ""
            };
            let slip = if judgement.has_slipped { "; some losses are within the tolerance" } else { "" };
            (Standing::Better, Trend::Better, format!("{word}{saving}{slip}"))
        }
        // Almost every change moves the instructions a little, and the first lines say by how much.
        Outcome::Holds if change.statistic.is_instructions() && !report.is_full => return None,
        Outcome::Holds if judgement.has_slipped => {
            (Standing::Tolerated, Trend::Slipped, "worse, within the tolerance".into())
        }
        _ if judgement.is_watched && change.status() == Status::New && change.is_main => {
            (Standing::Other, Trend::Neither, "new".into())
        }
        _ if !changes::is_news(change) => return None,
        Outcome::Holds => {
            let has_improved = change.better().and_then(|better| change.is_improvement(better)) == Some(true);
            let trend = if has_improved { Trend::Better } else { Trend::Neither };
            let verdict = match changes::verdict(change).0 {
                // It has no direction, so only a limit can have judged it.
                word if word.is_empty() => "within its limits".into(),
                word => format!("{word}, within the tolerance"),
            };
            (Standing::Other, trend, verdict)
        }
        _ if is_saved => (Standing::Other, Trend::Neither, "changed, and saved".into()),
        _ => (Standing::Other, Trend::Neither, "not judged".into()),
    };
    Some(row(judgement, standing, trend, failures::movement(change), verdict))
}

fn row(judgement: &Judgement<'_>, standing: Standing, trend: Trend, total: String, verdict: String) -> StatisticRow {
    let statistic = judgement.change.statistic;
    StatisticRow {
        key: judgement.change.key(),
        standing,
        trend,
        is_instructions: statistic.is_instructions(),
        cells: [total, in_inputs(judgement), verdict, location(statistic), description(statistic).into()],
    }
}

/// Such as "2 worse, 1 better, of 40".
fn in_inputs(judgement @ Judgement { change, .. }: &Judgement<'_>) -> String {
    let Some(spread) = &judgement.spread else { return String::new() };
    if change.statistic.is_instructions() {
        let (count, word) = match judgement.beyond.len() {
            0 if judgement.has_gained => (spread.moves().filter(|it| !it.is_worse(change.better())).count(), "faster"),
            _ => (judgement.beyond.iter().filter(|it| it.is_worse(change.better())).count(), "slower"),
        };
        return format!("{} {word}, of {}", spell::whole(count), spell::whole(spread.cases));
    }
    let worse = spread.moves().filter(|it| it.is_worse(change.better())).count();
    let words = if change.better().is_some() { ["worse", "better"] } else { ["higher", "lower"] };
    let counts = [worse, spread.moves().count() - worse].into_iter().zip(words);
    let counts = counts.chain(spread.undecided.zip(Some("undecided"))).filter(|(count, _)| *count > 0);
    let counts: Vec<_> = counts.map(|(count, word)| counted(count, word, word)).collect();
    format!("{}, of {}", counts.join(", "), spell::whole(spread.cases))
}

/// `all` has each comparison's label and rows. Also returns how many rows are left out.
pub fn table<'a>(all: impl Iterator<Item = (&'a str, &'a [StatisticRow])>, most: usize) -> (Option<Table>, usize) {
    let mut all: Vec<_> = all.flat_map(|(label, rows)| rows.iter().map(move |row| (label, row))).collect();
    all.sort_by_key(|(_, row)| (row.standing, row.is_instructions));
    // Many losses must not crowd out the one row on speed, or the best gain.
    let wanted =
        [all.iter().position(|(_, it)| it.is_instructions), all.iter().position(|(_, it)| it.trend == Trend::Better)];
    let late: Vec<_> = wanted.into_iter().flatten().filter(|at| most > 2 && *at >= most - 2).collect();
    let is_listed = |(at, _): &(usize, _)| *at < most - late.len() || late.contains(at);
    let rows = all.iter().enumerate().filter(is_listed).map(|(_, (label, row))| {
        let tones = [row.standing.tone(), Tone::Plain, Tone::Plain, Tone::Faint, Tone::Faint];
        let cells = row.cells.iter().zip(tones).map(|(cell, tone)| text(cell, tone));
        Row {
            group: None,
            cells: [text(*label, Tone::Plain), text(&row.key, Tone::Plain)].into_iter().chain(cells).collect(),
        }
    });
    let rows: Vec<_> = rows.collect();
    let left_out = all.len() - rows.len();
    let columns = ["Workload", "Statistic", "Total", "Inputs", "Verdict", "Declared at", "Description"].map(left);
    (crate::view::table("", columns, rows), left_out)
}
