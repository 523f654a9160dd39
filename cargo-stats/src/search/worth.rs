//! What each rewrite is worth: how far one number moves when the inputs are run without it.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use num_traits::{Signed, Zero};
use regex::Regex;
use stats_runtime::Better;
use stats_runtime::value::Value;

use crate::dataset::attempts::Trial;
use crate::dataset::exchange::escape;
use crate::dataset::number::{Number, Scale};
use crate::dataset::{CaseValue, Dataset, Direction, Origin, Statistic, amount, printable};

/// The number in one run of one input, which may have no data; or how that run fell short.
pub type Measurement = Result<Option<Number>, String>;

/// The number that is watched, and what each input did with every rewrite allowed.
pub struct Survey {
    pub key: String,
    /// False if it is a run-time key that no input counted.
    pub has_seen_key: bool,
    pub scale: Scale,
    /// `None` if it declares none, and then lower is taken to be better.
    pub better: Option<Better>,
    /// How it compares with every value while it has no data, if it is a maximum or a minimum.
    order_of_no_data: Option<Ordering>,
    /// By input. `None` for a maximum or minimum that the input did not update.
    pub values: BTreeMap<String, Option<Number>>,
    /// By flat key.
    pub rewrites: BTreeMap<String, RewriteWorth>,
    /// The counters that fired without calling `allow`, and so cannot be turned off.
    pub unasking: BTreeSet<String>,
}

#[derive(Default)]
pub struct RewriteWorth {
    /// The setting of `RUST_STATS_ALLOW` that refuses it.
    pub refusal: String,
    pub description: String,
    pub firings: u64,
    /// Those on which it fired.
    pub inputs: Vec<String>,
    /// By input, once it has been run without the rewrite.
    pub without: BTreeMap<String, Measurement>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum WorthClass {
    /// An input fails without it.
    Needed,
    Helps,
    Nothing,
    Harms,
    /// The search was interrupted.
    Unfinished,
}

impl Survey {
    pub fn new(key: &str) -> Self {
        Self {
            key: key.into(),
            has_seen_key: false,
            scale: Scale::Count,
            better: None,
            order_of_no_data: None,
            values: BTreeMap::new(),
            rewrites: BTreeMap::new(),
            unasking: BTreeSet::new(),
        }
    }

    pub fn value_in(&self, run: &Dataset) -> Result<Measurement> {
        let input = &run.cases[0];
        if let Some(failure) = &input.failure {
            return Ok(Err(failure.clone()));
        } else if input.input.is_none_or(|input| input.processes == 0 || input.lost > 0) {
            return Ok(Err("a process left no record".into()));
        }
        // A key of a keyed statistic exists only where it was counted.
        let is_key =
            |it: &Statistic| matches!(it.value, Value::Keyed(_)) && self.key.starts_with(&it.flat_key(Some("")));
        let overflowing = run.totals.iter().filter(|it| is_key(it)).find_map(Statistic::missing_keys);
        if let Some(why) = overflowing.or_else(|| run.notes.guessed_sums.get(&self.key).cloned()) {
            bail!("--of {}: {why}", self.key);
        }
        match run.find_number(&self.key) {
            Ok((column, suffix)) => Ok(Ok(amount(&CaseValue::new(run.totals[column].value.clone()), suffix))),
            Err(_) if run.totals.iter().any(is_key) => Ok(Ok(Some(Number::zero()))),
            Err(error) => Err(error).with_context(|| format!("--of {}", self.key)),
        }
    }

