//! The cost of an update in a tight loop.

use crate::Result;
use crate::counters::{self, COUNTERS, Counters, Visitor};
use crate::harness::{Entrant, Outcome, Table, Workers, race};

/// For each thread, in each round.
const UPDATES: u64 = 40_000;

struct InTurn<const USED: usize>;

impl<const USED: usize> Visitor for InTurn<USED> {
    type Output = Entrant<'static>;

    fn visit<C: Counters>(&self, counters: C) -> Self::Output {
        Entrant::new(C::NAME, move |workers, _| {
            let expected = (counters::expected_in_turn::<USED>(UPDATES), workers.threads());
            let run = || workers.time(|| counters::update_in_turn::<USED>(&counters, UPDATES));
            let nanos = counters::verified(C::NAME, |index| counters.total(index), expected, run)?;
            Some(nanos / UPDATES as f64)
        })
    }
}

pub fn run() -> Result {
    let shapes = [
        ("One counter", counters::visit_all(&InTurn::<1>)),
        ("Eight in turn", counters::visit_all(&InTurn::<COUNTERS>)),
    ];
    let mut table = Table::new("Counter", shapes[0].1.iter().map(|entrant| entrant.name));
    let pools = Workers::one_and_two()?;
    for (shape, entrants) in &shapes {
        for workers in &pools {
            let outcomes = race(entrants, workers)?;
            let cell =
                |outcome: &Outcome| format!("{:.2} ({:.1}x)", outcome.nanos(), outcome.relative_to(&outcomes[0]));
            table.column(format!("{shape}, {}", workers.label()), outcomes.iter().map(cell));
        }
    }
    println!("Nanoseconds per update on each thread, and the multiple of stats-runtime's time.\n");
    println!("{table}\n† No other thread sees an update until the writer flushes.\n");
    Ok(())
}
