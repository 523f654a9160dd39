//! Cases: the named pieces of the work, such as inputs and functions, each with the values that it touched.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use regex::Regex;
use stats_runtime::__tooling as tooling;
use stats_runtime::value::Value;
use unicode_normalization::UnicodeNormalization;

use super::merger::Terms;
use super::values::blank;
use super::{Case, Coverage, Dataset, Input, ReportCounts, Statistic};

/// Whether the case is a table's row with a name such as `Total`. It is judged as an input, but is in no total.
pub fn is_summary(case: &Case) -> bool {
    case.input.is_some_and(|input| input.is_summary)
}

pub fn no_case_matches(pattern: &Regex) -> String {
    format!(
        "--case '{pattern}' matches no case; `show --cases` lists them. --case cannot select the functions that --instructions lists"
    )
}

/// A name in Unicode's composed form (NFC). File systems differ in whether an accent is a character of its own.
pub fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// Names the innermost of these cases that were running, each without the first `depth` names of its path.
pub fn running<'a>(cases: impl IntoIterator<Item = &'a Case>, depth: usize) -> Option<String> {
    const MOST_NAMED: usize = 3;
    let paths: Vec<_> =
        cases.into_iter().filter(|it| it.is_running && it.path.len() > depth).map(|it| &it.path).collect();
    // Cases are in order of path, so those inside a case come right after it.
    let is_innermost = |index: &usize| paths.get(index + 1).is_none_or(|next| !next.starts_with(paths[*index]));
    let mut innermost = (0..paths.len()).filter(is_innermost).map(|index| paths[index][depth..].join(" > "));
    let named: Vec<_> = innermost.by_ref().take(MOST_NAMED).collect();
    match innermost.count() {
        0 => (!named.is_empty()).then(|| named.join(", ")),
        more => Some(format!("{} and {more} more", named.join(", "))),
    }
}

impl Dataset {
    /// Each outermost case, followed by those inside it.
    pub fn families(&self) -> impl Iterator<Item = &[Case]> {
        self.cases.chunk_by(|a, b| a.path[0] == b.path[0])
    }

    /// The outermost cases that are inputs.
    pub fn inputs(&self) -> impl Iterator<Item = &Case> {
        self.families().map(|family| &family[0]).filter(|case| case.input.is_some())
    }

    /// Whether a number is absent from an input, rather than zero. A plain number is absent if the input has no value
    /// for it, and a declared one if none of the input's programs declares it.
    pub fn lacks(&self, input: &Case, column: usize) -> bool {
        match self.totals[column].origin {
            super::Origin::Plain => input.value(column).is_none(),
            _ => input.undeclared.contains(&column),
        }
    }

    /// How many of its processes, or of the reports that stand for them, are in no input.
    pub fn processes_outside_inputs(&self) -> u64 {
        let in_inputs = self.inputs().filter_map(|case| case.input).map(|input| input.processes);
        self.coverage.processes.saturating_sub(in_inputs.fold(0, u64::saturating_add))
    }

    /// How many of the runs that were merged into it did work outside any input, as a shard without `--each` does.
    ///
    /// A missing input is noticed by its name. Such a run has no name, so only this count shows that one is missing.
    pub fn whole_runs(&self) -> u64 {
        self.notes.whole_runs.unwrap_or(0).max(self.processes_outside_inputs().min(1))
    }

    /// Whether `saved` has more [whole runs](Self::whole_runs) than this dataset.
    ///
    /// It is false if `saved` has only totals and this has inputs, since those totals may be the same work.
    pub fn lacks_whole_runs_of(&self, saved: &Self) -> bool {
        let is_bare = saved.inputs().next().is_none() && self.inputs().next().is_some();
        saved.notes.whole_runs > Some(self.whole_runs()) && !is_bare && !saved.coverage.has_unmarked_cases
    }

    /// Whether it adds up records of single processes that were found in files. A saved run must then say so, since nothing
    /// has checked that each is there once.
    pub fn adds_loose_processes(&self) -> bool {
        self.notes.has_loose_processes && self.coverage.processes > 1
    }

    /// Its counts of reports, if it has several sorts. A saved run must then give them.
    pub fn mixed_reports(&self) -> Option<ReportCounts> {
        let counts = self.notes.reports;
        [counts.llvm, counts.library].iter().any(|count| (1..self.coverage.processes).contains(count)).then_some(counts)
    }

    pub fn outermost(&self, name: &str) -> Option<&Case> {
        let found = self.cases.get(self.cases.partition_point(|case| *case.path[0] < *name));
        found.filter(|case| case.path == [name])
    }

