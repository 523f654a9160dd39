//! The statistics of one side, handed out as the other side asks for them.

use std::collections::BTreeMap;

use stats_runtime::value::Value;
use stats_runtime::{__tooling as tooling, Snapshot, Statistic};

use super::number::{self, Number};

type Identity<'a> = (&'a str, &'a str, &'a str);

pub struct Side<'a> {
    /// Those from records.
    declared: BTreeMap<Identity<'a>, Statistic<'a>>,
    /// Those from LLVM's formats. Each is one number, and may be a part of a statistic that the other side declares.
    flat: BTreeMap<String, Statistic<'a>>,
    is_complete: bool,
}

/// What a side has of one statistic.
pub struct Found<'a> {
    /// `None` if it is missing, or was put together from flat keys.
    pub statistic: Option<Statistic<'a>>,
    /// By suffix.
    pub numbers: BTreeMap<Option<String>, Number>,
    pub is_undeclared: bool,
}

impl<'a> Side<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let is_complete = tooling::is_complete(snapshot);
        let (flat, declared): (Vec<_>, Vec<_>) = snapshot.iter().partition(|each| !is_complete && is_flat(*each));
        Self {
            declared: declared.into_iter().map(|each| (identity(each), each)).collect(),
            flat: flat.into_iter().map(|each| (each.key(), each)).collect(),
            is_complete,
        }
    }

    pub fn next_declared(&self) -> Option<Statistic<'a>> {
        self.declared.values().next().copied()
    }

    pub fn next_flat(&self) -> Option<Statistic<'a>> {
        self.flat.values().next().copied()
    }

    pub fn take_declared(&mut self, wanted: Statistic<'a>) -> Found<'a> {
        if let Some(statistic) = self.declared.remove(&identity(wanted)) {
            let numbers = tooling::parts(statistic)
                .filter_map(|(_, part)| Some((part.suffix.map(str::to_owned), number::of_part(statistic, &part)?)));
            return self.found(Some(statistic), numbers.collect());
        }
        let keys: Vec<(String, Option<String>)> = if matches!(wanted.value(), Value::Keyed(_)) {
            let prefix = wanted.key() + ".";
            let keys = self.flat.range(prefix.clone()..).map(|(key, _)| key);
            keys.map_while(|key| Some((key.clone(), Some(key.strip_prefix(&prefix)?.to_owned())))).collect()
        } else {
            tooling::parts(wanted).map(|(key, part)| (key, part.suffix.map(str::to_owned))).collect()
        };
        let numbers = keys.into_iter().filter_map(|(key, suffix)| Some((suffix, only(self.flat.remove(&key)?)?)));
        let numbers = numbers.collect();
        self.found(None, numbers)
    }

    pub fn take_flat(&mut self, key: &str) -> Found<'a> {
        let statistic = self.flat.remove(key);
        self.found(statistic, statistic.and_then(only).map(|number| (None, number)).into_iter().collect())
    }

    fn found(&self, statistic: Option<Statistic<'a>>, numbers: BTreeMap<Option<String>, Number>) -> Found<'a> {
        Found { statistic, numbers, is_undeclared: self.is_complete && statistic.is_none() }
    }
}

impl Found<'_> {
    pub fn is_missing(&self) -> bool {
        self.statistic.is_none() && self.numbers.is_empty()
    }
}

/// Whether it came from one of LLVM's formats, perhaps by way of a saved record.
pub fn is_flat(statistic: Statistic<'_>) -> bool {
    let numbers = tooling::parts(statistic).filter(|(_, part)| part.number.is_some());
    statistic.file().is_empty() && statistic.crate_name().is_empty() && numbers.map(|(_, part)| part.suffix).eq([None])
}

fn identity(statistic: Statistic<'_>) -> Identity<'_> {
    (statistic.group(), statistic.name(), statistic.kind())
}

fn only(statistic: Statistic<'_>) -> Option<Number> {
    tooling::parts(statistic).find_map(|(_, part)| number::of_part(statistic, &part))
}
