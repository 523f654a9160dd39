//! What has been read so far. Totals merge to the same result in any order.

use std::collections::BTreeSet;

use foldhash::HashMap;
use regex::Regex;

use super::cases;
use super::flat::{Doubts, FlatValues, SEPARATOR};
use super::template::Templates;
use crate::dataset::{Case, CaseKeys, Coverage, Dataset, Input, Merger, Origin, Record};

#[derive(Default)]
pub struct Total {
    merger: Merger,
    /// The last record so far, in the current file, of each process that flushed. A later one replaces it.
    latest: HashMap<String, Merger>,
    templates: Templates,
    doubts: Doubts,
    /// The plain numbers that are `null` in some file. A sum that lacks a term has no data either.
    pub nulls: BTreeSet<String>,
    json: FlatValues,
    text: FlatValues,
}

impl Total {
    /// `text` is all of the record. `cases` and `writer` are those fields of it, as they are written.
    pub fn add_record(
        &mut self,
        text: &str,
        record: Record<'_>,
        cases: Option<&str>,
        writer: Option<&str>,
    ) -> serde_json::Result<()> {
        if cases.is_none() && writer.is_none() {
            self.templates.learn(text, &record);
        }
        let merger = match writer {
            Some(writer) => self.latest.entry(writer.into()).insert_entry(Merger::default()).into_mut(),
            None => &mut self.merger,
        };
        merger.coverage.merge(with_scope(record.coverage));
        let keys = cases.map(|_| CaseKeys::new(&record.statistics));
        let statistics = record.statistics.into_iter();
        let columns: Vec<_> = statistics.map(|(declaration, value)| Some(merger.add(&declaration, value))).collect();
        if let Some((keys, cases)) = keys.zip(cases) {
            merger.coverage.has_unmarked_cases |= cases::read(cases, &keys, &columns, merger)? && !record.marks_inputs;
        }
        Ok(())
    }

    pub fn end_file(&mut self) {
        self.latest.drain().for_each(|(_, latest)| self.merger.merge(latest));
    }

    /// Charges a process that left no record to the input that it was started for.
    pub fn add_loss(&mut self, input: String) {
        self.merger.add_case(Case {
            path: vec![input],
            input: Some(Input { lost: 1, ..Input::default() }),
            ..Case::default()
        });
    }

    pub fn add_dataset(&mut self, dataset: Dataset) {
        self.merger.add_dataset(dataset);
    }

    /// Adds another total as one input. With `keeps_inputs`, one that has inputs of its own is added as it is.
    pub fn add_as_case(&mut self, other: Self, name: &str, keeps_inputs: bool, maxima: &[Regex]) {
        let (dataset, doubts) = other.finish(maxima);
        let is_kept = keeps_inputs && dataset.inputs().next().is_some();
        self.merger.add_dataset(if is_kept { dataset } else { dataset.into_case(name) });
        self.doubts.merge(Doubts { summed_maxima: doubts.named_like_maxima.clone(), ..doubts });
    }

    /// Adds the record that `text` starts with, if it is like an earlier one, and returns its length.
    pub fn add_familiar_record(&mut self, text: &str) -> Option<usize> {
        let (template, values, length) = self.templates.read(text)?;
        self.merger.coverage.merge(with_scope(template.coverage));
        template.gaps.iter().zip(values).for_each(|(gap, value)| _ = self.merger.add(&gap.declaration, value));
        Some(length)
    }

    /// Of either of LLVM's formats.
    pub fn start_report(&mut self) {
        self.merger.coverage.merge(Coverage { processes: 1, is_complete: false, ..Coverage::default() });
    }

    pub fn add_member(&mut self, key: &str, billionths: i128) {
        self.json.add(key, billionths);
    }

    pub fn add_row(&mut self, group: &str, description: &str, billionths: i128) {
        self.text.add(&format!("{group}{SEPARATOR}{description}"), billionths);
    }

    pub fn merge(&mut self, other: Self) {
        self.merger.merge(other.merger);
        self.doubts.merge(other.doubts);
        self.nulls.extend(other.nulls);
        self.json.merge(other.json);
        self.text.merge(other.text);
    }

    pub fn finish(mut self, maxima: &[Regex]) -> (Dataset, Doubts) {
        let mut doubts = self.doubts;
        self.json.finish(Origin::LlvmJson, maxima, &mut self.merger, &mut doubts);
        self.text.finish(Origin::LlvmText, maxima, &mut self.merger, &mut doubts);
        let (mut dataset, saturated) = self.merger.finish();
        if !self.nulls.is_empty() {
            dataset.retain(|it| it.origin != Origin::Plain || !self.nulls.contains(&it.key));
        }
        doubts.saturated.extend(saturated);
        (dataset, doubts)
    }
}

/// A scope's record says only that it is of no process.
fn with_scope(coverage: Coverage) -> Coverage {
    Coverage { scopes: coverage.scopes.max((coverage.processes == 0).into()), ..coverage }
}
