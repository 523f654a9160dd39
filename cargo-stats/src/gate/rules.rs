//! A rule: which numbers it selects, and what it asks of them. It comes from a flag or from a rules file.

use regex::Regex;
use stats_runtime::Better;

use super::pairing::Change;
use super::{CaseTolerance, Tolerance};
use crate::dataset::Statistic;
use crate::dataset::number::Number;

#[derive(Clone)]
pub struct Rule {
    /// The flag or the line that it comes from.
    pub origin: String,
    pub is_flag: bool,
    /// It is for several comparisons, so it need not match anything in each.
    pub is_shared: bool,
    pub pattern: Regex,
    pub better: Option<Better>,
    pub tolerance: Option<Tolerance>,
    pub case_tolerance: Option<CaseTolerance>,
    pub min: Option<Number>,
    pub max: Option<Number>,
    pub ignore: bool,
}

impl Rule {
    pub fn flag(flag: &str, pattern: &Regex, better: Better) -> Self {
        let origin = format!("{flag} '{pattern}'");
        let pattern = pattern.clone();
        let better = Some(better);
        Self {
            origin,
            is_flag: true,
            is_shared: false,
            pattern,
            better,
            tolerance: None,
            case_tolerance: None,
            min: None,
            max: None,
            ignore: false,
        }
    }

    /// Whether the rule applies to a number.
    ///
    /// A rule that tightens the gate and matches a statistic's key selects only its main number, such as a timer's
    /// `total_ns`. To select `calls`, the pattern must match `KEY.calls` and not `KEY`.
    pub fn selects(&self, change: &Change<'_>) -> bool {
        if self.pattern.is_match(&change.statistic.key) {
            change.is_main || !self.tightens()
        } else {
            self.pattern.is_match(&change.key())
        }
    }

    /// Whether it matches a statistic's key, or that of one of its numbers.
    pub fn matches(&self, statistic: &Statistic) -> bool {
        self.pattern.is_match(&statistic.key) || statistic.parts().any(|part| self.pattern.is_match(&part.key))
    }

    /// Whether the rule can make a number fail. One that only ignores or gives a tolerance cannot.
    pub fn tightens(&self) -> bool {
        self.better.is_some() || self.has_limit()
    }

    pub fn has_limit(&self) -> bool {
        self.min.is_some() || self.max.is_some()
    }
}
