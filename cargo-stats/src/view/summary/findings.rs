//! All that the summary says of one comparison, as plain text and counts.

use std::collections::BTreeSet;

use anyhow::Result;

use super::inputs::{self, InputRows};
use super::loosened;
use super::remedy::{self, RemedyText};
use super::report::{ComparisonRole, Report};
use super::standing::Standing;
use super::statistics::{self, StatisticRow, Trend};
use crate::dataset::printable;
use crate::gate::pairing::pieces::Fate;
use crate::gate::{Assessment, Judgement, Lag, Outcome, Verdict, is_failure};
use crate::page::Table;
use crate::render::PageFormat;
use crate::view::cases::{Comparison, Most};
use crate::view::spell::{self, counted};
use crate::view::{changes, details, functions, remarks, repeats};

#[derive(Default)]
pub struct Findings {
    pub workload: Option<String>,
    pub conclusion: Conclusion,
    /// A sentence that says what was compared with what.
    pub sides: Option<String>,
    pub notes: Vec<String>,
    /// Each is a clause that says how the gate now asks less.
    pub loosened: Vec<String>,
    /// As `loosened`, for changes that may or may not make the gate ask less.
    pub altered: Vec<String>,
    /// Whether the gate's own settings were compared with those of a revision.
    pub has_compared_settings: bool,
    /// The change may have saved losses that nothing can show.
    pub has_unknown_cost: bool,
    pub(super) tally: HeadlineCounts,
    /// How many of the losses that were saved or accepted have no row, because of `--filter`.
    pub(super) hidden_costs: usize,
    /// How many inputs the base has, and the new side lacks.
    pub(super) gone_inputs: usize,
    pub(super) speed: Option<Speed>,
    pub(super) inputs: InputRows,
    pub(super) statistics: Vec<StatisticRow>,
    pub(super) renames: Vec<String>,
    pub(super) advice: RemedyText,
    /// Tables for HTML, or for `--full`.
    pub(super) details: Vec<Table>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conclusion {
    #[default]
    Passed,
    Failed,
    Undecided(String),
}

impl Conclusion {
    /// The most serious conclusion of all. Of several that are undecided, the first.
    pub fn of(all: &[Findings]) -> Self {
        let conclusions = || all.iter().map(|it| &it.conclusion);
        conclusions().find(|it| matches!(it, Self::Undecided(_))).or(conclusions().max()).cloned().unwrap_or_default()
    }
}

/// Counts for the first line.
#[derive(Clone, Copy, Default)]
pub struct HeadlineCounts {
    pub judged: usize,
    pub failed: usize,
    pub unjudged: usize,
    /// Those that the gate should have judged, and could not.
    pub undecided: usize,
    /// The numbers that moved, are not judged, and have no row.
    pub unlisted: usize,
    pub cases: usize,
    pub gone_inputs: usize,
    /// Those that fail by being new.
    pub new_inputs: usize,
    /// Unless it is none, the baseline must be saved again.
    pub lag: Lag,
}

/// What the instructions did. Each text is a percentage.
pub enum Speed {
    Slower { total: String, most: Option<String> },
    Faster { total: String },
    Same { total: String },
}

impl Findings {
    pub fn of(assessment: &Assessment<'_>, report: &Report<'_>) -> Result<Self> {
        let judgements = &assessment.judgements;
        let is_html = report.format == PageFormat::Html;
        let most = if is_html { Most { worse: 100, better: 100 } } else { Most { worse: report.most(10), better: 0 } };
        let changes = judgements.iter().map(|it| &it.change).collect();
        let mut comparison = Comparison::new(&assessment.cases, changes, most, is_html);
        let gravest = |it: &Judgement<'_>| (it.change.index, it.harms().iter().map(|harm| harm.of.pair).collect());
        comparison.gravest = judgements.iter().map(gravest).collect();
        let remarks = report.remarks.map(|folders| remarks::in_cases::tables(folders, judgements, &mut comparison));
        let remarks = remarks.transpose()?.unwrap_or_default();

        let is_hidden_cost = |Judgement { change, outcome, .. }: &&Judgement<'_>| {
            let is_cost = matches!(outcome, Outcome::Accepted(_)) || outcome.fails() && !report.role.gives_verdict();
            is_cost && !report.filter.matches(change.statistic, &change.key())
        };
        let (statistics, unlisted) = statistics::rows(assessment, report);
        Ok(Self {
            conclusion: match &assessment.verdict {
                _ if !report.role.gives_verdict() => Conclusion::Passed,
                Verdict::Passed(_) => Conclusion::Passed,
                Verdict::Failed => Conclusion::Failed,
                Verdict::Undecided(why) => Conclusion::Undecided(why.clone()),
            },
            notes: notes(assessment, report, &remarks),
            loosened: loosened::by_losses(assessment, report),
            tally: if report.role.gives_verdict() {
                tally(assessment, report, unlisted)
            } else {
                HeadlineCounts::default()
            },
            hidden_costs: judgements.iter().filter(is_hidden_cost).count(),
            gone_inputs: assessment.pieces.iter().filter(|piece| piece.fate == Fate::GoneInput).count(),
            speed: speed(assessment),
            inputs: inputs::rows(assessment, report, &comparison),
            statistics,
            renames: Vec::from_iter(
                changes::renames(&assessment.renames, report.most(3))
                    .filter(|_| !report.policy.is_for_instructions_only),
            ),
            advice: remedy::advice(assessment, report),
            details: if is_html && report.role == ComparisonRole::OnlyGate {
                details::tables(assessment, &comparison, report.filter, remarks)
            } else {
                functions::of_failures(judgements, &assessment.cases).into_iter().chain(remarks).collect()
            },
            ..Self::default()
        })
    }

