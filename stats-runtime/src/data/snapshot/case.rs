//! One named piece of the work, such as an input or a function, and what was counted in it.

use alloc::string::String;
use alloc::vec::Vec;

use super::merge_by_position;
use crate::data::sort_by;
use crate::data::value::Value;

#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct Case {
    /// The names of the cases around it, and then its own.
    pub path: Vec<String>,
    /// The values that it touched, inner cases included, by position in the snapshot's catalog, in order.
    pub values: Vec<(usize, Value)>,
    /// How the program failed, if this case is an input that `cargo stats` ran it on.
    pub failure: Option<String>,
    /// A thread was in this case when the record was written.
    pub is_running: bool,
}

impl Case {
    /// Gives each value the position that its statistic has in another catalog, or drops it if there is none.
    #[inline]
    pub(crate) fn move_to(&mut self, positions: &[Option<usize>]) {
        self.values.retain_mut(|(position, _)| positions[*position].map(|new| *position = new).is_some());
    }
}

/// Sorts the cases by path, and merges those that have the same path.
#[inline]
pub fn merge(cases: &mut Vec<Case>) {
    sort_by(cases, |a, b| a.path.cmp(&b.path));
    cases.dedup_by(|next, kept| {
        let is_same = next.path == kept.path;
        if is_same {
            kept.values.append(&mut next.values);
            kept.failure = kept.failure.take().max(next.failure.take());
            kept.is_running |= next.is_running;
        }
        is_same
    });
    cases.iter_mut().for_each(|case| merge_by_position(&mut case.values));
}
