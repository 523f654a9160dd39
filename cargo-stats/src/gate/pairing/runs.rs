//! What each run of a repeated input gave for one number.

use std::collections::BTreeSet;

use foldhash::HashMap;
use num_traits::ToPrimitive;

use super::cases::Cases;
use super::pieces::Families;
use super::{Change, Sides};
use crate::dataset::{Case, CaseValue, Origin, Terms, amount};

pub struct Runs {
    /// Of the first run of every input, of the second, and so on.
    pub total: Sides<Vec<f64>>,
    /// By pair, in order.
    pub inputs: Vec<(usize, Sides<Vec<f64>>)>,
}

/// For each side and column, the pairs whose runs differ in it.
pub(super) fn index(pairs: &[Families<'_>]) -> Sides<HashMap<usize, BTreeSet<usize>>> {
    let mut index = Sides::<HashMap<_, BTreeSet<_>>>::default();
    for (pair, families) in pairs.iter().enumerate() {
        for (index, family) in index.as_mut().zip(*families) {
            for (column, _) in family.iter().flat_map(|family| &family[0].runs).flatten() {
                index.entry(*column).or_default().insert(pair);
            }
        }
    }
    index
}

impl<'a> Cases<'a> {
    /// The pairs in whose runs this number differs, on either side.
    pub fn varying(&self, change: &Change<'_>) -> impl Iterator<Item = usize> {
        let columns = self.varied.as_ref().zip(self.columns(change));
        let pairs: BTreeSet<_> = columns.into_iter().filter_map(|(index, it)| index.get(&it?.0)).flatten().collect();
        pairs.into_iter().copied().filter(move |pair| {
            let sides = self.values_by_run(change, *pair).zip(self.columns(change));
            sides.into_iter().any(|(values, column)| {
                let mut numbers = values.into_iter().map(|value| number(change, column, value));
                numbers.next().is_some_and(|first| numbers.any(|other| other != first))
            })
        })
    }

    /// The error names an input that has no data in some runs.
    pub fn runs(&self, change: &Change<'_>) -> Result<Runs, &'a str> {
        let (columns, mut inputs, mut sums) =
            (self.columns(change), Vec::new(), Sides::<Option<Vec<Terms>>>::default());
        for pair in 0..self.pairs.len() {
            let values = self.values_by_run(change, pair);
            let numbers = values
                .as_ref()
                .zip(columns)
                .map(|(values, column)| values.iter().map(|value| number(change, column, *value)).collect::<Vec<_>>());
            let lacks = numbers.as_ref().map(|side| side.iter().all(Option::is_none));
            if lacks.base && (lacks.new || change.statistic.origin == Origin::Plain) {
                continue;
            }
            inputs.push((pair, numbers.map(|side| side.into_iter().collect()).both().ok_or(self.name(pair))?));
            for (sums, values) in sums.as_mut().zip(values) {
                let sums = sums.get_or_insert_with(|| values.iter().map(|_| Terms::default()).collect());
                sums.truncate(values.len());
                for (sum, value) in sums.iter_mut().zip(values) {
                    value.inspect(|value| sum.add(value.get().into_owned()));
                }
            }
        }
        let total = sums.zip(columns).map(|(sums, column)| {
            let sums = sums.into_iter().flatten().map(|sum| sum.finish().map(|(sum, _)| CaseValue::new(sum)));
            sums.filter_map(|sum| number(change, column, sum.as_ref())).collect()
        });
        Ok(Runs { total, inputs })
    }

    /// A case that was not repeated has one run.
    fn values_by_run(&self, change: &Change<'_>, pair: usize) -> Sides<Vec<Option<&'a CaseValue>>> {
        let of = |case: &'a Case, column: usize| {
            let values = case.runs.iter().map(move |run| run.iter().find(|it| it.0 == column).map(|it| &it.1));
            let is_steady = values.clone().all(|value| value.is_none());
            if is_steady { vec![case.value(column); case.runs.len().max(1)] } else { values.collect() }
        };
        self.pairs[pair].zip(self.columns(change)).map(|(family, column)| match (family, column) {
            (Some(family), Some((column, _))) => of(&family[0], column),
            _ => vec![None; family.map_or(1, |family| family[0].runs.len().max(1))],
        })
    }
}

/// `None` is no data.
fn number(change: &Change<'_>, column: Option<(usize, bool)>, value: Option<&CaseValue>) -> Option<f64> {
    // The keys of a run are not folded into its overflow.
    let suffix = change.suffix.as_deref().filter(|_| !change.is_past_cap());
    let part = suffix.filter(|_| column.is_some_and(|(_, is_part)| is_part));
    value.map_or_else(|| change.statistic.untouched(suffix), |value| amount(value, part))?.to_f64()
}
