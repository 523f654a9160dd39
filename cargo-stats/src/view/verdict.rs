//! The pages of `check`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use stats_runtime::Better;

use super::cases::{Comparison, Most};
use super::changes::{self, placeholder};
use super::filter::Filter;
use super::spell::{self, counted};
use super::{description, left, location, pieces, remarks, table, text};
use crate::dataset::Origin;
use crate::gate::pairing::pieces::Fate;
use crate::gate::pairing::{Change, Reading, Sides, Status};
use crate::gate::{Account, Fault, Judgement, Outcome, Policy, Redeclaration, Verdict, is_failure};
use crate::page::{Cell, Page, Row, Table, Tone, anchor};
use crate::render::Format;

/// How the reader can accept a failure.
pub enum Remedy {
    None,
    /// With `Stats-Accept:` lines. The text says where they go.
    Lines(String),
    /// With a step that replaces the base.
    Step(String),
    /// The run lacks this many inputs of the baseline, which still exist.
    WholeCorpus(usize),
}

/// What the pages say beside the account.
pub struct Report<'a> {
    pub policy: &'a Policy,
    /// What was compared with what, if that is more than the command line says.
    pub sides: Option<&'a str>,
    pub remedy: &'a Remedy,
    pub filter: Filter<'a>,
    pub has_selection: bool,
    /// The folders with the base's and the new side's remarks.
    pub remarks: Option<Sides<&'a Path>>,
}

