//! Decides what is asked of one number: which way it may not move, how far, and within which limits.

use std::sync::LazyLock;

use stats_runtime::Better;

use super::acceptance::Acceptance;
use super::judgement::Redeclaration;
use super::pairing::cases::PairedCases;
use super::pairing::{Change, SideValue, Sides, runs};
use super::policy::Policy;
use super::rules::Rule;
use super::tolerance::{CaseTolerance, Tolerance};
use crate::dataset::{Direction, Origin, unit_of};

static ZERO: LazyLock<Tolerance> = LazyLock::new(Tolerance::default);
/// Almost any edit moves a count of instructions a little, through the layout of the code and of its data.
static ONE_PERCENT: LazyLock<Tolerance> = LazyLock::new(|| "1%".parse().expect("it is a tolerance"));

pub struct Demand<'a> {
    /// The rules that select the number. It is empty if one of them ignores the number.
    pub rules: Vec<&'a Rule>,
    /// `None` if it may move freely.
    pub watch: Option<Watch>,
    pub redeclaration: Option<Redeclaration>,
    pub tolerance: &'a Tolerance,
    /// `None` if cases are not judged.
    pub case_tolerance: Option<&'a Tolerance>,
    /// The lines that accept a loss in it.
    pub lines: Vec<&'a Acceptance>,
}

/// Which movements fail.
#[derive(Clone, Copy, PartialEq)]
pub enum Watch {
    Against(Better),
    BothWays,
}

impl<'a> Demand<'a> {
    /// `rules` are those that select the number. The error says which directions conflict.
    pub fn new(
        policy: &'a Policy,
        rules: Vec<&'a Rule>,
        change: &Change<'_>,
        cases: &PairedCases<'_>,
    ) -> Result<Self, String> {
        let given = rules.iter().rev().find_map(|rule| rule.tolerance.as_ref()).or(policy.tolerance.as_ref());
        let tolerance = given.unwrap_or(if change.statistic.is_instructions() { &ONE_PERCENT } else { &ZERO });
        let of_rules = rules.iter().rev().find_map(|rule| rule.case_tolerance.as_ref());
        let case_tolerance = match of_rules.or(policy.case_tolerance.as_ref()) {
            Some(CaseTolerance::Off) => None,
            Some(CaseTolerance::On(tolerance)) => Some(tolerance),
            None => Some(tolerance),
        };
        let mut demand = Self { rules, watch: None, redeclaration: None, tolerance, case_tolerance, lines: Vec::new() };
        // A baseline holds nothing that `--instructions` measures, so those numbers are neither new nor gone.
        let is_missing_from_baselines = change.statistic.is_measured() && change.is_unsaved.into_iter().any(|it| it);
        let is_judged_by_baseline = policy.is_for_instructions_only && !change.statistic.is_instructions();
        if demand.rules.iter().any(|rule| rule.ignore)
            || is_judged_by_baseline
            || is_missing_from_baselines && !demand.has_limit()
        {
            demand.rules.clear();
            return Ok(demand);
        }
        let watcher =
            WatchResolver { is_exact: policy.is_exact, rules: &demand.rules, change, jitters: jitters(change, cases) };
        (demand.watch, demand.redeclaration) = watcher.on_both_sides()?;
        // A `min` or `max` was written for the old unit, so a change of unit fails even if the number has no direction.
        if demand.watch.is_none() && demand.has_limit() && has_other_unit(change) {
            demand.watch = Some(Watch::BothWays);
            demand.redeclaration = Some(Redeclaration::OtherUnit);
        }
        demand.lines = policy.accepted.iter().filter(|line| line.is_for(change)).collect();
        Ok(demand)
    }

    /// `None` if both ways are wrong, or neither is.
    pub fn better(&self) -> Option<Better> {
        match self.watch? {
            Watch::Against(better) => Some(better),
            Watch::BothWays => None,
        }
    }

    pub fn has_limit(&self) -> bool {
        self.rules.iter().any(|rule| rule.has_limit())
    }

    /// Whether the number's value affects the verdict. A redeclared number fails whatever its value is.
    pub fn needs_value(&self) -> bool {
        self.watch.is_some() && self.redeclaration.is_none() || self.has_limit()
    }

