//! Finds the transformations that make a command fail.
//!
//! Numbering attempts over the whole program would not work, since threads run in a different order each time. So the
//! search has two steps. It first finds the cases that the failure needs, by allowing all cases up to some name. In
//! each of those it then finds the shortest prefix of attempts that fails. It uses prefixes because refusing one
//! attempt may change all the later ones.
//!
//! A trial that fails in another way than the first is passed over, as a commit that does not build is.

mod trials;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use self::trials::{AttemptPlace, Trials};
use super::first::{FirstFailure, first_failing};
use crate::dataset::attempts::{AttemptCount, LoggedAttempt, Trial};

/// How often each side of an answer is tried again. A flaky command gets through at most once in 4,096 times.
pub const CONFIRMATIONS: usize = 6;
/// A failure that needs more cases is explained by the last of them alone.
const MOST_CASES: usize = 4;
/// How many of a culprit's partners are tried in its place.
const MOST_PARTNERS: usize = 16;
/// After so many trials that fail in another way, one step of the search gives up.
const MOST_SKIPS: usize = 24;
/// Systems limit the length of a variable, so past this, the other keys share one rule.
const LONGEST_SETTING: usize = 20_000;

pub struct Culprit {
    pub attempt: LoggedAttempt,
    /// Whether other processes have a case of the same name.
    pub is_case_shared: bool,
    /// The other keys whose earlier attempts in its case the failure needs.
    pub partners: Vec<String>,
    /// Settings of `RUST_STATS_ALLOW` that differ in this attempt alone.
    pub passing: String,
    pub failing: String,
}

pub struct Answer {
    pub culprits: Vec<Culprit>,
    /// The failure also needs transformations in many other cases.
    pub needs_many: bool,
}

/// The error when failures of another kind stand in the way.
#[derive(Debug)]
struct Obscured;

impl fmt::Display for Obscured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("that hides which one is to blame. Mark only the transformations that are safe to skip, or choose them with --only")
    }
}

impl std::error::Error for Obscured {}

pub struct Search<F> {
    trials: Trials<F>,
    /// Whether any attempt was seen inside a case.
    has_cases: bool,
}

impl<F: FnMut(&str) -> Result<Trial>> Search<F> {
    pub fn new(run: F) -> Self {
        Self { trials: Trials::new(run), has_cases: false }
    }

    /// The latest setting that failed, which is usually the narrowest.
    pub fn into_failing(self) -> Option<String> {
        self.trials.failing
    }

    /// `output` gives what the latest trial printed.
    pub fn find(&mut self, only: Option<&Regex>, output: impl Fn() -> Result<String>) -> Result<Answer> {
        let all = self.allow_all(&output)?;
        let mut keys: BTreeSet<_> = all.counts.iter().map(|it| it.key.clone()).collect();
        if let Some(pattern) = only {
            let others: Vec<_> = keys.iter().cloned().collect();
            keys.retain(|key| pattern.is_match(key));
            ensure!(!keys.is_empty(), "--only '{pattern}' matches none of: {}", others.join(", "));
            self.trials.only = Some(keys.clone());
        }
        let mut answer = self.among_keys(&all, &output);
        if answer.as_ref().is_err_and(|error| error.is::<Obscured>()) {
            let mut optional = BTreeSet::new();
            for key in &keys {
                optional.extend(self.trials.run(&[format!("{key}=none")])?.0.map(|_| key.clone()));
            }
            if !optional.is_empty() && optional != keys {
                self.trials.only = Some(optional);
                answer = self.among_keys(&all, &output).or(answer);
            }
        }
        if let Ok(found) = &answer
            && let Some(key) = self.likelier_partner(found)?
        {
            self.trials.only = Some([key].into());
            answer = self.among_keys(&all, &output).or(answer);
        }
        answer.map_err(|error| match self.trials.other_failure.as_ref().filter(|_| error.is::<Obscured>()) {
            Some(other) => {
                error.context(format!("refusing some transformations makes the command fail in another way ({other})"))
            }
            None => error,
        })
    }

