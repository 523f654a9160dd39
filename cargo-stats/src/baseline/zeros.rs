//! LLVM's reports and keyed statistics leave out zeros. A rule for a number that has fallen to zero would then match
//! nothing, as a misspelled one does. So a baseline remembers such numbers, and the rule goes on guarding them.

use std::collections::BTreeSet;

use stats_runtime::value::Value;

use crate::dataset::{Dataset, Statistic};
use crate::gate::Policy;

pub fn are_left_out_of(statistic: &Statistic) -> bool {
    statistic.is_llvms() || matches!(statistic.value, Value::Keyed(_))
}

/// The keys that the saved file knows and the run has left out, if a rule has nothing else to match.
pub fn still_named(saved: &Dataset, run: &Dataset, policy: &Policy) -> BTreeSet<String> {
    let idle: Vec<_> =
        policy.rules.iter().filter(|rule| rule.tightens() && !run.totals.iter().any(|it| rule.matches(it))).collect();
    let statistics = saved.totals.iter().filter(|_| !idle.is_empty()).filter(|it| are_left_out_of(it));
    let known = statistics.flat_map(Statistic::parts).map(|part| part.key).chain(saved.notes.at_zero.iter().cloned());
    let named: BTreeSet<_> = known.filter(|key| idle.iter().any(|rule| rule.pattern.is_match(key))).collect();
    if named.is_empty() {
        return named;
    }
    // A key whose whole statistic or format is gone has not fallen to zero.
    let mut totals = run.without_case_values();
    totals.add_zeros(&named);
    totals.totals.iter().flat_map(Statistic::parts).map(|part| part.key).filter(|key| named.contains(key)).collect()
}