    /// The tolerance in one case, or `None` if that case is not judged alone. A table's summary row is always judged
    /// alone, since it is in no total.
    pub fn tolerance_in(&self, pair: usize, cases: &PairedCases<'_>) -> Option<&'a Tolerance> {
        self.case_tolerance.or_else(|| cases.is_summary(pair).then_some(self.tolerance))
    }
}

/// Whether a number from another tool is noisy, because its runs differ. The base decides, unless it lacks the number.
/// Otherwise a change could excuse itself by making the number vary.
fn jitters(change: &Change<'_>, cases: &PairedCases<'_>) -> bool {
    let varies = runs::varies(change, cases);
    change.statistic.origin != Origin::Declared && (varies.base || varies.new && change.base == SideValue::Undeclared)
}

/// Works out which movements of a number fail, from the flags, the rules and each side's declaration.
struct WatchResolver<'a> {
    is_exact: bool,
    rules: &'a [&'a Rule],
    change: &'a Change<'a>,
    jitters: bool,
}

impl WatchResolver<'_> {
    /// What to watch, and whether the declaration has changed in a way that fails.
    ///
    /// The base's declaration decides, so that a change cannot excuse itself. For example, a change that adds `noisy`
    /// to a judged counter is still judged, and fails as a redeclaration.
    fn on_both_sides(&self) -> Result<(Option<Watch>, Option<Redeclaration>), String> {
        let change = self.change;
        let Some(Sides { base, new }) = change.declarations.both() else {
            return Ok((self.watch(change.direction, change.is_noisy)?, None));
        };
        let now = self.watch(new.direction, new.noisy)?;
        // If the base watched nothing, the new side decides. It also decides if the base had conflicting directions, which
        // this change may be fixing.
        let Ok(Some(before)) = self.watch(base.direction, base.noisy) else {
            return Ok((self.watch(new.direction, change.is_noisy)?, None));
        };
        let redeclaration = match now {
            Some(now) if now == before => has_other_unit(change).then_some(Redeclaration::OtherUnit),
            Some(_) | None if new.noisy && !base.noisy => Some(Redeclaration::Noisy),
            // To watch both ways is stricter than before.
            Some(Watch::BothWays) => None,
            Some(Watch::Against(_)) => Some(Redeclaration::OtherDirection),
            None => Some(Redeclaration::NoDirection),
        };
        Ok((Some(before), redeclaration))
    }

    /// What to watch under one declaration. Flags override the rules file, which overrides the declaration.
    fn watch(&self, declared: Direction, is_declared_noisy: bool) -> Result<Option<Watch>, String> {
        let stated = self.stated_direction()?;
        let is_noisy = is_declared_noisy || self.jitters;
        if self.is_exact && !is_noisy {
            return Ok(Some(Watch::BothWays));
        }
        if let Some(better) = stated {
            return Ok(Some(Watch::Against(better)));
        }
        // A noisy number is watched only if a rule gives it a tolerance. A `min` or `max` alone is not enough.
        let allows_jitter =
            |rule: &&Rule| rule.tolerance.is_some() || rule.case_tolerance.as_ref().is_some_and(CaseTolerance::is_on);
        if !self.change.is_main || is_noisy && !self.rules.iter().any(allows_jitter) {
            return Ok(None);
        }
        match declared {
            Direction::Stated(better) => Ok(Some(Watch::Against(better))),
            Direction::Unstated => Ok(self.is_exact.then_some(Watch::BothWays)),
            Direction::Conflict => Err(format!(
                "`{}` has conflicting directions: it is declared both `better = higher` and `better = lower`. \
                 Choose with --higher or --lower",
                self.change.statistic.key
            )),
        }
    }

    /// The direction that the flags give, or else the rules file.
    fn stated_direction(&self) -> Result<Option<Better>, String> {
        let has_flag = self.rules.iter().any(|rule| rule.is_flag);
        let mut stating = self.rules.iter().filter(|rule| rule.better.is_some() && rule.is_flag == has_flag);
        let Some(first) = stating.next() else { return Ok(None) };
        match stating.find(|rule| rule.better != first.better) {
            None => Ok(first.better),
            Some(other) => Err(format!(
                "`{}` has conflicting directions, from {} and {}: narrow one of them",
                self.change.key(),
                first.origin,
                other.origin
            )),
        }
    }
}

fn has_other_unit(change: &Change<'_>) -> bool {
    change.declarations.both().is_some_and(|it| unit_of(it.base) != unit_of(it.new))
}
