//! One sort for every type. Each use of the standard library's adds about 5 KB to a program.

use alloc::vec::Vec;
use core::cmp::Ordering;

/// A stable sort. It sorts indices, with code that all types share, and then moves the items into place.
#[cfg_attr(not(feature = "_live"), inline)]
pub fn sort_by<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    if items.is_sorted_by(|a, b| order(a, b).is_le()) {
        return;
    }
    let mut sources = sorted_indices(items.len(), &|a, b| order(&items[a], &items[b]));
    for start in 0..items.len() {
        // Follows one cycle of the permutation.
        let mut at = start;
        while sources[at] != start {
            let source = core::mem::replace(&mut sources[at], at);
            items.swap(at, source);
            at = source;
        }
        sources[at] = at;
    }
}

#[cfg_attr(not(feature = "_live"), inline)]
fn sorted_indices(length: usize, order: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..length).collect();
    indices.sort_by(|a, b| order(*a, *b));
    indices
}
