//! The lines that would accept all that a gate found, kept few.

use std::collections::BTreeMap;

use super::account::is_failure;
use super::pairing::pieces::Piece;
use super::{Acceptance, Judgement, Policy};
use crate::dataset::number::Number;

/// Past this many, lines are joined: first those of one number, and then those of one statistic.
const MOST_LINES: usize = 10;

pub fn lines(policy: &Policy, pieces: &[Piece], judgements: &[Judgement<'_>]) -> Vec<Acceptance> {
    let input = |case| Acceptance { key: None, case, amount: None };
    let failing = pieces.iter().filter(|piece| is_failure(policy, piece));
    let inputs: Vec<_> = failing.map(|piece| input(Some(piece.name.clone()))).collect();
    let inputs = if inputs.len() > MOST_LINES / 2 { vec![input(None)] } else { inputs };

    let advised = || judgements.iter().filter_map(|it| Some((&it.change.statistic.key, it.advice.as_ref()?)));
    let by_case =
        advised().flat_map(|(_, it)| if it.by_case.is_empty() { vec![it.at_once.clone()] } else { it.by_case.clone() });
    let by_number = advised().map(|(_, advice)| advice.at_once.clone());
    let mut by_statistic = BTreeMap::new();
    for (key, advice) in advised() {
        let size =
            |line: &Acceptance| (line.amount.is_none(), line.amount.as_ref().map(|it| it.of(&Number::default())));
        let widest = by_statistic.entry(key).or_insert(&advice.at_once);
        *widest = std::cmp::max_by_key(*widest, &advice.at_once, |line| size(line));
    }
    let by_statistic =
        by_statistic.into_iter().map(|(key, line)| Acceptance { key: Some(key.clone()), ..line.clone() });

    let distinct = |mut lines: Vec<Acceptance>| {
        lines.dedup_by_key(|line| line.to_string());
        lines
    };
    let mut choices = [by_case.collect(), by_number.collect()].map(distinct).into_iter();
    let numbers = choices.find(|lines| lines.len() <= MOST_LINES).unwrap_or_else(|| by_statistic.collect());
    [numbers, inputs].concat()
}
