//! The Hodges–Lehmann confidence interval for a shift between two samples. It inverts the Wilcoxon–Mann–Whitney test.
//!
//! It assumes only that the runs are independent. Take the difference between each new run and each base run, sort
//! them, and trim from each end as many as chance could have put there. What is left is the interval.

use num_bigint::BigInt;

use crate::gate::pairing::Sides;

/// The chance that any interval of a comparison lies wholly above the truth is at most 1 in this many. The same holds
/// for below.
const ODDS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConfidenceInterval {
    pub least: f64,
    pub most: f64,
}

impl ConfidenceInterval {
    /// `differences` are in order.
    pub fn trimmed(differences: &[f64], trim: usize) -> Self {
        Self { least: differences[trim], most: differences[differences.len() - 1 - trim] }
    }
}

/// How many differences are left out at each end, when `intervals` share the chance (Bonferroni's correction).
///
/// `None` if even the widest interval is not sure enough.
pub fn trim(runs: Sides<usize>, intervals: usize) -> Option<usize> {
    // `orders[n]` is the number of orderings of the runs in which `n` differences are negative. These are the
    // coefficients of a Gaussian binomial.
    let mut orders = vec![BigInt::ZERO; runs.base * runs.new / 2 + 1];
    orders[0] = 1.into();
    for step in 1..=runs.new {
        for at in (runs.base + step..orders.len()).rev() {
            orders[at] = &orders[at] - &orders[at - runs.base - step];
        }
        for at in step..orders.len() {
            orders[at] = &orders[at] + &orders[at - step];
        }
    }
    let all = all_orders(runs);
    let mut so_far = BigInt::ZERO;
    let is_rare = |count: &&BigInt| {
        so_far += *count;
        &so_far * ODDS * intervals <= all
    };
    orders.iter().take_while(is_rare).count().checked_sub(1)
}

/// The fewest runs on each side that give an interval.
pub fn runs_needed(intervals: usize) -> usize {
    (1..).take_while(|runs| all_orders(Sides { base: *runs, new: *runs }) < BigInt::from(intervals) * ODDS).count() + 1
}

fn all_orders(runs: Sides<usize>) -> BigInt {
    (1..=runs.new).fold(1.into(), |orders: BigInt, step| orders * (runs.base + step) / step)
}

/// The difference between each new run and each base run, sorted.
pub fn differences(samples: &Sides<Vec<f64>>) -> Vec<f64> {
    let mut differences: Vec<_> =
        samples.new.iter().flat_map(|new| samples.base.iter().map(move |base| new - base)).collect();
    differences.sort_unstable_by(f64::total_cmp);
    differences
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trims_are_the_critical_values_of_mann_and_whitney() {
        let trim = |base, new, intervals| trim(Sides { base, new }, intervals);
        // Two-sided, at 1% and at 0.2%.
        assert_eq!([trim(4, 4, 1), trim(5, 5, 1), trim(5, 8, 1), trim(8, 5, 1)], [None, Some(0), Some(2), Some(2)]);
        assert_eq!([trim(10, 10, 1), trim(20, 20, 1), trim(10, 10, 5)], [Some(16), Some(105), Some(10)]);
    }

    #[test]
    fn the_runs_needed_are_just_enough() {
        for intervals in [1, 2, 6, 7, 116, 4618, 4619, 1_000_000] {
            let has_interval = |runs| trim(Sides { base: runs, new: runs }, intervals).is_some();
            assert!(has_interval(runs_needed(intervals)) && !has_interval(runs_needed(intervals) - 1), "{intervals}");
        }
    }
}
