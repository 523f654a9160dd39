//! Finds the `k` of `value = constant + factor × size^k`.
//!
//! A plain line through logarithms reads `3n + 1000` as less than linear, and `n² + 1000n` as far less than quadratic.
//! So the cases are grouped into *bins* of like size, the smallest bin's value stands for the constant, and only the
//! larger bins are fitted. Medians are used throughout, so that a few odd inputs do not bend the curve.

use std::ops::Range;

use super::bounds::{Bounds, Evidence};
use super::points::{
    HIGHEST_EXPONENT, Sample, SizedValue, bins_of, distance, exponent, interpolate, median, middle, rise,
};

/// The fewest bins, and the least ratio of the largest size to the smallest, that can show a curve.
pub const FEWEST_SIZES: usize = 4;
pub const LEAST_SPAN: f64 = 4.0;
/// With a larger standard error, a median may be misleading.
const MOST_ERROR: f64 = 0.25;
/// Bounds that are further apart are shown as a range.
const WIDEST_CLEAR: f64 = 0.5;

pub struct Fit {
    /// Infinite for an exponential.
    pub exponent: f64,
    /// The least and the greatest exponent that the cases allow.
    pub bounds: Bounds,
    /// Nine in ten of the larger cases are within this share of the curve.
    pub scatter: f64,
    /// The cases far above the curve, and how many times its height they are. The farthest comes first.
    pub outliers: Vec<(usize, f64)>,
}

impl Fit {
    /// For values from which nothing can be told.
    pub const UNKNOWN: Self = Self {
        exponent: 0.0,
        bounds: Bounds { least: f64::NEG_INFINITY, most: f64::INFINITY },
        scatter: f64::NAN,
        outliers: Vec::new(),
    };

    pub fn is_clear(&self) -> bool {
        self.bounds.most - self.bounds.least <= WIDEST_CLEAR
    }

    /// False if the bounds are so wide that the statistic could be either constant or steep.
    pub fn says_something(&self) -> bool {
        self.is_clear() || self.bounds.least > 0.0
    }
}

/// `samples` are in order of size. `None` if their sizes are too few or too alike.
pub fn fit(samples: &[Sample]) -> Option<Fit> {
    let mut of_all = fit_every(samples)?;
    let fired: Vec<_> = samples.iter().copied().filter(|it| it.value != 0.0).collect();
    if samples.iter().skip_while(|it| it.value == 0.0).count() == fired.len() {
        return Some(of_all);
    }
    // The statistic is zero in some cases that are larger than one in which it fired. Those say nothing of how it
    // grows, so fit the others.
    let overall = exponent((0.0, 0.0), middle(&fired[..1]), middle(&fired[fired.len() - 1..]));
    of_all.bounds.most = of_all.bounds.most.max(overall);
    fit_every(&fired).or(Some(of_all))
}

