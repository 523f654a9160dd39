//! The numbers whose true values are unknown. If the gate has to judge one of them, the verdict is undecided.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use stats_runtime::value::Value;

use super::change::Change;
use super::sides::Sides;
use crate::dataset::{Dataset, OVERFLOW, Origin, Statistic, key_of};

/// Each has a sentence that says why, and what to do.
#[derive(Default)]
pub struct BlindSpots {
    /// By flat key.
    numbers: BTreeMap<String, String>,
    /// By a statistic's key. Each covers that key, and every key that continues it after a dot.
    statistics: BTreeMap<String, String>,
    /// The keys of the gauges that `--case` hides. They matter only if a rule names them.
    gauges: BTreeSet<String>,
}

impl BlindSpots {
    pub fn about(&self, change: &Change<'_>) -> Option<&String> {
        if self.numbers.is_empty() && self.statistics.is_empty() {
            return None;
        }
        let key = change.key();
        let mut starts = key.match_indices('.').map(|(end, _)| &key[..end]).chain([&*key]);
        self.numbers.get(&key).or_else(|| starts.find_map(|start| self.statistics.get(start)))
    }

    /// Adds the keyed statistics whose keys did not all fit. A baseline is exempt: see `total_only`.
    pub fn add_overflows(&mut self, side: &Dataset) {
        for total in side.totals.iter().filter(|_| !side.coverage.is_baseline) {
            if let Some(why) = total.missing_keys() {
                let key = total.key.strip_suffix(OVERFLOW).map_or(&*total.key, |start| start.trim_end_matches('.'));
                self.statistics.insert(key.into(), why);
            }
        }
    }

    /// Gauges and instructions are kept only for whole inputs. So if `selection` matches a case inside an input, as
    /// `--case parse` may, this adds the instructions, and the gauges that have moved.
    pub fn add_outside_selection(&mut self, side: &Dataset, selection: &Regex) {
        let depth_of = side.depth_of_match(selection);
        if !side.cases.iter().any(|case| case.input.is_none() && depth_of(case) == Some(case.path.len() - 1)) {
            return;
        }
        let gauges = side.totals.iter().filter(|it| matches!(it.value, Value::Gauge(_)) && !it.never_fired());
        self.gauges.extend(gauges.map(|it| it.key.clone()));
        if let Some(column) = side.instructions_column() {
            let why = "instructions are counted only for whole inputs, and --case selects a case inside one. Select only \
                       inputs, or run without --instructions";
            self.numbers.insert(side.totals[column].key.clone(), why.into());
        }
    }

    /// Whether the selected cases lack this number, though the run has it.
    pub fn is_outside_selection(&self, change: &Change<'_>) -> bool {
        self.gauges.contains(&change.statistic.key)
    }

    /// Adds the instructions, if the sides counted them under different conditions.
    pub fn add_other_conditions(&mut self, Sides { base, new }: Sides<&Dataset>) {
        if let Some((column, why)) = new.instructions_column().zip(base.notes.other_conditions(&new.notes)) {
            self.numbers.insert(new.totals[column].key.clone(), why);
        }
    }

    /// Adds the keys that are of one kind in some files, and of another in the rest. No total has all their values.
    pub fn add_split_keys(&mut self, side: &Dataset) {
        let foreign: Vec<_> = side.totals.iter().filter(|total| total.origin != Origin::Declared).collect();
        for pair in foreign.windows(2).filter(|it| (it[0].group(), it[0].name()) == (it[1].group(), it[1].name())) {
            let key = key_of(&pair[0].declaration);
            let first = pair[0].kind();
            let second = pair[1].kind();
            let why = format!(
                "`{key}` was read as a {first} in some files and as a {second} in others. Give each the same --max or \
                 --min, or pass --read-as plain"
            );
            self.statistics.insert(key, why);
        }
    }

    /// Adds each maximum or minimum whose extreme value was in an input that has been left out.
    ///
    /// Say that such an input reached 90. The total keeps only that 90, so the work outside any input may have reached
    /// anything up to it.
    pub fn add_hidden_extremes(&mut self, before: &[Statistic], side: &Dataset) {
        for (before, after) in before.iter().zip(&side.totals).filter(|(before, after)| before.value != after.value) {
            let extremes = before.parts().filter(|part| before.order_of_no_data(part.suffix).is_some());
            for extreme in extremes.filter(|it| !after.parts().any(|now| now.key == it.key && now.number == it.number))
            {
                let why = format!(
                    "`{}` has its extreme in an input that is not compared, so its value outside the inputs is unknown. Give both sides the same inputs, or use RUST_STATS_CASE to put all the work in inputs",
                    extreme.key
                );
                self.numbers.insert(extreme.key, why);
            }
        }
    }
}
