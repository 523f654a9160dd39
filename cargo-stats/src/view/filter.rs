//! Which numbers to show.

use regex::Regex;
use stats_runtime::value::Value;

use crate::dataset::{Statistic, StatisticPart};

#[derive(Clone, Copy, Default)]
pub struct NumberFilter<'a> {
    pub pattern: Option<&'a Regex>,
    /// Only what never fired.
    pub unhit: bool,
}

impl NumberFilter<'_> {
    /// The pattern may match the statistic's key, or the number's own.
    pub fn matches(self, statistic: &Statistic, flat_key: &str) -> bool {
        self.pattern.is_none_or(|pattern| pattern.is_match(flat_key) || pattern.is_match(&statistic.key))
    }

    pub fn matches_any(self, statistic: &Statistic) -> bool {
        self.matches(statistic, &statistic.key) || statistic.parts().any(|part| self.matches(statistic, &part.key))
    }

    /// Each key of a keyed statistic fires on its own.
    pub fn keeps(self, statistic: &Statistic, part: &StatisticPart<'_>) -> bool {
        let is_unhit = || if let Value::Keyed(_) = statistic.value { !part.has_data } else { statistic.never_fired() };
        self.matches(statistic, &part.key) && (!self.unhit || is_unhit())
    }

    pub fn keeps_any(self, statistic: &Statistic) -> bool {
        self.matches(statistic, &statistic.key) && (!self.unhit || statistic.never_fired())
            || statistic.parts().any(|part| self.keeps(statistic, &part))
    }
}
