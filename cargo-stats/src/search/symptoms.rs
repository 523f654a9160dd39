//! What fails a gate, in a form that can be looked for at another commit.
//!
//! A search for any failure would stop at a loss that a later commit has undone.

use std::collections::{BTreeMap, BTreeSet};

use crate::gate::{Assessment, Outcome, Policy, is_failure};

pub struct Symptoms {
    /// The key of each number that fails, with the cases in which it does. With none, only its total fails.
    numbers: BTreeMap<String, BTreeSet<String>>,
    /// The inputs that fail by themselves, such as by being gone.
    inputs: BTreeSet<String>,
}

impl Symptoms {
    pub fn of(assessment: &Assessment<'_>, policy: &Policy) -> Self {
        let mut numbers = BTreeMap::new();
        for judgement in assessment.judgements.iter().filter(|it| matches!(it.outcome, Outcome::Fails(_))) {
            let cases = judgement.failing.iter().map(|it| assessment.cases.name(it.pair).to_owned());
            numbers.insert(judgement.change.key(), cases.collect());
        }
        let inputs = assessment.pieces.iter().filter(|piece| is_failure(policy, piece));
        Self { numbers, inputs: inputs.map(|piece| piece.name.clone()).collect() }
    }

    /// Whether the others include at least one of these.
    pub fn are_among(&self, others: &Self) -> bool {
        let is_shared = |(key, cases): (&String, &BTreeSet<String>)| {
            others.numbers.get(key).is_some_and(|theirs| cases.is_empty() || !cases.is_disjoint(theirs))
        };
        self.numbers.iter().any(is_shared) || !self.inputs.is_disjoint(&others.inputs)
    }
}
