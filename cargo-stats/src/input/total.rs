//! What has been read so far. Totals merge to the same result in any order, unless an input is repeated.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::cases;
use super::claims::{Claims, SourceKind, WorkSource};
use super::flat::FlatReports;
use super::options::ReadOptions;
use super::place::ReportLocation;
use super::plain::number::Numbers;
use super::plain::terms::TermCounts;
use super::template::Templates;
use crate::dataset::{
    Case, CaseKeys, Coverage, Dataset, Input, Merger, Notes, Origin, Record, composed, counted_outside_inputs, file_of,
    is_blank, is_measured, is_row, is_summary, key_of,
};

#[derive(Default)]
pub struct Total {
    merger: Merger,
    /// The last record so far, in the current file, of each process that flushed. A later one replaces it.
    latest: HashMap<String, Merger>,
    templates: Templates,
    pub claims: Claims,
    pub flat: FlatReports,
    term_counts: TermCounts,
    /// Some files add up to an input or to the total, as processes do.
    has_processes: bool,
    saturated: BTreeSet<String>,
}

impl Total {
    /// `text` is all of the record. `notes` has the fields that only the command writes. `cases` and `writer` are
    /// those fields of it, as they are written.
    pub fn add_record(
        &mut self,
        place: ReportLocation<'_>,
        text: &str,
        record: Record<'_>,
        mut notes: Notes,
        cases: Option<&str>,
        writer: Option<&str>,
    ) -> serde_json::Result<()> {
        let is_saved = is_saved_run(&record);
        if cases.is_none() && writer.is_none() && !is_saved {
            self.templates.learn(text, &record);
        }
        let cases = cases.map(|cases| cases::read(cases, &CaseKeys::new(&record.statistics))).transpose()?;
        let cases = cases.unwrap_or_default();
        let has_unmarked_cases = !cases.is_empty() && !record.marks_inputs;
        let coverage = Coverage { has_unmarked_cases, ..with_scope(record.coverage) };
        let keys = || record.statistics.iter().map(|(declaration, _)| key_of(declaration)).collect();
        let source =
            Arc::new(place.source(if is_saved { SourceKind::SavedRun(keys()) } else { SourceKind::Processes }));
        self.claims.claim_roots(&notes.roots, &source);
        let repeated = self.claim_inputs(&cases, &source);
        let is_whole_run = has_work_outside_inputs(coverage, &cases);
        notes.whole_runs = notes.whole_runs.or(is_saved.then_some(is_whole_run.into()));
        let reports = std::mem::take(&mut notes.reports);
        self.add_notes(notes);
        if !is_saved {
            self.has_processes = true;
        } else if is_whole_run {
            // A process outside the inputs may have counted nothing, like those that nextest starts to list tests.
            let totals = record.statistics.iter().map(|(_, value)| value);
            let columns = counted_outside_inputs(totals, cases.iter().filter(|case| is_input(case)));
            // One key may be declared with two kinds, and that is no repeat.
            let keys: BTreeSet<_> = columns.into_iter().map(|column| key_of(&record.statistics[column].0)).collect();
            for key in keys {
                self.claims.claim_key(key, &source.name);
            }
        }

        let mut apart = Merger::default();
        let merger = match writer {
            Some(writer) => self.latest.entry(writer.into()).insert_entry(Merger::default()).into_mut(),
            None if repeated.is_empty() => &mut self.merger,
            None => &mut apart,
        };
        merger.coverage.merge(coverage);
        merger.notes.reports.add(reports);
        let statistics = record.statistics.into_iter();
        let columns: Vec<_> = statistics.map(|(declaration, value)| Some(merger.add(&declaration, value))).collect();
        merger.add_cases(cases, &columns, coverage.is_complete);
        if !repeated.is_empty() {
            self.add_without(apart.finish().0, &repeated);
        }
        Ok(())
    }

    /// Adds the record that `text` starts with, if it is like an earlier one of a process, and returns its length.
    pub fn add_familiar_record(&mut self, text: &str) -> Option<usize> {
        let (template, values, length) = self.templates.read(text)?;
        self.merger.coverage.merge(with_scope(template.coverage));
        self.merger.notes.reports.library += template.coverage.processes;
        for (gap, value) in template.gaps.iter().zip(values) {
            self.merger.add(&gap.declaration, value);
        }
        Some(length)
    }

    pub fn add_notes(&mut self, notes: Notes) {
        self.merger.notes.merge(notes);
    }

    /// `is_log` says that the file had other text around its reports.
    pub fn end_file(&mut self, is_log: bool) {
        self.flat.end_file(is_log);
        for (_, latest) in self.latest.drain() {
            self.merger.merge(latest);
        }
    }

    /// Adds an input for which no report was found. `lost` is how many of its processes are known to have begun.
    pub fn add_unrecorded(&mut self, input: String, lost: u64) {
        let case = Case { path: vec![input], input: Some(Input { lost, ..Input::default() }), ..Case::default() };
        self.merger.add_dataset(Dataset { cases: vec![case], ..Dataset::default() });
    }

    /// Adds a baseline, or a table.
    pub fn add_finished(&mut self, place: ReportLocation<'_>, dataset: Dataset) {
        let is_table = dataset.totals.iter().all(|total| total.origin == Origin::Plain);
        let columns = || dataset.totals.iter().map(|total| total.key.clone()).collect();
        let source = Arc::new(place.source(if is_table {
            SourceKind::Table(columns())
        } else {
            SourceKind::SavedRun(columns())
        }));
        self.claims.claim_roots(&dataset.notes.roots, &source);
        self.claims.claim_baseline(&dataset, &source.name);
        if dataset.processes_outside_inputs() > 0 {
            let outside = dataset.totals.iter().zip(dataset.outside_cases());
            let has_inputs = dataset.inputs().next().is_some();
            for (total, _) in outside.filter(|(_, outside)| !has_inputs || !is_blank(outside)) {
                self.claims.claim_key(total.key.clone(), &source.name);
            }
        } else if is_table {
            for total in &dataset.totals {
                self.claims.claim_column(&total.key);
            }
        }
        let repeated = self.claim_inputs(&dataset.cases, &source);
        self.add_without(dataset, &repeated);
    }

