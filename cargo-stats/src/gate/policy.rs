//! What the user asks of the gate: flags, rules and accepted losses.

use super::acceptance::Acceptance;
use super::rules::Rule;
use super::tolerance::{CaseTolerance, Tolerance};
use crate::dataset::Statistic;
use crate::input::merges::Merges;

#[derive(Clone, Default)]
pub struct Policy {
    pub rules: Vec<Rule>,
    /// The tolerance where no rule gives one. The default is 0, or 1% for instructions.
    pub tolerance: Option<Tolerance>,
    /// The tolerance in each case, where no rule gives one. The default is the same as for the total.
    pub case_tolerance: Option<CaseTolerance>,
    pub is_exact: bool,
    pub allows_lost: bool,
    /// The gate may pass although every input failed in the base.
    pub allows_empty_base: bool,
    pub accepted: Vec<Acceptance>,
    /// The name of the workload that is judged, if it is one of `.config/stats.toml`.
    pub workload: Option<String>,
    /// The lines that we suggest must then name this workload, or they would accept a loss in the others too.
    pub has_other_workloads: bool,
    /// What `--max`, `--min` and `--sum` say of the numbers that have no kind.
    pub merges: Merges,
    /// Both sides are old commits, as in `log`. A rule that matches nothing is fine, since its statistic may have been
    /// added later.
    pub is_for_history: bool,
    /// The gate fails if the baseline lacks a gain, a statistic or an input. See `Lag`.
    pub needs_current_base: bool,
    /// Only instructions are judged here. Another comparison, with a baseline, judges the rest.
    pub is_for_instructions_only: bool,
    /// `--no-instructions` was given, so a rule for the instructions need not match anything.
    pub skips_instructions: bool,
}

impl Policy {
    /// The same policy with these lines in place of its own, apart from those that name another workload.
    pub fn accepting(&self, lines: impl IntoIterator<Item = Acceptance>) -> Self {
        let is_ours = |line: &Acceptance| line.workload.is_none() || line.workload == self.workload;
        Self { accepted: lines.into_iter().filter(is_ours).collect(), ..self.clone() }
    }

    /// For a comparison that gives no verdict: the same directions and tolerances, with no limit and nothing accepted.
    pub fn for_showing(&self) -> Self {
        Self {
            rules: self.rules.iter().map(|rule| Rule { min: None, max: None, ..rule.clone() }).collect(),
            tolerance: self.tolerance.clone(),
            case_tolerance: self.case_tolerance.clone(),
            merges: self.merges.clone(),
            allows_lost: true,
            is_for_history: true,
            ..Self::default()
        }
    }

    /// As `for_showing`, but with no tolerances and nothing ignored, so that every difference between two saved files
    /// shows.
    pub fn for_saved_changes(&self) -> Self {
        let mut policy = Self { tolerance: None, case_tolerance: None, ..self.for_showing() };
        policy.rules.retain(|rule| rule.better.is_some());
        for rule in &mut policy.rules {
            rule.tolerance = None;
            rule.case_tolerance = None;
        }
        policy
    }

    /// Whether a statistic with a new name is judged as strictly as it would be with the old.
    pub fn follows_rename(&self, old: &Statistic, new: &Statistic) -> bool {
        self.rules.iter().all(|rule| match (rule.matches(old), rule.matches(new)) {
            (true, false) => !rule.tightens(),
            (false, true) => !rule.ignore,
            _ => true,
        })
    }

    /// Whether `--accept '*'` was given, which lets any input come or go.
    pub fn accepts_any_input(&self) -> bool {
        self.accepted.iter().any(|line| line.key.is_none() && line.case.is_none())
    }

    pub fn looks_at_cases(&self) -> bool {
        self.case_tolerance.as_ref().is_none_or(CaseTolerance::is_on)
            || self.rules.iter().flat_map(|rule| &rule.case_tolerance).any(CaseTolerance::is_on)
    }
}
