//! Decides which changes are judged, and whether they hold.

pub mod rules;
mod tolerance;

use num_traits::{Signed, Zero};
use stats_runtime::Better;

use crate::compare::cases::{Cases, Move, Spread};
use crate::compare::{Change, Reading, Status};
use crate::dataset::Direction;
use crate::dataset::number::{Number, Scale};
use rules::Rule;
pub use tolerance::{CaseTolerance, Tolerance};

pub struct Policy {
    pub rules: Vec<Rule>,
    /// Where no rule gives one.
    pub tolerance: Tolerance,
    /// Where no rule gives one. The default is the total's.
    pub case_tolerance: Option<CaseTolerance>,
    pub is_exact: bool,
    pub allows_lost: bool,
}

pub enum Outcome {
    Unjudged,
    Holds,
    Fails(Fault),
    /// Why the gate cannot tell.
    Doubtful(String),
}

pub enum Fault {
    /// It moved against this direction, or at all if there is none.
    Moved(Option<Better>, Tolerance),
    /// The total holds, but this many cases moved too far.
    Cases(usize, Option<Better>, Tolerance),
    Gone,
    LostData,
    /// Under `--exact`.
    Appeared,
    /// A limit, and the rule that sets it.
    Below(Number, String),
    Above(Number, String),
}

pub struct Judgement<'a> {
    pub change: Change<'a>,
    pub outcome: Outcome,
    /// If it is judged, and moved in some case.
    pub spread: Option<Spread>,
}

/// Which movements fail.
#[derive(Clone, Copy)]
enum Watch {
    Against(Better),
    BothWays,
}

impl Policy {
    /// Also returns warnings.
    pub fn judge<'a>(&self, changes: Vec<Change<'a>>, cases: &Cases<'_>) -> (Vec<Judgement<'a>>, Vec<String>) {
        let mut warnings = Vec::new();
        let (mut matched, mut used) = (vec![false; self.rules.len()], vec![false; self.rules.len()]);
        let mut judgements = Vec::new();
        for mut change in changes {
            let selected: Vec<usize> = (0..self.rules.len()).filter(|at| self.rules[*at].selects(&change)).collect();
            let rules: Vec<&Rule> = selected.iter().map(|at| &self.rules[*at]).collect();
            let outcome = self.outcome(&mut change, &rules, &mut warnings);
            let (outcome, spread) = self.with_cases(outcome, &change, &rules, cases);
            for at in selected {
                matched[at] = true;
                used[at] |= self.rules[at].ignore || !matches!(outcome, Outcome::Unjudged);
                used[at] |= self.rules[at].better.is_some() && rules.iter().all(|rule| !rule.ignore);
            }
            judgements.push(Judgement { change, outcome, spread });
        }
        for (index, rule) in self.rules.iter().enumerate().filter(|(index, _)| !used[*index]) {
            let why = if matched[index] { "only what is ignored or has no direction" } else { "no statistic" };
            warnings.push(format!("{} matches {why}. `cargo stats show --format json` lists the keys", rule.origin));
        }
        (judgements, warnings)
    }

    /// It gives the change the direction that the rules do, so that it is shown as it was judged.
    fn outcome(&self, change: &mut Change<'_>, rules: &[&Rule], warnings: &mut Vec<String>) -> Outcome {
        if rules.iter().any(|rule| rule.ignore) {
            return Outcome::Unjudged;
        }
        let watch = match self.watch(change, rules) {
            Ok(watch) => watch,
            Err(doubt) => return Outcome::Doubtful(doubt),
        };
        if let Some(Watch::Against(better)) = watch {
            (change.direction, change.is_main) = (Direction::Stated(better), true);
        }
        let tolerance = rules.iter().rev().find_map(|rule| rule.tolerance.as_ref()).unwrap_or(&self.tolerance);
        let moved = watch.map_or(Outcome::Unjudged, |watch| movement(change, watch, tolerance));
        // A new baseline does not lift a limit, so a broken one is the fault to name.
        let outcome = match (limits(change, rules), moved) {
            (Outcome::Unjudged, moved) | (Outcome::Holds, moved @ (Outcome::Fails(_) | Outcome::Doubtful(_))) => moved,
            (limited, _) => limited,
        };

        if matches!(outcome, Outcome::Unjudged) && watch.is_some() && change.status() == Status::GainedData {
            warnings.push(format!("`{}` has no data in the base, so it is not judged", change.key()));
        }
        if matches!(outcome, Outcome::Holds) && change.status() != Status::Same {
            let key = change.key();
            if change.new == Reading::Absent {
                warnings.push(format!("`{key}` is absent and counts as 0, but it may have been renamed or removed"));
            } else if watch.is_some() && change.scale() == Scale::Quotient && tolerance.spans_any_ratio() {
                warnings.push(format!(
                    "a tolerance of {tolerance} lets the ratio `{key}` go from 100% to 0%. One percentage point is 0.01"
                ));
            }
        }
        outcome
    }

    pub fn looks_at_cases(&self) -> bool {
        let is_on = |tolerance: &CaseTolerance| tolerance.0.is_some();
        self.case_tolerance.as_ref().is_none_or(is_on)
            || self.rules.iter().flat_map(|rule| &rule.case_tolerance).any(is_on)
    }

    /// Judges each outermost case as the total was, so that a gain in one cannot hide a loss in another.
    fn with_cases(
        &self,
        total: Outcome,
        change: &Change<'_>,
        rules: &[&Rule],
        cases: &Cases<'_>,
    ) -> (Outcome, Option<Spread>) {
        let is_judged =
            matches!(total, Outcome::Holds | Outcome::Fails(Fault::Moved(..) | Fault::Below(..) | Fault::Above(..)));
        let own = rules.iter().rev().find_map(|rule| rule.case_tolerance.as_ref()).or(self.case_tolerance.as_ref());
        let totals = rules.iter().rev().find_map(|rule| rule.tolerance.as_ref()).unwrap_or(&self.tolerance);
        let is_on_both = [&change.base, &change.new].iter().all(|side| **side != Reading::Undeclared);
        let watch = (is_judged && is_on_both).then(|| self.watch(change, rules).ok()?).flatten();
        let Some((watch, tolerance)) = watch.zip(own.map_or(Some(totals), |own| own.0.as_ref())) else {
            return (total, None);
        };

        let better = if let Watch::Against(better) = watch { Some(better) } else { None };
        let is_fault = |it: &&Move| {
            let is_allowed =
                || it.base.zip(it.new).is_some_and(|(base, new)| tolerance.allows(&base.number(), &new.number()));
            (better.is_none() || it.is_worse(better)) && (tolerance.is_zero() || !is_allowed())
        };
        let spread = cases.spread(change);
        match (total, spread.iter().flat_map(Spread::moves).filter(is_fault).count()) {
            (Outcome::Holds, faults @ 1..) => (Outcome::Fails(Fault::Cases(faults, better, tolerance.clone())), spread),
            (total, _) => (total, spread),
        }
    }

    /// Flags come before the rules file, and that before the declarations.
    fn watch(&self, change: &Change<'_>, rules: &[&Rule]) -> Result<Option<Watch>, String> {
        let has_flag = rules.iter().any(|rule| rule.is_flag);
        let mut stating = rules.iter().filter(|rule| rule.better.is_some() && rule.is_flag == has_flag);
        let first = stating.next();
        if let (Some(first), Some(other)) = (first, stating.find(|rule| rule.better != first.and_then(|it| it.better)))
        {
            let (key, first, other) = (change.key(), &first.origin, &other.origin);
            return Err(format!("`{key}` has conflicting directions, from {first} and {other}: narrow one of them"));
        }
        if self.is_exact && !change.is_noisy {
            return Ok(Some(Watch::BothWays));
        }
        if let Some(better) = first.and_then(|rule| rule.better) {
            return Ok(Some(Watch::Against(better)));
        }
        // A limit on a noisy statistic does not ask for its jitter to be judged.
        if !change.is_main
            || change.is_noisy
                && rules.iter().all(|rule| {
                    rule.tolerance.is_none() && rule.case_tolerance.as_ref().is_none_or(|it| it.0.is_none())
                })
        {
            return Ok(None);
        }
        match change.direction {
            Direction::Stated(better) => Ok(Some(Watch::Against(better))),
            Direction::Unstated => Ok(self.is_exact.then_some(Watch::BothWays)),
            Direction::Conflict => Err(format!(
                "`{}` has conflicting directions: it is declared both `better = higher` and `better = lower`. \
                 Choose with --higher or --lower",
                change.statistic.key
            )),
        }
    }
}

