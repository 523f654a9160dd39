//! Finds a few inputs that together fire all that a corpus does.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use stats_runtime::value::Value;

use crate::dataset::{Case, CaseValue, Dataset, Statistic};

pub struct Cover<'a> {
    /// Each with how many things it fires that those before it do not.
    pub chosen: Vec<(&'a Case, usize)>,
    /// How many statistics and keys the inputs fire.
    pub fired: usize,
    pub inputs: usize,
}

/// Among the outermost cases that did not fail. `is_wanted` is given a statistic, and one of its keys if it is keyed.
pub fn find<'a>(dataset: &'a Dataset, is_wanted: impl Fn(&Statistic, Option<&str>) -> bool) -> Cover<'a> {
    let cases: Vec<_> = dataset.families().map(|family| &family[0]).filter(|case| case.failure.is_none()).collect();
    // Each thing that fires gets a number, if it is wanted.
    let mut numbers = HashMap::<(usize, Option<&str>), Option<usize>>::default();
    let mut fired = 0;
    let mut number_of = |(column, key): (usize, Option<&'a str>)| {
        *numbers.entry((column, key)).or_insert_with(|| {
            let number = is_wanted(&dataset.totals[column], key).then_some(fired);
            fired += usize::from(number.is_some());
            number
        })
    };
    let sets: Vec<Vec<usize>> = cases.iter().map(|case| firings(case).filter_map(&mut number_of).collect()).collect();

    // The smallest cover is hard to find. Taking the input that adds most, again and again, comes close.
    let mut coverers = vec![0_usize; fired];
    let mut queue: BinaryHeap<_> = sets.iter().enumerate().map(|(index, set)| (set.len(), Reverse(index))).collect();
    let mut chosen = Vec::new();
    while let Some((at_most, Reverse(index))) = queue.pop() {
        match sets[index].iter().filter(|number| coverers[**number] == 0).count() {
            0 => {}
            added if added < at_most => queue.push((added, Reverse(index))),
            _ => {
                for number in sets[index].iter() {
                    coverers[*number] += 1;
                }
                chosen.push(index);
            }
        }
    }
    // Later choices may have made an earlier one needless.
    chosen.retain(|index| {
        let is_needed = sets[*index].iter().any(|number| coverers[*number] == 1);
        for number in sets[*index].iter().filter(|_| !is_needed) {
            coverers[*number] -= 1;
        }
        is_needed
    });
    let mut is_new = vec![true; fired];
    let mut added = |index: usize| sets[index].iter().filter(|number| std::mem::take(&mut is_new[**number])).count();
    Cover { chosen: chosen.into_iter().map(|index| (cases[index], added(index))).collect(), fired, inputs: cases.len() }
}

fn firings(case: &Case) -> impl Iterator<Item = (usize, Option<&str>)> {
    case.values.iter().flat_map(|(column, value)| {
        let (has_fired, keys) = match value {
            CaseValue::Count(count) => (*count > 0, None),
            CaseValue::Other(other) => match &**other {
                Value::Keyed(counts) => (false, Some(counts.iter())),
                Value::Decimal(number) => (number.0 != 0, None),
                _ => (true, None),
            },
        };
        let keys = keys.into_iter().flatten().filter(|(_, count)| *count > 0).map(|(key, _)| Some(key));
        has_fired.then_some(None).into_iter().chain(keys).map(|key| (*column, key))
    })
}
