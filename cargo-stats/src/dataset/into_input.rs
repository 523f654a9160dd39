//! Turns the dataset of one run, or of one file, into one input of a larger dataset.

use std::collections::BTreeSet;
use std::mem;

use stats_runtime::__tooling as tooling;

use super::{Case, CaseValue, Coverage, Dataset, Input, Origin, ReportCounts};

impl Dataset {
    /// Makes the whole dataset one input with this name. Its cases become inner cases.
    pub fn into_case(mut self, name: &str) -> Self {
        for case in &mut self.cases {
            case.path.insert(0, name.into());
        }
        let touched = self
            .totals
            .iter()
            .enumerate()
            .filter(|(_, total)| total.spells_out_zeros() || !tooling::is_blank(&total.value));
        let values = touched.map(|(column, total)| (column, CaseValue::new(total.value.clone()))).collect();
        let Coverage { processes, scopes, lost, unfinished, .. } = self.coverage;
        let lost = lost.unwrap_or(0).saturating_add(unfinished);
        let ReportCounts { llvm, library } = self.notes.reports;
        let plain = processes.saturating_sub(llvm).saturating_sub(library);
        let input = Input { processes: processes.max(scopes.min(1)), lost, plain, llvm, ..Input::default() };
        self.cases.insert(0, Case { path: vec![name.into()], values, input: Some(input), ..Case::default() });
        self.coverage.has_unmarked_cases = false;
        self.notes.whole_runs = None;
        self.notes.roots.clear();
        self
    }

    /// As `into_case`, for the run of one file of a corpus. If the run wrote a table, each row stays an input, named
    /// `file > row`.
    pub fn into_corpus_case(mut self, name: &str) -> Self {
        let names = self.name_rows(name);
        let has_table = !names.is_empty();
        let mut rows = self.split_off(|name| names.contains(name));
        for case in &mut self.cases {
            (case.input, case.undeclared) = Default::default();
        }
        let mut whole = self.into_case(name);
        if has_table {
            let in_rows: BTreeSet<_> = rows.cases.iter().flat_map(|row| &row.values).map(|it| it.0).collect();
            let own = &mut whole.cases[0];
            // The zero that is left of a column, once its rows are taken out, is not a number of the file's.
            own.values.retain(|(column, value)| !in_rows.contains(column) || !tooling::is_blank(&value.get()));
            let input = own.input.get_or_insert_default();
            input.processes += 1;
            input.plain += 1;
            whole.coverage.processes += names.len() as u64 + 1;
            whole.totals = whole.with_totals_of(&rows).totals;
            whole.cases.append(&mut rows.cases);
        }
        whole
    }

    /// Names each row of a table `file > row`, and returns those names. A single row is the file's own numbers, and stays.
    fn name_rows(&mut self, file: &str) -> BTreeSet<String> {
        let is_plain: Vec<_> = self.totals.iter().map(|total| total.origin == Origin::Plain).collect();
        let is_row = |case: &&Case| case.values.is_empty() || case.values.iter().any(|(column, _)| is_plain[*column]);
        let names: BTreeSet<_> = self.inputs().filter(is_row).map(|case| case.name().to_owned()).collect();
        if names.len() < 2 || !is_plain.contains(&true) {
            return BTreeSet::new();
        }
        // The program may have opened a case with a row's name, and reading has merged the two.
        let mut rows = Vec::new();
        for case in self.cases.iter_mut().filter(|case| case.path.len() == 1 && names.contains(case.name())) {
            rows.push(Case {
                path: vec![format!("{file} > {}", case.name())],
                values: case.values.extract_if(.., |(column, _)| is_plain[*column]).collect(),
                input: case.input.take(),
                undeclared: mem::take(&mut case.undeclared),
                ..Case::default()
            });
        }
        self.cases.retain(|case| !case.values.is_empty() || !names.contains(&case.path[0]));
        let names = rows.iter().map(|row| row.name().to_owned()).collect();
        self.cases.append(&mut rows);
        self.cases.sort_by(|a, b| a.path.cmp(&b.path));
        names
    }

    /// As `into_case`, for an input on which the program failed. The failure explains any lost processes or dropped
    /// counts, so those are cleared.
    pub fn into_failed_case(mut self, name: &str, why: String) -> Self {
        self.coverage =
            Coverage { unfinished: 0, lost: self.coverage.lost.map(|_| 0), has_dropped: false, ..self.coverage };
        let mut dataset = self.into_case(name);
        dataset.cases[0].failure = Some(why);
        dataset
    }
}
