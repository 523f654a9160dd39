//! Threads make a count of instructions vary. So an input is measured again before one count fails the gate, or is
//! called a gain.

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
/// See [`RepeatedCounts::is_settled`].
const CLEAR_GAIN: f64 = 5.0;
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

/// One input's runs on each side.
struct RepeatedCounts {
    first: Sides<u64>,
    later: Sides<Vec<Profile>>,
}

impl Remeasuring<'_> {
    /// Runs the suspect inputs again. Each keeps the two counts that differ least, so that only a change beyond the
    /// variation shows. Returns a sentence if counts have varied, or may.
    pub fn settle(&self, sides: &mut Sides<Dataset>) -> Result<Option<String>> {
        let mut inputs = BTreeMap::<String, RepeatedCounts>::new();
        for _ in 0..MOST_RUNS {
            let mut suspects = self.suspects(sides)?;
            suspects.retain(|name| !inputs.get(name).is_some_and(RepeatedCounts::is_settled));
            if suspects.is_empty() {
                break;
            }
            let mut chosen = Sides::<BTreeMap<_, _>>::default();
            let names = suspects.iter().map(|name| &**name).collect();
            for (name, profiles) in self.collector.for_each_input(names, |name| self.measure(name))? {
                let first = sides.as_ref().map(|it| total_of(it, &name));
                let runs = inputs.entry(name.clone()).or_insert(RepeatedCounts { first, later: Sides::default() });
                for (later, profile) in runs.later.as_mut().zip(profiles) {
                    later.extend(profile);
                }
                for (chosen, profile) in chosen.as_mut().zip(runs.closest()) {
                    chosen.extend(profile.map(|profile| (name.clone(), profile.clone())));
                }
            }
            for (side, chosen) in sides.as_mut().zip(chosen) {
                side.set_profiles(chosen);
            }
        }
        let varied: Vec<_> =
            inputs.iter().map(|(name, runs)| (runs.variation(), name)).filter(|it| it.0 > 0.0).collect();
        let Some((variation, name)) = varied.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
            let is_unknown = inputs.is_empty() && self.has_threads();
            return Ok(
                is_unknown.then(|| "It has threads, which can make its instructions vary, and so hide a loss.".into())
            );
        };
        let others = if varied.len() > 1 { format!(", and less for {} more", varied.len() - 1) } else { String::new() };
        Ok(Some(format!(
            "Instructions vary from run to run, by {:.2}% for {name}{others}; threads or the clock can cause this. The closest runs are \
             compared, so a smaller change can go unseen.",
            variation * 100.0
        )))
    }

    fn has_threads(&self) -> bool {
        self.base.into_iter().chain([self.new]).any(|program| program.seen().used.has_threads)
    }

    /// The inputs whose instructions fail the gate, alone or through the total. If none does, those whose gain may be due to
    /// threads.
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
            (_, Some(spread)) if judgement.has_gained && self.has_threads() => spread.moves().copied().collect(),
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
    /// The later runs of the two sides that differ least, and that show no loss if any two do. A saved base has none.
    fn closest(&self) -> Sides<Option<&Profile>> {
        let base = self.later.base.iter().map(Some).chain(self.later.base.is_empty().then_some(None));
        let pairs = base.flat_map(|base| self.later.new.iter().map(move |new| Sides { base, new: Some(new) }));
        let distance = |pair: &Sides<Option<&Profile>>| {
            let Sides { base, new } = self.totals(*pair);
            (new > base, new.abs_diff(base))
        };
        pairs.min_by_key(distance).unwrap_or_default()
    }

    fn totals(&self, runs: Sides<Option<&Profile>>) -> Sides<u64> {
        runs.zip(self.first).map(|(run, first)| run.map_or(first, Profile::instructions))
    }

    /// Two runs that agree on both sides show that the count is steady. A gain needs no more runs if it is several times
    /// the variation, since it decides no verdict.
    fn is_settled(&self) -> bool {
        let Sides { base, new } = self.totals(self.closest());
        self.variation() * CLEAR_GAIN <= base.saturating_sub(new) as f64 / base as f64
    }

    /// The larger of the two sides' ranges, as a share of that side's least run.
    fn variation(&self) -> f64 {
        let range = |(first, later): (u64, &Vec<Profile>)| {
            let totals = || later.iter().map(Profile::instructions);
            let (least, most) = (totals().fold(first, u64::min), totals().fold(first, u64::max));
            (most - least) as f64 / least as f64
        };
        self.first.zip(self.later.as_ref()).into_iter().map(range).fold(0.0, f64::max)
    }
}
