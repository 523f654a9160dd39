//! Adding snapshots up, and subtracting them.

use core::mem;

use super::{Case, Snapshot, case};

impl Snapshot {
    /// Folds in another snapshot, each statistic by its kind: sums add up and saturate, and extremes keep the more
    /// extreme. The order and grouping of merges do not matter.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        let shared = other
            .catalog
            .clone()
            .filter(|theirs| self.catalog.as_ref().is_none_or(|ours| core::ptr::eq(&**ours, &**theirs)));
        let merged = if let Some(catalog) = shared {
            let mut values = mem::take(&mut self.values);
            values.extend_from_slice(&other.values);
            Self::from_catalog(catalog, values)
        } else {
            let both = self.iter().chain(other.iter());
            Self::from_entries(
                both.map(|statistic| (statistic.declaration().clone(), statistic.value().clone())).collect(),
            )
        };
        let mut cases = mem::take(&mut self.cases);
        cases.extend_from_slice(&other.cases);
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
        let differences = self.iter().enumerate().filter_map(|(position, ours)| {
            let theirs = earlier.find(ours.group(), ours.name(), ours.kind());
            let difference = ours.value().since(theirs.map_or(&ours.entry.blank, |theirs| theirs.value()));
            (difference != ours.entry.blank).then_some((position, difference))
        });
        let cases = self.cases.iter().filter_map(|ours| {
            let Ok(index) = earlier.cases.binary_search_by(|theirs| theirs.path.cmp(&ours.path)) else {
                return Some(ours.clone());
            };
            let values = ours.values.iter().filter_map(|(key, value)| {
                let theirs = earlier.cases[index].values.iter().find(|(theirs, _)| theirs == key);
                let difference = value.since(theirs.map_or(&value.blank(), |(_, theirs)| theirs));
                (difference != value.blank()).then(|| (key.clone(), difference))
            });
            Some(Case { values: values.collect(), ..ours.clone() }).filter(|case| !case.values.is_empty())
        });
        Self { catalog: self.catalog.clone(), values: differences.collect(), cases: cases.collect(), ..*self }
    }
}
