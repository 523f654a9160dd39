//! The statistics of one side that have not been paired yet. Pairing takes them out one by one.

use std::collections::BTreeMap;

use stats_runtime::value::Value;

use crate::dataset::number::Number;
use crate::dataset::{Coverage, Dataset, Origin, Statistic};

type StatisticId<'a> = (&'a str, &'a str, &'a str);

pub struct Unpaired<'a> {
    /// Those from records.
    declared: BTreeMap<StatisticId<'a>, &'a Statistic>,
    /// Those from LLVM's formats. Each is one number, and may be a part of a statistic that the other side declares.
    flat: BTreeMap<String, &'a Statistic>,
    coverage: Coverage,
    /// The side has both records and other formats. A declared statistic that is missing is then really gone, even
    /// though the other formats leave out zeros.
    is_mixed: bool,
}

/// What a side has of one statistic.
pub struct SideStatistic<'a> {
    /// `None` if it is missing, or was put together from flat keys.
    pub statistic: Option<&'a Statistic>,
    /// By suffix.
    pub numbers: BTreeMap<Option<String>, Number>,
    pub is_undeclared: bool,
    pub is_in_baseline: bool,
}

impl<'a> Unpaired<'a> {
    pub fn new(dataset: &'a Dataset) -> Self {
        let (declared, flat): (Vec<_>, Vec<_>) =
            dataset.totals.iter().partition(|each| each.origin == Origin::Declared);
        Self {
            declared: declared.into_iter().map(|each| (identity(each), each)).collect(),
            flat: flat.into_iter().map(|each| (each.key.clone(), each)).collect(),
            coverage: dataset.coverage,
            is_mixed: dataset.has_declarations() && dataset.has_foreign_numbers(),
        }
    }

    pub fn next_declared(&self) -> Option<&'a Statistic> {
        self.declared.values().next().copied()
    }

    pub fn next_flat(&self) -> Option<&'a Statistic> {
        self.flat.values().next().copied()
    }

    pub fn take_declared(&mut self, wanted: &'a Statistic) -> SideStatistic<'a> {
        if let Some(statistic) = self.declared.remove(&identity(wanted)) {
            let numbers = statistic.parts().filter_map(|part| Some((part.suffix.map(str::to_owned), part.number?)));
            return self.found(wanted, Some(statistic), numbers.collect());
        }
        let keys: Vec<(String, Option<String>)> = if matches!(wanted.value, Value::Keyed(_)) {
            let prefix = wanted.flat_key(Some(""));
            let keys = self.flat.range(prefix.clone()..).map(|(key, _)| key);
            keys.map_while(|key| Some((key.clone(), Some(key.strip_prefix(&prefix)?.to_owned())))).collect()
        } else {
            wanted.parts().map(|part| (part.key, part.suffix.map(str::to_owned))).collect()
        };
        let numbers = keys.into_iter().filter_map(|(key, suffix)| Some((suffix, only(self.flat.remove(&key)?)?)));
        let numbers = numbers.collect();
        self.found(wanted, None, numbers)
    }

    pub fn take_flat(&mut self, wanted: &Statistic) -> SideStatistic<'a> {
        let statistic = self.flat.remove(&wanted.key);
        self.found(wanted, statistic, statistic.and_then(only).map(|number| (None, number)).into_iter().collect())
    }

    fn found(
        &self,
        wanted: &Statistic,
        statistic: Option<&'a Statistic>,
        numbers: BTreeMap<Option<String>, Number>,
    ) -> SideStatistic<'a> {
        let Coverage { is_complete, is_baseline, .. } = self.coverage;
        // Only LLVM's formats, and a record that says it is incomplete, leave out what is zero.
        let would_be_listed = match wanted.origin {
            Origin::Plain => true,
            Origin::Declared => is_complete || self.is_mixed,
            Origin::LlvmJson | Origin::LlvmText | Origin::DottedJson => is_complete,
        };
        SideStatistic {
            statistic,
            is_undeclared: would_be_listed && statistic.is_none() && numbers.is_empty(),
            numbers,
            is_in_baseline: is_baseline,
        }
    }
}

impl SideStatistic<'_> {
    pub fn is_missing(&self) -> bool {
        self.statistic.is_none() && self.numbers.is_empty()
    }
}

fn identity(statistic: &Statistic) -> StatisticId<'_> {
    (statistic.group(), statistic.name(), statistic.kind())
}

fn only(statistic: &Statistic) -> Option<Number> {
    statistic.parts().find_map(|part| part.number)
}
