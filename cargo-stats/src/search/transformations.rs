//! Finds the transformations that make a command fail.
//!
//! One number over the whole program would name a different transformation each time that threads ran in another
//! order. So the search first finds the cases that the failure needs, by allowing all cases up to some name. In each it
//! then finds the shortest failing prefix of attempts. A prefix keeps its meaning when refusing one attempt changes
//! those after it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use regex::Regex;

use crate::dataset::attempts::{Attempt, Count, Trial};

/// How often each side of an answer is tried again. A flaky command gets through at most once in 4,096 times.
pub const CONFIRMATIONS: usize = 6;
/// A failure that needs more cases is explained by the last of them alone.
const MOST_CASES: usize = 4;

pub struct Culprit {
    pub attempt: Attempt,
    /// Whether other processes have a case of the same name.
    pub is_case_shared: bool,
    /// Settings of `RUST_STATS_ALLOW` that differ in this attempt alone.
    pub passing: String,
    pub failing: String,
}

pub struct Answer {
    pub culprits: Vec<Culprit>,
    /// The failure also needs transformations in many other cases.
    pub needs_many: bool,
}

/// A case, and a command if several processes have that case.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Place(String, Option<String>);

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.0)?;
        self.1.iter().try_for_each(|command| write!(f, "#{command}"))
    }
}

pub struct Search<F> {
    run: F,
    /// The keys to search among. Others are always allowed.
    only: Option<BTreeSet<String>>,
    shared_cases: BTreeSet<String>,
    /// Whether any attempt was seen inside a case.
    has_cases: bool,
    /// The latest setting that failed, which is about the narrowest.
    pub failing: Option<String>,
}

impl<F: FnMut(&str) -> Result<Trial>> Search<F> {
    pub fn new(run: F) -> Self {
        Self { run, only: None, shared_cases: BTreeSet::new(), has_cases: false, failing: None }
    }

    /// `output` gives what the latest trial printed.
    pub fn find(&mut self, only: Option<&Regex>, output: impl Fn() -> Result<String>) -> Result<Answer> {
        let all = self.try_rules(&["*=all".into()])?;
        let Some(failure) = &all.failure else {
            bail!(
                "the command passes with every transformation allowed; give one that exits non-zero when the result is wrong"
            )
        };
        ensure!(
            !all.counts.is_empty(),
            "the command failed ({failure}) and never called `allow`. Guard each transformation with `Counter::allow`, \
             and let the command build the program, so that statistics are on{}",
            output()?
        );
        if let Some(pattern) = only {
            let (kept, others): (BTreeSet<_>, _) =
                all.counts.iter().map(|it| it.key.clone()).partition(|it| pattern.is_match(it));
            ensure!(!kept.is_empty(), "--only '{pattern}' matches none of: {}", Vec::from_iter(others).join(", "));
            self.only = Some(kept);
        }
        let none = self.try_rules(&[self.rule("=none")])?;
        ensure!(
            !none.counts.is_empty(),
            "the second run never called `allow`, so the command seems to keep its results; make it start afresh, as `make -B` does"
        );
        if let Some(failure) = &none.failure {
            let which = if only.is_some() { "none of those transformations" } else { "no transformation" };
            bail!(
                "the command fails ({failure}) with {which} allowed, so the fault is elsewhere, or that code needs --ok-exit{}",
                output()?
            );
        }
        let mut commands = BTreeMap::new();
        for Count { case, command, .. } in all.counts.iter().chain(&none.counts) {
            self.has_cases |= !case.is_empty();
            if *commands.entry(case).or_insert(command) != command {
                self.shared_cases.insert(case.clone());
            }
        }

        let (places, counts, needs_many) = self.guilty_places(all.counts)?;
        let mut culprits = Vec::new();
        for place in &places {
            let others = places.iter().filter(|other| *other != place).map(|other| self.rule(&format!("@{other}=all")));
            let before = needs_many.then(|| self.rule(&format!("@..{place}=all")));
            let context: Vec<_> = [self.rule("=none")].into_iter().chain(others).chain(before).collect();
            culprits.push(self.guilty_attempt(place, &context, &counts)?);
        }
        Ok(Answer { culprits, needs_many })
    }

    /// The cases that fail together, and the counts of a trial in which they did. If there are too many, only the last.
    fn guilty_places(&mut self, mut failed: Vec<Count>) -> Result<(Vec<Place>, Vec<Count>, bool)> {
        let (mut found, mut first, mut fails_up_to) = (Vec::<Place>::new(), None, None);
        while found.len() < MOST_CASES {
            let whole = found.iter().map(|place| self.rule(&format!("@{place}=all")));
            let mut rules: Vec<_> = [self.rule("=none")].into_iter().chain(whole).collect();
            let mut passes_up_to = None;
            let place = loop {
                let mut suspects = self.sizes(&failed);
                suspects.retain(|it, _| {
                    !found.contains(it)
                        && passes_up_to.as_ref() < Some(it)
                        && fails_up_to.as_ref().is_none_or(|end| it <= end)
                });
                let Some(middle) = middle(&suspects) else {
                    break suspects.pop_first().ok_or_else(|| self.flaky(&failed))?.0;
                };
                let trial = self.try_rules(&[&rules[..], &[self.rule(&format!("@..{middle}=all"))]].concat())?;
                match trial.failure {
                    Some(_) => (fails_up_to, failed) = (Some(middle), trial.counts),
                    None => passes_up_to = Some(middle),
                }
            };
            rules.push(self.rule(&format!("@{place}=all")));
            first.get_or_insert_with(|| (place.clone(), self.counts_in(&place, &failed)));
            found.insert(0, place);
            let alone = self.try_rules(&rules)?;
            if alone.failure.is_some() {
                return Ok((found, alone.counts, false));
            }
        }
        let (place, counts) = first.expect("the loop has run");
        Ok((vec![place], counts, true))
    }

