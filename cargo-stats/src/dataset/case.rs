//! Cases: the named pieces of the work, such as inputs and functions, each with the values that it touched.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use regex::Regex;
use stats_runtime::__tooling as tooling;
use stats_runtime::value::Value;
use unicode_normalization::UnicodeNormalization;

use super::merger::Terms;
use super::number::{Number, integer};
use super::{Case, CaseValue, Coverage, Dataset, Decimal, Input, OVERFLOW, Origin, Statistic};

/// One number of a value. With no suffix, a ratio is its quotient and a keyed statistic its total. `None` is no data.
pub fn amount(value: &CaseValue, suffix: Option<&str>) -> Option<Number> {
    count(value, suffix).map(integer).or_else(|| match (&*value.get(), suffix) {
        (Value::Ratio(ratio), None) => (ratio.whole != 0).then(|| integer(ratio.part) / integer(ratio.whole)),
        (Value::Decimal(decimal), _) => Some(integer(decimal.0) / integer(Decimal::ONE)),
        (value, _) => {
            tooling::parts(value).iter().find(|part| part.suffix == suffix).map_or(Some(0), |it| it.number).map(integer)
        }
    })
}

/// As `amount`, but only for counters and keys, which is much quicker.
pub fn count(value: &CaseValue, suffix: Option<&str>) -> Option<u64> {
    match (&*value.get(), suffix) {
        (Value::Counter(count), _) => Some(*count),
        (Value::Keyed(counts), None) => Some(counts.total()),
        (Value::Keyed(counts), Some(OVERFLOW)) => Some(counts.get(OVERFLOW).saturating_add(counts.overflow())),
        (Value::Keyed(counts), Some(key)) => Some(counts.get(key)),
        _ => None,
    }
}

/// Whether it is a row of a table with a name such as `Total`. It is judged as an input, but is in no total.
pub fn is_summary(case: &Case) -> bool {
    case.input.is_some_and(|input| input.is_summary)
}

pub fn no_case_matches(pattern: &Regex) -> String {
    format!(
        "--case '{pattern}' matches no case; `show --cases` lists them. It never selects a function of --instructions"
    )
}