fn fit_every(samples: &[Sample]) -> Option<Fit> {
    let bins = bins(samples)?;
    let points: Vec<SizedValue> = bins.iter().map(|bin| middle(&samples[bin.clone()])).collect();
    let first_upper = points.len() - points.len().div_ceil(2).max(3);
    let upper = &points[first_upper..];
    let (least_size, least_value) = points[0];

    // Taking the constant away would make a curve out of noise, unless the values truly rise.
    let never_falls = points.is_sorted_by(|a, b| a.1 <= b.1);
    let has_constant = never_falls || upper.iter().rev().take(2).all(|point| point.1 > 2.0 * least_value);
    let anchor = if has_constant { (least_size, least_value) } else { (0.0, 0.0) };
    let slopes: Vec<f64> = upper.windows(2).map(|pair| exponent(anchor, pair[0], pair[1])).collect();
    let larger = &samples[bins[first_upper].start..];
    // The slopes of a scattered power may rise by chance, but hardly by this much.
    let wobble = if larger.len() < 2 * upper.len() { 0.0 } else { median(larger.windows(3).map(kink)) };
    let chance = 6.0 * wobble * (upper.len() as f64 / larger.len() as f64).sqrt() / (upper[1].0 / upper[0].0).ln();
    let steepens = is_exponential(upper, &slopes) && slopes[slopes.len() - 1] - slopes[0] >= chance;
    let evidence = Evidence::new(samples, &bins[first_upper..], anchor);
    // A limit of 63 bits has been reached only if the values exploded.
    let has_saturated = points[points.len() - 1].1 >= i64::MAX as f64 && least_value < 1e18;
    if has_saturated || steepens {
        let least = if has_saturated { f64::INFINITY } else { evidence.certain(0.0) };
        let (slope, error) = least_squares(larger);
        let bounds = Bounds { least: least.max(slope - 3.0 * error), most: f64::INFINITY };
        return Some(Fit { exponent: f64::INFINITY, bounds, ..Fit::UNKNOWN });
    }

    let curve_of = |exponent: f64| {
        let factor = median(upper.iter().map(|point| (point.1 - anchor.1) / rise(anchor.0, point.0, exponent)));
        let level = median(upper.iter().map(|point| point.1));
        move |size| if exponent == 0.0 { level } else { anchor.1 + factor * rise(anchor.0, size, exponent) }
    };
    let scatter_of = |exponent| {
        let curve = curve_of(exponent);
        median(larger.iter().map(|it| distance(it.value, curve(it.size)).abs()))
    };
    let pairs = (0..upper.len()).flat_map(|a| (a + 1..upper.len()).map(move |b| exponent(anchor, upper[a], upper[b])));
    let overall = median(pairs);
    let usual = median(slopes.iter().copied());
    // One jump, as at a threshold, raises the slope across it, but not the usual slope between neighbours.
    let has_step =
        never_falls && slopes.iter().any(|slope| *slope > usual + 1.0) && scatter_of(usual) <= scatter_of(overall);
    // A statistic that is zero in most of the largest cases has no curve.
    let is_rare = upper[upper.len() - 1].1 == 0.0;
    let exponent = if is_rare {
        0.0
    } else if has_step {
        usual
    } else {
        overall
    };

    let curve = curve_of(exponent);
    let scatter = scatter_of(exponent);
    let mean = larger.iter().map(|it| it.size.ln()).sum::<f64>() / larger.len() as f64;
    let spread = larger.iter().map(|it| (it.size.ln() - mean).powi(2)).sum::<f64>().sqrt();

    let mut outliers = Vec::new();
    let is_staircase = has_step && bins.len() == samples.len();
    for (index, bin) in bins.iter().enumerate().filter(|_| !is_staircase) {
        for Sample { size, value, case } in &samples[bin.clone()] {
            // Among the smaller cases the curve may be too low, but the neighbouring bins are not.
            let between = index
                .checked_sub(1)
                .zip(points.get(index + 1))
                .map(|(before, after)| interpolate(points[before], *after, *size));
            let expected = curve(*size).max(between.unwrap_or(if index == 0 { least_value } else { 0.0 }));
            let height = distance(*value, expected);
            outliers.extend(
                (height > 3_f64.ln().max(5.0 * scatter) && *value > expected + 10.0).then_some((*case, height.exp())),
            );
        }
    }
    outliers.sort_by(|a, b| b.1.total_cmp(&a.1));
    // For normal noise, a median deviation is two thirds of a standard one, and a median a quarter less sure than a mean.
    let error = 1.9 * scatter / spread;
    // Widely scattered values often form two clusters, as solved and unsolved inputs do. A median jumps between them,
    // so least squares is used instead.
    let is_wide = error > MOST_ERROR && !is_rare;
    let (exponent, error) = if is_wide { least_squares(larger) } else { (exponent, error) };
    let mut bounds =
        if is_rare { Bounds { least: 0.0, most: 0.0 } } else { evidence.bounds(exponent, error, has_step) };
    // No single step then says much, but many cases together do.
    if is_wide && larger.len() >= 30 {
        bounds.least = bounds.least.max(exponent - 3.0 * error);
    }
    // Bumpy values make every single step unsure, while the line through all the larger cases may still be clearly steep.
    if upper.len() >= 4 && never_falls && !has_step {
        let (slope, error) = least_squares(larger);
        bounds.least = bounds.least.max(slope.min(exponent) - 5.0 * error);
    }
    // Where the larger cases show no curve, the trend of all of them must not be passed over.
    if bounds.most - bounds.least > WIDEST_CLEAR {
        bounds.most = bounds.most.max(least_squares(samples).0);
    }
    let mut distances: Vec<_> = larger.iter().map(|it| distance(it.value, curve(it.size)).abs()).collect();
    distances.sort_by(f64::total_cmp);
    let scatter = if is_rare { f64::NAN } else { distances[(distances.len() * 9).div_ceil(10) - 1].exp_m1() };
    Some(Fit { exponent, bounds, scatter, outliers })
}

/// The slope of a plain line through the logarithms, and its standard error.
fn least_squares(samples: &[Sample]) -> (f64, f64) {
    let logs = || samples.iter().map(|it| (it.size.ln(), distance(it.value, 0.0)));
    let count = samples.len() as f64;
    let (mean_x, mean_y) = logs().fold((0.0, 0.0), |(xs, ys), (x, y)| (xs + x / count, ys + y / count));
    let sum = |term: &dyn Fn(f64, f64) -> f64| logs().map(|(x, y)| term(x - mean_x, y - mean_y)).sum::<f64>();
    let slope = sum(&|x, y| x * y) / sum(&|x, _| x * x);
    (slope, (sum(&|x, y| (y - slope * x).powi(2)) / (count - 2.0) / sum(&|x, _| x * x)).sqrt())
}

/// How far the middle one of three is from the line between its neighbours.
fn kink(three: &[Sample]) -> f64 {
    (distance(three[1].value, three[0].value) + distance(three[1].value, three[2].value)).abs() / 2.0
}

/// About an octave each, or less if the sizes span few.
fn bins(samples: &[Sample]) -> Option<Vec<Range<usize>>> {
    let span = samples.last()?.size / samples.first()?.size;
    let bins = bins_of(samples, span.powf(0.125).min(1.9));
    (span >= LEAST_SPAN && bins.len() >= FEWEST_SIZES).then_some(bins)
}

