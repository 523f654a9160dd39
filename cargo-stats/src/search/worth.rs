//! What each rewrite is worth: how far one number moves when the inputs are run without it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use num_traits::{Signed, Zero};
use regex::Regex;
use stats_runtime::Better;
use stats_runtime::value::Value;

use crate::dataset::attempts::Trial;
use crate::dataset::exchange::escape;
use crate::dataset::number::{Number, Scale};
use crate::dataset::{CaseValue, Dataset, Direction, Origin, Statistic, amount, printable};

/// The number that is watched, and what each input did with every rewrite allowed.
pub struct Survey {
    pub key: String,
    /// False if it is a run-time key that no input counted.
    pub has_seen_key: bool,
    pub scale: Scale,
    /// `None` if it declares none, and then lower is taken to be better.
    pub better: Option<Better>,
    /// By input.
    pub values: BTreeMap<String, Number>,
    /// By flat key.
    pub rewrites: BTreeMap<String, Rewrite>,
    /// The counters that fired without asking.
    pub unasking: BTreeSet<String>,
}

#[derive(Default)]
pub struct Rewrite {
    /// The setting of `RUST_STATS_ALLOW` that refuses it.
    pub refusal: String,
    pub description: String,
    pub firings: u64,
    /// Those on which it fired.
    pub inputs: Vec<String>,
    /// By input, once it has been run without: the value then less the value with it, or how the run failed.
    pub changes: BTreeMap<String, Result<Number, String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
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
        let (values, rewrites, unasking) = Default::default();
        Self { key: key.into(), has_seen_key: false, scale: Scale::Count, better: None, values, rewrites, unasking }
    }

    /// The number in one run of one input, or how that run fell short.
    pub fn value_in(&self, run: &Dataset) -> Result<Result<Number, String>> {
        let input = &run.cases[0];
        if let Some(failure) = &input.failure {
            return Ok(Err(failure.clone()));
        } else if input.input.is_none_or(|input| input.processes == 0 || input.lost > 0) {
            return Ok(Err("a process left no record".into()));
        }
        // A key of a keyed statistic exists only where it was counted.
        let is_key =
            |it: &Statistic| matches!(it.value, Value::Keyed(_)) && self.key.starts_with(&it.flat_key(Some("")));
        match run.find_number(&self.key) {
            Ok((column, suffix)) => {
                Ok(amount(&CaseValue::new(run.totals[column].value.clone()), suffix).ok_or("no data".into()))
            }
            Err(_) if run.totals.iter().any(is_key) => Ok(Ok(Number::zero())),
            Err(error) => Err(error).with_context(|| format!("--of {}", self.key)),
        }
    }

    /// From a run with every rewrite allowed, and its journal. `again` is the value in a second such run.
    pub fn add(
        &mut self,
        input: &str,
        run: &Dataset,
        trial: &Trial,
        again: Result<Number, String>,
        only: Option<&Regex>,
    ) -> Result<()> {
        let value = self.value_in(run)?;
        let spell = |value: &Result<Number, String>| value.as_ref().map_or_else(Clone::clone, ToString::to_string);
        ensure!(
            value.as_ref().ok() == again.as_ref().ok(),
            "`{}` differs between two identical runs of {} ({}, then {}), so no change could be laid to a rewrite; \
             choose a steady number",
            self.key,
            printable(input),
            spell(&value),
            spell(&again)
        );
        let Ok(value) = value else { return Ok(()) };
        self.values.insert(input.into(), value);
        if let Ok((column, suffix)) = run.find_number(&self.key) {
            (self.scale, self.has_seen_key) = (run.totals[column].scale(suffix), true);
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
            let is_wanted = only.is_none_or(|only| only.is_match(&statistic.key));
            ensure!(
                !(statistic.is_past_cap() && is_wanted && asked.iter().any(|key| key.starts_with(&format!("{own}.")))),
                "`{}` has more keys than fit in {}, so some of its rules would be left out; spread them over several \
                 statistics, or choose others with --only",
                statistic.key,
                printable(input)
            );
            for (suffix, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
                let (key, spelled) =
                    (statistic.flat_key(suffix), suffix.map_or(own.clone(), |it| format!("{own}.{}", escape(it))));
                if only.is_some_and(|only| !only.is_match(&key)) {
                    continue;
                } else if asked.contains(&*spelled) {
                    let rewrite = self.rewrites.entry(key).or_default();
                    (rewrite.refusal, rewrite.firings) =
                        (format!("{spelled}=none"), rewrite.firings.saturating_add(count));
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

    /// A change as a gain that the rewrite brings.
    pub fn gain(&self, change: &Number) -> Number {
        if self.better == Some(Better::Higher) { -change } else { change.clone() }
    }

    pub fn standing(&self, rewrite: &Rewrite) -> Standing {
        match self.gain(&rewrite.change()) {
            _ if rewrite.failures().next().is_some() => Standing::Needed,
            _ if rewrite.changes.len() < rewrite.inputs.len() => Standing::Unfinished,
            gain if gain.is_positive() => Standing::Helps,
            gain if gain.is_negative() => Standing::Harms,
            _ => Standing::Nothing,
        }
    }

    /// The input that a rewrite helps most, and the change there.
    pub fn best_input<'a>(&self, rewrite: &'a Rewrite) -> Option<(&'a str, &'a Number)> {
        let changes =
            rewrite.changes.iter().rev().filter_map(|(input, change)| Some((&**input, change.as_ref().ok()?)));
        changes.filter(|(_, change)| self.gain(change).is_positive()).max_by_key(|(_, change)| self.gain(change))
    }

    /// The most valuable first.
    pub fn ranking(&self) -> Vec<(&String, &Rewrite)> {
        let mut ranking: Vec<_> = self.rewrites.iter().collect();
        ranking.sort_by_cached_key(|(_, rewrite)| (self.standing(rewrite), -self.gain(&rewrite.change())));
        ranking
    }
}

impl Rewrite {
    /// Over the inputs that finished without it.
    pub fn change(&self) -> Number {
        self.changes.values().flatten().sum()
    }

    /// Each input, and how it failed.
    pub fn failures(&self) -> impl Iterator<Item = (&String, &String)> {
        self.changes.iter().filter_map(|(input, change)| Some((input, change.as_ref().err()?)))
    }
}
