//! What `--instructions` adds to a dataset: two ordinary statistics in each input, and its functions as inner cases.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use stats_runtime::value::Value;
use stats_runtime::{Better, Unit};

use super::{Case, CaseValue, Coverage, Dataset, Declaration, Direction, Input, Statistic, count};

/// The case that holds the functions of a workload which has no inputs.
pub const WHOLE_RUN: &str = "(the run)";
pub const INSTRUCTIONS_KEY: &str = "cpu.INSTRUCTIONS";
/// The crate name in the two statistics' declarations. It tells them from a program's own statistics with the same
/// names.
const MEASURER: &str = "cargo-stats";

/// One run of one input under cachegrind.
#[derive(Clone, Default)]
pub struct Profile {
    /// Each function's own instructions.
    pub functions: BTreeMap<String, u64>,
    /// The size of the input's file or folder. For the whole run, of the files that its arguments name and of its standard input.
    pub input_bytes: u64,
}

impl Profile {
    pub fn instructions(&self) -> u64 {
        self.functions.values().sum()
    }

    /// Whether a function is too small to be worth keeping for every input of a corpus.
    pub fn is_small(&self) -> impl Fn(&str) -> bool + use<'_> {
        let least = self.instructions() / 2000;
        move |function| self.functions.get(function).is_none_or(|own| *own < least)
    }

    /// Adds these functions up under one name.
    pub fn fold(&self, is_folded: impl Fn(&str) -> bool) -> Self {
        let mut functions = BTreeMap::new();
        for (name, own) in &self.functions {
            *functions.entry(if is_folded(name) { "(smaller functions)".into() } else { name.clone() }).or_default() +=
                own;
        }
        Self { functions, input_bytes: self.input_bytes }
    }
}

/// Whether the command measured it, rather than the program.
pub fn is_measured(declaration: &Declaration<'_>) -> bool {
    declaration.crate_name == MEASURER
}

impl Statistic {
    pub fn is_measured(&self) -> bool {
        is_measured(&self.declaration)
    }

    pub fn is_instructions(&self) -> bool {
        self.is_measured() && self.name() == "INSTRUCTIONS"
    }
}

impl Dataset {
    pub fn instructions_column(&self) -> Option<usize> {
        self.totals.iter().position(Statistic::is_instructions)
    }

    /// The column of `input.BYTES`, if the command measured it.
    pub fn size_column(&self) -> Option<usize> {
        self.totals.iter().position(|total| total.is_measured() && !total.is_instructions())
    }

    /// Tells the functions that cachegrind saw from the cases that the program opened.
    pub fn is_function(&self) -> impl Fn(&Case) -> bool + use<> {
        let column = self.instructions_column();
        move |case| case.path.len() > 1 && matches!(case.values[..], [(only, _)] if Some(only) == column)
    }

    /// A copy with only what the program counted itself.
    pub fn without_instructions(&self) -> Self {
        let is_function = self.is_function();
        let mut own = self.clone();
        own.cases.retain(|case| !is_function(case) && case.path[0] != WHOLE_RUN);
        own.retain(|total| !total.is_measured());
        own
    }

    /// Adds the two statistics, with no values yet. A program's own `input.BYTES` is left as it is.
    pub fn declare_instructions(&mut self) -> Result<()> {
        let has = |key: &str| self.totals.iter().any(|total| total.key == key);
        ensure!(
            !has(INSTRUCTIONS_KEY),
            "the program has a `cpu.INSTRUCTIONS` of its own; rename it, to use --instructions"
        );
        let declare = |group: &'static str, name: &'static str, description: &'static str| Declaration {
            group: group.into(),
            name: name.into(),
            description: description.into(),
            crate_name: MEASURER.into(),
            ..Declaration::default()
        };
        let direction = Direction::Stated(Better::Lower);
        let mut ours = vec![Declaration { direction, ..declare("cpu", "INSTRUCTIONS", "Instructions executed") }];
        if !has("input.BYTES") {
            ours.push(Declaration { unit: Unit::Bytes, ..declare("input", "BYTES", "Size of the input") });
        }
        self.add_statistics(ours.into_iter().map(|declaration| (declaration, Value::Counter(0))).collect());
        Ok(())
    }

    /// Makes each of these an input of one process, for a program that wrote nothing of its own.
    pub fn add_silent_inputs<'a>(&mut self, names: impl Iterator<Item = &'a String>) {
        let input = Some(Input { processes: 1, ..Input::default() });
        let cases: Vec<_> = names.map(|name| Case { path: vec![name.clone()], input, ..Case::default() }).collect();
        // With no inputs, not even ones that failed, the whole run is the one process.
        let processes = cases.len().max(self.cases.is_empty().into()) as u64;
        self.coverage.merge(Coverage { processes, ..Coverage::default() });
        self.cases.extend(cases);
        Case::merge_all(&mut self.cases);
    }

    /// Gives these outermost cases their instructions and functions, in place of any that they had.
    pub fn set_profiles(&mut self, profiles: BTreeMap<String, Profile>) {
        let Some(instructions) = self.instructions_column() else { return };
        let bytes = self.size_column();
        let is_function = self.is_function();
        self.cases.retain(|case| !(is_function(case) && profiles.contains_key(&case.path[0])));
        for case in self.cases.iter_mut().filter(|case| profiles.contains_key(&case.path[0])) {
            case.values.retain(|(column, _)| *column != instructions && Some(*column) != bytes);
        }
        for (name, profile) in profiles {
            let own = [Some((instructions, profile.instructions())), bytes.map(|at| (at, profile.input_bytes))];
            let mut input = Case { path: vec![name.clone()], ..Case::default() };
            input.values.extend(own.into_iter().flatten().map(|(column, count)| (column, CaseValue::Count(count))));
            self.cases.push(input);
            self.cases.extend(profile.functions.into_iter().map(|(function, own)| Case {
                path: vec![name.clone(), function],
                values: vec![(instructions, CaseValue::Count(own))],
                ..Case::default()
            }));
        }
        // The sort is stable, so a case that was there comes first, and keeps the runs of `--repeat`.
        self.cases.sort_by(|a, b| a.path.cmp(&b.path));
        self.cases.dedup_by(|ours, earlier| {
            let is_same = ours.path == earlier.path;
            if is_same {
                earlier.values.append(&mut ours.values);
            }
            is_same
        });
        for case in &mut self.cases {
            case.tidy();
        }
        for column in [instructions].into_iter().chain(bytes) {
            let of_inputs = self.families().filter_map(|family| count(family[0].value(column)?, None));
            self.totals[column].value = Value::Counter(of_inputs.sum());
        }
    }
}
