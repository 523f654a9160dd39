//! Lines two sets of statistics up, number by number.

pub mod cases;
mod change;
pub mod coverage;
mod side;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use num_traits::Zero;
use stats_runtime::value::Value;

use crate::dataset::number::Number;
use crate::dataset::{Dataset, Statistic};
pub use change::{Change, Reading, Status};
use side::{Found, Side};

const WHY_KEYS_DIFFER: &str = "LLVM's text report has no names, so its keys are `group.description`, while those of \
    JSON and records are `group.name`. Give both sides in one format: `-stats-json` and `RUST_STATS=json` write JSON";

/// Every number of either side, changed or not, by group and key. Also returns warnings, if the sides are not alike.
pub fn changes<'a>(base: &'a Dataset, new: &'a Dataset) -> Result<(Vec<Change<'a>>, Vec<String>)> {
    let (changes, mut warnings) = (line_up(base, new), Vec::new());
    let is_shared = |change: &Change<'_>| {
        [&change.base, &change.new].iter().all(|side| matches!(side, Reading::Number(_) | Reading::Opaque(_)))
    };
    let have_statistics = !base.totals.is_empty() && !new.totals.is_empty();
    let are_strangers = have_statistics && !changes.iter().any(is_shared);
    let (base_is_text, new_is_text) = (base.is_keyed_by_description(), new.is_keyed_by_description());
    if are_strangers && base_is_text != new_is_text {
        let (text, other) = if base_is_text { ("base", "new side") } else { ("new side", "base") };
        bail!("the {text} comes from a text report and the {other} does not, so no key matches. {WHY_KEYS_DIFFER}");
    } else if base.mixes_keys() || new.mixes_keys() {
        warnings.push(format!("one side mixes text reports with others, so some keys cannot match. {WHY_KEYS_DIFFER}"));
    } else if are_strangers {
        warnings.push("the two sides have no value in common. Are they from the same program?".into());
    }

    if have_statistics {
        warnings.extend(coverage::warnings(base.coverage, new.coverage));
    }
    Ok((changes, warnings))
}

pub fn line_up<'a>(base: &'a Dataset, new: &'a Dataset) -> Vec<Change<'a>> {
    let kinds: BTreeMap<_, _> = new.totals.iter().map(|each| ((each.group(), each.name()), each.kind())).collect();
    let (mut base, mut new) = (Side::new(base), Side::new(new));
    let mut changes = Vec::new();
    while let Some(statistic) = new.next_declared().or(base.next_declared()) {
        let (before, mut after) = (base.take_declared(statistic), new.take_declared(statistic));
        let kind = kinds.get(&(statistic.group(), statistic.name())).copied();
        let successor = kind.filter(|kind| after.is_missing() && *kind != statistic.kind());
        after.is_undeclared |= successor.is_some();
        let pair = Pair { statistic, before, after, successor };
        changes.extend(pair.changes());
    }
    while let Some(statistic) = new.next_flat().or(base.next_flat()) {
        let (before, after) = (base.take_flat(&statistic.key), new.take_flat(&statistic.key));
        let pair = Pair { statistic, before, after, successor: None };
        changes.push(pair.change(None, true, |found| sum(found, None)));
    }
    changes.sort_by_cached_key(|change| (change.statistic.group(), change.key()));
    changes
}

struct Pair<'a> {
    statistic: &'a Statistic,
    before: Found<'a>,
    after: Found<'a>,
    successor: Option<&'a str>,
}

