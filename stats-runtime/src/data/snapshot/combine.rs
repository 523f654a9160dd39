//! Adding snapshots up, and subtracting them.

use alloc::vec::Vec;
use core::mem;

use super::{Case, Snapshot, case};
use crate::data::value::Value;

impl Snapshot {
    /// Folds in another snapshot, each statistic by its kind: sums add up and saturate, and extremes keep the more
    /// extreme. The order and grouping of merges do not matter.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        let shared = other
            .catalog
            .clone()
            .filter(|theirs| self.catalog.as_ref().is_none_or(|ours| core::ptr::eq(&**ours, &**theirs)));
        let (mut cases, mut their_cases) = (mem::take(&mut self.cases), other.cases.clone());
        let merged = if let Some(catalog) = shared {
            let mut values = mem::take(&mut self.values);
            values.extend_from_slice(&other.values);
            Self::from_catalog(catalog, values)
        } else {
            let both = self.iter().chain(other.iter());
            let merged = Self::from_entries(
                both.map(|statistic| (statistic.declaration().clone(), statistic.value().clone())).collect(),
            );
            for (cases, source) in [(&mut cases, &*self), (&mut their_cases, other)] {
                if !cases.is_empty() {
                    let positions = source.positions_in(&merged);
                    cases.iter_mut().for_each(|case| case.move_to(&positions));
                }
            }
            merged
        };
        cases.append(&mut their_cases);
        case::merge(&mut cases);
        self.coverage.merge(other.coverage);
        let disabled = (self.disabled || other.disabled) && merged.iter().len() == 0;
        *self = Self { coverage: self.coverage, disabled, cases, ..merged };
    }

    /// What was counted after `earlier` was taken.
    ///
    /// Sums, levels and buckets are subtracted. Maxima, minima and peaks cannot be, and have no data; a
    /// scope has its own.
    #[inline]
    #[must_use]
    pub fn since(&self, earlier: &Self) -> Self {
        let positions = self.positions_in(earlier);
        let subtract = |ours: &[(usize, Value)], theirs: &[(usize, Value)]| {
            let differences = ours.iter().map(|(position, value)| {
                let index = theirs.binary_search_by_key(&positions[*position], |(at, _)| Some(*at));
                (*position, value.since(index.map_or(&value.blank(), |index| &theirs[index].1)))
            });
            differences.collect::<Vec<_>>()
        };
        let cases = self.cases.iter().filter_map(|ours| {
            let Ok(index) = earlier.cases.binary_search_by(|theirs| theirs.path.cmp(&ours.path)) else {
                return Some(ours.clone());
            };
            let mut values = subtract(&ours.values, &earlier.cases[index].values);
            values.retain(|(_, value)| *value != value.blank());
            (!values.is_empty()).then(|| Case { values, ..ours.clone() })
        });
        let values = subtract(&self.values, &earlier.values);
        Self { catalog: self.catalog.clone(), values, cases: cases.collect(), ..*self }
    }
}
