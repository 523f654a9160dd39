//! The trials of one search: what each says of the failure that is sought, and where its attempts were made.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::Result;

use crate::dataset::attempts::{AttemptCount, Trial};
use crate::dataset::exchange::process_name;
use crate::gate::pairing::pieces::manner;

/// A case, and a process if several have that case.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct AttemptPlace {
    pub case: String,
    pub process: Option<String>,
}

impl fmt::Display for AttemptPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.case)?;
        if let Some(process) = &self.process {
            write!(f, "#{process}")?;
        }
        Ok(())
    }
}

pub struct Trials<F> {
    run: F,
    /// How the first trial failed.
    sought: Option<String>,
    /// The latest failure of another kind.
    pub other_failure: Option<String>,
    /// The latest setting that failed in the sought way, which is usually the narrowest.
    pub failing: Option<String>,
    /// The keys to search among. Others are always allowed.
    pub only: Option<BTreeSet<String>>,
    /// The cases that several processes of one run have.
    pub shared_cases: BTreeSet<String>,
    /// Two processes of one run, or two copies of the library in one process, cannot be told apart.
    pub has_twins: bool,
    /// A bit for each word of a process's folder and arguments that differs from run to run.
    varying: u128,
}

impl<F: FnMut(&str) -> Result<Trial>> Trials<F> {
    pub fn new(run: F) -> Self {
        Self {
            run,
            sought: None,
            other_failure: None,
            failing: None,
            only: None,
            shared_cases: BTreeSet::new(),
            has_twins: false,
            varying: 0,
        }
    }

    /// Runs one trial. Also returns whether it failed in the sought way, or `None` if it failed in another.
    pub fn run(&mut self, rules: &[String]) -> Result<(Option<bool>, Trial)> {
        let setting = rules.join(",");
        let mut trial = (self.run)(&setting)?;
        let names: BTreeMap<_, _> =
            trial.processes.iter().map(|words| (process_name(words, 0), process_name(words, self.varying))).collect();
        for count in &mut trial.counts {
            if let Some(name) = names.get(&count.command) {
                count.command.clone_from(name);
            }
        }
        let Some(failure) = &trial.failure else { return Ok((Some(false), trial)) };
        if manner(self.sought.get_or_insert_with(|| failure.clone())) == manner(failure) {
            self.failing = Some(setting);
            return Ok((Some(true), trial));
        }
        self.other_failure = Some(failure.clone());
        Ok((None, trial))
    }

    pub fn note_shared_cases(&mut self, trial: &Trial) {
        self.has_twins |= BTreeSet::from_iter(&trial.processes).len() < trial.processes.len();
        let mut commands = BTreeMap::new();
        for AttemptCount { case, command, .. } in &trial.counts {
            if *commands.entry(case).or_insert(command) != command {
                self.shared_cases.insert(case.clone());
            }
        }
    }

    /// Compares two trials with the same setting, to find the words of a command line that vary, such as a temporary
    /// path. Returns whether any do.
    pub fn note_varying_words(&mut self, one: &Trial, other: &Trial) -> bool {
        let words_at = |trial: &Trial, at: usize| -> BTreeSet<u32> {
            trial.processes.iter().filter_map(|words| words.get(at).copied()).collect()
        };
        // A failure may stop a run before all its processes have started.
        let varies = |at: &usize| {
            let one = words_at(one, *at);
            let other = words_at(other, *at);
            !one.is_subset(&other) && !other.is_subset(&one)
        };
        self.varying = (0..u128::BITS as usize).filter(varies).map(|at| 1 << at).sum();
        self.varying != 0
    }

    /// A rule for all the keys that are searched.
    pub fn rule(&self, rest: &str) -> String {
        self.only.as_ref().map_or("*".into(), |keys| Vec::from_iter(keys.iter().cloned()).join("|")) + rest
    }

    fn place(&self, count: &AttemptCount) -> Option<AttemptPlace> {
        let process = self.shared_cases.contains(&count.case).then(|| count.command.clone());
        let is_searched = self.only.as_ref().is_none_or(|keys| keys.contains(&count.key));
        is_searched.then(|| AttemptPlace { case: count.case.clone(), process })
    }

    pub fn counts_in(&self, place: &AttemptPlace, counts: &[AttemptCount]) -> Vec<AttemptCount> {
        counts.iter().filter(|count| self.place(count).as_ref() == Some(place)).cloned().collect()
    }

    /// An upper bound on the number of attempts in each case.
    pub fn sizes(&self, counts: &[AttemptCount]) -> BTreeMap<AttemptPlace, u64> {
        let mut sizes = BTreeMap::new();
        // The journal has a line at each power of two. If the last is n, their sum is 2n - 1, and there were fewer than
        // 2n attempts.
        let powers = counts.iter().filter(|it| it.count.is_power_of_two());
        for (place, n) in powers.filter_map(|it| Some((self.place(it)?, it.count))) {
            *sizes.entry(place).or_default() += n;
        }
        sizes
    }
}
