//! The functions that explain a rise in instructions.

use super::spell;
use super::{left, right, table, text};
use crate::dataset::number::{Number, Scale};
use crate::gate::pairing::cases::PairedCases;
use crate::gate::pairing::{Change, Sides};
use crate::gate::{Judgement, Outcome};
use crate::page::{Cell, Row, Table, Tone};

const MOST_INPUTS: usize = 3;
const MOST_RISES: usize = 3;

/// In one input, the functions whose own instructions rose most, and the one whose fell most.
///
/// A function that was renamed or inlined shows as a rise and a fall that cancel.
pub fn that_moved<'a>(change: &Change<'_>, pair: usize, cases: &PairedCases<'a>) -> Vec<(&'a str, Sides<Number>)> {
    let mut moves = cases.moves_inside(change, pair);
    moves.sort_by(|a, b| b.1.total_cmp(&a.1));
    // What is under a twentieth of the largest move explains nothing.
    let least = moves.iter().map(|(_, by)| by.abs()).fold(0.0, f64::max) / 20.0;
    let rises = moves.iter().take(MOST_RISES).filter(|(_, by)| *by >= least);
    let listed = rises.chain(moves.last().filter(|(_, by)| -by >= least));
    listed.map(|(path, _)| (&*path[1], cases.numbers_at(change, pair, path).map(Option::unwrap_or_default))).collect()
}

/// A table of those, for the inputs that fail most.
pub fn of_failures(judgements: &[Judgement<'_>], cases: &PairedCases<'_>) -> Option<Table> {
    let is_wanted =
        |it: &&Judgement<'_>| it.change.statistic.is_instructions() && matches!(it.outcome, Outcome::Fails(_));
    let judgement @ Judgement { change, .. } = judgements.iter().find(is_wanted)?;
    let mut rows = Vec::new();
    for harm in judgement.harms().iter().take(MOST_INPUTS) {
        for (function, Sides { base, new }) in that_moved(change, harm.of.pair, cases) {
            let by = &new - &base;
            let tone = if new > base { Tone::Worse } else { Tone::Better };
            let cells = vec![
                text(function, Tone::Plain),
                super::amount(&base, Scale::Count),
                super::amount(&new, Scale::Count),
                Cell { text: spell::difference(&by, Scale::Count), tone, ..super::amount(&by, Scale::Count) },
            ];
            rows.push(Row { group: Some(cases.name(harm.of.pair).into()), cells });
        }
    }
    let columns = [left("Function"), right("Base"), right("New"), right("Change")];
    Some(Table { group_heading: Some("Input"), ..table("Where the instructions went", columns, rows)? })
}
