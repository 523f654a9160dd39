//! Lines two sets of statistics up, number by number.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use num_traits::Zero;
use stats_runtime::value::Value;

use super::unpaired::{SideStatistic, Unpaired};
use super::{Change, SideValue, Sides, Status};
use crate::dataset::number::Number;
use crate::dataset::{Dataset, OVERFLOW, Statistic};

const WHY_KEYS_DIFFER: &str = "LLVM's text report has no names, so its keys are `group.description`, while those of \
    JSON and records are `group.name`. Give both sides in one format: `-stats-json` and `RUST_STATS=json` write JSON";

/// Refuses sides whose keys cannot match, or returns a warning if some cannot.
pub fn check_keys(Sides { base, new }: Sides<&Dataset>, changes: &[Change<'_>]) -> Result<Option<String>> {
    let is_shared = |change: &Change<'_>| {
        [&change.base, &change.new].iter().all(|side| matches!(side, SideValue::Number(_) | SideValue::Opaque(_)))
    };
    let are_strangers = !changes.iter().any(is_shared);
    let base_is_text = base.is_keyed_by_description();
    let new_is_text = new.is_keyed_by_description();
    if are_strangers && base_is_text != new_is_text {
        let (text, other) = if base_is_text { ("base", "new side") } else { ("new side", "base") };
        bail!("the {text} comes from a text report and the {other} does not, so no key matches. {WHY_KEYS_DIFFER}");
    }
    Ok(if base.mixes_keys() || new.mixes_keys() {
        Some(format!("one side mixes text reports with others, so some keys cannot match. {WHY_KEYS_DIFFER}"))
    } else {
        are_strangers.then(|| "the two sides have no value in common. Are they from the same program?".into())
    })
}

/// Every number of either side, by group and key. `whole_new` is the new side with more work, if there is any.
pub fn line_up<'a>(sides: Sides<&'a Dataset>, whole_new: Option<&Dataset>) -> Vec<Change<'a>> {
    let kinds: BTreeMap<_, _> =
        sides.new.totals.iter().map(|each| ((each.group(), each.name()), each.kind())).collect();
    let Sides { mut base, mut new } = sides.map(Unpaired::new);
    let mut whole = whole_new.map(Unpaired::new);
    let mut changes = Vec::new();
    while let Some(statistic) = new.next_declared().or(base.next_declared()) {
        let before = base.take_declared(statistic);
        let mut after = new.take_declared(statistic);
        let kind = kinds.get(&(statistic.group(), statistic.name())).copied();
        let successor = kind.filter(|kind| after.is_missing() && *kind != statistic.kind());
        after.is_undeclared |= successor.is_some();
        let whole = whole.as_mut().map(|whole| whole.take_declared(statistic)).filter(|_| !after.is_undeclared);
        changes.extend(PairedStatistic { statistic, before, after, whole, successor }.changes());
    }
    while let Some(statistic) = new.next_flat().or(base.next_flat()) {
        let before = base.take_flat(statistic);
        let after = new.take_flat(statistic);
        let whole = whole.as_mut().map(|whole| whole.take_flat(statistic));
        changes.push(PairedStatistic { statistic, before, after, whole, successor: None }.change(
            None,
            true,
            |found| sum(found, None),
        ));
    }
    changes.sort_by_cached_key(|change| (change.statistic.group(), change.key()));
    for (index, change) in changes.iter_mut().enumerate() {
        change.index = index;
    }
    changes
}

struct PairedStatistic<'a, 'w> {
    statistic: &'a Statistic,
    before: SideStatistic<'a>,
    after: SideStatistic<'a>,
    whole: Option<SideStatistic<'w>>,
    successor: Option<&'a str>,
}

impl<'a> PairedStatistic<'a, '_> {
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
                // The buckets are reported only if nothing else shows that the values changed.
                let are_known = self.before.statistic.is_some() && self.after.statistic.is_some();
                if are_known && changes.iter().all(|change| change.status() == Status::Same) {
                    let buckets = self.change(Some("buckets"), false, opaque);
                    changes.extend(Some(buckets).filter(|buckets| buckets.status() != Status::Same));
                }
                changes
            }
            Value::Keyed(_) => {
                let all = [&self.before, &self.after].into_iter().chain(&self.whole);
                let keys: BTreeSet<_> = all.flat_map(|found| found.numbers.keys()).map(Option::as_deref).collect();
                // If neither side has a key, the statistic still gets one number, so that it can be reported as gone.
                let keys = if keys.is_empty() { [None].into() } else { keys };
                keys.into_iter().map(|key| summed(key, true)).collect()
            }
            _ => vec![self.change(None, true, opaque)],
        }
    }

    fn both(&self) -> impl Iterator<Item = &'a Statistic> {
        [self.before.statistic, self.after.statistic].into_iter().flatten()
    }

    fn change(
        &self,
        suffix: Option<&str>,
        is_main: bool,
        read: impl Fn(&SideStatistic<'_>) -> SideValue,
    ) -> Change<'a> {
        let mut declaration = self.statistic.declaration.clone();
        for statistic in self.both() {
            declaration.merge(&statistic.declaration);
        }
        let read = |found: &SideStatistic<'_>| if found.is_undeclared { SideValue::Undeclared } else { read(found) };
        Change {
            index: 0,
            statistic: self.statistic,
            suffix: suffix.map(str::to_owned),
            is_main,
            direction: declaration.direction,
            is_noisy: declaration.noisy,
            declarations: Sides { base: &self.before, new: &self.after }
                .map(|found| Some(&found.statistic?.declaration)),
            whole_new: read(self.whole.as_ref().unwrap_or(&self.after)),
            base: read(&self.before),
            new: read(&self.after),
            successor: self.successor,
            lacks_keys: suffix != Some(OVERFLOW)
                && [&self.before, &self.after]
                    .iter()
                    .any(|it| it.is_in_baseline && it.statistic.is_some_and(Statistic::is_past_cap)),
            is_unsaved: Sides { base: &self.before, new: &self.after }.map(|it| it.is_in_baseline && it.is_missing()),
            is_between_baselines: self.before.is_in_baseline && self.after.is_in_baseline,
        }
    }
}

fn get(found: &SideStatistic<'_>, suffix: Option<&str>) -> Option<Number> {
    found.numbers.get(&suffix.map(str::to_owned)).cloned()
}

/// A run-time key exists only once it is counted, so a missing one is zero while its statistic is there.
fn sum(found: &SideStatistic<'_>, suffix: Option<&str>) -> SideValue {
    if found.is_missing() { SideValue::Absent } else { SideValue::Number(get(found, suffix).unwrap_or_default()) }
}

fn extreme(found: &SideStatistic<'_>, suffix: Option<&str>) -> SideValue {
    get(found, suffix).map_or(SideValue::NoData, SideValue::Number)
}

fn quotient(found: &SideStatistic<'_>) -> SideValue {
    let part = get(found, Some("part")).unwrap_or_default();
    let whole = get(found, Some("whole")).filter(|whole| !whole.is_zero());
    whole.map_or(SideValue::NoData, |whole| SideValue::Number(part / whole))
}

fn opaque(found: &SideStatistic<'_>) -> SideValue {
    found.statistic.map_or(SideValue::NoData, |statistic| SideValue::Opaque(format!("{:?}", statistic.value)))
}
