//! Adding snapshots up, and subtracting them.

use core::mem;

use super::{Case, CaseValue, Snapshot};

impl Snapshot {
    /// Folds in another snapshot, each statistic by its kind: sums add up and saturate, and extremes keep the more
    /// extreme. The order and grouping of merges do not matter.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        let shared = other
            .catalog
            .clone()
            .filter(|theirs| self.catalog.as_ref().is_none_or(|ours| core::ptr::eq(&**ours, &**theirs)));
        let mut cases = mem::take(&mut self.cases);
        let mut their_cases = other.cases.clone();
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
                    for case in cases.iter_mut() {
                        case.move_to(&positions);
                    }
                }
            }
            merged
        };
        cases.append(&mut their_cases);
        Case::merge_all(&mut cases);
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
        let cases = self.cases.iter().filter_map(|ours| {
            let Ok(index) = earlier.cases.binary_search_by(|theirs| theirs.path.cmp(&ours.path)) else {
                return Some(ours.clone());
            };
            let differences = ours.values.iter().filter_map(|(position, value)| {
                let before = positions[*position].and_then(|at| earlier.cases[index].value(at));
                let difference = value.get().since(&before.map_or(value.get().blank(), |it| it.get().into_owned()));
                (difference != difference.blank()).then(|| (*position, CaseValue::new(difference)))
            });
            Some(Case { values: differences.collect(), ..ours.clone() }).filter(|case| !case.values.is_empty())
        });
        let values = self.values.iter().map(|(position, value)| {
            let index = earlier.values.binary_search_by_key(&positions[*position], |(at, _)| Some(*at));
            (*position, value.since(index.map_or(&value.blank(), |index| &earlier.values[index].1)))
        });
        let values = values.collect();
        Self { catalog: self.catalog.clone(), values, cases: cases.collect(), ..*self }
    }
}