    /// Adds those of these tests that left no record, since their binaries do not link the library. They have counted
    /// nothing, and must not look new once they do count.
    ///
    /// A run with plain numbers or LLVM's reports is left alone, since there a silent test may have lost its report.
    pub fn add_silent_tests(&mut self, tests: impl Iterator<Item = String>) {
        if self.has_foreign_numbers() {
            return;
        }
        let names: BTreeSet<_> = tests.filter(|test| self.outermost(test).is_none()).collect();
        if !names.is_empty() {
            let input = Some(Input { is_test: true, ..Input::default() });
            self.cases.extend(names.into_iter().map(|name| Case { path: vec![name], input, ..Case::default() }));
            self.cases.sort_by(|a, b| a.path.cmp(&b.path));
        }
    }

    pub fn require_cases(&self, flag: &str) -> Result<()> {
        ensure!(
            !self.cases.is_empty(),
            "{flag} needs cases, and the input has none: use `case` in the program, --each to run it, or --by-file to read it"
        );
        Ok(())
    }

    /// Gives the name of each outermost case its [`composed`] form.
    pub fn compose_names(&mut self) {
        let is_odd = |case: &&mut Case| !case.path[0].is_ascii() && !unicode_normalization::is_nfc(&case.path[0]);
        let mut has_changed = false;
        for case in self.cases.iter_mut().filter(is_odd) {
            case.path[0] = composed(&case.path[0]);
            has_changed = true;
        }
        if has_changed {
            Case::merge_all(&mut self.cases);
        }
    }

    /// Returns a function that gives the depth of the first name in a case's path that `--case` selects. The functions
    /// of `--instructions` are never selected.
    pub fn depth_of_match<'a>(&self, pattern: &'a Regex) -> impl Fn(&Case) -> Option<usize> + use<'a> {
        let is_function = self.is_function();
        move |case| {
            case.path[..case.path.len() - usize::from(is_function(case))].iter().position(|it| pattern.is_match(it))
        }
    }

    /// Applies `--case`. The cases that match become the outermost ones, and keep the cases inside them. The totals
    /// become their sums.
    pub fn select_cases(&mut self, pattern: &Regex) {
        let depth_of = self.depth_of_match(pattern);
        self.cases.retain_mut(|case| {
            let Some(depth) = depth_of(case) else { return false };
            let outermost = case.path[..=depth].join(" > ");
            case.path.splice(..=depth, [outermost]);
            true
        });
        self.cases.sort_by(|a, b| a.path.cmp(&b.path));
        let mut sums = add_up(&self.cases);
        for (column, total) in self.totals.iter_mut().enumerate() {
            total.value = sums.remove(&column).unwrap_or_else(|| blank(&total.value));
        }
    }

    /// Takes some outermost cases out, with what they counted, as a dataset of their own.
    pub fn split_off(&mut self, is_taken: impl Fn(&str) -> bool) -> Self {
        if !self.cases.iter().any(|case| is_taken(&case.path[0])) {
            return Self::default();
        }
        let all = add_up(&self.cases);
        let mut taken = self.of_case(None, 0..self.totals.len());
        taken.cases = self.cases.extract_if(.., |case| is_taken(&case.path[0])).collect();
        for (column, sum) in add_up(&taken.cases) {
            taken.totals[column].value = sum;
        }
        let kept = add_up(&self.cases);
        for (column, in_cases) in all {
            let total = &mut self.totals[column].value;
            *total = tooling::remainder(total, &in_cases);
            if let Some(kept) = kept.get(&column) {
                tooling::merge(total, kept);
            }
        }
        let processes = taken.families().filter_map(|family| family[0].input).map(|input| input.processes).sum();
        self.coverage.processes = self.coverage.processes.saturating_sub(processes);
        taken
    }

    /// Takes some values out of the cases and the totals. `is_removed` is given an outermost case's name, and a column.
    pub fn remove_values(&mut self, is_removed: impl Fn(&str, usize) -> bool) {
        let outside = self.outside_cases();
        for case in &mut self.cases {
            for values in case.runs.iter_mut().chain([&mut case.values]) {
                values.retain(|(column, _)| !is_removed(&case.path[0], *column));
            }
        }
        self.add_up_again(outside);
    }

    /// Marks which inputs are a table's summary rows, and recomputes the totals without them.
    pub fn mark_summaries(&mut self, is_summary: impl Fn(&str) -> bool) {
        let outside = self.outside_cases();
        for case in &mut self.cases {
            if let Some(input) = &mut case.input {
                input.is_summary = is_summary(&case.path[0]);
            }
        }
        self.add_up_again(outside);
    }

    /// Whether a row has the sums of the other rows of its table. Under `--each`, their names start with the same file's.
    pub fn holds_sums(&self, row: &Case) -> bool {
        let start = row.name().rfind(" > ").map_or("", |end| &row.name()[..end + 3]);
        let sums = add_up(self.cases_from(start));
        row.values.iter().all(|(column, value)| sums.get(column) == Some(&*value.get()))
    }

    /// The rows of the table that the program wrote for a file.
    pub fn rows_of(&self, file: &str) -> impl Iterator<Item = &Case> {
        self.cases_from(&format!("{file} > ")).iter().filter(|case| case.path.len() == 1)
    }

    /// The cases whose outermost names start in this way.
    fn cases_from(&self, start: &str) -> &[Case] {
        let cases = &self.cases[self.cases.partition_point(|case| *case.path[0] < *start)..];
        &cases[..cases.partition_point(|case| case.path[0].starts_with(start))]
    }

    /// Its totals, and those of a dataset that was split off it.
    pub fn with_totals_of(&self, other: &Self) -> Self {
        let mut totals = self.totals.clone();
        for (ours, theirs) in totals.iter_mut().zip(&other.totals) {
            let _ = tooling::merge(&mut ours.value, &theirs.value);
        }
        Self { totals, coverage: self.coverage, ..Self::default() }
    }

    /// A copy whose cases are its inputs, with none of their values.
    pub fn without_case_values(&self) -> Self {
        let bare = |case: &Case| Case { path: case.path.clone(), input: case.input, ..Case::default() };
        let cases = self.inputs().map(bare).collect();
        Self { totals: self.totals.clone(), cases, coverage: self.coverage, notes: self.notes.clone() }
    }

    pub fn without_inner_cases(&self) -> Self {
        let cases = self.families().map(|family| family[0].clone()).collect();
        Self { totals: self.totals.clone(), cases, coverage: self.coverage, notes: self.notes.clone() }
    }

    /// What each statistic counted in no case, by column.
    pub fn outside_cases(&self) -> Vec<Value> {
        outside(self.totals.iter().map(|total| &total.value), &self.cases).collect()
    }

    /// Makes the totals anew, from the cases and from what was counted in none.
    pub fn add_up_again(&mut self, outside_cases: Vec<Value>) {
        for (total, outside) in self.totals.iter_mut().zip(outside_cases) {
            total.value = outside;
        }
        for (column, sum) in add_up(&self.cases).iter() {
            let _ = tooling::merge(&mut self.totals[*column].value, sum);
        }
    }

    /// One case as a dataset of its own, with these columns.
    pub fn of_case(&self, case: Option<&Case>, columns: impl Iterator<Item = usize>) -> Self {
        let statistic = |column: usize| {
            let Statistic { key, declaration, origin, .. } = &self.totals[column];
            let value = case.and_then(|case| case.value(column));
            let value = value.map_or_else(|| blank(&self.totals[column].value), |it| it.get().into_owned());
            Statistic { key: key.clone(), declaration: declaration.clone(), origin: *origin, value }
        };
        let coverage = Coverage { is_complete: self.coverage.is_complete, ..Coverage::default() };
        Self { totals: columns.map(statistic).collect(), coverage, ..Self::default() }
    }

    pub fn column_of(&self, wanted: &Statistic) -> Option<usize> {
        let identity = |statistic: &'_ Statistic| {
            (statistic.group(), statistic.name(), statistic.kind()).cmp(&(wanted.group(), wanted.name(), wanted.kind()))
        };
        self.totals.binary_search_by(identity).ok()
    }
}

