//! What has been read so far. Totals merge to the same result in any order.

use regex::Regex;

use super::tally::{Doubts, SEPARATOR, Tally};
use super::template::Templates;
use crate::dataset::{Coverage, Dataset, Merger, Origin, Record};

#[derive(Default)]
pub struct Total {
    merger: Merger,
    templates: Templates,
    json: Tally,
    text: Tally,
}

impl Total {
    /// `record` is what `text` says.
    pub fn add_record(&mut self, text: &str, record: Record<'_>) {
        self.templates.learn(text, &record);
        self.merger.coverage.merge(with_scope(record.coverage));
        record.statistics.into_iter().for_each(|(declaration, value)| self.merger.add(&declaration, value));
    }

    /// Adds the record that `text` starts with, if it is like an earlier one, and returns its length.
    pub fn add_familiar_record(&mut self, text: &str) -> Option<usize> {
        let (template, values, length) = self.templates.read(text)?;
        self.merger.coverage.merge(with_scope(template.coverage));
        template.gaps.iter().zip(values).for_each(|(gap, value)| self.merger.add(&gap.declaration, value));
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
        self.json.merge(other.json);
        self.text.merge(other.text);
    }

    /// `None` if there is no data. Only a complete record can tell a program without statistics from a build without.
    pub fn finish(mut self, maxima: &[Regex]) -> Option<(Dataset, Doubts)> {
        let mut doubts = Doubts::default();
        self.json.finish(Origin::LlvmJson, maxima, &mut self.merger, &mut doubts);
        self.text.finish(Origin::LlvmText, maxima, &mut self.merger, &mut doubts);
        let (dataset, saturated) = self.merger.finish();
        doubts.saturated.extend(saturated);
        let Coverage { processes, is_complete, .. } = dataset.coverage;
        (!dataset.totals.is_empty() || processes > 0 && is_complete).then_some((dataset, doubts))
    }
}

/// A scope's record says only that it is of no process.
fn with_scope(coverage: Coverage) -> Coverage {
    Coverage { scopes: coverage.scopes.max((coverage.processes == 0).into()), ..coverage }
}
