//! Adds statistics up, in any order, in time that is in proportion to what is added.

use std::collections::BTreeSet;

use foldhash::HashMap;
use stats_runtime::__tooling::{self as tooling, Coverage, Declaration};
use stats_runtime::value::Value;

use super::Dataset;

#[derive(Default)]
pub struct Merger {
    pub coverage: Coverage,
    /// By group, name and kind.
    sums: HashMap<Box<[u8]>, Sum>,
    /// Room to spell one of those out.
    identity: Vec<u8>,
    saturated: BTreeSet<String>,
}

struct Sum {
    declaration: Declaration<'static>,
    /// Each is over twice as long as the next. To merge a few keys into many, again and again, would be quadratic.
    terms: Vec<Value>,
}

impl Merger {
    pub fn add(&mut self, declaration: &Declaration<'_>, mut value: Value) {
        self.identity.clear();
        for text in [&declaration.group, &declaration.name, tooling::kind(&value)] {
            self.identity.extend(text.as_bytes());
            // No text has this byte.
            self.identity.push(0xff);
        }
        let Some(sum) = self.sums.get_mut(&*self.identity) else {
            let sum = Sum { declaration: declaration.to_static(), terms: vec![value] };
            return drop(self.sums.insert(self.identity.as_slice().into(), sum));
        };
        if sum.declaration != *declaration {
            sum.declaration.merge(&declaration.to_static());
        }
        while let Some(mut term) = sum.terms.pop_if(|term| tooling::length(term) <= 2 * tooling::length(&value)) {
            self.saturated.extend(add(&mut term, &value, declaration));
            value = term;
        }
        sum.terms.push(value);
    }

    pub fn merge(&mut self, other: Self) {
        self.coverage.merge(other.coverage);
        self.saturated.extend(other.saturated);
        for Sum { declaration, terms } in other.sums.into_values() {
            terms.into_iter().for_each(|term| self.add(&declaration, term));
        }
    }

    /// Also returns the keys whose sums stop at the limit of their kind.
    pub fn finish(mut self) -> (Dataset, BTreeSet<String>) {
        let entries = self.sums.into_values().filter_map(|Sum { declaration, mut terms }| {
            let mut total = terms.pop()?;
            self.saturated.extend(terms.iter().filter_map(|term| add(&mut total, term, &declaration)));
            Some((declaration, total))
        });
        (Dataset::new(entries.collect(), self.coverage), self.saturated)
    }
}

/// Returns the key if the sum saturated.
fn add(sum: &mut Value, term: &Value, declaration: &Declaration<'_>) -> Option<String> {
    (!tooling::merge(sum, term)).then(|| format!("{}.{}", declaration.group, declaration.name))
}