/// What matters most goes where it is seen: at the end on a terminal, and at the top of a document.
pub fn pages(account: &Account<'_>, report: &Report<'_>, format: Format) -> Result<Vec<Page>> {
    let (judgements, has_plots) = (&account.judgements, format == Format::Html);
    let most = if has_plots { Most { worse: 100, better: 100 } } else { Most { worse: 3, better: 1 } };
    let mut comparison =
        Comparison::new(&account.cases, judgements.iter().map(|it| &it.change).collect(), most, has_plots);
    let remarks =
        report.remarks.map(|folders| remarks::in_cases::tables(folders, judgements, &mut comparison)).transpose()?;
    let is_shown = |change: &Change<'_>| report.filter.matches(change.statistic, &change.key());
    let (mut faults, mut accepted, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for judgement @ Judgement { change, outcome, .. } in judgements {
        match outcome {
            Outcome::Fails(fault) => faults.push((change, fault)),
            Outcome::Accepted(fault) => accepted.extend(is_shown(change).then_some((judgement, fault))),
            _ => others.extend(is_shown(change).then_some((change, matches!(outcome, Outcome::Holds)))),
        }
    }
    // A statistic that comes or goes is one fault, however many numbers it has.
    faults.sort_by_key(|(change, _)| (&change.statistic.key, !change.is_main));
    faults.dedup_by(|(next, fault), (kept, _)| {
        let is_whole = matches!(fault, Fault::Gone | Fault::Appeared | Fault::LostData | Fault::Redeclared(_));
        is_whole && !next.is_main && next.statistic.key == kept.statistic.key
    });

    let (mut summary, advice) = (summary(account, report), advice(account, &faults, report));
    let hidden = faults.extract_if(.., |(change, _)| !is_shown(change)).count();
    summary.extend((hidden > 0).then(|| format!("--filter hides {}.", counted(hidden, "failure", "failures"))));
    summary.extend(advice.sentences);

    let mut spreads = [Vec::new(), Vec::new()];
    for Judgement { change, outcome, spread, .. } in judgements.iter().filter(|it| is_shown(&it.change)) {
        let holds = matches!(outcome, Outcome::Holds);
        if let Some(table) = spread.as_ref().and_then(|spread| comparison.table(change, spread)) {
            spreads[usize::from(holds)].push(Table { is_folded: holds, ..table });
        }
    }
    let [failing, holding] = spreads;
    let of = |is_judged| others.iter().filter(|it| it.1 == is_judged).map(|it| it.0).collect::<Vec<_>>();
    let folded = |table| Table { is_folded: true, ..table };
    let mut tables: Vec<_> = (failures(&faults).into_iter())
        .chain(acceptances(&accepted))
        .chain(pieces::tables(&account.pieces, most.worse.max(10)))
        .chain(failing)
        .chain(changes::tables(if faults.is_empty() { "Changes" } else { "Other changes" }, &of(true)))
        .chain(remarks.into_iter().flatten().map(folded))
        .chain(holding)
        .chain(changes::tables("Not judged", &of(false)).into_iter().map(folded))
        .collect();
    if format == Format::Table {
        tables.reverse();
        return Ok(vec![
            Page { tables, ..Page::default() },
            Page { summary, verbatim: advice.lines, ..Page::default() },
        ]);
    }
    Ok(vec![Page { title: "Statistics check".into(), summary, verbatim: advice.lines, tables }])
}

fn summary(account: &Account<'_>, report: &Report<'_>) -> Vec<String> {
    let judgements = &account.judgements;
    let statistics = |keep: &dyn Fn(&Judgement<'_>) -> bool| {
        let kept = judgements.iter().filter(|judgement| keep(judgement));
        kept.map(|judgement| &judgement.change.statistic.key).collect::<BTreeSet<_>>().len()
    };
    let judged = statistics(&|each| matches!(each.outcome, Outcome::Holds | Outcome::Accepted(_) | Outcome::Fails(_)));
    let failed = statistics(&|each| matches!(each.outcome, Outcome::Fails(_)));
    let rest = statistics(&|_| true) - judged;
    let rest =
        if rest == 0 { String::new() } else { format!(" {} not judged.", counted(rest, "other is", "others are")) };
    let all = counted(judged, "judged statistic", "judged statistics");
    let cases = account.cases.pairs.len();
    let all = if cases == 0 { all } else { format!("{all}, over {}", counted(cases, "case", "cases")) };
    let failing = account.pieces.iter().filter(|piece| is_failure(report.policy, piece));
    let gone = failing.clone().filter(|piece| piece.fate == Fate::GoneInput).count();
    let new = failing.count() - gone;
    let causes = [
        (failed > 0).then(|| format!("{failed} of {all}")),
        (gone > 0).then(|| format!("{} gone", counted(gone, "input is", "inputs are"))),
        (new > 0).then(|| format!("{} new or fixed, and nothing may change", counted(new, "input is", "inputs are"))),
    ];
    let mut lines = vec![match account.verdict {
        Verdict::Passed(_) => format!("Passed: {all}.{rest}"),
        Verdict::Failed => format!("Failed: {}.{rest}", causes.into_iter().flatten().collect::<Vec<_>>().join("; ")),
        Verdict::Undecided(_) => format!("Undecided: {all}.{rest}"),
    }];
    lines.extend(report.sides.map(Into::into));
    lines.extend(judgements.iter().filter_map(|judgement| changes::past_cap(&judgement.change)));
    let accepted = statistics(&|each| matches!(each.outcome, Outcome::Accepted(_)));
    let dropped = account.pieces.iter().filter(|piece| piece.fate == Fate::GoneInput).count() - gone;
    let accepted = [
        (accepted > 0).then(|| counted(accepted, "statistic got worse", "statistics got worse")),
        (dropped > 0).then(|| counted(dropped, "input is gone", "inputs are gone")),
    ];
    let accepted: Vec<_> = accepted.into_iter().flatten().collect();
    lines.extend((!accepted.is_empty()).then(|| format!("Accepted: {}.", accepted.join(", and "))));
    lines
}

#[derive(Default)]
struct Advice {
    sentences: Vec<String>,
    lines: Vec<String>,
}

fn advice(account: &Account<'_>, faults: &[(&Change<'_>, &Fault)], report: &Report<'_>) -> Advice {
    let mut sentences = Vec::new();
    let is_limit = |(_, fault): &(_, &Fault)| matches!(fault, Fault::Below(..) | Fault::Above(..) | Fault::GoneFrom(_));
    if faults.iter().any(is_limit) {
        sentences.push("A new baseline does not lift a limit. To accept a value beyond one, edit its rule.".into());
    }
    let failing = account.pieces.iter().filter(|piece| is_failure(report.policy, piece));
    let gone = failing.filter(|piece| piece.fate == Fate::GoneInput).count();
    let dropping = match gone {
        0 => String::new(),
        _ => format!(" and drop {}", counted(gone, "input that is gone", "inputs that are gone")),
    };
    let these = if account.advice.len() == 1 { "this line" } else { "these lines" };
    let mut lines: Vec<_> = account.advice.iter().map(ToString::to_string).collect();
    match report.remedy {
        Remedy::Lines(place) if !lines.is_empty() => {
            sentences.push(format!("To accept the change{dropping}, add {these} to {place}:"));
        }
        Remedy::Step(step) if !lines.is_empty() => {
            sentences.push(format!("To accept the change{dropping}: {step}"));
            sentences.extend(report.has_selection.then(|| "That accepts what --case hides too.".into()));
            sentences.push(format!("Or, for one run, give {these} to --accept:"));
        }
        Remedy::WholeCorpus(count) => {
            let inputs = counted(*count, "input that still exists", "inputs that still exist");
            sentences.push(format!("The baseline has {inputs}, which this run did not select. Run the whole corpus."));
            lines.clear();
        }
        Remedy::None | Remedy::Lines(_) | Remedy::Step(_) => lines.clear(),
    }
    Advice { sentences, lines }
}