fn movement(change: &Change<'_>, watch: Watch, tolerance: &Tolerance) -> Outcome {
    let better = match watch {
        Watch::Against(better) => Some(better),
        Watch::BothWays => None,
    };
    let is_blank = |reading: &Reading| *reading == Reading::NoData || reading.number().is_some_and(|it| it.is_zero());
    match change.status() {
        Status::Same => Outcome::Holds,
        Status::Gone => Outcome::Fails(Fault::Gone),
        Status::LostData => Outcome::Fails(Fault::LostData),
        Status::New | Status::GainedData if better.is_some() || is_blank(&change.new) => Outcome::Unjudged,
        Status::New | Status::GainedData => Outcome::Fails(Fault::Appeared),
        Status::Differs if change.is_main && (better.is_some() || !tolerance.is_zero()) => unknown_kind(change),
        // Buckets, whose count, sum and extremes are the same.
        Status::Differs if better.is_some() || !tolerance.is_zero() => Outcome::Unjudged,
        Status::Differs => Outcome::Fails(Fault::Moved(None, tolerance.clone())),
        Status::Rose | Status::Fell => {
            let is_improvement = better.and_then(|better| change.is_improvement(better)) == Some(true);
            let allowance = change.base.number().map(|base| tolerance.allowance(&base));
            if is_improvement || change.difference().map(|difference| difference.abs()) <= allowance {
                Outcome::Holds
            } else {
                Outcome::Fails(Fault::Moved(better, tolerance.clone()))
            }
        }
    }
}

fn limits(change: &Change<'_>, rules: &[&Rule]) -> Outcome {
    let mut outcome = Outcome::Unjudged;
    for rule in rules.iter().filter(|rule| rule.min.is_some() || rule.max.is_some()) {
        let fault = match (&change.new, change.new.number()) {
            (_, Some(value)) => {
                let below =
                    rule.min.clone().filter(|min| value < *min).map(|min| Fault::Below(min, rule.origin.clone()));
                let above =
                    rule.max.clone().filter(|max| value > *max).map(|max| Fault::Above(max, rule.origin.clone()));
                below.or(above)
            }
            (Reading::Undeclared, _) => Some(Fault::Gone),
            (Reading::Opaque(_), _) if change.is_main => return unknown_kind(change),
            // Nothing exceeds a maximum, and nothing reaches a minimum.
            (Reading::NoData, _) => rule.min.clone().map(|min| Fault::Below(min, rule.origin.clone())),
            _ => None,
        };
        match fault {
            Some(fault) => return Outcome::Fails(fault),
            None => outcome = Outcome::Holds,
        }
    }
    outcome
}

fn unknown_kind(change: &Change<'_>) -> Outcome {
    let (key, kind) = (change.key(), change.statistic.kind());
    Outcome::Doubtful(format!("`{key}` is of the unknown kind `{kind}`: update cargo-stats, or ignore it in a rule"))
}
