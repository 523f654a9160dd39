//! How sure an exponent is.
//!
//! A fit uses medians, which ignore odd cases, and so would also ignore a curve that bends only at the largest sizes.
//! The bounds do not. They include the *slope* of each step between neighbouring larger bins, less what that step's
//! noise explains.

use std::ops::Range;

use super::points::{Sample, SizedValue, bins_of, distance, exponent, interpolate, median, middle};

#[derive(Clone, Copy)]
pub struct Bounds {
    pub least: f64,
    pub most: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoundVerdict {
    Within,
    Over,
    Unclear,
}

impl Bounds {
    /// Compares the bounds with a limit. They are rounded to two places first, so that a quadratic is within a limit of
    /// 2.
    pub fn against(self, limit: f64) -> BoundVerdict {
        let is_over = |bound: f64| (bound * 100.0).round() / 100.0 > limit;
        match (is_over(self.least), is_over(self.most)) {
            (true, _) => BoundVerdict::Over,
            (false, true) => BoundVerdict::Unclear,
            (false, false) => BoundVerdict::Within,
        }
    }
}

/// A bin's median, and how many cases it has.
type SizeBin = (SizedValue, usize);

/// The ratio of sizes in each of the narrow bins that look at the very largest cases.
const NARROW: f64 = 1.2;

pub(super) struct Evidence {
    /// The larger bins.
    upper: Vec<SizeBin>,
    /// The last three narrow ones.
    top: Vec<SizeBin>,
    /// The point whose value is taken as the curve's constant.
    anchor: SizedValue,
    /// The standard deviation of a value's logarithm.
    noise: f64,
}

impl Evidence {
    pub fn new(samples: &[Sample], upper: &[Range<usize>], anchor: SizedValue) -> Self {
        let summarise = |bins: &[Range<usize>]| -> Vec<SizeBin> {
            bins.iter().map(|bin| (middle(&samples[bin.clone()]), bin.len())).collect()
        };
        let narrow = bins_of(samples, NARROW);
        let top = summarise(if narrow.len() < 4 { upper } else { &narrow });
        // How far a case is from the line between its neighbours. A clean curve is nearly straight there.
        let gaps = samples[samples.len() / 4..].windows(3).map(|it| {
            let [before, case, after] = [0, 1, 2].map(|at| (it[at].size, it[at].value));
            distance(case.1, if after.0 > before.0 { interpolate(before, after, case.0) } else { before.1 })
        });
        // Noise puts cases on both sides of those lines. If all are below, the curve is getting steeper.
        let is_curving = gaps.len() >= 3 && gaps.clone().all(|gap| gap < 0.0);
        let curvature = if is_curving { median(gaps.clone()) } else { 0.0 };
        // A median of a few may be too low by chance.
        let noise = 1.2 * median(gaps.map(|gap| (gap - curvature).abs())) * (1.0 + 6.0 / samples.len() as f64);
        Self { upper: summarise(upper), top: top[top.len() - 3..].into(), anchor, noise }
    }

    /// `error` is the standard error of `estimate`. With `has_step`, the steepest step is taken for a threshold.
    pub fn bounds(&self, estimate: f64, error: f64, has_step: bool) -> Bounds {
        let toward_estimate = |step: &[SizeBin], errors: f64| {
            let slope = self.slope(step);
            let chance = errors * self.error(step);
            slope - (slope - estimate).clamp(-chance, chance)
        };
        let last = self.upper.len() - 2;
        let mut slopes: Vec<_> = self.upper[..=last].windows(2).map(|step| toward_estimate(step, 2.0)).collect();
        // A threshold is told from a bend only by several steps that agree.
        if has_step && slopes.len() >= 3 {
            slopes.sort_by(f64::total_cmp);
            slopes.pop();
        }
        slopes.extend([toward_estimate(&self.upper[last..], 1.0), toward_estimate(&self.top[1..], 2.5).max(estimate)]);
        let margin = 2.0 * error.max(self.error(&[self.upper[0], self.upper[last + 1]]));
        let least = slopes.iter().fold(estimate, |a, b| a.min(*b)) - margin;
        Bounds { least: self.certain(least), most: slopes.iter().fold(estimate, |a, b| a.max(*b)) + margin }
    }

    /// The final lower bound, given the one from the fit.
    pub fn certain(&self, least: f64) -> f64 {
        // One steep step may be a threshold or an odd case. Two in a row, at the end, are a bend.
        let bend = |bins: &[SizeBin]| {
            let steps = bins.windows(2).rev().take(2);
            steps.map(|step| self.slope(step) - 3.0 * self.error(step)).fold(f64::INFINITY, f64::min)
        };
        // The smallest bin may be a poor guide to the constant. Three bins in a row need none.
        let threes = self.upper.windows(3).chain([&*self.top]);
        let unanchored = threes.map(|it| exponent(it[0].0, it[1].0, it[2].0) - 2.0 * self.error(&it[1..]));
        least.max(bend(&self.upper)).max(bend(&self.top)).min(unanchored.fold(f64::NEG_INFINITY, f64::max))
    }

    fn slope(&self, step: &[SizeBin]) -> f64 {
        exponent(self.anchor, step[0].0, step[1].0)
    }

    /// The standard error of a step's slope. A median of several is a quarter less sure than their mean.
    fn error(&self, step: &[SizeBin]) -> f64 {
        let variance = |(_, cases): &SizeBin| (1.57 / *cases as f64).min(1.0);
        self.noise * (variance(&step[0]) + variance(&step[1])).sqrt() / (step[1].0.0 / step[0].0.0).ln()
    }
}