fn acceptances(accepted: &[(&Judgement<'_>, &Fault)]) -> Option<Table> {
    let rows = accepted.iter().map(|(Judgement { change, accepted_by, .. }, fault)| {
        let cells = vec![
            Cell { link: Some(anchor(["cases", &change.key()])), ..text(change.key(), Tone::Plain) },
            text(movement(change), Tone::Plain),
            text(reason(change, fault), Tone::Plain),
            text(accepted_by.join("; "), Tone::Plain),
        ];
        Row { group: None, cells }
    });
    table("Accepted", ["Statistic", "Change", "Despite", "By"].map(left), rows.collect())
}

fn failures(faults: &[(&Change<'_>, &Fault)]) -> Option<Table> {
    let rows = faults.iter().map(|(change, fault)| {
        let cells = vec![
            Cell { link: Some(anchor(["cases", &change.key()])), ..text(change.key(), Tone::Plain) },
            text(movement(change), Tone::Worse),
            text(reason(change, fault), Tone::Plain),
            text(location(change.statistic), Tone::Plain),
            text(description(change.statistic), Tone::Faint),
        ];
        Row { group: None, cells }
    });
    table("Failures", ["Statistic", "Change", "Why", "Declared at", "Description"].map(left), rows.collect())
}

pub(super) fn movement(change: &Change<'_>) -> String {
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

pub(super) fn reason(change: &Change<'_>, fault: &Fault) -> String {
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
        Fault::Cases(count, better, tolerance) => {
            let moved = if better.is_some() { "worse" } else { "changed" };
            format!(
                "{} {moved}; {}",
                counted(*count, "case", "cases"),
                reason(change, &Fault::Moved(*better, tolerance.clone()))
            )
        }
        Fault::Gone => match change.successor {
            Some(kind) => format!("was a {}, and is now a {kind}", change.statistic.kind()),
            None => "no longer declared".to_owned(),
        },
        Fault::GoneFrom(rule) => format!("no longer declared, but {rule} limits it"),
        Fault::LostData => "no longer has data".to_owned(),
        Fault::Appeared => "new, and nothing may change".to_owned(),
        Fault::Redeclared(Redeclaration::Noisy) => "now declared noisy, so it would no longer be judged".to_owned(),
        Fault::Redeclared(Redeclaration::NoDirection) => {
            "no longer declares `better`, so it would no longer be judged".to_owned()
        }
        Fault::Redeclared(Redeclaration::OtherDirection) => "`better` is now the other way".to_owned(),
        Fault::Redeclared(Redeclaration::OtherUnit) => {
            let Sides { base, new } = change.declarations.map(|it| match it {
                Some(it) if it.origin == Origin::Plain && it.description != it.name => it.description.to_string(),
                it => format!("{:?}", it.map(|it| it.unit).unwrap_or_default()).to_lowercase(),
            });
            format!("its unit was {base}, and is now {new}")
        }
        Fault::Below(min, rule) => format!("{rule} asks for at least {}", limit(min)),
        Fault::Above(max, rule) => format!("{rule} allows at most {}", limit(max)),
    }
}