    /// Adds plain numbers that name no input.
    pub fn add_numbers(&mut self, place: ReportLocation<'_>, numbers: Numbers) {
        for (declaration, value) in numbers {
            self.claims.claim_key(key_of(&declaration), &place.name());
            self.term_counts.add(key_of(&declaration), value.is_some());
            match value {
                Some(value) => _ = self.merger.add(&declaration, value),
                None => _ = self.merger.notes.nulls.insert(key_of(&declaration)),
            }
        }
    }

    /// Adds one file's total as the input `name`. With `keeps_inputs`, one that has inputs of its own is added as it is.
    pub fn add_as_case(
        &mut self,
        place: ReportLocation<'_>,
        other: Self,
        name: &str,
        keeps_inputs: bool,
        options: &ReadOptions,
    ) {
        let (dataset, saturated) = other.finish(options);
        self.saturated.extend(saturated);
        let is_kept = keeps_inputs && dataset.inputs().next().is_some();
        let is_table = dataset.totals.iter().all(|total| total.origin == Origin::Plain)
            && dataset.inputs().all(|row| row.failure.is_none() && !is_row(row.name()));
        let dataset = match (is_kept, is_table) {
            (true, _) => dataset,
            (false, true) => dataset.into_corpus_case(name),
            (false, false) => dataset.into_case(name),
        };
        let repeated = self.claim_inputs(&dataset.cases, &Arc::new(place.source(SourceKind::Processes)));
        self.has_processes |= matches!(options.by_file, Some(Some(_)));
        self.add_without(dataset, &repeated);
    }

    /// Adds one file that a test wrote. The runtime's own records name their test already.
    pub fn add_to_test(&mut self, other: Self, test: &str, options: &ReadOptions) {
        let (dataset, saturated) = other.finish(options);
        self.saturated.extend(saturated);
        let names_itself = !dataset.has_foreign_numbers() && dataset.inputs().next().is_some();
        self.merger.add_dataset(if names_itself { dataset } else { dataset.into_corpus_case(test) });
    }

    /// Claims the inputs among these cases. Returns the names of those that another source holds already.
    fn claim_inputs(&mut self, cases: &[Case], source: &Arc<WorkSource>) -> BTreeSet<String> {
        // Each shard of a table may end in a total of its own, and those add up.
        let names = cases.iter().filter(|case| is_input(case) && !is_summary(case)).map(Case::name);
        let mut repeated: BTreeSet<String> =
            names.filter(|name| !self.claims.claim_input(composed(name), source)).map(Into::into).collect();
        // The rows of a file go with it, even those that the other source lacks.
        let rows = cases.iter().map(Case::name).filter(|name| repeated.contains(file_of(name)));
        repeated.extend(rows.map(String::from).collect::<Vec<_>>());
        repeated
    }

    fn add_without(&mut self, mut dataset: Dataset, repeated: &BTreeSet<String>) {
        dataset.split_off(|name| repeated.contains(name));
        self.merger.add_dataset(dataset);
    }

    pub fn merge(&mut self, other: Self) {
        self.merger.merge(other.merger);
        self.claims.merge(other.claims);
        self.flat.merge(other.flat);
        self.term_counts.merge(other.term_counts);
        self.has_processes |= other.has_processes;
        self.saturated.extend(other.saturated);
    }

    /// Also returns the keys whose sums saturated.
    pub fn finish(mut self, options: &ReadOptions) -> (Dataset, BTreeSet<String>) {
        let others = self.merger.coverage.processes;
        self.flat.finish(&options.merges, &mut self.merger, &mut self.saturated);
        self.merger.notes.reports.llvm += self.merger.coverage.processes - others;
        let (mut dataset, saturated) = self.merger.finish();
        self.saturated.extend(saturated);
        dataset.notes.merge(self.claims.into_notes(&dataset.totals, options.is_workloads, &options.merges));
        dataset.notes.has_loose_processes |= self.has_processes && !options.is_workloads;
        self.term_counts.apply(&mut dataset);
        (dataset, self.saturated)
    }
}

/// Whether `cargo stats` saved this record. A process's own record covers one process, has only declared statistics,
/// and does not say whether others were lost.
fn is_saved_run(record: &Record<'_>) -> bool {
    record.coverage.processes > 1
        || record.marks_inputs && record.statistics.iter().any(|(declaration, _)| is_measured(declaration))
        || record.coverage.lost.is_some()
        || record.statistics.iter().any(|(declaration, _)| declaration.origin != Origin::Declared)
}

fn is_input(case: &Case) -> bool {
    case.path.len() == 1 && (case.input.is_some() || case.failure.is_some())
}

fn has_work_outside_inputs(coverage: Coverage, cases: &[Case]) -> bool {
    let in_inputs = cases.iter().filter(|case| is_input(case)).filter_map(|case| case.input);
    coverage.processes > in_inputs.map(|input| input.processes).fold(0, u64::saturating_add)
}

/// A record of no process is of a scope, although it does not say so.
fn with_scope(coverage: Coverage) -> Coverage {
    Coverage { scopes: coverage.scopes.max((coverage.processes == 0).into()), ..coverage }
}
