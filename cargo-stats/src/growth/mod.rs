//! How each statistic grows with the size of its case.
//!
//! Imports run one way: this file → `fit` → `bounds` → `points`.

pub mod bounds;
pub mod fit;
mod points;

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use num_traits::ToPrimitive;
use regex::Regex;
use stats_runtime::value::Value;

use self::bounds::BoundVerdict;
use self::fit::Fit;
use self::points::{Sample, bins_of, median, middle};
use crate::dataset::{Case, Dataset, Statistic, amount};

pub struct Growth<'a> {
    /// The outermost cases that have a size and did not fail, the smallest first.
    pub cases: Vec<(f64, &'a Case)>,
    /// The steepest first, and those that say nothing last.
    pub curves: Vec<Curve<'a>>,
}

pub struct Curve<'a> {
    pub statistic: &'a Statistic,
    pub key: String,
    pub samples: Vec<Sample>,
    pub fit: Fit,
    /// An input that could not be a sample, because it lacks this number or the size.
    pub absent_from: Option<&'a Case>,
}

impl Curve<'_> {
    /// How its growth compares with a limit. The inputs far above the curve may have a steeper one of their own.
    pub fn against(&self, limit: f64) -> BoundVerdict {
        let cases: BTreeSet<_> = self.fit.outliers.iter().map(|(case, _)| *case).collect();
        let outliers: Vec<_> = self.samples.iter().copied().filter(|it| cases.contains(&it.case)).collect();
        let are_steeper = || fit::fit(&outliers).is_some_and(|fit| fit.bounds.against(limit) == BoundVerdict::Over);
        match self.fit.bounds.against(limit) {
            BoundVerdict::Within if !outliers.is_empty() && are_steeper() => BoundVerdict::Unclear,
            verdict => verdict,
        }
    }

    /// Sizes and values along `constant + factor × size^exponent`, to be drawn. Empty if no power was fitted.
    pub fn line(&self) -> Vec<[f64; 2]> {
        const STEPS: u8 = 48;
        let Self { samples, fit, .. } = self;
        if !fit.says_something() || !fit.exponent.is_finite() {
            return Vec::new();
        }
        // As in the fit, the smallest cases give the constant, and the larger ones the factor.
        let least = samples[0].size;
        let span = samples[samples.len() - 1].size / samples[0].size;
        let bins = bins_of(samples, span.powf(0.125).min(1.9));
        let (start, constant) = middle(&samples[bins[0].clone()]);
        let larger = || bins[bins.len() / 2..].iter().map(|bin| middle(&samples[bin.clone()]));
        let rise = |size: f64| size.powf(fit.exponent) - start.powf(fit.exponent);
        let (constant, factor) = match fit.exponent {
            0.0 => (median(larger().map(|(_, value)| value)), 0.0),
            _ => (constant, median(larger().map(|(size, value)| (value - constant) / rise(size)))),
        };
        let sizes = (0..=STEPS).map(|step| least * span.powf(f64::from(step) / f64::from(STEPS)));
        sizes.map(|size| [size, constant + factor * rise(size)]).filter(|[_, value]| *value > 0.0).collect()
    }
}

/// `size` is a flat key, or a statistic's own.
pub fn measure<'a>(dataset: &'a Dataset, size: &str, pattern: Option<&Regex>) -> Result<Growth<'a>> {
    let (size_column, suffix) = dataset.find_number(size).with_context(|| format!("--size {size}"))?;
    let outermost = dataset.families().map(|family| &family[0]).filter(|case| case.failure.is_none());
    let sized = outermost.filter_map(|case| Some((amount(case.value(size_column)?, suffix)?.to_f64()?, case)));
    let mut cases: Vec<_> = sized.filter(|(size, _)| *size > 0.0).collect();
    cases.sort_by(|a, b| a.0.total_cmp(&b.0));

    let samples = |value: &dyn Fn(&Case) -> Option<f64>| -> Vec<_> {
        cases
            .iter()
            .enumerate()
            .filter_map(|(index, (size, case))| Some(Sample { size: *size, value: value(case)?, case: index }))
            .collect()
    };
    fit::fit(&samples(&|_| Some(1.0))).with_context(|| {
        let range = cases.first().zip(cases.last()).map(|(least, most)| format!(", from {} to {}", least.0, most.0));
        format!(
            "the sizes are too few or too alike to show growth (cases with a size: {}{}). At least {} clearly different sizes are needed, and the largest must be {} times the smallest",
            cases.len(),
            range.unwrap_or_default(),
            fit::FEWEST_SIZES,
            fit::LEAST_SPAN,
        )
    })?;
    let curve = |column: usize, statistic: &'a Statistic, part: Option<&str>| {
        let value = |case: &Case| case.value(column).map_or(statistic.untouched(part), |it| amount(it, part));
        let samples = samples(&|case| value(case)?.to_f64());
        let is_news = (column, part) != (size_column, suffix) && samples.iter().any(|it| it.value != 0.0);
        // An input that declares neither is of some other program.
        let is_related =
            |input: &&Case| !(input.undeclared.contains(&column) && input.undeclared.contains(&size_column));
        let is_unrecorded = |case: &Case| case.input.is_some_and(|input| input.processes == 0 && !input.is_test);
        let lacks_either =
            |input: &&Case| is_unrecorded(input) || dataset.lacks(input, column) || dataset.lacks(input, size_column);
        // A maximum may have data in too few cases.
        is_news.then(|| Curve {
            statistic,
            key: statistic.flat_key(part),
            fit: fit::fit(&samples).unwrap_or(Fit::UNKNOWN),
            samples,
            absent_from: dataset.inputs().filter(is_related).find(lacks_either),
        })
    };
    let mut curves = Vec::new();
    for (column, statistic) in dataset.totals.iter().enumerate() {
        let main = statistic.main_suffix();
        let is_named = |key: &str| pattern.is_some_and(|it| it.is_match(key));
        let is_amount = !matches!(statistic.value, Value::Ratio(_) | Value::Unknown(_));
        let is_wanted = is_amount && (pattern.is_none() || is_named(&statistic.key));
        if let Some(why) =
            statistic.missing_keys().filter(|_| !is_wanted && statistic.parts().any(|it| is_named(&it.key)))
        {
            bail!("{why}");
        }
        // Its other numbers, such as the keys of a keyed statistic, are fitted when only they match.
        let others = statistic.parts().filter(|part| !is_wanted && is_named(&part.key)).map(|part| part.suffix);
        curves.extend(
            is_wanted.then_some(main).into_iter().chain(others).filter_map(|part| curve(column, statistic, part)),
        );
    }
    let rank = |curve: &Curve<'_>| if curve.fit.says_something() { curve.fit.exponent } else { f64::NEG_INFINITY };
    curves.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    Ok(Growth { cases, curves })
}
