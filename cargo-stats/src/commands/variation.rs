//! Threads make a count of instructions vary. So an input is measured again before it fails the gate on one.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use regex::Regex;

use crate::collect::Collector;
use crate::collect::instructions::Shipped;
use crate::dataset::{Dataset, Profile, count};
use crate::gate::pairing::Sides;
use crate::gate::{self, Fault, Outcome, Policy};

/// With 8 runs of each side, chance puts every new run above every base run once in 12,870 times.
const MOST_RUNS: usize = 8;
/// This many of the functions that moved most are kept, however small they are.
const MOST_MOVED: usize = 20;

pub struct Remeasuring<'a> {
    pub policy: &'a Policy,
    pub selection: Option<&'a Regex>,
    pub collector: &'a Collector<'a>,
    /// `None` for a base that was saved, and so cannot be run.
    pub base: Option<&'a Shipped>,
    pub new: &'a Shipped,
}

/// Each run's total, and the profiles of the base's highest and the new side's lowest.
#[derive(Default)]
struct RepeatedCounts {
    totals: Sides<Vec<u64>>,
    kindest: Sides<Option<Profile>>,
}

impl Remeasuring<'_> {
    /// Runs the failing inputs again. Each keeps the base's highest count and the new side's lowest, so that only a
    /// loss beyond the variation fails. Returns a sentence about the inputs whose counts varied.
    pub fn settle(&self, sides: &mut Sides<Dataset>) -> Result<Option<String>> {
        let mut inputs = BTreeMap::<String, RepeatedCounts>::new();
        for _ in 1..MOST_RUNS {
            let mut suspects = self.suspects(sides)?;
            // Two runs that agree on both sides show that the count is steady.
            suspects.retain(|name| inputs.get(name).is_none_or(|runs| runs.variation() > 0.0));
            if suspects.is_empty() {
                break;
            }
            let mut chosen = Sides::<BTreeMap<_, _>>::default();
            let names = suspects.iter().map(|name| &**name).collect();
            for (name, profiles) in self.collector.for_each_input(names, |name| self.measure(name))? {
                let at_first = || RepeatedCounts {
                    totals: sides.as_ref().map(|it| vec![total_of(it, &name)]),
                    ..RepeatedCounts::default()
                };
                let runs = inputs.entry(name.clone()).or_insert_with(at_first);
                runs.add(profiles);
                for (chosen, profile) in chosen.as_mut().zip(std::mem::take(&mut runs.kindest)) {
                    chosen.extend(profile.map(|profile| (name.clone(), profile)));
                }
            }
            for (side, chosen) in sides.as_mut().zip(chosen) {
                side.set_profiles(chosen);
            }
        }
        let varied: Vec<_> =
            inputs.iter().map(|(name, runs)| (runs.variation(), name)).filter(|it| it.0 > 0.0).collect();
        Ok(varied.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(variation, name)| {
            let others = if varied.len() > 1 { format!(", and less for {} more", varied.len() - 1) } else { String::new() };
            format!(
                "Instructions vary from run to run, as threads can make them: by {:.2}% for {name}{others}. Only a loss \
                 beyond that fails.",
                variation * 100.0
            )
        }))
    }

    /// The inputs whose instructions fail the gate, alone or through the total.
    fn suspects(&self, sides: &Sides<Dataset>) -> Result<BTreeSet<String>> {
        let mut copies = sides.as_ref().map(Dataset::without_inner_cases);
        // Only inputs have instructions that are judged, and `--case` may select none of those.
        let selection = self.selection.filter(|it| copies.new.cases.iter().any(|case| it.is_match(case.name())));
        let assessment = gate::judge(self.policy, copies.as_mut(), selection)?;
        let Some(judgement) = assessment.judgements.iter().find(|it| it.change.statistic.is_instructions()) else {
            return Ok(BTreeSet::new());
        };
        let moves = match (&judgement.outcome, assessment.cases.spread(&judgement.change)) {
            (Outcome::Fails(Fault::Cases(..)), _) => judgement.failing.clone(),
            (Outcome::Fails(Fault::Moved(better, _)), Some(spread)) => {
                spread.moves().filter(|it| better.is_none() || it.is_worse(*better)).copied().collect()
            }
            _ => Vec::new(),
        };
        Ok(moves.iter().map(|it| assessment.cases.name(it.pair).to_owned()).collect())
    }

    /// Measures one input on both sides. Small functions are folded into one, except those that moved most.
    fn measure(&self, name: &str) -> Result<Sides<Option<Profile>>> {
        let base = self.base.map(|base| self.collector.profile(base, name)).transpose()?;
        let new = self.collector.profile(self.new, name)?;
        let Some(base) = base else { return Ok(Sides { base: None, new: Some(new.fold(new.is_small())) }) };
        let own = |profile: &Profile, function: &str| profile.functions.get(function).copied().unwrap_or(0);
        let all: BTreeSet<_> = base.functions.keys().chain(new.functions.keys()).map(|it| &**it).collect();
        let mut moved: Vec<_> = all.into_iter().map(|it| (own(&base, it).abs_diff(own(&new, it)), it)).collect();
        moved.sort_unstable_by(|a, b| b.cmp(a));
        moved.truncate(MOST_MOVED);
        let in_base = base.is_small();
        let in_new = new.is_small();
        let is_folded = |it: &str| in_base(it) && in_new(it) && !moved.iter().any(|(by, name)| *by > 0 && *name == it);
        Ok(Sides { base: &base, new: &new }.map(|profile| Some(profile.fold(is_folded))))
    }
}

fn total_of(side: &Dataset, input: &str) -> u64 {
    let value = || side.outermost(input)?.value(side.instructions_column()?);
    value().and_then(|value| count(value, None)).unwrap_or(0)
}

impl RepeatedCounts {
    fn add(&mut self, profiles: Sides<Option<Profile>>) {
        if let Some(base) = profiles.base {
            let total = base.instructions();
            self.kindest.base = self.totals.base.iter().all(|earlier| total >= *earlier).then_some(base);
            self.totals.base.push(total);
        }
        if let Some(new) = profiles.new {
            let total = new.instructions();
            self.kindest.new = self.totals.new.iter().all(|earlier| total <= *earlier).then_some(new);
            self.totals.new.push(total);
        }
    }

    /// The larger of the two sides' ranges, as a share of that side's least run.
    fn variation(&self) -> f64 {
        let range = |totals: &Vec<u64>| {
            let least = *totals.iter().min()?;
            let most = *totals.iter().max()?;
            Some((most - least) as f64 / least as f64)
        };
        self.totals.as_ref().into_iter().filter_map(range).fold(0.0, f64::max)
    }
}