/// A power's exponent is the same at every size. An exponential's grows in proportion to the size.
fn is_exponential(points: &[SizedValue], slopes: &[f64]) -> bool {
    let keeps_rising = |at: usize| {
        let growth = (points[at + 1].0 / points[at - 1].0).sqrt();
        slopes[at] > HIGHEST_EXPONENT - 1.0 || slopes[at - 1] > 0.5 && slopes[at] > slopes[at - 1] * growth.powf(0.6)
    };
    slopes[slopes.len() - 1] > 3.5
        && slopes[slopes.len() - 2] > 1.5
        && (1..slopes.len()).rev().take(2).all(keeps_rising)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::growth::bounds::BoundVerdict;

    const LIMIT: f64 = 1.3;

    /// Each is given the size as a share of the largest too.
    const UNDER: [fn(f64, f64) -> f64; 6] = [
        |n, _| 5.0 * n,
        |n, _| 3.0 * n + 1000.0,
        |_, _| 700.0,
        |n, _| 90.0 * n.sqrt(),
        |n, _| 200.0 * n.ln(),
        |n, _| 20.0 * (n - 9.0),
    ];
    const OVER: [fn(f64, f64) -> f64; 6] = [
        |n, _| n * n,
        |n, _| n * n * n + 1000.0,
        |n, _| n * n + 5.0 * n,
        |n, share| 9.0 * n * (4.0 * share).max(1.0),
        |n, share| 9.0 * n * (2.0 * share).max(1.0).powi(2),
        |n, share| n * (9.0 + (16.0 * share).exp2() / 1000.0),
    ];

    fn sizes(random: &mut fastrand::Rng) -> Vec<f64> {
        let mut sizes: Vec<_> = match random.u8(..4) {
            0 => (0..random.i32(5..11)).map(|step| 50.0 * 2_f64.powi(step)).collect(),
            1 => (1..random.u32(9..40)).map(|step| f64::from(step * 50)).collect(),
            2 => (0..random.usize(12..30)).map(|step| (50.0 * 1.3_f64.powi(step as i32)).round()).collect(),
            _ => (0..random.usize(100..400)).map(|_| (6.0 + 7.0 * random.f64()).exp2().round()).collect(),
        };
        sizes.sort_by(f64::total_cmp);
        sizes
    }

    /// How many are within the limit, over it, and unclear.
    fn standings(curves: &[fn(f64, f64) -> f64], noise: f64, has_outlier: bool) -> [usize; 3] {
        let mut counts = [0; 3];
        for seed in 0..1200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let sizes = sizes(&mut random);
            let curve = curves[seed as usize % curves.len()];
            // Where one of the last two cases is odd, a bend can look just like a threshold, or like none.
            let odd =
                has_outlier.then(|| (random.usize(..sizes.len() - 2), random.choice([0.3, 0.6, 2.0, 8.0]).unwrap()));
            let sample = |(case, size): (usize, &f64)| {
                let factor =
                    (1.0 + noise * (2.0 * random.f64() - 1.0)) * odd.filter(|it| it.0 == case).map_or(1.0, |it| it.1);
                Sample { size: *size, value: (curve(*size, size / sizes[sizes.len() - 1]) * factor).round(), case }
            };
            let samples: Vec<_> = sizes.iter().enumerate().map(sample).collect();
            counts[fit(&samples).unwrap().bounds.against(LIMIT) as usize] += 1;
        }
        counts
    }

    #[test]
    fn a_bumpy_quadratic_is_over() {
        // The instructions of a search for repeated lines, in the output of `seq`.
        let sizes = [292, 692, 1492, 3092, 6893, 14893, 30893, 65694, 142_494];
        let thousands = [533, 772, 2254, 9202, 23898, 108_181, 537_310, 1_708_554, 6_345_344];
        let sample = |case: usize| Sample { size: sizes[case].into(), value: f64::from(thousands[case]) * 1e3, case };
        assert_eq!(fit(&Vec::from_iter((0..9).map(sample))).unwrap().bounds.against(LIMIT), BoundVerdict::Over);
    }

    #[test]
    fn nothing_clearly_over_passes_and_nothing_clearly_under_fails() {
        let families = [(0.0, false), (0.05, false), (0.2, false), (0.0, true), (0.1, true)];
        let results = families.map(|(noise, has_outlier)| {
            let [under, over] = [&UNDER, &OVER].map(|curves| standings(curves, noise, has_outlier));
            println!("noise {noise}, outlier {has_outlier}: under {under:?}, over {over:?}");
            (under, over)
        });
        assert!(
            results
                .iter()
                .all(|(under, over)| under[BoundVerdict::Over as usize] + over[BoundVerdict::Within as usize] == 0)
        );
        let (under, over) = results[0];
        assert!(under[BoundVerdict::Unclear as usize] + over[BoundVerdict::Unclear as usize] <= 240);
    }
}
