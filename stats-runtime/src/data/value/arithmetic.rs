//! How the numbers in two values are added or subtracted.

use alloc::vec::Vec;
use core::cmp::Ordering;

use crate::data::sort_by;

/// Adds or subtracts the numbers in two values, so that each kind lists its numbers once for both.
pub(crate) struct Arithmetic {
    pub subtract: bool,
    /// No result has saturated so far.
    pub exact: bool,
}

impl Arithmetic {
    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn unsigned(&mut self, ours: &mut u64, theirs: u64) {
        let (exact, limit) =
            if self.subtract { (ours.checked_sub(theirs), 0) } else { (ours.checked_add(theirs), u64::MAX) };
        self.exact &= exact.is_some();
        *ours = exact.unwrap_or(limit);
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn signed(&mut self, ours: &mut i128, theirs: i128) {
        let theirs = if self.subtract { theirs.saturating_neg() } else { theirs };
        self.exact &= ours.checked_add(theirs).is_some();
        *ours = ours.saturating_add(theirs);
    }

    /// An extreme cannot be subtracted, so a difference has none.
    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn extreme(&self, ours: &mut Option<i64>, theirs: Option<i64>, pick: fn(i64, i64) -> i64) {
        *ours = [*ours, theirs].into_iter().flatten().reduce(pick).filter(|_| !self.subtract);
    }

    /// Combines two lists of counts that are sorted by key.
    pub fn by_key<T: Clone>(
        &mut self,
        ours: &mut Vec<T>,
        theirs: &[T],
        order: impl Fn(&T, &T) -> Ordering,
        count: impl Fn(&mut T) -> &mut u64,
    ) {
        let known = ours.len();
        for mut item in theirs.iter().cloned() {
            match ours[..known].binary_search_by(|ours| order(ours, &item)) {
                Ok(index) => self.unsigned(count(&mut ours[index]), *count(&mut item)),
                Err(_) if self.subtract => {}
                Err(_) => ours.push(item),
            }
        }
        if ours.len() > known {
            sort_by(ours, order);
        }
    }
}
