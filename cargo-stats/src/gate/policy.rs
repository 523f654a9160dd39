//! Decides which numbers are judged, and whether each holds.

use std::cmp::Ordering;

use num_traits::Zero;
use stats_runtime::Better;

use super::excess::{Advice, Excess};
use super::pairing::cases::{Cases, Move, Spread};
use super::pairing::{Change, Reading, Sides, Status};
use super::repeats::{self, Demand, Estimate, Repeats};
use super::rules::Rule;
use super::{Acceptance, CaseTolerance, Tolerance};
use crate::dataset::number::{Number, Scale};
use crate::dataset::{Declaration, Direction, Origin};

#[derive(Clone)]
pub struct Policy {
    pub rules: Vec<Rule>,
    /// Where no rule gives one.
    pub tolerance: Tolerance,
    /// Where no rule gives one. The default is the total's.
    pub case_tolerance: Option<CaseTolerance>,
    pub is_exact: bool,
    pub allows_lost: bool,
    pub accepted: Vec<Acceptance>,
    /// The sides are from before the last commit of a range, so a rule may be for a statistic that is yet to come.
    pub is_for_history: bool,
}

pub enum Outcome {
    Unjudged,
    Holds,
    Fails(Fault),
    /// It would fail, but for the lines that accept it.
    Accepted(Fault),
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
    Redeclared(Redeclaration),
    /// A limit, and the rule that sets it.
    Below(Number, String),
    Above(Number, String),
    /// It is no longer declared, and this rule limits it.
    GoneFrom(String),
}

/// A change to a declaration, after which its numbers would no longer be judged as they were.
#[derive(Clone, Copy)]
pub enum Redeclaration {
    Noisy,
    NoDirection,
    OtherDirection,
    OtherUnit,
}

pub struct Judgement<'a> {
    /// It has the direction that the rules give it, so that it is shown as it was judged.
    pub change: Change<'a>,
    pub outcome: Outcome,
    /// Whether some movement of it would fail.
    pub is_watched: bool,
    /// It moved the wrong way somewhere, even if within its tolerance, and that is not accepted.
    pub has_slipped: bool,
    /// If it is judged, and moved in some case.
    pub spread: Option<Spread>,
    /// The cases that moved too far, and are not accepted.
    pub failing: Vec<Move>,
    /// The lines that accept some of what it did.
    pub accepted_by: Vec<String>,
    /// If it fails in a way that can be accepted.
    pub advice: Option<Advice>,
    /// If it was judged by the runs of `--repeat`.
    pub estimate: Option<Estimate>,
}

impl<'a> Judgement<'a> {
    pub(super) fn unwatched(change: Change<'a>, outcome: Outcome) -> Self {
        let (spread, failing, accepted_by, advice, estimate) = Default::default();
        Self { change, outcome, is_watched: false, has_slipped: false, spread, failing, accepted_by, advice, estimate }
    }
}

/// Which movements fail.
#[derive(Clone, Copy, PartialEq)]
enum Watch {
    Against(Better),
    BothWays,
}

impl Watch {
    fn better(self) -> Option<Better> {
        match self {
            Self::Against(better) => Some(better),
            Self::BothWays => None,
        }
    }
}

impl Policy {
    pub fn looks_at_cases(&self) -> bool {
        self.case_tolerance.as_ref().is_none_or(CaseTolerance::is_on)
            || self.rules.iter().flat_map(|rule| &rule.case_tolerance).any(CaseTolerance::is_on)
    }

