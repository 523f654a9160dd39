//! Lines two runs up: first their pieces of work, and then each number over the pieces that can be compared.

pub mod absence;
mod blind_spots;
pub mod cases;
mod change;
mod losses;
pub mod moves;
mod numbers;
pub mod pieces;
mod rows;
pub mod runs;
mod sides;
mod total_only;
mod unpaired;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use regex::Regex;

use self::absence::Absences;
use self::blind_spots::BlindSpots;
use self::cases::PairedCases;
pub use self::change::{Change, SideValue, Status};
pub use self::numbers::line_up;
use self::pieces::{Fate, Piece};
pub use self::sides::{Side, Sides};
use crate::dataset::{Dataset, Statistic, is_summary, no_case_matches};

pub struct Pairing<'a> {
    /// The pieces of work that are new, gone, failed or otherwise notable. Those that were simply compared are left
    /// out.
    pub pieces: Vec<Piece>,
    /// What is left of each side to compare.
    pub compared: Sides<&'a Dataset>,
    /// Every number of either side, changed or not, by group and key.
    pub changes: Vec<Change<'a>>,
    pub cases: PairedCases<'a>,
    pub absences: Absences,
    pub blind_spots: BlindSpots,
    pub warnings: Vec<String>,
}

impl<'a> Pairing<'a> {
    /// The statistic that holds a number on each side. LLVM's formats give each part of a statistic one of its own.
    pub fn sources(&self, change: &Change<'_>) -> Sides<Option<&'a Statistic>> {
        self.compared.zip(self.cases.columns(change)).map(|(side, column)| Some(&side.totals[column?.0]))
    }
}

/// Pairs the two sides, and removes from each dataset what cannot be compared.
///
/// `selection` narrows the numbers to those of some cases. It is applied after the pieces are listed, so it cannot hide
/// an input that is gone or has failed.
pub fn pair<'a>(
    mut sides: Sides<&'a mut Dataset>,
    selection: Option<&Regex>,
    looks_at_cases: bool,
) -> Result<Pairing<'a>> {
    for side in sides.as_mut() {
        side.compose_names();
    }
    if let Some(pattern) = selection {
        check_selection(shared(&sides), pattern)?;
    }
    share_summaries(&mut sides);
    rows::line_up(sides.as_mut().map(|side| &mut **side));
    let (mut pieces, mut warnings) = pieces::list(shared(&sides), looks_at_cases);
    let has_left_out = pieces.iter().any(|piece| piece.fate.is_left_out());
    let has_work_outside_inputs = |side: &Dataset| selection.is_none() && side.processes_outside_inputs() > 0;
    let at_first =
        shared(&sides).map(|side| if has_work_outside_inputs(side) { side.totals.clone() } else { Vec::new() });

    let mut newcomers = leave_out(&mut sides, &pieces);
    let uneven = pieces::uneven(shared(&sides), !has_left_out);
    let mut blind_spots = BlindSpots::default();
    if let Some(pattern) = selection {
        for side in [&mut *sides.base, &mut *sides.new, &mut newcomers] {
            blind_spots.add_outside_selection(side, pattern);
            side.select_cases(pattern);
        }
    }
    // Limits apply to all that the new side has, so this comes before absent numbers are taken out.
    let whole_new = sides.new.with_totals_of(&newcomers);
    let absences = absence::leave_out(sides.as_mut().map(|side| &mut **side));
    warnings.extend(absences.warnings());

    blind_spots.add_overflows(&whole_new);
    blind_spots.add_overflows(sides.base);
    blind_spots.add_other_conditions(shared(&sides));
    for (side, at_first) in shared(&sides).zip(at_first) {
        blind_spots.add_split_keys(side);
        blind_spots.add_hidden_extremes(&at_first, side);
    }
    total_only::fold_keys(sides.as_mut().map(|side| &mut **side));

    let compared = sides.map(|side| &*side);
    let changes = line_up(compared, Some(&whole_new).filter(|whole| whole.totals != compared.new.totals));
    // If a side has no values at all, a missing or failed input already says why, and these warnings would add nothing.
    if !compared.into_iter().any(|side| side.totals.is_empty()) {
        let is_all_left_out = has_left_out && compared.new.cases.is_empty();
        warnings.extend(numbers::check_keys(compared, &changes)?.filter(|_| !is_all_left_out));
        let counts_sources = |side: &Dataset| {
            // A baseline gives one process to a test that had none.
            let has_tests = side.coverage.is_baseline && side.inputs().any(|it| it.input.is_some_and(|it| it.is_test));
            !(side.notes.is_early_baseline || has_tests || has_left_out && side.coverage.has_unmarked_cases)
        };
        warnings.extend(pieces::unequal_sources(compared).filter(|_| compared.into_iter().all(counts_sources)));
        pieces.extend(uneven.into_iter().filter(|_| !(has_left_out && compared.base.coverage.processes == 0)));
    }
    Ok(Pairing {
        pieces,
        compared,
        cases: PairedCases::new(compared, &changes),
        changes,
        absences,
        blind_spots,
        warnings,
    })
}

fn shared<'s>(sides: &'s Sides<&mut Dataset>) -> Sides<&'s Dataset> {
    sides.as_ref().map(|side| &**side)
}

fn check_selection(sides: Sides<&Dataset>, pattern: &Regex) -> Result<()> {
    for side in sides {
        side.require_cases("--case")?;
    }
    let cases = || sides.into_iter().flat_map(|side| &side.cases);
    let depths = || sides.into_iter().flat_map(|side| side.cases.iter().filter_map(side.depth_of_match(pattern)));
    let selects_inner = depths().any(|depth| depth > 0);
    ensure!(
        !(selects_inner && sides.into_iter().any(|side| side.coverage.is_baseline)),
        "--case '{pattern}' selects inner cases, which a baseline does not have; compare with a revision or a record"
    );
    ensure!(
        !(selects_inner && cases().any(|case| !case.runs.is_empty())),
        "--case '{pattern}' selects inner cases, and --repeat keeps the runs of whole inputs only; select inputs"
    );
    ensure!(depths().next().is_some(), "{}", no_case_matches(pattern));
    Ok(())
}

/// Marks a row as a table's summary on both sides if it is one on either. It must be left out of both totals, or of
/// neither.
fn share_summaries(sides: &mut Sides<&mut Dataset>) {
    let rows = shared(sides).into_iter().flat_map(|side| &side.cases).filter(|case| is_summary(case));
    let names: BTreeSet<_> = rows.map(|row| row.name().to_owned()).collect();
    for side in sides.as_mut().into_iter().filter(|_| !names.is_empty()) {
        side.mark_summaries(|name| names.contains(name));
    }
}

/// Takes out of both sides the inputs that are not compared, and returns those that only the new side finished.
fn leave_out(sides: &mut Sides<&mut Dataset>, pieces: &[Piece]) -> Dataset {
    let named = |is_wanted: fn(&Fate) -> bool| -> BTreeSet<&str> {
        pieces.iter().filter(|piece| is_wanted(&piece.fate)).map(|piece| &*piece.name).collect()
    };
    let left_out = named(Fate::is_left_out);
    let newcomers = named(Fate::is_newcomer);
    let newcomers = sides.new.split_off(|name| newcomers.contains(name));
    for side in sides.as_mut() {
        side.split_off(|name| left_out.contains(name));
    }
    newcomers
}
