//! A report that may have statistics which were not read: its end may be cut off, or its lines have a prefix.

use std::collections::BTreeSet;

use super::Statistic;

/// How far such a report was read. Rows are sorted by group, so no row of an earlier group is missing.
///
/// The default is a report of which nothing was read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unread {
    pub last_group: String,
    /// The rows of that group that were read.
    pub names: BTreeSet<String>,
    /// The file, the cause and the fix.
    pub why: String,
}

impl Unread {
    pub fn may_hold(&self, statistic: &Statistic) -> bool {
        let group = statistic.group();
        *group > *self.last_group || group == self.last_group && !self.names.contains(statistic.name())
    }

    /// What may be unread in either report.
    pub fn either(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).reduce(|mut first, mut second| {
            if (&second.last_group, &second.why) < (&first.last_group, &first.why) {
                std::mem::swap(&mut first, &mut second);
            }
            if first.last_group == second.last_group {
                first.names.retain(|name| second.names.contains(name));
            }
            first
        })
    }
}