/// File systems differ in whether an accent is a character of its own, so an input's name has one form.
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

    /// How many of its processes, or of the reports that stand for them, are in no input.
    pub fn processes_outside_inputs(&self) -> u64 {
        let in_inputs = self.inputs().filter_map(|case| case.input).map(|input| input.processes);
        self.coverage.processes.saturating_sub(in_inputs.fold(0, u64::saturating_add))
    }

    pub fn outermost(&self, name: &str) -> Option<&Case> {
        let found = self.cases.get(self.cases.partition_point(|case| *case.path[0] < *name));
        found.filter(|case| case.path == [name])
    }

    pub fn require_cases(&self, flag: &str) -> Result<()> {
        ensure!(
            !self.cases.is_empty(),
            "{flag} needs cases, and the input has none: use `case` in the program, --each to run it, or --by-file to read it"
        );
        Ok(())
    }

    /// Makes all of it one input.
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
        let input = Input { processes: processes.max(scopes.min(1)), lost, ..Input::default() };
        self.cases.insert(0, Case { path: vec![name.into()], values, input: Some(input), ..Case::default() });
        self.coverage.has_unmarked_cases = false;
        self
    }

    /// The same, for the run of one file of a corpus. If it wrote a table, each row stays an input, under that name.
    pub fn into_corpus_case(mut self, name: &str) -> Self {
        let is_plain = |column: usize| self.totals[column].origin == Origin::Plain;
        let is_row = |case: &&Case| case.values.iter().all(|(column, _)| is_plain(*column));
        let names: BTreeSet<_> = self.inputs().filter(is_row).map(|case| case.name().to_owned()).collect();
        // A single row is the file's own numbers.
        let has_table = names.len() > 1 && (0..self.totals.len()).any(is_plain);
        let mut rows = self.split_off(|name| has_table && names.contains(name));
        for case in &mut self.cases {
            (case.input, case.undeclared) = Default::default();
        }
        let mut whole = self.into_case(name);
        if has_table {
            let in_rows: BTreeSet<_> = rows.cases.iter().flat_map(|row| &row.values).map(|it| it.0).collect();
            let own = &mut whole.cases[0];
            // What is left of a column, once its rows are taken out, is no number of the file's.
            own.values.retain(|(column, value)| !in_rows.contains(column) || !tooling::is_blank(&value.get()));
            own.input.get_or_insert_default().processes += 1;
            whole.coverage.processes += names.len() as u64 + 1;
            whole.totals = whole.with_totals_of(&rows).totals;
            for row in &mut rows.cases {
                row.path[0] = format!("{name} > {}", row.path[0]);
            }
            whole.cases.append(&mut rows.cases);
        }
        whole
    }

    /// The same, for an input on which the program failed. That mark stands for all that its processes lack.
    pub fn into_failed_case(mut self, name: &str, why: String) -> Self {
        self.coverage =
            Coverage { unfinished: 0, lost: self.coverage.lost.map(|_| 0), has_dropped: false, ..self.coverage };
        let mut dataset = self.into_case(name);
        dataset.cases[0].failure = Some(why);
        dataset
    }

    /// Gives the name of each outermost case its [`composed`] form.
    pub fn compose_names(&mut self) {
        let is_odd = |case: &&mut Case| !case.path[0].is_ascii() && !unicode_normalization::is_nfc(&case.path[0]);
        if self.cases.iter_mut().filter(is_odd).map(|case| case.path[0] = composed(&case.path[0])).count() > 0 {
            Case::merge_all(&mut self.cases);
        }
    }

    /// For each case, the first name of its path that `--case` selects. The functions that cachegrind saw only explain.
    pub fn depth_of_match<'a>(&self, pattern: &'a Regex) -> impl Fn(&Case) -> Option<usize> + use<'a> {
        let is_function = self.is_function();
        move |case| {
            case.path[..case.path.len() - usize::from(is_function(case))].iter().position(|it| pattern.is_match(it))
        }
    }

    /// Keeps the cases whose own name matches, as the outermost ones, with those inside them. The totals are theirs.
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
            kept.get(&column).inspect(|kept| _ = tooling::merge(total, kept));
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

    /// Says anew, by name, which inputs are a table's row of sums, and so are in no total.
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
        let cases = &self.cases[self.cases.partition_point(|case| *case.path[0] < *start)..];
        let sums = add_up(&cases[..cases.partition_point(|case| case.path[0].starts_with(start))]);
        row.values.iter().all(|(column, value)| sums.get(column) == Some(&*value.get()))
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
        let in_cases = add_up(&self.cases);
        let outside = |(column, Statistic { value, .. }): (usize, &Statistic)| {
            in_cases.get(&column).map_or_else(|| value.clone(), |in_cases| tooling::remainder(value, in_cases))
        };
        self.totals.iter().enumerate().map(outside).collect()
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

/// A value of the same kind that was never updated. It has no run-time keys, of which there may be very many.
pub fn blank(value: &Value) -> Value {
    match value {
        Value::Keyed(_) => Value::Keyed(Default::default()),
        value => tooling::remainder(value, value),
    }
}

/// Of the outermost ones, by column. A row that may hold a table's sums is in no total.
fn add_up(cases: &[Case]) -> BTreeMap<usize, Value> {
    let mut sums = BTreeMap::<_, Terms>::new();
    let is_counted = |case: &&Case| case.path.len() == 1 && !is_summary(case);
    for (column, value) in cases.iter().filter(is_counted).flat_map(|case| &case.values) {
        sums.entry(*column).or_default().add(value.get().into_owned());
    }
    sums.into_iter().filter_map(|(column, terms)| Some((column, terms.finish()?.0))).collect()
}

/// The file that an input came from. The rows of a table are inputs too, and are named `file > row`.
pub fn file_of(input: &str) -> &str {
    input.split(" > ").next().unwrap_or(input)
}
