//! The table of the functions that explain a rise in instructions.

use super::spell;
use super::{left, right, table, text};
use crate::dataset::number::Scale;
use crate::gate::pairing::Sides;
use crate::gate::pairing::cases::Cases;
use crate::gate::{Judgement, Outcome};
use crate::page::{Cell, Row, Table, Tone};

const MOST_INPUTS: usize = 3;
const MOST_RISES: usize = 3;

/// For the inputs that fail most, the functions whose own instructions rose most, and the one whose fell most.
///
/// A function that was renamed or inlined shows as a rise and a fall that cancel.
pub fn of_failures(judgements: &[Judgement<'_>], cases: &Cases<'_>) -> Option<Table> {
    let is_wanted =
        |it: &&Judgement<'_>| it.change.statistic.is_instructions() && matches!(it.outcome, Outcome::Fails(_));
    let judgement @ Judgement { change, .. } = judgements.iter().find(is_wanted)?;
    let mut rows = Vec::new();
    for harm in judgement.harms().iter().take(MOST_INPUTS) {
        let mut moves = cases.moves_inside(change, harm.of.pair);
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        // What is under a twentieth of the largest move explains nothing.
        let least = moves.iter().map(|(_, by)| by.abs()).fold(0.0, f64::max) / 20.0;
        let rises = moves.iter().take(MOST_RISES).filter(|(_, by)| *by >= least);
        for (path, by) in rises.chain(moves.last().filter(|(_, by)| -by >= least)) {
            let Sides { base, new } = cases.numbers_at(change, harm.of.pair, path).map(Option::unwrap_or_default);
            let tone = if *by > 0.0 { Tone::Worse } else { Tone::Better };
            let cells = vec![
                text(&path[1], Tone::Plain),
                super::amount(&base, Scale::Count),
                super::amount(&new, Scale::Count),
                Cell { order: Some(*by), ..text(spell::difference(&(new - base), Scale::Count), tone) },
            ];
            rows.push(Row { group: Some(path[0].clone()), cells });
        }
    }
    let columns = [left("Function"), right("Base"), right("New"), right("Change")];
    Some(Table { group_heading: Some("Input"), ..table("Where the instructions went", columns, rows)? })
}
