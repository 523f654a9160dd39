//! The dataset itself, and its totals. The files beside this one add its other methods.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use stats_runtime::value::Value;
use stats_runtime::{__tooling as tooling, Format, Snapshot};
use tooling::{Case, Coverage, Declaration, Origin};

use super::notes::Notes;
use super::statistic::Statistic;

/// The totals and the cases of one run, or of several that have been merged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    /// By group and name.
    pub totals: Vec<Statistic>,
    /// By path. The position of a value is its *column*: the index of its statistic among the totals.
    pub cases: Vec<Case>,
    pub coverage: Coverage,
    pub notes: Notes,
}

impl Dataset {
    /// Entries with one group, name and kind are merged.
    pub fn new(entries: Vec<(Declaration<'static>, Value)>, coverage: Coverage) -> Self {
        let snapshot = tooling::snapshot(entries, coverage);
        Self {
            totals: snapshot.iter().map(|total| Statistic::new(total, coverage)).collect(),
            coverage,
            ..Self::default()
        }
    }

    /// Whether a program with statistics wrote it. Only a complete record can tell that if it has none.
    pub fn has_data(&self) -> bool {
        !self.totals.is_empty()
            || self.cases.iter().any(|case| case.failure.is_some())
            || self.coverage.processes > 0 && self.coverage.is_complete
    }

    /// The column and suffix of a flat key. A statistic's own key stands for its main number.
    pub fn find_number(&self, key: &str) -> Result<(usize, Option<&str>)> {
        let found = self.totals.iter().enumerate().find_map(|(column, statistic)| {
            if statistic.key == key {
                Some((column, statistic.main_suffix()))
            } else {
                Some((column, statistic.parts().find(|part| part.key == key)?.suffix))
            }
        });
        found.context(
            "no statistic has that key; a key is `group.name`, and `--format csv` on `run` or `show` lists them",
        )
    }

    pub fn has_declarations(&self) -> bool {
        self.totals.iter().any(|total| total.origin == Origin::Declared)
    }

    /// Whether some of it is from another format than a record.
    pub fn has_foreign_numbers(&self) -> bool {
        self.totals.iter().any(|total| total.origin != Origin::Declared)
    }

    /// Whether some keys end in a description and others in a name, so that one statistic may have two.
    pub fn mixes_keys(&self) -> bool {
        !self.is_keyed_by_description() && self.totals.iter().any(|total| total.origin == Origin::LlvmText)
    }

    pub fn is_keyed_by_description(&self) -> bool {
        self.totals.iter().all(|total| total.origin == Origin::LlvmText)
    }

    /// A baseline does not keep what a declared statistic is about, or where it is declared.
    pub fn take_descriptions_from(&mut self, run: &Self) {
        for ours in self.totals.iter_mut().filter(|total| total.origin == Origin::Declared) {
            if let Some(column) = run.column_of(ours) {
                let ours = &mut ours.declaration;
                let Declaration { description, file, line, .. } = &run.totals[column].declaration;
                ours.description = description.clone();
                ours.file = file.clone();
                ours.line = *line;
            }
        }
    }

    /// Removes the other statistics.
    pub fn retain(&mut self, keep: impl Fn(&Statistic) -> bool) {
        let positions = self.positions(&keep);
        for case in &mut self.cases {
            case.move_to(&positions);
        }
        self.totals.retain(keep);
    }

    /// For each column, its place among those that `keep` selects.
    fn positions(&self, keep: impl Fn(&Statistic) -> bool) -> Vec<Option<usize>> {
        let mut next = 0..;
        self.totals.iter().map(|total| keep(total).then(|| next.next())?).collect()
    }

    /// A record of the statistics that `keep` selects. `folders` are those that the names of its inputs start from.
    pub fn record(&self, keep: impl Fn(&Statistic) -> bool, folders: &BTreeSet<String>) -> String {
        let positions = self.positions(keep);
        let mut cases = self.cases.iter().cloned().map(|mut case| {
            case.move_to(&positions);
            case
        });
        let mut choices = positions.iter();
        let mut record =
            tooling::record(&self.snapshot().filter(|_| choices.next().is_some_and(Option::is_some)), &mut cases);
        // The runtime writes the fields that it knows of, each on a line, and these are the command's alone.
        let fields = [
            (self.whole_runs() > 1).then(|| format!("\n  \"whole_runs\": {},", self.whole_runs())),
            self.adds_loose_processes().then(|| "\n  \"loose_processes\": true,".into()),
            self.mixed_reports().map(|counts| format!("\n  \"reports\": {},", serde_json::json!(counts))),
            (!folders.is_empty()).then(|| format!("\n  \"folders\": {},", serde_json::json!(folders))),
            (!self.notes.conditions.is_empty())
                .then(|| format!("\n  \"conditions\": {},", serde_json::json!(self.notes.conditions))),
        ];
        if let Some(at) = record.find("\n  \"statistics\":") {
            record.insert_str(at, &fields.into_iter().flatten().collect::<String>());
        }
        record
    }

    /// One of LLVM's reports, with the flat keys that `keep` selects.
    pub fn report(&self, format: Format, keep: impl Fn(&str) -> bool) -> String {
        tooling::render(&self.snapshot(), format, &keep)
    }

    fn snapshot(&self) -> Snapshot {
        let entries = self.totals.iter().map(|total| (total.declaration.clone(), total.value.clone()));
        tooling::snapshot(entries.collect(), self.coverage)
    }
}
