//! Where a change to the flags and rules asks less of a number than before.
//!
//! It compares what is asked of each number, not the text of the rules. So moving or rewording a rule is not reported.

use super::Assessment;
use super::demand::{Demand, Watch};
use super::pairing::{Change, Sides};
use super::policy::Policy;
use super::tolerance::Tolerance;
use crate::dataset::Statistic;
use crate::dataset::number::Number;

pub enum Loosening {
    /// It is now ignored, by the rule with this origin.
    Ignored(String),
    Unjudged,
    /// It is now judged in one direction, and was judged in both or in the other.
    OtherDirection,
    Tolerance(Sides<Tolerance>),
    /// Only the tolerance for each case is wider: what it was, and what it is. `None` is `off`.
    CaseTolerance(Tolerance, Option<Tolerance>),
    /// `min` or `max`, as it was and as it is.
    Limit(&'static str, Number, Option<Number>),
}

/// `earlier_key` gives the key that a statistic had under `policies.base`, or `None` if it is new since.
pub fn find<'a>(
    assessment: &'a Assessment<'a>,
    policies: Sides<&Policy>,
    earlier_key: impl Fn(&Change<'_>) -> Option<String>,
) -> Vec<(&'a Change<'a>, Loosening)> {
    let mut found = Vec::new();
    for change in &assessment.changes {
        let key = earlier_key(change);
        let was_there = key.is_some();
        let earlier =
            key.filter(|key| *key != change.statistic.key).map(|key| Statistic { key, ..change.statistic.clone() });
        let earlier = Change { statistic: earlier.as_ref().unwrap_or(change.statistic), ..change.clone() };
        let demands = policies.zip(Sides { base: &earlier, new: change }).map(|(policy, change)| {
            let rules = policy.rules.iter().filter(|rule| rule.selects(change)).collect();
            Demand::new(policy, rules, change, &assessment.cases).ok()
        });
        let Some(demands) = demands.both() else { continue };
        let ignoring = policies.new.rules.iter().find(|rule| rule.ignore && rule.selects(change));
        let was_judged = demands.base.watch.is_some() && was_there;
        match ignoring {
            Some(rule) if was_judged || demands.base.has_limit() => {
                found.push((change, Loosening::Ignored(rule.origin.clone())));
            }
            _ => {
                let of_movement = of_movement(demands.as_ref()).filter(|_| was_judged);
                found.extend(of_movement.into_iter().chain(of_limits(demands.as_ref())).map(|it| (change, it)));
            }
        }
    }
    found
}

fn of_movement(Sides { base, new }: Sides<&Demand<'_>>) -> Option<Loosening> {
    let is_wider_for_cases =
        |before: &&Tolerance| new.case_tolerance.is_none_or(|now: &Tolerance| now.is_wider_than(before));
    match new.watch {
        None => Some(Loosening::Unjudged),
        Some(Watch::Against(_)) if new.watch != base.watch => Some(Loosening::OtherDirection),
        Some(_) if new.tolerance.is_wider_than(base.tolerance) => {
            Some(Loosening::Tolerance(Sides { base, new }.map(|demand| demand.tolerance.clone())))
        }
        Some(_) => {
            let before = base.case_tolerance.filter(is_wider_for_cases)?;
            Some(Loosening::CaseTolerance(before.clone(), new.case_tolerance.cloned()))
        }
    }
}

fn of_limits(demands: Sides<&Demand<'_>>) -> impl Iterator<Item = Loosening> + use<> {
    let min = demands.map(|demand| demand.rules.iter().filter_map(|rule| rule.min.clone()).max());
    let max = demands.map(|demand| demand.rules.iter().filter_map(|rule| rule.max.clone()).min());
    let lower = min.base.filter(|before| min.new.as_ref().is_none_or(|now| now < before));
    let higher = max.base.filter(|before| max.new.as_ref().is_none_or(|now| now > before));
    let lower = lower.map(|before| Loosening::Limit("min", before, min.new));
    lower.into_iter().chain(higher.map(|before| Loosening::Limit("max", before, max.new)))
}
