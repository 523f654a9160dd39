//! Thousands of run-time keys, through forks, signals, a lack of memory and a bisection.

use stats_runtime::Snapshot;

use crate::support::{Run, when_on};
use crate::{awkward, merge_folder, recorded};

/// The counts of the keys `k0`, `k1` and so on, or 0 for one that was never counted.
fn counts<const N: usize>(totals: &Snapshot, numbers: [u32; N]) -> [i128; N] {
    numbers.map(|number| totals.get(&format!("many.KEYS.k{number}")).unwrap_or(0))
}

#[test]
fn a_child_reports_only_what_it_counted() {
    let program = awkward();
    recorded(&program, "keys=3000 fork-and-count-keys=5000 keys=2000").succeeds();
    let totals = merge_folder(&program, 2);
    assert_eq!(counts(&totals, [0, 1999, 2000, 2999, 3000, 4999, 5000]), [3, 3, 2, 2, 1, 1, 0].map(when_on));
}

#[test]
fn a_signal_handler_may_interrupt_the_mapping_of_their_memory() {
    let program = awkward();
    recorded(&program, "keys=3000 signal-mapping-of-keys").succeeds();
    assert_eq!(counts(&merge_folder(&program, 1), [1999, 2000, 2001, 2002]), [1, 2, 2, 1].map(when_on));
}

#[test]
fn counts_are_kept_while_their_memory_cannot_be_mapped() {
    let program = awkward();
    let output = recorded(&program, "stop-counting-allocations keys=3000 count-key-without-pages=100").succeeds();
    assert_eq!((counts(&merge_folder(&program, 1), [2000, 2001]), &*output.stderr), ([101, 1].map(when_on), ""));
}

#[test]
fn a_bisection_refuses_the_keys_that_it_names() {
    let program = awkward();
    let setting = "many.KEYS.k4999|many.KEYS.k7|many.KEYS.k5000|many.KEYS.k2000|many.KEYS.k7=none";
    let output = recorded(&program, "keys=5000").env("RUST_STATS_ALLOW", setting).succeeds();
    assert_eq!(counts(&merge_folder(&program, 1), [7, 8, 2000, 2001, 4998, 4999]), [0, 1, 0, 1, 1, 0].map(when_on));
    assert_eq!(
        output.stderr.matches("`many.KEYS.k5000` never called `allow`").count(),
        when_on(1),
        "{}",
        output.stderr
    );
}
