//! What has been read so far. Totals merge to the same result in any order.

use regex::Regex;

use super::tally::{Doubts, SEPARATOR, Tally};
use crate::dataset::{Coverage, Dataset, Merger, Origin, Record};

#[derive(Default)]
pub struct Total {
    merger: Merger,
    json: Tally,
    text: Tally,
}

impl Total {
    pub fn add_record(&mut self, record: Record<'_>) {
        self.merger.coverage.merge(record.coverage);
        record.statistics.into_iter().for_each(|(declaration, value)| self.merger.add(&declaration, value));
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
