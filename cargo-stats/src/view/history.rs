//! The result of `log`, gathered one commit at a time.

use std::collections::{BTreeMap, BTreeSet};

use num_traits::ToPrimitive;

use super::filter::NumberFilter;
use super::rows::{self, IDENTITY, VALUES};
use super::spell::counted;
use super::{changes, failures, left, table, text};
use crate::dataset::Dataset;
use crate::gate::pairing::Change;
use crate::gate::pairing::pieces::Fate;
use crate::gate::{Assessment, Fault, Judgement, Outcome};
use crate::page::{Cell, CsvField, Page, Plot, PlotKind, Point, Row, Sheet, Table, Tone, anchor};
use crate::revision::Revision;

pub struct History<'a> {
    filter: NumberFilter<'a>,
    /// What a committed baseline has is settled, so no move in it is called a failure.
    is_of_saved_files: bool,
    rows: Vec<Vec<CsvField>>,
    moves: Vec<Row>,
    skipped: Vec<Row>,
    /// A point for each commit, by flat key.
    lines: BTreeMap<String, Vec<Point>>,
    moved_keys: BTreeSet<String>,
    commits: usize,
    moved_commits: usize,
}

impl<'a> History<'a> {
    pub fn new(filter: NumberFilter<'a>, is_of_saved_files: bool) -> Self {
        Self {
            filter,
            is_of_saved_files,
            rows: Vec::new(),
            moves: Vec::new(),
            skipped: Vec::new(),
            lines: BTreeMap::new(),
            moved_keys: BTreeSet::new(),
            commits: 0,
            moved_commits: 0,
        }
    }

    /// Adds a commit. `assessment` compares it with the last commit before it that could be run.
    pub fn add(&mut self, commit: &Revision, dataset: &Dataset, assessment: &Assessment<'_>) {
        self.rows.extend(rows::of_statistics(dataset, self.filter, &fields(commit, "")));
        let mut moves = Vec::new();
        for Judgement { change, outcome, spread, estimate, .. } in &assessment.judgements {
            let key = change.key();
            let is_judged = !matches!(outcome, Outcome::Unjudged);
            // Noise would put every commit in the table.
            if !self.filter.matches(change.statistic, &key)
                || change.is_noisy && !is_judged && self.filter.pattern.is_none()
            {
                continue;
            }
            let (word, tone) = match outcome {
                Outcome::Fails(Fault::Moved(..) | Fault::Cases(..)) if self.is_of_saved_files => {
                    (if change.better().is_some() { "worse" } else { "changed" }.into(), Tone::Worse)
                }
                Outcome::Fails(fault) => (format!("fails: {}", failures::reason(change, fault)), Tone::Worse),
                Outcome::Accepted(_) => ("worse, and accepted".into(), Tone::Plain),
                Outcome::Doubtful(why) => (format!("cannot be judged: {why}"), Tone::Faint),
                _ => changes::verdict(change),
            };
            let is_sure = estimate.as_ref().is_none_or(|it| it.least > 0.0 || it.most < 0.0);
            // Almost every commit moves the instructions a little.
            let is_slight = change.statistic.is_instructions()
                && matches!(outcome, Outcome::Holds)
                && spread.iter().flat_map(|it| it.moves()).all(|it| it.share() < 0.001)
                && share(change).is_some_and(|share| share.abs() < 0.001);
            let has_moved = (changes::is_news(change) && is_sure || spread.is_some()) && !is_slight;
            if has_moved {
                moves.push([
                    Cell { link: Some(anchor(["history", &key])), ..text(&key, Tone::Plain) },
                    Cell { order: share(change), ..text(failures::movement(change), tone) },
                    text(word, tone),
                ]);
                self.moved_keys.insert(key.clone());
            }
            let tone = if has_moved { tone } else { Tone::Plain };
            let at = change.new.number().and_then(|number| Some([self.commits as f64, number.to_f64()?]));
            self.lines.entry(key).or_default().extend(at.map(|at| Point {
                name: commit.title(),
                at,
                tone,
                link: None,
            }));
        }
        moves.sort_by_key(|[_, _, verdict]| [Tone::Worse, Tone::Better].map(|tone| verdict.tone != tone));
        let fates = || assessment.pieces.iter().map(|piece| &piece.fate);
        let gone = fates().filter(|it| **it == Fate::GoneInput).count();
        let new = fates().filter(|it| it.is_newcomer()).count();
        for (count, what, tone) in [(gone, "gone", Tone::Worse), (new, "new or fixed", Tone::Plain)] {
            let inputs = format!("{} {what}", counted(count, "input", "inputs"));
            moves.extend((count > 0).then(|| [text("", tone), text(inputs, tone), text("", tone)]));
        }
        let renamed = changes::renames(&assessment.renames, 3);
        moves.extend(renamed.map(|sentence| ["", &sentence, ""].map(|cell| text(cell, Tone::Plain))));
        self.commits += 1;
        self.moved_commits += usize::from(!moves.is_empty());
        self.moves.extend(moves.into_iter().map(|cells| Row { group: Some(commit.title()), cells: cells.into() }));
    }

    pub fn skip(&mut self, commit: &Revision, why: String) {
        let blanks = vec![CsvField::text(""); IDENTITY.len() + VALUES.len()];
        self.rows.push([&blanks[..], &fields(commit, &why)].concat());
        self.skipped.push(Row { group: None, cells: vec![text(commit.title(), Tone::Plain), text(why, Tone::Plain)] });
        self.commits += 1;
    }

    pub fn sheet(self) -> Sheet<'static> {
        Sheet::new(&[&IDENTITY, &VALUES, &["commit", "subject", "skipped"]], self.rows)
    }

    pub fn page(mut self, has_plots: bool) -> Page {
        let mut summary = format!(
            "Statistics moved at {} of {}.",
            self.moved_commits,
            counted(self.commits - 1, "commit", "commits")
        );
        summary
            .extend(self.skipped.first().map(|_| format!(" {} skipped.", counted(self.skipped.len(), "was", "were"))));
        self.lines.retain(|key, points| has_plots && !points.is_empty() && self.moved_keys.contains(key));
        let plots = self.lines.into_iter().map(|(key, points)| {
            let axes = ["commit".into(), "value".into()];
            let plot = Some(Plot { axes, kind: PlotKind::Line, points, curve: Vec::new() });
            Table { anchor: Some(anchor(["history", &key])), title: key, plot, ..Table::default() }
        });
        let moves = table("", ["Statistic", "Change", "Verdict"].map(left), self.moves);
        let moves = moves.map(|table| Table { group_heading: Some("Commit"), ..table });
        let tables = moves.into_iter().chain(table("Skipped", ["Commit", "Why"].map(left), self.skipped)).chain(plots);
        Page {
            title: "History of statistics".into(),
            summary: vec![summary],
            tables: tables.collect(),
            ..Page::default()
        }
    }
}

/// Statistics differ in their units, so their changes sort by percentage. That of a change from zero is infinite.
fn share(change: &Change<'_>) -> Option<f64> {
    let difference = change.difference()?.to_f64()?;
    Some(if difference == 0.0 { 0.0 } else { difference / change.base.number()?.to_f64()?.abs() })
}

fn fields(commit: &Revision, skipped: &str) -> [CsvField; 3] {
    [&commit.commit, commit.subject.as_deref().unwrap_or_default(), skipped].map(CsvField::text)
}
