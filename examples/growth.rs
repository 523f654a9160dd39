//! Three ways to find repeated names, on inputs of doubling size. `cargo stats growth` tells them apart.

use std::collections::HashSet;

use stats_runtime::{case, statistic};

#[statistic(group = "names")]
mod stats {
    use stats_runtime::{Counter, Timer};

    /// Names in the input
    pub static SIZE: Counter;
    /// Lookups in a hash set
    pub static HASH: Counter;
    /// Comparisons in a sort
    pub static SORT: Counter;
    /// Comparisons in a linear search
    pub static SCAN: Counter;
    /// Time in the linear search
    pub static SCAN_TIME: Timer;
}

fn by_hashing(names: &[u32]) -> bool {
    let mut seen = HashSet::new();
    names.iter().inspect(|_| stats::HASH.inc()).any(|name| !seen.insert(name))
}

fn by_sorting(names: &[u32]) -> bool {
    let mut sorted = names.to_vec();
    sorted.sort_by(|a, b| {
        stats::SORT.inc();
        a.cmp(b)
    });
    sorted.windows(2).any(|pair| pair[0] == pair[1])
}

fn by_scanning(names: &[u32]) -> bool {
    let _timer = stats::SCAN_TIME.start();
    (0..names.len()).any(|at| names[..at].iter().inspect(|_| stats::SCAN.inc()).any(|name| *name == names[at]))
}

fn main() {
    for size in (4..=12).map(|power| 1 << power) {
        let names: Vec<_> = (0..size).map(|index: u32| index.wrapping_mul(0x9e37_79b9)).collect();
        case(size, || {
            stats::SIZE.add(size);
            assert!(!by_hashing(&names) && !by_sorting(&names) && !by_scanning(&names));
        });
    }
}
