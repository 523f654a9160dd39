//! Cases: the named pieces of the work, such as inputs and functions, each with the values that it touched.

use std::borrow::Cow;
use std::collections::BTreeMap;

use regex::Regex;
use stats_runtime::__tooling as tooling;
use stats_runtime::value::Value;

use super::{Coverage, Dataset, Statistic};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    /// The names of the cases around it, and then its own.
    pub path: Vec<String>,
    /// By *column*, the index of the statistic among the totals. They include what the cases inside it counted.
    pub cells: Vec<(usize, Cell)>,
    /// How the program failed, if this is an input. One that timed out keeps what it had counted.
    pub failure: Option<String>,
    /// A thread was in it when its record was written.
    pub is_running: bool,
}

/// A value in a fifth of the space, if it is a counter's. There may be millions.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Count(u64),
    Other(Box<Value>),
}

impl Cell {
    pub fn new(value: Value) -> Self {
        if let Value::Counter(count) = value { Self::Count(count) } else { Self::Other(value.into()) }
    }

    pub fn value(&self) -> Cow<'_, Value> {
        match self {
            Self::Count(count) => Cow::Owned(Value::Counter(*count)),
            Self::Other(value) => Cow::Borrowed(value),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        match (self, other) {
            (Self::Count(ours), Self::Count(theirs)) => *ours = ours.saturating_add(*theirs),
            (Self::Other(ours), theirs) => _ = tooling::merge(ours, &theirs.value()),
            _ => {}
        }
    }
}

impl Case {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", |name| name)
    }

    /// Its path, as people read it.
    pub fn title(&self) -> String {
        self.path.join(" > ")
    }

    pub fn cell(&self, column: usize) -> Option<&Cell> {
        self.cells.binary_search_by_key(&column, |(at, _)| *at).ok().map(|index| &self.cells[index].1)
    }

    /// Sorts the cells, and merges those of one column.
    pub(super) fn tidy(&mut self) {
        self.cells.sort_by_key(|(column, _)| *column);
        self.cells.dedup_by(|(next, cell), (column, kept)| (next == column).then(|| kept.merge(cell)).is_some());
    }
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

    /// Puts all of it in one case.
    pub fn into_case(mut self, name: &str) -> Self {
        self.cases.iter_mut().for_each(|case| case.path.insert(0, name.into()));
        let touched = self.totals.iter().enumerate().filter(|(_, total)| !tooling::is_blank(&total.value));
        let cells = touched.map(|(column, total)| (column, Cell::new(total.value.clone()))).collect();
        self.cases.insert(0, Case { path: vec![name.into()], cells, ..Case::default() });
        self
    }

    /// The same, for an input on which the program failed. That mark stands for its unfinished processes too.
    pub fn into_failed_case(self, name: &str, why: String) -> Self {
        let mut dataset = self.into_case(name);
        dataset.cases[0].failure = Some(why);
        (dataset.coverage.unfinished, dataset.coverage.lost) = (0, dataset.coverage.lost.map(|_| 0));
        dataset
    }

    /// Keeps the cases whose own name matches, as the outermost ones, with those inside them. The totals are theirs.
    pub fn select_cases(&mut self, pattern: &Regex) {
        self.cases.retain_mut(|case| {
            let Some(depth) = case.path.iter().position(|name| pattern.is_match(name)) else { return false };
            let outermost = case.path[..=depth].join(" > ");
            case.path.splice(..=depth, [outermost]);
            true
        });
        self.cases.sort_by(|a, b| a.path.cmp(&b.path));
        let mut sums = add_up(&self.cases);
        for (column, total) in self.totals.iter_mut().enumerate() {
            total.value = sums.remove(&column).unwrap_or_else(|| blank(total));
        }
    }

    /// Drops some outermost cases, and takes what they counted out of the totals.
    pub fn leave_out(&mut self, is_left_out: impl Fn(&str) -> bool) {
        if !self.cases.iter().any(|case| is_left_out(&case.path[0])) {
            return;
        }
        let all = add_up(&self.cases);
        self.cases.retain(|case| !is_left_out(&case.path[0]));
        let kept = add_up(&self.cases);
        for (column, in_cases) in all {
            let total = &mut self.totals[column].value;
            // An extreme cannot be subtracted. If it was reached outside every case, it stands.
            if !matches!(total, Value::Max(_) | Value::Min(_)) || *total == in_cases {
                *total = tooling::subtract(total, &in_cases);
                kept.get(&column).inspect(|kept| _ = tooling::merge(total, kept));
            }
        }
    }

    /// One case as a dataset of its own, with these columns.
    pub fn of_case(&self, case: Option<&Case>, columns: impl Iterator<Item = usize>) -> Self {
        let statistic = |column: usize| {
            let Statistic { key, declaration, origin, .. } = &self.totals[column];
            let cell = case.and_then(|case| case.cell(column));
            let value = cell.map_or_else(|| blank(&self.totals[column]), |cell| cell.value().into_owned());
            Statistic { key: key.clone(), declaration: declaration.clone(), origin: *origin, value }
        };
        let coverage = Coverage { is_complete: self.coverage.is_complete, ..Coverage::default() };
        Self { totals: columns.map(statistic).collect(), cases: Vec::new(), coverage }
    }

    pub fn column_of(&self, wanted: &Statistic) -> Option<usize> {
        let identity = |statistic: &'_ Statistic| {
            (statistic.group(), statistic.name(), statistic.kind()).cmp(&(wanted.group(), wanted.name(), wanted.kind()))
        };
        self.totals.binary_search_by(identity).ok()
    }
}

/// Without the run-time keys of other cases, of which there may be very many.
fn blank(total: &Statistic) -> Value {
    match &total.value {
        Value::Keyed(_) => Value::Keyed(Default::default()),
        value => tooling::subtract(value, value),
    }
}

/// Of the outermost ones, by column.
fn add_up(cases: &[Case]) -> BTreeMap<usize, Value> {
    let mut sums = BTreeMap::<_, super::merger::Terms>::new();
    for (column, cell) in cases.iter().filter(|case| case.path.len() == 1).flat_map(|case| &case.cells) {
        sums.entry(*column).or_default().add(cell.value().into_owned());
    }
    sums.into_iter().filter_map(|(column, terms)| Some((column, terms.finish()?.0))).collect()
}
