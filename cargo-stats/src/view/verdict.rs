//! The pages of `check`.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::cases::{Comparison, Most};
use super::changes;
use super::failures::{Faults, acceptances, failures, worst_cases};
use super::filter::Filter;
use super::spell::counted;
use super::{functions, pieces, remarks, repeats};
use crate::dataset::Origin;
use crate::gate::pairing::pieces::Fate;
use crate::gate::pairing::{Change, Sides};
use crate::gate::{Account, Fault, Judgement, Outcome, Policy, Verdict, is_failure};
use crate::page::{Page, Table, Tone};
use crate::render::Format;

/// How the reader can accept a failure.
pub enum Remedy {
    None,
    /// With `Stats-Accept:` lines. The text says where they go.
    Lines(String),
    /// With a step that replaces the base. The second also drops the inputs that are gone.
    Step {
        keeping: String,
        dropping: String,
    },
    /// The run lacks this many inputs of the baseline, which still exist.
    WholeCorpus(usize),
}

impl Remedy {
    /// `step` is given the flags to add to a save.
    pub fn step(step: impl Fn(&[&str]) -> String) -> Self {
        Self::Step { keeping: step(&[]), dropping: step(&["--accept", "*"]) }
    }
}

/// What the pages say beside the account.
pub struct Report<'a> {
    pub policy: &'a Policy,
    /// Sentences for the summary, such as what was compared with what.
    pub notes: &'a [String],
    pub remedy: &'a Remedy,
    /// What running the worst input again has shown.
    pub jitter: Option<&'a str>,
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
    let gravest = |it: &Judgement<'_>| (it.change.index, it.harms().iter().map(|harm| harm.of.pair).collect());
    comparison.gravest = judgements.iter().map(gravest).collect();
    let remarks =
        report.remarks.map(|folders| remarks::in_cases::tables(folders, judgements, &mut comparison)).transpose()?;
    let is_shown = |change: &Change<'_>| report.filter.matches(change.statistic, &change.key());
    let (mut faults, mut accepted, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for judgement @ Judgement { change, outcome, .. } in judgements {
        match outcome {
            Outcome::Fails(fault) => faults.push((judgement, fault)),
            Outcome::Accepted(fault) => accepted.extend(is_shown(change).then_some((judgement, fault))),
            // Its interval is in the summary, and says more than its medians.
            _ if judgement.estimate.is_some() => {}
            _ => others.extend(is_shown(change).then_some((change, matches!(outcome, Outcome::Holds)))),
        }
    }
    // A statistic that comes or goes is one fault, however many numbers it has.
    faults.sort_by_key(|(it, _)| (&it.change.statistic.key, !it.change.is_main));
    faults.dedup_by(|(next, fault), (kept, _)| {
        let is_whole =
            matches!(fault, Fault::Gone | Fault::Appeared | Fault::LostData | Fault::LostIn(_) | Fault::Redeclared(_));
        is_whole && !next.change.is_main && next.change.statistic.key == kept.change.statistic.key
    });
    // The bits of floats that are not negative are in their order.
    faults.sort_by_cached_key(|(it, _)| Reverse(it.gravity().to_bits()));

    let (mut summary, advice) = (summary(account, report), advice(account, &faults, report));
    let hidden = faults.extract_if(.., |(it, _)| !is_shown(&it.change)).count();
    summary.extend((hidden > 0).then(|| format!("--filter hides {}.", counted(hidden, "failure", "failures"))));

    let folded = |table| Table { is_folded: true, ..table };
    let of = |is_judged| others.iter().filter(|it| it.1 == is_judged).map(|it| it.0).collect::<Vec<_>>();
    let mut unjudged = changes::tables("Not judged", &of(false));
    // A terminal cannot fold them.
    if format == Format::Table && report.filter.pattern.is_none() {
        let count: usize = unjudged.drain(..).map(|table| table.rows.len()).sum();
        let moved = counted(count, "number that is not judged", "numbers that are not judged");
        summary.extend((count > 0).then(|| format!("{moved} changed; `--filter .` shows all.")));
    }
    summary.extend(advice.sentences);

    let by_case = |it: &Judgement<'_>| comparison.table(&it.change, it.spread.as_ref()?);
    let rest = judgements.iter().filter(|it| is_shown(&it.change) && !matches!(it.outcome, Outcome::Fails(_)));
    let (holding, unsettled): (Vec<_>, Vec<_>) = rest.partition(|it| matches!(it.outcome, Outcome::Holds));
    let mut failing: Vec<_> = faults.iter().filter_map(|(it, _)| by_case(it)).collect();
    // With one number, its own table is the list of the worst cases.
    let worst =
        worst_cases(&faults, &account.cases).map(|all| if failing.len() == 1 { failing.remove(0) } else { all });
    let mut tables: Vec<_> = (worst.into_iter())
        .chain(functions::of_failures(judgements, &account.cases))
        .chain(failures(&faults, &account.cases))
        .chain(acceptances(&accepted))
        .chain(pieces::tables(&account.pieces, most.worse.max(10)))
        .chain(failing)
        .chain(unsettled.into_iter().filter_map(by_case))
        .chain(changes::tables(if faults.is_empty() { "Changes" } else { "Other changes" }, &of(true)))
        .chain(remarks.into_iter().flatten().map(folded))
        .chain(holding.into_iter().filter_map(by_case).map(folded))
        .chain(unjudged.into_iter().map(folded))
        .collect();
    if format == Format::Table {
        tables.reverse();
        return Ok(vec![
            Page { tables, ..Page::default() },
            Page { summary, verbatim: advice.lines, ..Page::default() },
        ]);
    }
    // The error goes to stderr, which the reader of a document does not see.
    if let Verdict::Undecided(why) = &account.verdict {
        summary.insert(1, format!("Why: {why}."));
    }
    let (word, tone) = match account.verdict {
        Verdict::Passed(_) => ("passed", Tone::Better),
        Verdict::Failed => ("failed", Tone::Worse),
        Verdict::Undecided(_) => ("undecided", Tone::Faint),
    };
    Ok(vec![Page { title: format!("Statistics check: {word}"), tone, summary, verbatim: advice.lines, tables }])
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
    lines.extend(report.notes.iter().cloned().chain(report.jitter.map(Into::into)));
    lines.extend(judgements.iter().find_map(repeats::unrepeated).filter(|_| report.jitter.is_none()));
    let shown = judgements.iter().filter(|it| report.filter.matches(it.change.statistic, &it.change.key()));
    lines.extend(shown.filter_map(|judgement| repeats::estimate(judgement, &account.cases)));
    lines.extend(judgements.iter().filter_map(|judgement| changes::overflow(&judgement.change)));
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

fn advice(account: &Account<'_>, faults: &Faults<'_>, report: &Report<'_>) -> Advice {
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
        Remedy::Step { keeping, dropping: with_drop } if !lines.is_empty() => {
            let is_plain = |it: &Judgement<'_>| it.change.statistic.origin == Origin::Plain;
            let has_lost_column = faults.iter().any(|(it, fault)| matches!(fault, Fault::Gone) && is_plain(it));
            let step = if gone == 0 && !has_lost_column { keeping } else { with_drop };
            sentences.push(format!("To accept the change{dropping}: {step}"));
            sentences.extend(report.has_selection.then(|| "That accepts what --case hides too.".into()));
            sentences.push(format!("Or, for one run, give {these} to --accept:"));
        }
        Remedy::WholeCorpus(count) => {
            let inputs = counted(*count, "input that still exists", "inputs that still exist");
            sentences.push(format!("The baseline has {inputs}, which this run did not select. Run the whole corpus."));
            lines.clear();
        }
        Remedy::None | Remedy::Lines(_) | Remedy::Step { .. } => lines.clear(),
    }
    Advice { sentences, lines }
}
