//! What the runs of one input, or their totals, show of a change.

use num_traits::ToPrimitive;
use stats_runtime::Better;

use super::interval::{self, ConfidenceInterval};
use crate::dataset::number::Number;
use crate::gate::acceptance::Acceptance;
use crate::gate::pairing::Sides;
use crate::gate::tolerance::Tolerance;

/// Some new runs may be far worse than every base run. That is a tail if chance would give as many at most once in this
/// many comparisons.
const TAIL_ODDS: f64 = 15.0;

pub struct Shift {
    /// `None` for the total.
    pub pair: Option<usize>,
    /// The median of the base's runs.
    pub base: f64,
    /// The new side less the base, with the confidence that a pass needs.
    pub change: ConfidenceInterval,
    /// The same, with the greater confidence that a failure needs. `None` if the runs are too few for that.
    pub sure_change: Option<ConfidenceInterval>,
    /// The median of all the differences between a new run and a base run.
    typical_change: f64,
    better: Option<Better>,
    samples: Sides<Vec<f64>>,
}

/// How many of the differences are left out at each end of an interval.
#[derive(Clone, Copy)]
pub struct Trims {
    pub to_pass: usize,
    pub to_fail: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ShiftVerdict {
    Within,
    Beyond,
    /// The interval has values on both sides of what is allowed.
    Straddles,
    /// The typical run is within what is allowed, but this many new runs are far worse than every base run.
    HasTail(usize),
}

impl Shift {
    pub fn new(pair: Option<usize>, mut samples: Sides<Vec<f64>>, trims: Trims, better: Option<Better>) -> Self {
        for runs in samples.as_mut() {
            runs.sort_unstable_by(f64::total_cmp);
        }
        let differences = interval::differences(&samples);
        Self {
            pair,
            base: median(&samples.base),
            change: ConfidenceInterval::trimmed(&differences, trims.to_pass),
            sure_change: trims.to_fail.map(|trim| ConfidenceInterval::trimmed(&differences, trim)),
            typical_change: median(&differences),
            better,
            samples,
        }
    }

    /// The largest loss that the runs leave possible. A gain is negative.
    pub fn largest_loss(&self) -> f64 {
        self.as_loss(self.change).most
    }

    /// The loss that the runs prove.
    pub fn proven_loss(&self) -> f64 {
        self.sure_change.map_or(f64::NEG_INFINITY, |change| self.as_loss(change).least)
    }

    pub fn typical_loss(&self) -> f64 {
        self.as_loss(ConfidenceInterval { least: self.typical_change, most: self.typical_change }).most
    }

    pub fn standing(&self, allowed: f64) -> ShiftVerdict {
        if self.proven_loss() > allowed {
            ShiftVerdict::Beyond
        } else if self.largest_loss() > allowed {
            ShiftVerdict::Straddles
        } else {
            self.tail(allowed).map_or(ShiftVerdict::Within, ShiftVerdict::HasTail)
        }
    }

    pub fn size_of(&self, amount: &Tolerance) -> f64 {
        amount.of(&Number::from_float(self.base).unwrap_or_default()).to_f64().unwrap_or(f64::INFINITY)
    }

    pub fn allowed_by<'a>(&self, lines: impl IntoIterator<Item = &'a Acceptance>) -> f64 {
        lines.into_iter().map(|line| line.amount.as_ref().map_or(f64::INFINITY, |it| self.size_of(it))).sum()
    }

    pub fn share(&self, size: f64) -> f64 {
        if size == 0.0 { 0.0 } else { size / self.base.abs() }
    }

    /// A tolerance that allows a loss of this size: a percentage, unless the base is zero.
    pub fn tolerance_for(&self, loss: f64) -> Option<Tolerance> {
        let (size, unit) = if self.base == 0.0 { (loss, "") } else { (self.share(loss) * 100.0, "%") };
        format!("{}{unit}", (size * 10.0).ceil() / 10.0).parse().ok()
    }

    /// The loss to suggest in a `Stats-Accept` line. It has a margin, since the next gate's interval will be a little
    /// different.
    pub fn loss_to_accept(&self) -> f64 {
        self.largest_loss() + (self.change.most - self.change.least) / 2.0
    }

    /// Turns an interval for the change into one for the loss. With no direction, a move either way is a loss.
    fn as_loss(&self, change @ ConfidenceInterval { least, most }: ConfidenceInterval) -> ConfidenceInterval {
        match self.better {
            Some(Better::Higher) => ConfidenceInterval { least: -most, most: -least },
            Some(_) => change,
            None => ConfidenceInterval { least: least.max(-most), most: most.max(-least) },
        }
    }

    /// How many new runs are far worse than every base run, if they are more than chance explains.
    ///
    /// An interval describes the typical run, so it would miss that one run in four is ten times as slow.
    fn tail(&self, allowed: f64) -> Option<usize> {
        let Sides { base, new } = &self.samples;
        let is_far = |run: f64, worst: f64| (run - worst).abs() > allowed.max((worst - self.base).abs());
        let lowest = base[0];
        let highest = base[base.len() - 1];
        let above = new.iter().filter(|run| **run > highest && is_far(**run, highest)).count();
        let below = new.iter().filter(|run| **run < lowest && is_far(**run, lowest)).count();
        let count = match self.better {
            Some(Better::Higher) => below,
            Some(_) => above,
            None => above.max(below),
        };
        // The chance that the worst `count` of all the runs are new ones, if the sides are alike.
        let chance: f64 = (0..count).map(|at| (new.len() - at) as f64 / (new.len() + base.len() - at) as f64).product();
        (chance * TAIL_ODDS <= 1.0).then_some(count)
    }
}

fn median(sorted: &[f64]) -> f64 {
    sorted[(sorted.len() - 1) / 2]
}
