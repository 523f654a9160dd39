//! LLVM's reports and keyed statistics leave out zeros. A rule for a number that has fallen to zero would then match
//! nothing, as a misspelled rule does. A rule for several numbers would skip the missing number in silence. So a baseline
//! remembers such numbers, and the rule goes on guarding them.

use std::collections::BTreeSet;

use stats_runtime::value::Value;

use crate::dataset::{Dataset, Statistic};
use crate::gate::Policy;
use crate::gate::rules::Rule;

/// The keys that the saved file knows and the run has left out, if a rule needs them: it sets a `min` for them, or has
/// nothing else to match.
pub fn still_named(saved: &Dataset, run: &Dataset, policy: &Policy) -> BTreeSet<String> {
    let keyed =
        |rule: &Rule| run.totals.iter().any(|it| matches!(it.value, Value::Keyed(_)) && rule.pattern.is_match(&it.key));
    // A limit on a whole keyed statistic is for the labels that it has, and those come and go.
    let is_needy = |rule: &&Rule| {
        rule.min.is_some() && !keyed(rule) || rule.tightens() && !run.totals.iter().any(|it| rule.matches(it))
    };
    let needy: Vec<_> = policy.rules.iter().filter(is_needy).collect();
    if needy.is_empty() {
        return BTreeSet::new();
    }
    let keys_of = |run: &Dataset| -> BTreeSet<_> {
        let statistics = run.totals.iter().filter(|it| it.is_llvms() || matches!(it.value, Value::Keyed(_)));
        statistics.flat_map(Statistic::parts).map(|part| part.key).collect()
    };
    let mut named = &(&keys_of(saved) | &saved.notes.at_zero) - &keys_of(run);
    named.retain(|key| needy.iter().any(|rule| rule.pattern.is_match(key)));
    if named.is_empty() {
        return named;
    }
    // A key whose whole statistic or format is gone has not fallen to zero.
    let mut totals = run.without_case_values();
    totals.add_zeros(&named);
    totals.totals.iter().flat_map(Statistic::parts).map(|part| part.key).filter(|key| named.contains(key)).collect()
}
