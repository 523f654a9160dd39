//! Adds statistics and cases up, in any order, in time that is in proportion to what is added.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use foldhash::HashMap;
use stats_runtime::__tooling::{self as tooling, Coverage, Declaration};
use stats_runtime::value::Value;

use super::rosters::Rosters;
use super::{Case, Dataset, Notes, Origin, key_of, printable, unit_of};

#[derive(Default)]
pub struct Merger {
    pub coverage: Coverage,
    pub notes: Notes,
    /// Until `finish`, a statistic's column is its index here.
    sums: Vec<(Declaration<'static>, Terms)>,
    /// By group, name and kind.
    columns: HashMap<Box<[u8]>, usize>,
    /// Scratch space for a key of `columns`.
    identity: Vec<u8>,
    /// The cases by path. Until `finish`, each one's own `path` is empty, as the key has taken it.
    cases: HashMap<Vec<String>, Case>,
    rosters: Rosters,
}

/// A sum of values that is still being added to.
#[derive(Default)]
pub struct Terms {
    /// Partial sums, each with over twice as many keys as the next. Merging each small value straight into one large
    /// sum would take quadratic time.
    values: Vec<Value>,
    has_saturated: bool,
}

impl Terms {
    #[inline]
    pub fn add(&mut self, mut value: Value) {
        if let [only] = &mut self.values[..]
            && tooling::length(only) == 0
        {
            self.has_saturated |= !tooling::merge(only, &value);
            return;
        }
        while let Some(mut term) = self.values.pop_if(|term| tooling::length(term) <= 2 * tooling::length(&value)) {
            self.has_saturated |= !tooling::merge(&mut term, &value);
            value = term;
        }
        self.values.push(value);
    }

    /// The sum, and whether it saturated.
    pub fn finish(mut self) -> Option<(Value, bool)> {
        let mut sum = self.values.pop()?;
        for term in &self.values {
            self.has_saturated |= !tooling::merge(&mut sum, term);
        }
        Some((sum, self.has_saturated))
    }
}

impl Merger {
    /// Returns its column, for `add_cases`.
    pub fn add(&mut self, declaration: &Declaration<'_>, value: Value) -> usize {
        self.identity.clear();
        for text in [&declaration.group, &declaration.name, tooling::kind(&value)] {
            self.identity.extend(text.as_bytes());
            // No text has this byte.
            self.identity.push(0xff);
        }
        let column = self.columns.get(&*self.identity).copied().unwrap_or_else(|| {
            self.columns.insert(self.identity.as_slice().into(), self.sums.len());
            self.sums.push((declaration.to_static(), Terms::default()));
            self.sums.len() - 1
        });
        let (known, terms) = &mut self.sums[column];
        if &*known != declaration {
            let ours = unit_of(known);
            let theirs = unit_of(declaration);
            if ours != theirs {
                let key = key_of(declaration);
                let [first, second] = if ours < theirs { [ours, theirs] } else { [theirs, ours] };
                let why =
                    format!("`{key}` is in {first} in some files and in {second} in others; write it in one unit");
                self.notes.guessed_sums.insert(key, printable(&why).into());
            }
            known.merge(&declaration.to_static());
        }
        terms.add(value);
        column
    }

    /// Adds the cases of one report. `columns` has our column for each of that report's statistics.
    ///
    /// `is_complete` says that a statistic which the report does not list is absent from it, rather than zero.
    pub fn add_cases(&mut self, mut cases: Vec<Case>, columns: &[Option<usize>], is_complete: bool) {
        for case in &mut cases {
            case.move_to(columns);
        }
        let listed: Vec<_> = columns.iter().flatten().copied().collect();
        // A table of plain numbers is no program's report, so it lacks none of a program's statistics.
        let is_table = !listed.is_empty() && listed.iter().all(|column| self.sums[*column].0.origin == Origin::Plain);
        if !is_table {
            self.rosters.add(is_complete.then(|| listed.clone()), &listed, &mut cases);
        }
        self.cases.reserve(cases.len().saturating_sub(self.cases.len()));
        for case in cases {
            self.add_case(case);
        }
    }

    fn add_case(&mut self, mut case: Case) {
        match self.cases.entry(std::mem::take(&mut case.path)) {
            Entry::Vacant(entry) => drop(entry.insert(case)),
            Entry::Occupied(entry) => entry.into_mut().absorb(&mut case),
        }
    }

    pub fn add_dataset(&mut self, dataset: Dataset) {
        self.coverage.merge(dataset.coverage);
        self.notes.merge(dataset.notes);
        let columns: Vec<_> =
            dataset.totals.into_iter().map(|total| Some(self.add(&total.declaration, total.value))).collect();
        self.add_cases(dataset.cases, &columns, dataset.coverage.is_complete);
    }

    pub fn merge(&mut self, other: Self) {
        self.coverage.merge(other.coverage);
        self.notes.merge(other.notes);
        let mut add = |(declaration, terms): (Declaration<'_>, Terms)| {
            let column = terms.values.into_iter().fold(0, |_, term| self.add(&declaration, term));
            self.sums[column].1.has_saturated |= terms.has_saturated;
            Some(column)
        };
        let columns: Vec<_> = other.sums.into_iter().map(&mut add).collect();
        self.rosters.merge(other.rosters, &columns);
        for (path, case) in other.cases {
            self.add_case(moved(Case { path, ..case }, &columns));
        }
    }

    /// Also returns the keys whose sums saturated.
    pub fn finish(mut self) -> (Dataset, BTreeSet<String>) {
        // A record may list an inner case alone.
        let outer = self.cases.keys().filter(|path| path.len() > 1 && !self.cases.contains_key(&path[..1]));
        let missing: BTreeSet<_> = outer.map(|path| path[..1].to_vec()).collect();
        self.cases.extend(missing.into_iter().map(|path| (path, Case::default())));

        let mut saturated = BTreeSet::new();
        let entries = self.sums.into_iter().filter_map(|(declaration, terms)| {
            let (sum, has_saturated) = terms.finish()?;
            saturated.extend(has_saturated.then(|| format!("{}.{}", declaration.group, declaration.name)));
            Some((declaration, sum))
        });
        let mut entries: Vec<_> = entries.enumerate().collect();
        entries.sort_by(|(_, (a, x)), (_, (b, y))| {
            (&a.group, &a.name, tooling::kind(x)).cmp(&(&b.group, &b.name, tooling::kind(y)))
        });
        let mut columns = vec![None; entries.len()];
        for (column, (earlier, _)) in entries.iter().enumerate() {
            columns[*earlier] = Some(column);
        }

        let mut dataset = Dataset::new(entries.into_iter().map(|(_, entry)| entry).collect(), self.coverage);
        dataset.cases = self.cases.into_iter().map(|(path, case)| moved(Case { path, ..case }, &columns)).collect();
        dataset.cases.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        dataset.notes = self.notes;
        // Where LLVM's reports have the key too, a file that lacks it would be taken to mean zero.
        for total in
            dataset.totals.iter().filter(|it| it.origin != Origin::Plain && dataset.notes.nulls.contains(&it.key))
        {
            let why = format!(
                "`{}` is null in one file, and other files have it in another format; use one format",
                total.key
            );
            dataset.notes.guessed_sums.insert(total.key.clone(), printable(&why).into());
        }
        self.rosters.mark_undeclared(&mut dataset, &columns);
        (dataset, saturated)
    }
}

fn moved(mut case: Case, columns: &[Option<usize>]) -> Case {
    case.move_to(columns);
    case
}