impl<'a> Pair<'a> {
    fn changes(&self) -> Vec<Change<'a>> {
        let summed = |suffix, is_main| self.change(suffix, is_main, |found| sum(found, suffix));
        let extreme = |suffix, is_main| self.change(suffix, is_main, |found| extreme(found, suffix));
        match &self.statistic.value {
            Value::Counter(_) | Value::Decimal(_) => vec![summed(None, true)],
            Value::Max(_) | Value::Min(_) => vec![extreme(None, true)],
            Value::Gauge(_) => vec![summed(None, false), extreme(Some("peak"), true)],
            Value::Ratio(_) => {
                vec![self.change(None, true, quotient), summed(Some("part"), false), summed(Some("whole"), false)]
            }
            Value::Timer(_) => {
                vec![summed(Some("calls"), false), summed(Some("total_ns"), true), summed(Some("self_ns"), false)]
            }
            Value::Histogram(_) => {
                let mut changes = vec![summed(Some("count"), false), summed(Some("sum"), true)];
                changes.extend([extreme(Some("min"), false), extreme(Some("max"), false)]);
                // Buckets are news only if nothing else shows that the values changed.
                let are_known = self.before.statistic.is_some() && self.after.statistic.is_some();
                if are_known && changes.iter().all(|change| change.status() == Status::Same) {
                    let buckets = self.change(Some("buckets"), false, opaque);
                    changes.extend(Some(buckets).filter(|buckets| buckets.status() != Status::Same));
                }
                changes
            }
            Value::Keyed(_) => {
                let keys = self.before.numbers.keys().chain(self.after.numbers.keys());
                let keys: BTreeSet<Option<&str>> = keys.map(Option::as_deref).collect();
                // With no key on either side, it can still hold or be gone.
                let keys = if keys.is_empty() { [None].into() } else { keys };
                let is_past_cap = self.both().any(Statistic::is_past_cap);
                let total = is_past_cap.then(|| Change {
                    is_noisy: self.both().any(|statistic| statistic.declaration.noisy),
                    is_past_cap,
                    ..self.change(None, true, total)
                });
                total.into_iter().chain(keys.into_iter().map(|key| summed(key, !is_past_cap))).collect()
            }
            _ => vec![self.change(None, true, opaque)],
        }
    }

    fn both(&self) -> impl Iterator<Item = &'a Statistic> {
        [self.before.statistic, self.after.statistic].into_iter().flatten()
    }

    fn change(&self, suffix: Option<&str>, is_main: bool, read: impl Fn(&Found<'_>) -> Reading) -> Change<'a> {
        let mut declaration = self.statistic.declaration.clone();
        self.both().for_each(|statistic| declaration.merge(&statistic.declaration));
        let read = |found: &Found<'_>| if found.is_undeclared { Reading::Undeclared } else { read(found) };
        Change {
            statistic: self.statistic,
            suffix: suffix.map(str::to_owned),
            is_main,
            direction: declaration.direction,
            is_noisy: self.both().any(Statistic::is_noisy),
            is_past_cap: false,
            base: read(&self.before),
            new: read(&self.after),
            successor: self.successor,
        }
    }
}

fn get(found: &Found<'_>, suffix: Option<&str>) -> Option<Number> {
    found.numbers.get(&suffix.map(str::to_owned)).cloned()
}

/// A run-time key exists only once it is counted, so a missing one is zero while its statistic is there.
fn sum(found: &Found<'_>, suffix: Option<&str>) -> Reading {
    if found.is_missing() { Reading::Absent } else { Reading::Number(get(found, suffix).unwrap_or_default()) }
}

fn total(found: &Found<'_>) -> Reading {
    if found.is_missing() { Reading::Absent } else { Reading::Number(found.numbers.values().sum()) }
}

fn extreme(found: &Found<'_>, suffix: Option<&str>) -> Reading {
    get(found, suffix).map_or(Reading::NoData, Reading::Number)
}

fn quotient(found: &Found<'_>) -> Reading {
    let part = get(found, Some("part")).unwrap_or_default();
    let whole = get(found, Some("whole")).filter(|whole| !whole.is_zero());
    whole.map_or(Reading::NoData, |whole| Reading::Number(part / whole))
}

fn opaque(found: &Found<'_>) -> Reading {
    found.statistic.map_or(Reading::NoData, |statistic| Reading::Opaque(format!("{:?}", statistic.value)))
}
