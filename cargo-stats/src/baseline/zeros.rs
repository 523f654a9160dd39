//! LLVM's reports and keyed statistics leave out zeros. A rule for a number that has fallen to zero would then match
//! nothing, as a misspelled one does. So a baseline remembers such numbers, and the rule goes on guarding them.

use std::collections::BTreeSet;

use stats_runtime::value::Value;

use crate::dataset::{Dataset, Origin, Statistic};
use crate::gate::Policy;

/// The keys that the saved file knows and the run has left out, if a rule has nothing else to match.
pub fn still_named(saved: &Dataset, run: &Dataset, policy: &Policy) -> BTreeSet<String> {
    let leaves_out_zeros = |it: &&Statistic| match it.origin {
        Origin::LlvmJson | Origin::LlvmText => run.totals.iter().any(|ours| ours.origin == it.origin),
        _ => matches!(it.value, Value::Keyed(_)) && run.column_of(it).is_some(),
    };
    let idle: Vec<_> =
        policy.rules.iter().filter(|rule| rule.tightens() && !run.totals.iter().any(|it| rule.matches(it))).collect();
    let statistics = saved.totals.iter().filter(|_| !idle.is_empty()).filter(leaves_out_zeros);
    let known = statistics.flat_map(Statistic::parts).map(|part| part.key).chain(saved.notes.at_zero.iter().cloned());
    known.filter(|key| idle.iter().any(|rule| rule.pattern.is_match(key))).collect()
}
