//! Finds a static in a snapshot.

use crate::api::kinds::Kind;
use crate::backend::storage::Untouched;
use crate::data::snapshot::Snapshot;
use crate::data::value::Value;

impl Snapshot {
    /// The value of a static, as its own type. If the snapshot lacks it, that is the value before any update.
    ///
    /// ```
    /// # use stats_runtime::{Max, statistic};
    /// #[statistic]
    /// static MAX_DEPTH: Max;
    ///
    /// MAX_DEPTH.update(4);
    /// let depth: Option<i64> = stats_runtime::snapshot().value(&MAX_DEPTH);
    /// # assert_eq!(depth, stats_runtime::ENABLED.then_some(4));
    /// ```
    #[must_use]
    pub fn value<K: Kind>(&self, statistic: &K) -> K::Value {
        K::__unwrap(self.any_value(statistic))
    }

    pub(crate) fn any_value<K: Kind>(&self, statistic: &K) -> Value {
        let blank = K::SHAPE.value(&Untouched);
        let found = statistic.meta().and_then(|meta| self.find(meta.group, meta.name, blank.kind()));
        found.map_or(blank, |found| found.value().clone())
    }
}
