//! One small sort for every type. Each use of the standard library's adds about 7 KB to a program.

use alloc::vec::Vec;
use core::cmp::Ordering;

/// Up to this length, inserting items one by one is quicker than merging.
const SHORT: usize = 20;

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
    if length <= SHORT {
        insertion_sort(&mut indices, order);
    } else {
        merge_sort(&mut indices, &mut alloc::vec![0; length / 2], order);
    }
    indices
}

/// Halves that are already in order are not merged, so a sorted list with a few new items takes linear time.
#[cfg_attr(not(feature = "_live"), inline)]
fn merge_sort(indices: &mut [usize], spare: &mut [usize], order: &dyn Fn(usize, usize) -> Ordering) {
    let middle = indices.len() / 2;
    if middle == 0 {
        return;
    }
    merge_sort(&mut indices[..middle], spare, order);
    merge_sort(&mut indices[middle..], spare, order);
    if order(indices[middle - 1], indices[middle]).is_le() {
        return;
    }
    // With the front half set aside, the merged list never overtakes the back half.
    spare[..middle].copy_from_slice(&indices[..middle]);
    let mut front = 0;
    let mut back = middle;
    while front < middle {
        let place = front + back - middle;
        if back < indices.len() && order(spare[front], indices[back]).is_gt() {
            indices[place] = indices[back];
            back += 1;
        } else {
            indices[place] = spare[front];
            front += 1;
        }
    }
}

#[cfg_attr(not(feature = "_live"), inline)]
fn insertion_sort(indices: &mut [usize], order: &dyn Fn(usize, usize) -> Ordering) {
    for end in 1..indices.len() {
        let new = indices[end];
        let mut place = end;
        while place > 0 && order(indices[place - 1], new).is_gt() {
            indices[place] = indices[place - 1];
            place -= 1;
        }
        indices[place] = new;
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for length in (0..100).chain([1000]) {
            // Rising, scattered, falling, and with many equal keys.
            for (stride, keys) in [(1, 1009), (389, 1009), (1008, 1009), (5, 7)] {
                let mut ours: Vec<_> = (0..length).map(|index| (index * stride % keys, index)).collect();
                let mut expected = ours.clone();
                expected.sort_by_key(|(key, _)| *key);
                super::sort_by(&mut ours, |a, b| a.0.cmp(&b.0));
                assert_eq!(ours, expected);
            }
        }
    }
}