    fn guilty_attempt(&mut self, place: &Place, context: &[String], failed: &[Count]) -> Result<Culprit> {
        let here = self.counts_in(place, failed);
        ensure!(
            !place.0.is_empty() || case_with_threads(&here).is_none(),
            "the failure comes from transformations on several threads outside any case, whose order changes from run to run. \
             Put each unit of work in one, as in `stats_runtime::case(name, || optimize(function))`"
        );
        let at = if self.has_cases || place.1.is_some() { format!("@{place}") } else { String::new() };
        let with = |rules: Vec<String>| [context, &rules].concat();

        // How many attempts are allowed.
        let (mut passing, mut failing) = (0, self.sizes(&here).into_values().sum::<u64>() + 1);
        let mut last = None;
        while passing + 1 < failing {
            let middle = (passing + failing) / 2;
            let trial = self.try_rules(&with(vec![self.rule(&format!("{at}=0-{}", middle - 1))]))?;
            match trial.failure {
                Some(_) => (failing, last) = (middle, trial.lasts.into_iter().next()),
                None => passing = middle,
            }
        }
        let attempt = last.ok_or_else(|| self.flaky(&here))?;

        // The same two prefixes, as a range for each key.
        let [passing, failing] = [1, 0].map(|left_out| {
            let ranges = attempt.counts.iter().filter_map(|(key, count)| {
                let allowed = count - if *key == attempt.key { left_out } else { 0 };
                Some(format!("{key}{at}=0-{}", allowed.checked_sub(1)?))
            });
            let refusal = context.iter().any(|rule| rule.contains("@..")).then(|| self.rule(&format!("{at}=none")));
            with(refusal.into_iter().chain(ranges).collect())
        });
        for _ in 0..CONFIRMATIONS {
            let (without, with) = (self.try_rules(&passing)?, self.try_rules(&failing)?);
            let seen: Vec<_> = with.lasts.iter().filter(|it| it.key == attempt.key).collect();
            let is_same = |it: &&Attempt| (&it.place, &it.description) == (&attempt.place, &attempt.description);
            if without.failure.is_some() || with.failure.is_none() || seen.is_empty() || !seen.iter().all(is_same) {
                return Err(self.flaky(&here));
            }
        }
        Ok(Culprit {
            attempt,
            is_case_shared: place.1.is_some(),
            passing: passing.join(","),
            failing: failing.join(","),
        })
    }

    fn try_rules(&mut self, rules: &[String]) -> Result<Trial> {
        let setting = rules.join(",");
        let trial = (self.run)(&setting)?;
        self.failing = trial.failure.is_some().then_some(setting).or(self.failing.take());
        Ok(trial)
    }

    /// A rule for all the keys that are searched.
    fn rule(&self, rest: &str) -> String {
        self.only.as_ref().map_or("*".into(), |keys| Vec::from_iter(keys.iter().cloned()).join("|")) + rest
    }

    fn place(&self, count: &Count) -> Option<Place> {
        let command = self.shared_cases.contains(&count.case).then(|| count.command.clone());
        self.only.as_ref().is_none_or(|keys| keys.contains(&count.key)).then(|| Place(count.case.clone(), command))
    }

    fn counts_in(&self, place: &Place, counts: &[Count]) -> Vec<Count> {
        counts.iter().filter(|count| self.place(count).as_ref() == Some(place)).cloned().collect()
    }

    /// At least as many attempts as each case had.
    fn sizes(&self, counts: &[Count]) -> BTreeMap<Place, u64> {
        let mut sizes = BTreeMap::new();
        // 1 + 2 + … + n is one less than the next power of two, which was not reached.
        let powers = counts.iter().filter(|it| it.count.is_power_of_two());
        powers
            .filter_map(|it| Some((self.place(it)?, it.count)))
            .for_each(|(place, n)| *sizes.entry(place).or_default() += n);
        sizes
    }

    fn flaky(&self, counts: &[Count]) -> anyhow::Error {
        let advice = if let Some(case) = case_with_threads(counts) {
            &format!(
                "Several threads worked in the case `{case}`; give each piece of work a name of its own, or use one thread"
            )
        } else if !self.shared_cases.is_empty() {
            "If the arguments of its processes change from run to run, name each process with RUST_STATS_CASE"
        } else {
            "Make it repeatable, or give a command that tries several times and fails if any try does"
        };
        anyhow::anyhow!("the command is flaky: the same transformations do not always give the same result. {advice}")
    }
}

/// A case in which one process made attempts on several threads.
fn case_with_threads(counts: &[Count]) -> Option<&str> {
    let mut threads = BTreeMap::new();
    Some(&counts.iter().find(|it| *threads.entry((it.process, &it.case)).or_insert(it.thread) != it.thread)?.case)
}

/// The case after which the attempts are split most evenly. `None` if there are not two.
fn middle(sizes: &BTreeMap<Place, u64>) -> Option<Place> {
    let (total, mut so_far) = (sizes.values().sum::<u64>(), 0);
    let splits = sizes.iter().take(sizes.len().checked_sub(1)?).map(|(place, size)| {
        so_far += size;
        (so_far.abs_diff(total - so_far), place)
    });
    Some(splits.min()?.1.clone())
}