    /// A wrong transformation may be harmless until a correct one follows it, and the search then finds the correct
    /// one. This returns the partner to blame instead: the one without which the whole run passes.
    fn likelier_partner(&mut self, answer: &Answer) -> Result<Option<String>> {
        let [Culprit { attempt, partners, .. }] = &answer.culprits[..] else { return Ok(None) };
        let mut is_needed =
            |key: &str| anyhow::Ok(self.trials.run(&["*=all".into(), format!("{key}=none")])?.0 == Some(false));
        if partners.is_empty() || is_needed(&attempt.key)? {
            return Ok(None);
        }
        for key in partners.iter().take(MOST_PARTNERS) {
            if is_needed(key)? {
                return Ok(Some(key.clone()));
            }
        }
        Ok(None)
    }

    /// The trial whose failure is sought.
    fn allow_all(&mut self, output: impl Fn() -> Result<String>) -> Result<Trial> {
        let rules = ["*=all".into()];
        let (_, mut all) = self.trials.run(&rules)?;
        let Some(failure) = &all.failure else {
            bail!(
                "the command passes with every transformation allowed; give one that exits non-zero when the result is wrong"
            )
        };
        ensure!(
            !all.counts.is_empty(),
            "the command failed ({failure}) and never called `allow`. It may have failed before it reached a rewrite. If not, \
             guard each transformation with `#[rewrite]` or `Counter::allow`, and let the command build the program, so that \
             statistics are on{}",
            output()?
        );
        if all.processes.len() > 1 {
            let (_, again) = self.trials.run(&rules)?;
            if self.trials.note_varying_words(&all, &again) {
                all = self.trials.run(&rules)?.1;
            }
        }
        Ok(all)
    }

    fn among_keys(&mut self, all: &Trial, output: impl Fn() -> Result<String>) -> Result<Answer> {
        let (fails, none) = self.trials.run(&[self.trials.rule("=none")])?;
        ensure!(
            !none.counts.is_empty(),
            "the second run never called `allow`, so the command seems to keep its results; make it start afresh, as `make -B` does"
        );
        if let Some(failure) = none.failure.as_ref().filter(|_| fails.is_some()) {
            let which = if self.trials.only.is_some() { "none of those transformations" } else { "no transformation" };
            bail!(
                "the command fails ({failure}) even with {which} allowed, so there is no passing run to search from. \
                 A snapshot test does that: it expects the transformed output, so it fails whenever any transformation is \
                 refused. Use a test of behaviour instead, such as one that runs the output and checks its result. If yours already tests behaviour, it fails for another reason, or that exit code needs --ok-exit{}",
                output()?
            );
        }
        for trial in [all, &none] {
            self.has_cases |= trial.counts.iter().any(|count| !count.case.is_empty());
            self.trials.note_shared_cases(trial);
        }

        let (places, counts, needs_many) = self.guilty_places(all.counts.clone())?;
        let mut culprits = Vec::new();
        for place in &places {
            let rule = |rest: String| self.trials.rule(&rest);
            let others = places.iter().filter(|other| *other != place).map(|other| rule(format!("@{other}=all")));
            let before = needs_many.then(|| rule(format!("@..{place}=all")));
            let context: Vec<_> = [rule("=none".into())].into_iter().chain(others).chain(before).collect();
            culprits.push(self.guilty_attempt(place, &context, &counts)?);
        }
        Ok(Answer { culprits, needs_many })
    }

    /// The cases that fail together, and the counts of a trial in which they did. If there are too many, only the last.
    fn guilty_places(&mut self, mut failed: Vec<AttemptCount>) -> Result<(Vec<AttemptPlace>, Vec<AttemptCount>, bool)> {
        let mut found = Vec::<AttemptPlace>::new();
        let mut first = None;
        let mut fails_up_to = None;
        while found.len() < MOST_CASES {
            let whole = found.iter().map(|place| self.trials.rule(&format!("@{place}=all")));
            let mut rules: Vec<_> = [self.trials.rule("=none")].into_iter().chain(whole).collect();
            let mut passes_up_to = None;
            let mut skipped = BTreeSet::new();
            let place = loop {
                let mut suspects = self.trials.sizes(&failed);
                suspects.retain(|it, _| {
                    !found.contains(it)
                        && passes_up_to.as_ref() < Some(it)
                        && fails_up_to.as_ref().is_none_or(|end| it <= end)
                });
                let Some(middle) = middle(&suspects, &skipped).filter(|_| skipped.len() < MOST_SKIPS) else {
                    let last = suspects.pop_last().ok_or_else(|| self.flaky(&failed))?.0;
                    // Another kind of failure may have kept the earlier cases from being tried. This case is to blame
                    // if it fails without them.
                    let alone = [&rules[..], &[self.trials.rule(&format!("@{last}=all"))]].concat();
                    ensure!(suspects.is_empty() || self.trials.run(&alone)?.0 == Some(true), Obscured);
                    break last;
                };
                match self.trials.run(&[&rules[..], &[self.trials.rule(&format!("@..{middle}=all"))]].concat())? {
                    (Some(true), trial) => (fails_up_to, failed) = (Some(middle), trial.counts),
                    (Some(false), _) => passes_up_to = Some(middle),
                    (None, _) => _ = skipped.insert(middle),
                }
            };
            rules.push(self.trials.rule(&format!("@{place}=all")));
            first.get_or_insert_with(|| (place.clone(), self.trials.counts_in(&place, &failed)));
            found.insert(0, place);
            match self.trials.run(&rules)? {
                (Some(true), alone) => return Ok((found, alone.counts, false)),
                (Some(false), _) => {}
                // It needs the cases before it just to run.
                (None, _) => break,
            }
        }
        let (place, counts) = first.expect("the loop has run");
        Ok((vec![place], counts, true))
    }