    /// For a workload that could not be run or compared.
    pub fn undecided(why: String) -> Self {
        Self { conclusion: Conclusion::Undecided(why), ..Self::default() }
    }

    /// For a revision that was allowed to have nothing to compare with.
    pub fn without_base(revision: &str, has_baseline: bool) -> Self {
        let what = if has_baseline { "the instructions were not judged" } else { "nothing was judged" };
        let notes =
            vec![format!("At {revision}, this workload has no statistics, fails or does not build, so {what}.")];
        Self { notes, has_unknown_cost: true, ..Self::default() }
    }

    pub fn has_rows(&self) -> bool {
        !self.statistics.is_empty() || self.hidden_costs > 0
    }

    /// Whether a number differs from the base by no more than its tolerance.
    pub fn has_drift(&self) -> bool {
        let is_small = |row: &StatisticRow| row.standing != Standing::Better && row.trend == Trend::Better;
        self.statistics.iter().any(|row| row.trend == Trend::Slipped || is_small(row))
    }

    /// Removes what moved, for when another comparison tells that better. What came or went stays.
    pub fn remove_movements(&mut self) {
        self.statistics.retain(|row| row.trend == Trend::Gone);
        self.inputs.remove_losses();
        self.hidden_costs = 0;
    }

    /// Replaces the rows of what moved with those of `measured`. Returns the replaced losses whose size differs there,
    /// such as `a.B 3 -> 2`.
    pub fn replace_movements(&mut self, mut measured: Self) -> Vec<String> {
        let sizes: BTreeSet<_> = measured.statistics.iter().map(|row| (&row.key, row.total())).collect();
        let losses = self.statistics.iter().filter(|row| row.trend == Trend::Worse);
        let others = losses.filter(|row| !sizes.contains(&(&row.key, row.total())));
        let others = others.map(|row| format!("{} {}", row.key, row.total())).collect();
        self.remove_movements();
        measured.statistics.retain(|row| row.trend != Trend::Gone);
        self.statistics.extend(measured.statistics);
        self.inputs.add_losses_of(measured.inputs);
        self.hidden_costs = measured.hidden_costs;
        others
    }

    /// The whole reason why it is undecided, if it is.
    pub fn error(&self) -> Option<String> {
        let Conclusion::Undecided(why) = &self.conclusion else { return None };
        Some(self.workload.as_ref().map_or(why.clone(), |name| format!("the workload `{}`: {why}", printable(name))))
    }

    /// Names the edit as the first cause for each input whose own file has changed.
    pub fn blame_edits(&mut self, is_edited: impl Fn(&str) -> bool) {
        self.inputs.blame_edits(is_edited);
    }

    pub(super) fn label(&self, names_workloads: bool) -> &str {
        self.workload.as_deref().filter(|_| names_workloads).unwrap_or_default()
    }

    pub(super) fn doubt(&self) -> Vec<String> {
        let Conclusion::Undecided(why) = &self.conclusion else { return Vec::new() };
        vec![format!("Why: {}.", why.lines().next().unwrap_or_default())]
    }

