//! Statistics as plain data. Nothing here knows how they were counted.
//!
//! A program may declare thousands of statistics and update a few. So a snapshot has two halves: a *catalog* of all the
//! declarations, which snapshots share, and its own short list of values, each with the *position* of its statistic in
//! the catalog. A statistic that is not in that list has its *blank* value, the one from before any update. Each case
//! has a list of the same form.

mod case;
mod catalog;
mod combine;
mod coverage;
mod shared;
mod statistic;

use alloc::vec::Vec;
use core::fmt;

pub use case::{Case, CaseValue, Input};
pub(crate) use catalog::{Catalog, CatalogEntry};
pub use catalog::{Declaration, Direction, Origin};
pub use coverage::Coverage;
pub(crate) use shared::Shared;
pub use statistic::Statistic;

use crate::data::sort_by;
use crate::data::value::Value;

/// The values of statistics at one moment, sorted by group and name.
///
/// It displays as LLVM's `-stats` report; [`render`](Snapshot::render) gives the other formats.
#[derive(Clone)]
pub struct Snapshot {
    /// `None` stands for an empty catalog, without allocating.
    catalog: Option<Shared<Catalog>>,
    /// In order of position. Blank values may be left out.
    values: Vec<(usize, Value)>,
    /// In order of path.
    pub(crate) cases: Vec<Case>,
    pub(crate) coverage: Coverage,
    /// The build has no statistics, which must not be mistaken for a run in which nothing happened.
    pub(crate) disabled: bool,
}

impl Snapshot {
    /// Statistics with one group, name and kind are merged.
    #[inline]
    pub(crate) fn from_entries(entries: Vec<(Declaration<'static>, Value)>) -> Self {
        let (catalog, values) = Catalog::new(entries);
        Self::from_catalog(Shared::new(catalog), values)
    }

    /// The values are given by position in the catalog. Those with one position are merged.
    #[inline]
    pub(crate) fn from_catalog(catalog: Shared<Catalog>, mut values: Vec<(usize, Value)>) -> Self {
        // Statics that share a name may be keyed by different enums. The blank value has the variants of them all.
        for (position, value) in values.iter_mut().filter(|(_, value)| matches!(value, Value::Keyed(_))) {
            value.merge(&catalog.entries()[*position].blank);
        }
        merge_by_position(&mut values);
        Self { catalog: Some(catalog), values, ..Self::default() }
    }

    /// The snapshot of a build without statistics. It does not allocate, so an unused one compiles to nothing.
    #[inline]
    pub(crate) fn disabled() -> Self {
        Self { coverage: Coverage { is_complete: false, ..Coverage::default() }, disabled: true, ..Self::default() }
    }

    /// Every statistic, including those that were never updated.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Statistic<'_>> {
        let mut values = self.values.iter().peekable();
        self.catalog().entries().iter().enumerate().map(move |(position, entry)| {
            let value = values.next_if(|(at, _)| *at == position);
            Statistic::new(entry, value.map(|(_, value)| value))
        })
    }

    /// One number, by the key that it has in the JSON report, such as `sroa.NUM_PARTITIONS`.
    ///
    /// A declared counter that never fired is `Some(0)`. An unknown key, a maximum that was never updated, and any
    /// key when statistics are off, are `None`.
    #[inline]
    #[must_use]
    pub fn get(&self, key: &str) -> Option<i128> {
        self.catalog().candidates(key).find_map(|position| self.at(position).get(key))
    }

    /// The statistics for which `keep` is true, with their keys unchanged.
    #[must_use]
    pub fn filter(&self, mut keep: impl FnMut(Statistic<'_>) -> bool) -> Self {
        let mut kept = Vec::new();
        let mut place = |statistic| {
            kept.push(statistic);
            kept.len() - 1
        };
        let positions: Vec<_> = self.iter().map(|statistic| keep(statistic).then(|| place(statistic))).collect();
        let mut cases = self.cases.clone();
        for case in cases.iter_mut() {
            case.move_to(&positions);
        }
        Self {
            cases,
            catalog: Some(Shared::new(kept.iter().map(|statistic| statistic.entry.clone()).collect())),
            values: kept.iter().map(|statistic| statistic.value().clone()).enumerate().collect(),
            coverage: Coverage {
                is_complete: self.coverage.is_complete && kept.len() == self.iter().len(),
                ..self.coverage
            },
            ..*self
        }
    }

    /// The values that were updated, as a case lists them.
    #[inline]
    pub(crate) fn touched(&self) -> Vec<(usize, CaseValue)> {
        let is_touched = |(position, value): &&(usize, Value)| *value != self.catalog().entries()[*position].blank;
        self.values
            .iter()
            .filter(is_touched)
            .map(|(position, value)| (*position, CaseValue::new(value.clone())))
            .collect()
    }

    /// As `touched`, for a snapshot that was given no blank value.
    #[inline]
    pub(crate) fn into_values(self) -> Vec<(usize, CaseValue)> {
        self.values.into_iter().map(|(position, value)| (position, CaseValue::new(value))).collect()
    }

    #[inline]
    pub(crate) fn position(&self, group: &str, name: &str, kind: &str) -> Option<usize> {
        self.catalog().position(group, name, kind)
    }

    /// For each of this snapshot's statistics, the position that it has in `other`.
    #[inline]
    fn positions_in(&self, other: &Self) -> Vec<Option<usize>> {
        self.iter().map(|ours| other.position(ours.group(), ours.name(), ours.kind())).collect()
    }

    #[inline]
    pub(crate) fn find(&self, group: &str, name: &str, kind: &str) -> Option<Statistic<'_>> {
        self.position(group, name, kind).map(|position| self.at(position))
    }

    #[inline]
    fn catalog(&self) -> &Catalog {
        self.catalog.as_deref().unwrap_or(Catalog::EMPTY)
    }

    #[inline]
    pub(crate) fn at(&self, position: usize) -> Statistic<'_> {
        let found = self.values.binary_search_by_key(&position, |(at, _)| *at);
        Statistic::new(&self.catalog().entries()[position], found.ok().map(|index| &self.values[index].1))
    }
}

/// Sorts the values by position, and merges those that have the same.
#[inline]
fn merge_by_position(values: &mut Vec<(usize, Value)>) {
    sort_by(values, |a, b| a.0.cmp(&b.0));
    values.dedup_by(|(position, value), (kept_position, kept)| {
        let is_same = position == kept_position;
        if is_same {
            kept.merge(value);
        }
        is_same
    });
}

/// No statistics.
impl Default for Snapshot {
    #[inline]
    fn default() -> Self {
        Self { catalog: None, values: Vec::new(), cases: Vec::new(), coverage: Coverage::default(), disabled: false }
    }
}

/// Snapshots are equal if their records are.
impl PartialEq for Snapshot {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.coverage == other.coverage && self.cases == other.cases && self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Snapshot {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter().map(|statistic| (statistic.key(), statistic.value()))).finish()
    }
}