    fn guilty_attempt(&mut self, place: &AttemptPlace, context: &[String], failed: &[AttemptCount]) -> Result<Culprit> {
        let here = self.trials.counts_in(place, failed);
        ensure!(
            !place.case.is_empty() || case_with_threads(&here).is_none(),
            "the failure comes from transformations on several threads outside any case, whose order changes from run to run. \
             Put each unit of work in its own case, as in `stats_runtime::case(name, || optimize(function))`"
        );
        let at = if self.has_cases || place.process.is_some() { format!("@{place}") } else { String::new() };
        let mut last = None;
        let mut skips = 0;
        let finding = first_failing(0..=self.trials.sizes(&here).into_values().sum::<u64>() as usize, |allowed| {
            let (fails, trial) =
                self.trials.run(&[context, &[self.trials.rule(&format!("{at}=0-{}", allowed - 1))]].concat())?;
            skips += usize::from(fails.is_none());
            ensure!(skips <= MOST_SKIPS, Obscured);
            if fails == Some(true) {
                last = trial.lasts.into_iter().next();
            }
            Ok(fails)
        })?;
        let attempt = match finding {
            // If another kind of failure hid the earlier attempts, this one is confirmed only after `shrink` has
            // dropped them.
            FirstFailure::Among(_) => last.ok_or_else(|| self.flaky(&here))?,
            FirstFailure::Unknown(_) => bail!(Obscured),
            FirstFailure::Nothing => return Err(self.flaky(&here)),
        };

        let refusal = context.iter().any(|rule| rule.contains("@..")).then(|| self.trials.rule(&format!("{at}=none")));
        let others = attempt.counts.iter().filter(|(key, _)| **key != attempt.key);
        let mut pair = SettingPair {
            context: context.iter().cloned().chain(refusal).collect(),
            others: others.map(|(key, count)| format!("{key}{at}=0-{}", count - 1)).collect(),
            subject: format!("{}{at}", attempt.key),
            first: 0,
            attempt,
        };
        if pair.others.iter().map(String::len).sum::<usize>() > LONGEST_SETTING {
            let count = pair.attempt.counts.values().sum::<u64>() - pair.number() - 1;
            pair.others = vec![self.trials.rule(&format!("{at}=0-{}", count - 1))];
        }
        self.shrink(&mut pair)?;
        for _ in 0..CONFIRMATIONS {
            match self.flips(&pair)? {
                Some(true) => {}
                Some(false) => return Err(self.flaky(&here)),
                None => bail!(Obscured),
            }
        }
        let [passing, failing] = [false, true].map(|has_culprit| pair.rules(has_culprit).join(","));
        let is_partner = |key: &&String| pair.others.iter().any(|rule| rule.starts_with(&format!("{key}{at}=")));
        let partners = pair.attempt.counts.keys().filter(is_partner).cloned().collect();
        Ok(Culprit { attempt: pair.attempt, is_case_shared: place.process.is_some(), partners, passing, failing })
    }

