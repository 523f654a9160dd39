//! Lines two runs up: first their pieces of work, and then each number over the pieces that can be compared.

mod cap;
pub mod cases;
mod change;
mod numbers;
pub mod pieces;
pub mod runs;
mod shelf;
mod sides;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use regex::Regex;
use stats_runtime::value::Value;

use self::cases::Cases;
pub use self::change::{Change, Reading, Status};
pub use self::numbers::line_up;
use self::pieces::{Fate, Piece};
pub use self::sides::{Side, Sides};
use crate::dataset::{Case, Dataset, Origin};

pub struct Pairing<'a> {
    /// Each piece of work that is not simply compared.
    pub pieces: Vec<Piece>,
    /// What is left of each side to compare.
    pub compared: Sides<&'a Dataset>,
    /// Every number of either side, changed or not, by group and key.
    pub changes: Vec<Change<'a>>,
    pub cases: Cases<'a>,
    pub warnings: Vec<String>,
}

/// Takes out of the datasets what cannot be compared.
///
/// `selection` narrows the numbers to those of some cases. It comes after the pieces are listed, and so hides none.
pub fn pair<'a>(
    mut sides: Sides<&'a mut Dataset>,
    selection: Option<&Regex>,
    looks_at_cases: bool,
) -> Result<Pairing<'a>> {
    sides.as_mut().into_iter().for_each(|side| side.compose_names());
    let is_repeated = sides.as_ref().into_iter().flat_map(|side| &side.cases).any(|case| !case.runs.is_empty());
    if let Some(pattern) = selection {
        sides.as_ref().map(|side| side.require_cases("--case")).into_iter().collect::<Result<()>>()?;
        let is_inner = |case: &Case| case.path.iter().position(|name| pattern.is_match(name)) > Some(0);
        ensure!(
            sides.as_ref().into_iter().all(|side| !side.coverage.is_baseline)
                || !sides.as_ref().into_iter().flat_map(|side| &side.cases).any(is_inner),
            "--case '{pattern}' selects inner cases, which a baseline does not have; compare with a revision or a record"
        );
        ensure!(
            !is_repeated || !sides.as_ref().into_iter().flat_map(|side| &side.cases).any(is_inner),
            "--case '{pattern}' selects inner cases, and --repeat keeps the runs of whole inputs only; select inputs"
        );
        let mut names = sides.as_ref().into_iter().flat_map(|side| &side.cases).flat_map(|case| &case.path);
        ensure!(
            names.any(|name| pattern.is_match(name)),
            "--case '{pattern}' matches no case; `show --cases` lists them"
        );
    }
    let (pieces, mut warnings) = pieces::list(sides.as_ref().map(|side| &**side), looks_at_cases);
    let named = |is_wanted: fn(&Fate) -> bool| -> BTreeSet<&str> {
        pieces.iter().filter(|piece| is_wanted(&piece.fate)).map(|piece| &*piece.name).collect()
    };
    let (left_out, newcomers) = (named(Fate::is_left_out), named(Fate::is_newcomer));
    let mut newcomers = sides.new.split_off(|name| newcomers.contains(name));
    sides.as_mut().into_iter().for_each(|side| _ = side.split_off(|name| left_out.contains(name)));
    if let Some(pattern) = selection {
        [&mut *sides.base, &mut *sides.new, &mut newcomers].into_iter().for_each(|side| side.select_cases(pattern));
    }
    cap::fold_keys(sides.as_mut().map(|side| &mut **side));
    cap::fold_keys(Sides { base: &mut Dataset::default(), new: &mut newcomers });

    let has_plain = sides.new.totals.iter().any(|total| total.origin == Origin::Plain);
    let whole_new = (has_plain || !newcomers.cases.is_empty()).then(|| sides.new.with_totals_of(&newcomers));
    if has_plain {
        leave_out_filled_cells(sides.base, sides.new);
    }

    let compared = sides.map(|side| &*side);
    let changes = line_up(compared, whole_new.as_ref());
    // The other side's inputs, or a failure, explain why it has no values.
    if !compared.into_iter().any(|side| side.totals.is_empty()) {
        let is_all_left_out = !left_out.is_empty() && compared.new.cases.is_empty();
        warnings.extend(numbers::check_keys(compared, &changes)?.filter(|_| !is_all_left_out));
        let is_counted = compared
            .into_iter()
            .all(|side| !side.coverage.is_baseline && (left_out.is_empty() || !side.coverage.has_unmarked_cases));
        warnings.extend(pieces::unequal_sources(compared).filter(|_| is_counted));
    }
    Ok(Pairing { pieces, compared, cases: Cases::new(compared, &changes), changes, warnings })
}

/// A plain number that an input lacked in the base has nothing to be compared with, so it is not in the new total.
fn leave_out_filled_cells(base: &Dataset, new: &mut Dataset) {
    for case in new.cases.iter().filter(|case| case.path.len() == 1) {
        let Some(before) = base.outermost(case.name()) else { continue };
        for (column, value) in &case.values {
            let total = &mut new.totals[*column];
            if total.origin == Origin::Plain
                && base.column_of(total).is_some_and(|column| before.value(column).is_none())
                && let (Value::Decimal(total), Value::Decimal(filled)) = (&mut total.value, &*value.get())
            {
                total.0 -= filled.0;
            }
        }
    }
}