    /// From a run with every rewrite allowed, and its journal. `again` is the value in a second such run.
    pub fn add(
        &mut self,
        input: &str,
        run: &Dataset,
        trial: &Trial,
        again: Measurement,
        only: Option<&Regex>,
    ) -> Result<()> {
        let value = self.value_in(run)?;
        let spell = |value: &Measurement| match value {
            Ok(number) => number.as_ref().map_or("no data".into(), ToString::to_string),
            Err(how) => how.clone(),
        };
        ensure!(
            value.as_ref().ok() == again.as_ref().ok(),
            "`{}` differs between two identical runs of {} ({}, then {}), so no change could be attributed to a rewrite; choose a number that does not vary",
            self.key,
            printable(input),
            spell(&value),
            spell(&again)
        );
        let Ok(value) = value else { return Ok(()) };
        self.values.insert(input.into(), value);
        if let Ok((column, suffix)) = run.find_number(&self.key) {
            self.scale = run.totals[column].scale(suffix);
            self.has_seen_key = true;
            self.order_of_no_data = run.totals[column].order_of_no_data(suffix);
            ensure!(
                self.scale != Scale::Quotient,
                "--of {0}: the ratios of inputs do not add up; choose {0}.part or {0}.whole",
                self.key
            );
            if let Direction::Stated(better) = run.totals[column].declaration.direction {
                self.better = Some(better);
            }
        }
        let asked: BTreeSet<_> = trial.counts.iter().map(|count| &*count.key).collect();
        for statistic in run.totals.iter().filter(|it| it.origin == Origin::Declared) {
            let counts: Vec<_> = match &statistic.value {
                Value::Counter(count) => vec![(None, *count)],
                Value::Keyed(counts) => counts.iter().map(|(key, count)| (Some(key), count)).collect(),
                _ => continue,
            };
            let own = escape(&format!("{}.{}", statistic.group(), statistic.name()));
            // Keys that overflowed have no names, so `--only` cannot rule them out.
            let has_rewrites = || asked.iter().any(|key| key.starts_with(&format!("{own}.")));
            if let Some(why) = statistic.missing_keys().filter(|_| has_rewrites()) {
                bail!("in {}, {why}", printable(input));
            }
            for (suffix, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
                let key = statistic.flat_key(suffix);
                let spelled = suffix.map_or(own.clone(), |it| format!("{own}.{}", escape(it)));
                if only.is_some_and(|only| !only.is_match(&key)) {
                    continue;
                } else if asked.contains(&*spelled) {
                    let rewrite = self.rewrites.entry(key).or_default();
                    rewrite.refusal = format!("{spelled}=none");
                    rewrite.firings = rewrite.firings.saturating_add(count);
                    rewrite.inputs.push(input.into());
                    if suffix.is_none() && statistic.declaration.description != statistic.name() {
                        rewrite.description = statistic.declaration.description.to_string();
                    }
                } else if key != self.key && statistic.key != self.key {
                    self.unasking.insert(statistic.key.clone());
                }
            }
        }
        Ok(())
    }

    /// The number for the whole corpus, with every rewrite.
    pub fn total(&self) -> Number {
        self.merge(self.values.values().flatten().cloned())
    }

    /// "largest" or "smallest", if the corpus has the extreme of its inputs' numbers rather than their sum.
    pub fn extreme(&self) -> Option<&'static str> {
        self.order_of_no_data.map(|order| if order.is_lt() { "largest" } else { "smallest" })
    }

    /// How far the number for the whole corpus moves without a rewrite. An input that then fails keeps its number.
    pub fn change(&self, rewrite: &RewriteWorth) -> Number {
        if self.order_of_no_data.is_none() {
            return self.changes(rewrite).map(|(_, change)| change).sum();
        }
        let without = self.values.iter().filter_map(|(input, value)| match rewrite.without.get(input) {
            Some(Ok(without)) => without.clone(),
            Some(Err(_)) | None => value.clone(),
        });
        self.merge(without) - self.total()
    }

    /// How far each input's own number moves without a rewrite, where it has data both ways.
    pub fn changes<'a>(&self, rewrite: &'a RewriteWorth) -> impl DoubleEndedIterator<Item = (&'a str, Number)> {
        let change =
            |input: &String, without: &Measurement| Some(without.clone().ok()?? - self.values.get(input)?.as_ref()?);
        rewrite.without.iter().filter_map(move |(input, without)| Some((&**input, change(input, without)?)))
    }

    fn merge(&self, numbers: impl Iterator<Item = Number>) -> Number {
        match self.order_of_no_data {
            None => numbers.sum(),
            Some(Ordering::Less) => numbers.max().unwrap_or_default(),
            Some(_) => numbers.min().unwrap_or_default(),
        }
    }

    /// A change as a gain that the rewrite brings.
    pub fn gain(&self, change: &Number) -> Number {
        if self.better == Some(Better::Higher) { -change } else { change.clone() }
    }

    pub fn standing(&self, rewrite: &RewriteWorth) -> WorthClass {
        match self.gain(&self.change(rewrite)) {
            _ if rewrite.failures().next().is_some() => WorthClass::Needed,
            _ if rewrite.without.len() < rewrite.inputs.len() => WorthClass::Unfinished,
            gain if gain.is_positive() => WorthClass::Helps,
            gain if gain.is_negative() => WorthClass::Harms,
            _ => WorthClass::Nothing,
        }
    }

    /// The input that a rewrite helps most, and the change there.
    pub fn best_input<'a>(&self, rewrite: &'a RewriteWorth) -> Option<(&'a str, Number)> {
        let changes = self.changes(rewrite).rev();
        changes.filter(|(_, change)| self.gain(change).is_positive()).max_by_key(|(_, change)| self.gain(change))
    }

    /// The most valuable first.
    pub fn ranking(&self) -> Vec<(&String, &RewriteWorth)> {
        let mut ranking: Vec<_> = self.rewrites.iter().collect();
        ranking.sort_by_cached_key(|(_, rewrite)| (self.standing(rewrite), -self.gain(&self.change(rewrite))));
        ranking
    }
}

impl RewriteWorth {
    /// Each input, and how it failed.
    pub fn failures(&self) -> impl Iterator<Item = (&String, &String)> {
        self.without.iter().filter_map(|(input, change)| Some((input, change.as_ref().err()?)))
    }
}
