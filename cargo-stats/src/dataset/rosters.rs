//! Remembers which statistics each input declared. After merging, one that an input did not declare would look like a
//! zero.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Case, Dataset, Origin};

/// The columns that a report lists. `None` if the report leaves out zeros, so that no statistic is absent from it.
pub type Roster = Option<Vec<usize>>;

/// For each roster, the inputs of the reports that had it. Most runs have only one.
#[derive(Default)]
pub struct Rosters(HashMap<Roster, Vec<String>>);

impl Rosters {
    /// Records the inputs among one report's cases. Each input's own list of undeclared statistics is taken from it,
    /// and goes into its roster.
    pub fn add(&mut self, roster: Roster, listed: &[usize], cases: &mut [Case]) {
        let mut with_all = Vec::new();
        // A test that no longer links a crate cannot run its code, so there the zero is real.
        for case in cases.iter_mut().filter(|case| case.input.is_some_and(|input| !input.is_test)) {
            let lacking: BTreeSet<_> = std::mem::take(&mut case.undeclared).into_iter().collect();
            if case.path.len() > 1 {
                continue;
            } else if lacking.is_empty() {
                with_all.push(case.path[0].clone());
            } else {
                let declared = listed.iter().copied().filter(|column| !lacking.contains(column)).collect();
                self.0.entry(Some(declared)).or_default().push(case.path[0].clone());
            }
        }
        if !with_all.is_empty() {
            self.0.entry(roster).or_default().append(&mut with_all);
        }
    }

    /// `columns` has our column for each of the other's.
    pub fn merge(&mut self, other: Self, columns: &[Option<usize>]) {
        for (roster, mut inputs) in other.0 {
            let roster = roster.map(|roster| roster.iter().filter_map(|column| columns[*column]).collect());
            self.0.entry(roster).or_default().append(&mut inputs);
        }
    }

    /// Sets `undeclared` in each finished input, to the statistics that none of its reports declared. `columns` maps
    /// our columns to the dataset's.
    pub fn mark_undeclared(self, dataset: &mut Dataset, columns: &[Option<usize>]) {
        let is_declared = |column: &usize| dataset.totals[*column].origin == Origin::Declared;
        let declared: BTreeSet<_> = (0..dataset.totals.len()).filter(is_declared).collect();
        let lacking_from = |roster: &Roster| match roster {
            Some(roster) => &declared - &roster.iter().filter_map(|column| columns[*column]).collect(),
            None => BTreeSet::new(),
        };
        let groups: Vec<_> = self.0.iter().map(|(roster, inputs)| (lacking_from(roster), inputs)).collect();
        if groups.iter().all(|(lacking, _)| lacking.is_empty()) {
            return;
        }
        let mut by_input = HashMap::<&str, BTreeSet<usize>>::default();
        for (lacking, inputs) in &groups {
            for input in *inputs {
                by_input.entry(input).and_modify(|it| *it = &*it & lacking).or_insert_with(|| lacking.clone());
            }
        }
        for case in dataset.cases.iter_mut().filter(|case| case.path.len() == 1 && has_finished(case)) {
            case.undeclared = by_input.remove(case.name()).into_iter().flatten().collect();
        }
    }
}

fn has_finished(case: &Case) -> bool {
    case.failure.is_none() && case.input.is_some_and(|input| input.processes > 0)
}