/// The sums of the outermost cases, by column. A table's summary rows are left out.
pub(super) fn add_up<'a>(cases: impl IntoIterator<Item = &'a Case>) -> BTreeMap<usize, Value> {
    let mut sums = BTreeMap::<_, Terms>::new();
    let is_counted = |case: &&Case| case.path.len() == 1 && !is_summary(case);
    for (column, value) in cases.into_iter().filter(is_counted).flat_map(|case| &case.values) {
        sums.entry(*column).or_default().add(value.get().into_owned());
    }
    sums.into_iter().filter_map(|(column, terms)| Some((column, terms.finish()?.0))).collect()
}

/// The columns whose totals have more than these inputs account for.
pub fn counted_outside_inputs<'a>(
    totals: impl Iterator<Item = &'a Value>,
    inputs: impl Iterator<Item = &'a Case>,
) -> Vec<usize> {
    let outside = outside(totals, inputs).enumerate();
    outside.filter(|(_, value)| !super::is_blank(value)).map(|(column, _)| column).collect()
}

/// What is left of each total when these cases are taken from it.
fn outside<'a>(
    totals: impl Iterator<Item = &'a Value>,
    cases: impl IntoIterator<Item = &'a Case>,
) -> impl Iterator<Item = Value> {
    let sums = add_up(cases);
    totals.enumerate().map(move |(column, total)| {
        sums.get(&column).map_or_else(|| total.clone(), |sum| tooling::remainder(total, sum))
    })
}

/// The file that an input came from. The rows of a table are inputs too, and are named `file > row`.
pub fn file_of(input: &str) -> &str {
    input.split(" > ").next().unwrap_or(input)
}

pub fn is_row(input: &str) -> bool {
    file_of(input) != input
}
