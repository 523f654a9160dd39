//! Entering and leaving a scope, against an uncontended atomic add.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use stats_runtime::{Counter, Scope, statistic};

use crate::Result;
use crate::harness::operation::{counted, repeat};
use crate::harness::{Entrant, Table, Workers, barrier, race};

const RUNS: u64 = 4000;

#[statistic(group = "scopes")]
static STEPS: Counter;

pub fn run() -> Result {
    let atomic = AtomicU64::new(0);
    let (empty, single, pair) = (Scope::new(), Scope::new(), [Scope::new(), Scope::new()]);
    let steps_in = |scope: &Scope| scope.snapshot().value(&STEPS);
    let steps_in_pair = || {
        assert_eq!(steps_in(&pair[0]), steps_in(&pair[1]), "the scopes should have equal shares");
        2 * steps_in(&pair[0])
    };
    let alternate = |step: u64| pair[step as usize % 2].run(|| STEPS.inc());
    let entrants = [
        counted("uncontended `fetch_add`", RUNS, |_| _ = atomic.fetch_add(1, Relaxed), || atomic.load(Relaxed)),
        Entrant::new("`Scope::run`, empty", |workers, _| {
            let nanos = workers.time(|| repeat(RUNS, |_| empty.run(barrier)));
            assert_eq!(steps_in(&empty), 0, "the empty scope counted another's work");
            Some(nanos? / RUNS as f64)
        }),
        counted("`Scope::run` around one `inc`", RUNS, |_| single.run(|| STEPS.inc()), || steps_in(&single)),
        counted("the same, alternating between two scopes", RUNS, alternate, steps_in_pair),
    ];
    let outcomes = race(&entrants, &Workers::new(1)?)?;
    let mut table = Table::new("Operation", entrants.iter().map(|entrant| entrant.name));
    table.column("Nanoseconds", outcomes.iter().map(|outcome| outcome.cell(&outcomes[0])));
    println!("On one thread, with the multiple of the first row's time.\n\n{table}");
    Ok(())
}