    /// A rule that matches nothing goes in `doubts` if it would have tightened the gate, and otherwise in `warnings`.
    pub(super) fn judge<'a>(
        &self,
        changes: Vec<Change<'a>>,
        cases: &Cases<'_>,
        warnings: &mut Vec<String>,
        doubts: &mut Vec<String>,
    ) -> Vec<Judgement<'a>> {
        let (mut matched, mut used) = (vec![false; self.rules.len()], vec![false; self.rules.len()]);
        let mut judgements = Vec::new();
        let mut repeats =
            cases.is_repeated().then(|| Repeats::new(changes.iter().map(|it| self.intervals(it, cases)).sum()));
        for change in changes {
            let selected: Vec<usize> = (0..self.rules.len()).filter(|at| self.rules[*at].selects(&change)).collect();
            let rules: Vec<&Rule> = selected.iter().map(|at| &self.rules[*at]).collect();
            let judgement = self.judge_number(change, &rules, cases, repeats.as_mut());
            warnings.extend(self.caveat(&judgement, &rules));
            for at in selected {
                matched[at] = true;
                used[at] |=
                    self.rules[at].ignore || judgement.is_watched || !matches!(judgement.outcome, Outcome::Unjudged);
            }
            judgements.push(judgement);
        }
        for (index, rule) in self.rules.iter().enumerate().filter(|(index, _)| !used[*index] && !self.is_for_history) {
            let what = if matched[index] { "only what is ignored or has no direction" } else { "no statistic" };
            let list = if rule.tightens() && !matched[index] { &mut *doubts } else { &mut *warnings };
            list.push(format!("{} matches {what}. `cargo stats show --format json` lists the keys", rule.origin));
        }
        judgements
    }

    /// How many confidence intervals this number is judged by.
    fn intervals(&self, change: &Change<'_>, cases: &Cases<'_>) -> usize {
        let rules: Vec<_> = self.rules.iter().filter(|rule| rule.selects(change)).collect();
        let is_watched = !rules.iter().any(|rule| rule.ignore)
            && matches!(self.watch_both_sides(change, &rules), Ok((Some(_), None)));
        // A lone input is the total.
        let inputs = self.case_tolerance(&rules).map(|_| cases.pairs.len()).filter(|count| *count > 1);
        if is_watched && is_sampled(change, cases) { 1 + inputs.unwrap_or(0) } else { 0 }
    }

    fn judge_number<'a>(
        &self,
        mut change: Change<'a>,
        rules: &[&Rule],
        cases: &Cases<'_>,
        repeats: Option<&mut Repeats>,
    ) -> Judgement<'a> {
        let unwatched = Judgement::unwatched;
        if rules.iter().any(|rule| rule.ignore) {
            return unwatched(change, Outcome::Unjudged);
        }
        let watched = blind_spot(&change, rules).map_or_else(|| self.watch_both_sides(&change, rules), Err);
        // To declare it noisy is a fault of its own, which can be accepted.
        let is_judged = matches!(watched, Ok((Some(_), None))) || rules.iter().any(|rule| rule.has_limit());
        if is_judged
            && !may_vary(&change)
            && let Some(doubt) = repeats::unsteady(&change, cases)
        {
            return unwatched(change, Outcome::Doubtful(doubt));
        }
        let (watch, redeclaration) = match watched {
            Ok((None, _)) if has_other_unit(&change) && rules.iter().any(|rule| rule.has_limit()) => {
                (Watch::BothWays, Some(Redeclaration::OtherUnit))
            }
            Ok((None, _)) => {
                let outcome = limits(&change, rules);
                return unwatched(change, outcome);
            }
            Ok((Some(watch), redeclaration)) => (watch, redeclaration),
            Err(doubt) => return unwatched(change, Outcome::Doubtful(doubt)),
        };
        let better = watch.better();
        if let Some(better) = better {
            (change.direction, change.is_main) = (Direction::Stated(better), true);
        }

        // Each outermost case is judged as the total is, so that a gain in one cannot hide a loss in another.
        let lines: Vec<_> = self.accepted.iter().filter(|line| line.is_for(&change)).collect();
        let is_on_both = change.base != Reading::Undeclared && change.new != Reading::Undeclared;
        let (tolerance, case_tolerance, zero) =
            (self.tolerance(rules), self.case_tolerance(rules), &Tolerance::default());
        if let Some(repeats) = repeats.filter(|_| redeclaration.is_none() && is_sampled(&change, cases)) {
            return match repeats.judge(&change, &Demand { better, tolerance, case_tolerance, lines }, cases) {
                Ok(it) => Judgement { outcome: gravest([limits(&change, rules), it.outcome]), ..it },
                Err(doubt) => unwatched(change, Outcome::Doubtful(doubt)),
            };
        }
        let spread =
            (is_on_both && (case_tolerance.is_some() || !lines.is_empty())).then(|| cases.spread(&change)).flatten();
        let excess = Excess::new(&change, better, cases, spread.as_ref(), lines);
        let verdict = |fault, is_accepted| if is_accepted { Outcome::Accepted(fault) } else { Outcome::Fails(fault) };
        let in_total = |tolerance| match movement(&change, watch, tolerance) {
            Outcome::Fails(fault) => verdict(fault, excess.accepts_total(tolerance)),
            outcome => outcome,
        };
        let beyond = case_tolerance.map(|it| excess.cases_beyond(it)).unwrap_or_default();
        let failing: Vec<_> = beyond.iter().copied().filter(|it| !excess.accepts_case(it)).collect();
        let in_cases = case_tolerance.filter(|_| !beyond.is_empty()).map(|tolerance| {
            let count = if failing.is_empty() { beyond.len() } else { failing.len() };
            verdict(Fault::Cases(count, better, tolerance.clone()), failing.is_empty())
        });
        let declared = redeclaration.map(|it| verdict(Fault::Redeclared(it), excess.accepts_anything()));

        let (total, strict_total) = (in_total(tolerance), in_total(zero));
        let fails = |outcome: &Outcome| matches!(outcome, Outcome::Fails(_));
        let advice = if declared.as_ref().is_some_and(fails) || fails(&total) && !is_on_both {
            let at_once = Acceptance { key: Some(change.statistic.key.clone()), case: None, amount: None };
            Some(Advice { by_case: Vec::new(), at_once })
        } else {
            (fails(&total) || !failing.is_empty()).then(|| excess.advice(&failing, fails(&total).then_some(tolerance)))
        };
        let has_slipped = fails(&strict_total)
            || case_tolerance.is_some() && excess.cases_beyond(zero).iter().any(|it| !excess.accepts_case(it));
        let used =
            excess.lines_in_use(declared.is_some() || matches!(strict_total, Outcome::Fails(_) | Outcome::Accepted(_)));
        let accepted_by = used.iter().map(ToString::to_string).collect();
        // Of two faults, the first is named. Nothing lifts a limit, so that comes before all.
        let outcome = gravest([Some(limits(&change, rules)), declared, Some(total), in_cases].into_iter().flatten());
        let failing = failing.into_iter().copied().collect();
        Judgement {
            outcome,
            is_watched: true,
            has_slipped,
            spread,
            failing,
            accepted_by,
            advice,
            estimate: None,
            change,
        }
    }

    /// A warning about a number that passes, if it may not mean what it seems to.
    fn caveat(&self, Judgement { change, outcome, is_watched, .. }: &Judgement<'_>, rules: &[&Rule]) -> Option<String> {
        let (has_moved_and_holds, tolerance) =
            (matches!(outcome, Outcome::Holds) && change.status() != Status::Same, self.tolerance(rules));
        let key = || change.key();
        if matches!(outcome, Outcome::Unjudged) && *is_watched && change.status() == Status::GainedData {
            Some(format!("`{}` has no data in the base, so it is not judged", key()))
        } else if matches!(outcome, Outcome::Unjudged)
            && *is_watched
            && change.is_unsaved.base
            && change.better().is_some()
        {
            Some(format!(
                "`{}` is not in the baseline, so it is not judged until that is saved again",
                change.statistic.key
            ))
        } else if has_moved_and_holds && change.new == Reading::Absent {
            Some(format!("`{}` is absent and counts as 0, but it may have been renamed or removed", key()))
        } else if has_moved_and_holds && *is_watched && change.scale() == Scale::Quotient && tolerance.spans_any_ratio()
        {
            Some(format!(
                "a tolerance of {tolerance} lets the ratio `{}` go from 100% to 0%. One percentage point is 0.01",
                key()
            ))
        } else {
            None
        }
    }

    fn tolerance<'a>(&'a self, rules: &[&'a Rule]) -> &'a Tolerance {
        rules.iter().rev().find_map(|rule| rule.tolerance.as_ref()).unwrap_or(&self.tolerance)
    }

    /// `None` if cases are not judged.
    fn case_tolerance<'a>(&'a self, rules: &[&'a Rule]) -> Option<&'a Tolerance> {
        match rules.iter().rev().find_map(|rule| rule.case_tolerance.as_ref()).or(self.case_tolerance.as_ref()) {
            Some(CaseTolerance::Off) => None,
            Some(CaseTolerance::On(tolerance)) => Some(tolerance),
            None => Some(self.tolerance(rules)),
        }
    }

    /// A change cannot excuse itself: what the base's declaration watched is watched, and to declare otherwise is a fault.
    fn watch_both_sides(
        &self,
        change: &Change<'_>,
        rules: &[&Rule],
    ) -> Result<(Option<Watch>, Option<Redeclaration>), String> {
        let Some(Sides { base, new }) = change.declarations.both() else {
            return Ok((self.watch(change, rules, change.direction, change.is_noisy)?, None));
        };
        let now = self.watch(change, rules, new.direction, new.noisy)?;
        // The change may be what mends a conflict in the base.
        let Ok(Some(before)) = self.watch(change, rules, base.direction, base.noisy) else {
            return Ok((self.watch(change, rules, new.direction, change.is_noisy)?, None));
        };
        let redeclaration = match now {
            Some(now) if now == before => has_other_unit(change).then_some(Redeclaration::OtherUnit),
            Some(_) | None if new.noisy && !base.noisy => Some(Redeclaration::Noisy),
            // It is now watched both ways, or its jitter one way.
            Some(Watch::BothWays) => None,
            Some(Watch::Against(_)) => Some(Redeclaration::OtherDirection),
            None => Some(Redeclaration::NoDirection),
        };
        Ok((Some(before), redeclaration))
    }

    /// Flags come before the rules file, and that before what is declared.
    fn watch(
        &self,
        change: &Change<'_>,
        rules: &[&Rule],
        declared: Direction,
        is_noisy: bool,
    ) -> Result<Option<Watch>, String> {
        let has_flag = rules.iter().any(|rule| rule.is_flag);
        let mut stating = rules.iter().filter(|rule| rule.better.is_some() && rule.is_flag == has_flag);
        let first = stating.next();
        if let (Some(first), Some(other)) = (first, stating.find(|rule| rule.better != first.and_then(|it| it.better)))
        {
            let (key, first, other) = (change.key(), &first.origin, &other.origin);
            return Err(format!("`{key}` has conflicting directions, from {first} and {other}: narrow one of them"));
        }
        if self.is_exact && !is_noisy {
            return Ok(Some(Watch::BothWays));
        }
        if let Some(better) = first.and_then(|rule| rule.better) {
            return Ok(Some(Watch::Against(better)));
        }
        // A limit on a noisy statistic does not ask for its jitter to be judged.
        let allows_jitter =
            |rule: &&Rule| rule.tolerance.is_some() || rule.case_tolerance.as_ref().is_some_and(CaseTolerance::is_on);
        if !change.is_main || is_noisy && !rules.iter().any(allows_jitter) {
            return Ok(None);
        }
        match declared {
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

fn may_vary(change: &Change<'_>) -> bool {
    change.is_noisy || change.statistic.origin != Origin::Declared
}

/// Whether the runs of `--repeat` are samples of this number. If it has no declaration, only they can tell.
fn is_sampled(change: &Change<'_>, cases: &Cases<'_>) -> bool {
    let is_declared_noisy = change.declarations.into_iter().flatten().any(|it| it.noisy) && !change.is_past_cap();
    change.difference().is_some() && may_vary(change) && (is_declared_noisy || cases.varying(change).next().is_some())
}

/// Why a rule cannot be applied to this number, if it cannot.
fn blind_spot(change: &Change<'_>, rules: &[&Rule]) -> Option<String> {
    let key = &change.statistic.key;
    rules.iter().find_map(|rule| {
        let origin = &rule.origin;
        if change.may_be_short && (rule.has_limit() || rule.tightens() && !rule.pattern.is_match(key)) {
            Some(format!("`{key}` has more keys than fit, so {origin} cannot tell the count of one. Use fewer keys"))
        } else if change.is_unsaved.base && rule.better.is_some() && change.is_noisy {
            Some(format!(
                "{origin} judges `{key}`, but a baseline has nothing noisy. Compare with a revision or a record"
            ))
        } else if change.is_unsaved.base && rule.better.is_some() {
            Some(format!("{origin} judges `{key}`, which is not in the baseline. Save that again, with the same flags"))
        } else {
            None
        }
    })
}

fn has_other_unit(change: &Change<'_>) -> bool {
    fn unit<'a>(it: &'a Declaration<'_>) -> impl Eq + 'a {
        (it.unit, Some(&it.description).filter(|unit| it.origin == Origin::Plain && **unit != it.name))
    }
    change.declarations.both().is_some_and(|it| unit(it.base) != unit(it.new))
}

/// The first of the outcomes that weigh most.
fn gravest(outcomes: impl IntoIterator<Item = Outcome>) -> Outcome {
    let rank = |outcome: &Outcome| match outcome {
        Outcome::Doubtful(_) => 0,
        Outcome::Fails(_) => 1,
        Outcome::Accepted(_) => 2,
        Outcome::Holds => 3,
        Outcome::Unjudged => 4,
    };
    outcomes.into_iter().min_by_key(rank).unwrap_or(Outcome::Unjudged)
}

fn movement(change: &Change<'_>, watch: Watch, tolerance: &Tolerance) -> Outcome {
    let (better, is_strict) = (watch.better(), watch == Watch::BothWays && tolerance.is_zero());
    let moved = || Outcome::Fails(Fault::Moved(better, tolerance.clone()));
    let is_blank = change.new == Reading::NoData || change.new.number().is_some_and(|it| it.is_zero());
    let is_allowed = || {
        Sides { base: change.base.number(), new: change.new.number() }.both().is_some_and(|it| tolerance.allows(&it))
    };
    match (change.status(), better.and_then(|better| change.is_improvement(better))) {
        (Status::Same, _) | (_, Some(true)) => Outcome::Holds,
        (Status::Gone, _) => Outcome::Fails(Fault::Gone),
        (Status::Rose | Status::Fell, _) if is_allowed() => Outcome::Holds,
        (Status::Rose | Status::Fell, _) | (Status::GainedData, Some(false)) => moved(),
        (Status::LostData, _) => Outcome::Fails(Fault::LostData),
        (Status::New, _) if better.is_some() || is_blank => Outcome::Unjudged,
        // A ratio that was of nothing.
        (Status::GainedData, None) if better.is_some() => Outcome::Unjudged,
        (Status::New | Status::GainedData, _) => Outcome::Fails(Fault::Appeared),
        (Status::Differs, _) if is_strict => moved(),
        (Status::Differs, _) if change.is_main => unknown_kind(change),
        // Buckets, whose count, sum and extremes are the same.
        (Status::Differs, _) => Outcome::Unjudged,
    }
}

fn limits(change: &Change<'_>, rules: &[&Rule]) -> Outcome {
    let check = |limit: &Number, beyond: Ordering, fault: fn(Number, String) -> Fault, rule: &Rule| {
        let order = match &change.whole_new {
            Reading::Number(value) => value.cmp(limit),
            Reading::Absent => Number::zero().cmp(limit),
            Reading::NoData => change.order_of_no_data().unwrap_or(Ordering::Less),
            Reading::Undeclared => return Outcome::Fails(Fault::GoneFrom(rule.origin.clone())),
            Reading::Opaque(_) if change.is_main => return unknown_kind(change),
            Reading::Opaque(_) => return Outcome::Unjudged,
        };
        if order == beyond { Outcome::Fails(fault(limit.clone(), rule.origin.clone())) } else { Outcome::Holds }
    };
    gravest(rules.iter().flat_map(|rule| {
        let min = rule.min.iter().map(|min| check(min, Ordering::Less, Fault::Below, rule));
        min.chain(rule.max.iter().map(|max| check(max, Ordering::Greater, Fault::Above, rule)))
    }))
}

fn unknown_kind(change: &Change<'_>) -> Outcome {
    let (key, kind) = (change.key(), change.statistic.kind());
    Outcome::Doubtful(format!("`{key}` is of the unknown kind `{kind}`: update cargo-stats, or ignore it in a rule"))
}
