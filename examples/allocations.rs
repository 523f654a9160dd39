//! Counts the allocations of building an index of so many numbers.

use std::collections::BTreeMap;

stats_runtime::count_allocations!();

fn main() {
    let count = std::env::args().nth(1).and_then(|word| word.parse().ok()).unwrap_or(1000_u32);
    let mut by_length = BTreeMap::<usize, Vec<String>>::new();
    for word in (0..count).map(|number| number.to_string()) {
        by_length.entry(word.len()).or_default().push(word);
    }
    std::hint::black_box(by_length);
}
