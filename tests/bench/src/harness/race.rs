//! Times entrants in turn, over many short rounds, so that drift and noise fall on all alike.

use std::time::{Duration, Instant};

use super::Workers;
use crate::Result;

const ROUNDS: usize = 1001;
/// How long to keep trying for one sample. A busy host may take a core away for seconds.
const PATIENCE: Duration = Duration::from_secs(30);

type Sample<'a> = dyn Fn(&Workers, usize) -> Option<f64> + 'a;

pub struct Entrant<'a> {
    pub name: &'static str,
    pub sample: Box<Sample<'a>>,
}

impl<'a> Entrant<'a> {
    /// `sample` takes the round's number, does a millisecond of work or less with
    /// [`Workers::time`], checks the totals, and returns nanoseconds per operation.
    pub fn new(name: &'static str, sample: impl Fn(&Workers, usize) -> Option<f64> + 'a) -> Self {
        Self { name, sample: Box::new(sample) }
    }

    fn measure(&self, workers: &Workers, round: usize) -> Result<f64> {
        let start = Instant::now();
        (0..)
            .take_while(|_| start.elapsed() < PATIENCE)
            .find_map(|_| (self.sample)(workers, round))
            .ok_or_else(|| "the threads never ran together: try a quieter machine".into())
    }
}

/// One entrant's nanoseconds per operation, round by round.
pub struct Outcome(Vec<f64>);

impl Outcome {
    /// The time, and its multiple of `base`'s.
    pub fn cell(&self, base: &Self) -> String {
        format!("{:.2} ({:.2}x)", self.nanos(), self.relative_to(base))
    }

    /// The time, and how much that adds to `base`'s.
    pub fn overhead_cell(&self, base: &Self) -> String {
        format!("{:.1} ({:+.1}%)", self.nanos(), (self.relative_to(base) - 1.0) * 100.0)
    }

    pub fn nanos(&self) -> f64 {
        median(self.0.clone())
    }

    /// The median over rounds of this time divided by `base`'s time in the same round.
    pub fn relative_to(&self, base: &Self) -> f64 {
        median(self.0.iter().zip(&base.0).map(|(own, base)| own / base).collect())
    }
}

/// Returns an outcome for each entrant, in the same order.
pub fn race(entrants: &[Entrant], workers: &Workers) -> Result<Vec<Outcome>> {
    for entrant in entrants {
        entrant.measure(workers, 0)?; // first use registers and allocates
    }
    let mut outcomes: Vec<_> = entrants.iter().map(|_| Outcome(Vec::new())).collect();
    for round in 0..ROUNDS {
        for turn in 0..entrants.len() {
            let index = (round + turn) % entrants.len();
            outcomes[index].0.push(entrants[index].measure(workers, round)?);
        }
    }
    Ok(outcomes)
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
