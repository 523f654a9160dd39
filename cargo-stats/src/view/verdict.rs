//! The pages of `check`.

use std::collections::BTreeSet;

use stats_runtime::Better;

use super::changes::{self, placeholder};
use super::spell::{self, counted};
use super::{description, left, location, table, text};
use crate::compare::{Change, Reading, Status};
use crate::gate::{Fault, Judgement, Outcome};
use crate::page::{Page, Row, Table, Tone};
use crate::render::Format;

/// The verdict goes where it is seen first: at the end on a terminal, and at the top of a document.
pub fn pages(judgements: &[Judgement<'_>], accept: &str, format: Format) -> Vec<Page> {
    let (mut faults, mut others) = (Vec::new(), Vec::new());
    for Judgement { change, outcome } in judgements {
        match outcome {
            Outcome::Fails(fault) => faults.push((change, fault)),
            _ => others.push(change),
        }
    }
    // A statistic that comes or goes is one fault, however many numbers it has.
    faults.sort_by_key(|(change, _)| (&change.statistic.key, !change.is_main));
    faults.dedup_by(|(next, fault), (kept, _)| {
        let is_whole = matches!(fault, Fault::Gone | Fault::Appeared | Fault::LostData);
        is_whole && !next.is_main && next.statistic.key == kept.statistic.key
    });

    let others = changes::tables(if faults.is_empty() { "Changes" } else { "Other changes" }, &others);
    let (summary, failures) = (summary(judgements, &faults, accept), failures(&faults));
    if format == Format::Table {
        let tables = others.into_iter().chain(failures).collect();
        return vec![Page { tables, ..Page::default() }, Page { summary, ..Page::default() }];
    }
    vec![Page { title: "Statistics check".into(), summary, tables: failures.into_iter().chain(others).collect() }]
}

fn summary(judgements: &[Judgement<'_>], faults: &[(&Change<'_>, &Fault)], accept: &str) -> Vec<String> {
    let statistics = |keep: &dyn Fn(&Judgement<'_>) -> bool| {
        let kept = judgements.iter().filter(|judgement| keep(judgement));
        kept.map(|judgement| &judgement.change.statistic.key).collect::<BTreeSet<_>>().len()
    };
    let judged = statistics(&|each| matches!(each.outcome, Outcome::Holds | Outcome::Fails(_)));
    let failed = statistics(&|each| matches!(each.outcome, Outcome::Fails(_)));
    let doubtful = statistics(&|each| matches!(each.outcome, Outcome::Doubtful(_)));
    let rest = statistics(&|_| true) - judged;
    let rest =
        if rest == 0 { String::new() } else { format!(" {} not judged.", counted(rest, "other is", "others are")) };
    let all = counted(judged, "judged statistic", "judged statistics");
    let mut lines = vec![match (failed, doubtful) {
        (0, 0) if judged > 0 => format!("Passed: {all}.{rest}"),
        (0, _) => format!("Undecided: {all}.{rest}"),
        _ => format!("Failed: {failed} of {all}.{rest}"),
    }];
    lines.extend(judgements.iter().filter_map(|judgement| changes::past_cap(&judgement.change)));
    let is_limit = |(_, fault): &(_, &Fault)| matches!(fault, Fault::Below(..) | Fault::Above(..));
    if !faults.iter().all(is_limit) {
        lines.push(format!("To accept the change: {accept}"));
    }
    if faults.iter().any(is_limit) {
        lines.push("A new baseline does not lift a limit. To accept a value beyond one, edit its rule.".into());
    }
    lines
}

fn failures(faults: &[(&Change<'_>, &Fault)]) -> Option<Table> {
    let rows = faults.iter().map(|(change, fault)| {
        let cells = vec![
            text(change.key(), Tone::Plain),
            text(movement(change), Tone::Worse),
            text(reason(change, fault), Tone::Plain),
            text(location(change.statistic), Tone::Plain),
            text(description(change.statistic), Tone::Faint),
        ];
        Row { group: None, cells }
    });
    table("Failures", ["Statistic", "Change", "Why", "Declared at", "Description"].map(left), rows.collect())
}

fn movement(change: &Change<'_>) -> String {
    let spelled = |reading: &Reading, undeclared: &str| match reading {
        Reading::Number(number) => spell::exact(number, change.scale()),
        Reading::Undeclared => undeclared.to_owned(),
        other => placeholder(other).to_owned(),
    };
    let (base, new) = (spelled(&change.base, "undeclared"), spelled(&change.new, "gone"));
    match (change.status(), change.relative()) {
        (Status::Same, _) => format!("still {new}"),
        (Status::Differs, _) => "differs".to_owned(),
        (_, Some(relative)) => format!("{base} -> {new} ({})", spell::percentage_change(&relative)),
        (_, None) => format!("{base} -> {new}"),
    }
}

fn reason(change: &Change<'_>, fault: &Fault) -> String {
    let limit = |limit| spell::exact(limit, change.scale());
    match fault {
        Fault::Moved(better, tolerance) => {
            let rule = match better {
                Some(Better::Higher) => "higher is better",
                Some(_) => "lower is better",
                None => "must not change",
            };
            if tolerance.is_zero() { rule.to_owned() } else { format!("{rule}; tolerance {tolerance}") }
        }
        Fault::Gone => match change.successor {
            Some(kind) => format!("was a {}, and is now a {kind}", change.statistic.kind()),
            None => "no longer declared".to_owned(),
        },
        Fault::LostData => "no longer has data".to_owned(),
        Fault::Appeared => "new, and nothing may change".to_owned(),
        Fault::Below(min, rule) => format!("{rule} asks for at least {}", limit(min)),
        Fault::Above(max, rule) => format!("{rule} allows at most {}", limit(max)),
    }
}