    /// Drops the rules that the failure does not need, in halves, and then the culprit's earlier attempts.
    fn shrink(&mut self, pair: &mut SettingPair) -> Result<()> {
        let mut pending = vec![pair.others.clone()];
        while let Some(mut some) = pending.pop().filter(|some| !some.is_empty()) {
            let others = pair.others.iter().filter(|rule| !some.contains(rule)).cloned().collect();
            let smaller = SettingPair { others, ..pair.clone() };
            if self.flips(&smaller)? == Some(true) {
                *pair = smaller;
            } else if some.len() > 1 {
                pending.extend([some.split_off(some.len() / 2), some]);
            }
        }
        let alone = SettingPair { first: pair.number(), ..pair.clone() };
        if alone.first > 0 && self.flips(&alone)? == Some(true) {
            *pair = alone;
        }
        Ok(())
    }

    /// Whether the command fails with the culprit and passes without it. The culprit must also still have the same
    /// place and description.
    fn flips(&mut self, pair: &SettingPair) -> Result<Option<bool>> {
        let (fails, with) = self.trials.run(&pair.rules(true))?;
        let seen: Vec<_> = with.lasts.iter().filter(|it| it.key == pair.attempt.key).collect();
        let is_same =
            |it: &&LoggedAttempt| (&it.place, &it.description) == (&pair.attempt.place, &pair.attempt.description);
        if fails != Some(true) || seen.is_empty() || !seen.iter().all(is_same) {
            return Ok(fails.map(|_| false));
        }
        Ok(self.trials.run(&pair.rules(false))?.0.map(|fails| !fails))
    }

    fn flaky(&self, counts: &[AttemptCount]) -> anyhow::Error {
        let advice = if let Some(case) = case_with_threads(counts) {
            &format!(
                "Several threads worked in the case `{case}`; give each piece of work a name of its own, or use one thread"
            )
        } else if self.trials.has_twins
            || !self.trials.shared_cases.is_empty()
            || counts.iter().any(|it| it.process != counts[0].process)
        {
            "If the command's processes have the same arguments, name each with RUST_STATS_CASE. In the child of a fork, or in \
             a plugin with its own copy of the library, put the work in a `case`"
        } else {
            "Make it repeatable, or give a command that tries several times and fails if any try does"
        };
        anyhow::anyhow!("the command is flaky: the same transformations do not always give the same result. {advice}")
    }
}

/// Two settings that differ in one attempt.
#[derive(Clone)]
struct SettingPair {
    attempt: LoggedAttempt,
    context: Vec<String>,
    /// A range for each other key that had attempts before it.
    others: Vec<String>,
    /// Its key and case, as a rule starts.
    subject: String,
    /// The first attempt of its key that is allowed.
    first: u64,
}

impl SettingPair {
    fn number(&self) -> u64 {
        self.attempt.counts[&self.attempt.key] - 1
    }

    fn rules(&self, has_culprit: bool) -> Vec<String> {
        let last = self.number().checked_sub((!has_culprit).into()).filter(|last| *last >= self.first);
        let range =
            last.map(|last| if last == self.first { last.to_string() } else { format!("{}-{last}", self.first) });
        // A rule for all the other keys would fit this one too.
        let range = range.or(self.others.iter().any(|rule| rule.starts_with('*')).then(|| "none".into()));
        [&self.context[..], &self.others]
            .concat()
            .into_iter()
            .chain(range.map(|range| format!("{}={range}", self.subject)))
            .collect()
    }
}

/// A case in which one process made attempts on several threads.
fn case_with_threads(counts: &[AttemptCount]) -> Option<&str> {
    let mut threads = BTreeMap::new();
    Some(&counts.iter().find(|it| *threads.entry((it.process, &it.case)).or_insert(it.thread) != it.thread)?.case)
}

/// The case after which to split the attempts: farthest from both ends, and from the splits that said nothing.
fn middle(sizes: &BTreeMap<AttemptPlace, u64>, skipped: &BTreeSet<AttemptPlace>) -> Option<AttemptPlace> {
    let ends = sizes.iter().scan(0, |so_far, (place, size)| {
        *so_far += size;
        Some((place, *so_far))
    });
    let mut splits: Vec<_> = ends.collect();
    let (_, total) = splits.pop()?;
    let known: Vec<_> = splits.iter().filter(|it| skipped.contains(it.0)).map(|it| it.1).chain([0, total]).collect();
    let open = splits.into_iter().rev().filter(|(place, _)| !skipped.contains(place));
    Some(open.max_by_key(|(_, end)| known.iter().map(|known| known.abs_diff(*end)).min())?.0.clone())
}
