//! What the user asks of the gate: flags, rules and accepted losses.

use super::acceptance::Acceptance;
use super::rules::Rule;
use super::tolerance::{CaseTolerance, Tolerance};
use crate::input::merges::Merges;

#[derive(Clone)]
pub struct Policy {
    pub rules: Vec<Rule>,
    /// Where no rule gives one. The default is 0, but 1% for instructions.
    pub tolerance: Option<Tolerance>,
    /// Where no rule gives one. The default is the total's.
    pub case_tolerance: Option<CaseTolerance>,
    pub is_exact: bool,
    pub allows_lost: bool,
    pub accepted: Vec<Acceptance>,
    /// What `--max`, `--min` and `--sum` say of the numbers that have no kind.
    pub merges: Merges,
    /// The sides are from before the last commit of a range, so a rule may be for a statistic that is yet to come.
    pub is_for_history: bool,
}

impl Policy {
    pub fn looks_at_cases(&self) -> bool {
        self.case_tolerance.as_ref().is_none_or(CaseTolerance::is_on)
            || self.rules.iter().flat_map(|rule| &rule.case_tolerance).any(CaseTolerance::is_on)
    }
}
