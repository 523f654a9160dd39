//! Races of one small operation, repeated in a loop.

use super::{Entrant, Table, Workers, barrier, race};
use crate::Result;

/// Calls `operation` with each number below `repeats`, which is a multiple of four.
#[inline(never)]
pub fn repeat(repeats: u64, operation: impl Fn(u64)) {
    // Written out, so that the loop's own cost and alignment matter less.
    macro_rules! steps {
        ($group:ident, $($step:literal)*) => { $(operation($group * 4 + $step); barrier();)* };
    }
    for group in 0..repeats / 4 {
        steps!(group, 0 1 2 3);
    }
}

/// An operation that must raise `total` by one each time.
pub fn counted<'a>(
    name: &'static str,
    repeats: u64,
    operation: impl Fn(u64) + Copy + Sync + 'a,
    total: impl Fn() -> u64 + 'a,
) -> Entrant<'a> {
    Entrant::new(name, move |workers, _| {
        let before = total();
        let nanos = workers.time(|| repeat(repeats, operation));
        assert_eq!(total() - before, repeats * workers.threads() as u64, "{name} miscounted");
        Some(nanos? / repeats as f64)
    })
}

/// Races on one thread and on two, and prints each time with its multiple of the first entrant's.
pub fn print_race(heading: &str, entrants: &[Entrant]) -> Result {
    let mut table = Table::new(heading, entrants.iter().map(|entrant| entrant.name));
    for workers in &Workers::one_and_two()? {
        let outcomes = race(entrants, workers)?;
        table.column(workers.label(), outcomes.iter().map(|outcome| outcome.cell(&outcomes[0])));
    }
    println!("Nanoseconds on each thread, and the multiple of the first row's time.\n\n{table}");
    Ok(())
}
