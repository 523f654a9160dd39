//! Which numbers to show.

use regex::Regex;
use stats_runtime::value::Value;
use stats_runtime::{__tooling as tooling, Statistic};

use crate::compare::is_flat;

#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    pub pattern: Option<&'a Regex>,
    /// Only what never fired.
    pub unhit: bool,
    /// Whether the input lists every declared statistic.
    pub is_complete: bool,
}

impl Filter<'_> {
    /// The pattern may match the statistic's key, or the number's own.
    pub fn matches(self, statistic: Statistic<'_>, flat_key: &str) -> bool {
        self.pattern.is_none_or(|pattern| pattern.is_match(flat_key) || pattern.is_match(&statistic.key()))
    }

    pub fn matches_any(self, statistic: Statistic<'_>) -> bool {
        self.matches(statistic, &statistic.key())
            || tooling::parts(statistic).any(|(key, _)| self.matches(statistic, &key))
    }

    /// Each key of a keyed statistic fires on its own.
    pub fn keeps(self, statistic: Statistic<'_>, flat_key: &str, part: &tooling::Part<'_>) -> bool {
        let is_unhit = || match statistic.value() {
            Value::Keyed(_) => !part.has_data,
            _ => self.never_fired(statistic),
        };
        self.matches(statistic, flat_key) && (!self.unhit || is_unhit())
    }

    pub fn keeps_any(self, statistic: Statistic<'_>) -> bool {
        self.matches(statistic, &statistic.key()) && (!self.unhit || self.never_fired(statistic))
            || tooling::parts(statistic).any(|(key, part)| self.keeps(statistic, &key, &part))
    }

    /// A zero that one of LLVM's reports spells out, as for a timer, is a result.
    pub fn never_fired(self, statistic: Statistic<'_>) -> bool {
        tooling::is_blank(statistic.value()) && (self.is_complete || !is_flat(statistic))
    }
}