    pub(super) fn changes_to_gate(&self) -> Vec<String> {
        let loosened = self.loosened.iter().map(|clause| format!("Loosened: {clause}."));
        let altered = self.altered.iter().map(|clause| format!("Changed: {clause}."));
        loosened.chain(altered).chain(self.renames.iter().cloned()).collect()
    }
}

fn tally(assessment: &Assessment<'_>, report: &Report<'_>, unlisted: usize) -> HeadlineCounts {
    let statistics = |keep: fn(&Outcome) -> bool| {
        let kept = assessment.judgements.iter().filter(|judgement| keep(&judgement.outcome));
        kept.map(|judgement| &judgement.change.statistic.key).collect::<BTreeSet<_>>().len()
    };
    let judged = statistics(|outcome| matches!(outcome, Outcome::Holds | Outcome::Accepted(_) | Outcome::Fails(_)));
    let failed = statistics(Outcome::fails);
    let undecided = statistics(|outcome| matches!(outcome, Outcome::Doubtful(_) | Outcome::Inconclusive(_)));
    // The baseline's comparison has counted the rest.
    if report.policy.is_for_instructions_only {
        return HeadlineCounts { judged, failed, undecided, ..HeadlineCounts::default() };
    }
    let failing = assessment.pieces.iter().filter(|piece| is_failure(report.policy, piece));
    let gone_inputs = failing.clone().filter(|piece| piece.fate == Fate::GoneInput).count();
    HeadlineCounts {
        judged,
        failed,
        unjudged: statistics(|_| true) - judged,
        undecided,
        unlisted,
        cases: assessment.cases.pairs.len(),
        gone_inputs,
        new_inputs: failing.count() - gone_inputs,
        lag: if report.policy.needs_current_base { assessment.lag } else { Lag::default() },
    }
}

fn speed(assessment: &Assessment<'_>) -> Option<Speed> {
    let judgement = assessment.judgements.iter().find(|it| it.change.statistic.is_instructions() && it.is_watched)?;
    let change = &judgement.change;
    let total = spell::percentage_change(&judgement.change.relative()?);
    let slower = judgement.beyond.iter().filter(|it| it.is_worse(change.better()));
    let most = slower
        .max_by(|a, b| a.share().total_cmp(&b.share()))
        .and_then(|it| assessment.cases.numbers(change, it).both());
    let most = most.map(|it| spell::percentage_change(&((&it.new - &it.base) / &it.base)));
    let has_risen = change.new.number() > change.base.number();
    let has_fallen = change.new.number() < change.base.number();
    Some(match judgement.outcome {
        Outcome::Fails(_) | Outcome::Accepted(_) if has_risen || most.is_some() => {
            Speed::Slower { most: most.filter(|most| *most != total), total }
        }
        Outcome::Fails(_) | Outcome::Accepted(_) if has_fallen => Speed::Faster { total },
        Outcome::Holds if judgement.has_gained && !has_risen => Speed::Faster { total },
        Outcome::Holds => Speed::Same { total },
        // It fails for another reason than its amount, as when an input has lost its count.
        Outcome::Fails(_) | Outcome::Accepted(_) => return None,
        Outcome::Doubtful(_) | Outcome::Inconclusive(_) | Outcome::Unjudged => return None,
    })
}

fn notes(assessment: &Assessment<'_>, report: &Report<'_>, remarks: &[Table]) -> Vec<String> {
    let (shown, hidden): (Vec<_>, Vec<_>) =
        assessment.judgements.iter().partition(|it| report.filter.matches(it.change.statistic, &it.change.key()));
    let mut notes = Vec::new();
    if let count @ 1.. = hidden.iter().filter(|it| it.outcome.fails()).count() {
        let [one, many] =
            if report.role.gives_verdict() { ["failure", "failures"] } else { ["saved loss", "saved losses"] };
        notes.push(format!("--filter hides {}.", counted(count, one, many)));
    }
    notes.extend(shown.iter().filter_map(|judgement| repeats::estimate(judgement, &assessment.cases)));
    notes.extend(assessment.judgements.iter().filter_map(|judgement| changes::overflow(&judgement.change)));
    // With no inputs there is no row to name a remark in.
    if assessment.cases.pairs.is_empty() && !remarks.is_empty() && report.most(0) == 0 {
        notes.push("Some remarks changed, which `--full` lists.".into());
    }
    notes
}
