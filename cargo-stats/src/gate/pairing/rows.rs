//! The rows of a table that a program wrote for one file are inputs, named `file > row`. But when rows come and go, the
//! work is still the same file, so what they hold must be compared with something.

use foldhash::{HashMap, HashSet};

use super::Sides;
use crate::dataset::{Case, CaseValue, Dataset, EmptyCell, Origin, blank, file_of, is_row, is_summary};

pub fn line_up(Sides { base, new }: Sides<&mut Dataset>) {
    // A table of one row is kept as the file's own numbers, so it is compared with the sums of the other side's rows.
    let grown = files_of_one_row(base, new);
    let shrunk = files_of_one_row(new, base);
    new.give_files_their_sums(&grown, EmptyCell::MakesItAbsent);
    new.split_off(|name| is_row(name) && grown.contains(file_of(name)));
    // The base's rows stay, and are gone. Otherwise a table that lost a row would look better.
    base.give_files_their_sums(&shrunk, EmptyCell::IsSkipped);
    add_new_rows_to_base(base, new);
}

/// The files that have a number of their own in `side`, where `other` has it in rows.
fn files_of_one_row(side: &Dataset, other: &Dataset) -> HashSet<String> {
    let has_own = |side: &Dataset, file: &str, key: &str| {
        let mut own = side.outermost(file).into_iter().flat_map(|case| &case.values).map(|(at, _)| &side.totals[*at]);
        own.any(|total| total.origin == Origin::Plain && total.key == key)
    };
    let is_one_row_in_side = |row: &&Case| {
        let mut keys = row.values.iter().map(|(column, _)| &other.totals[*column].key);
        keys.any(|key| has_own(side, file_of(row.name()), key) && !has_own(other, file_of(row.name()), key))
    };
    let rows = other.inputs().filter(|row| is_row(row.name()) && side.outermost(row.name()).is_none());
    rows.filter(is_one_row_in_side).map(|row| file_of(row.name()).to_owned()).collect()
}

/// Whether a row has the name of a case that the program opened, and so has that case's counts too.
///
/// A row also has counts if a whole process was given the row's name with `RUST_STATS_CASE`. Such a row is a true input.
/// It has reports of two sorts, the table and the process's record, and `mixture` shows that.
fn is_also_a_case(side: &Dataset, row: &Case) -> bool {
    let has = |origin| row.values.iter().any(|(column, _)| side.totals[*column].origin == origin);
    has(Origin::Plain) && has(Origin::Declared) && row.input.is_some_and(|input| input.mixture().is_none())
}

/// Gives the base a row of zeros for each new row of a file that it has finished. It does so too for a new row that is also
/// a case, since the counts of a case are never left out of the total.
fn add_new_rows_to_base(base: &mut Dataset, new: &Dataset) {
    let is_new = |row: &&Case| !is_summary(row) && base.outermost(row.name()).is_none();
    let new_rows: Vec<_> =
        new.inputs().filter(|it| is_row(it.name()) || is_also_a_case(new, it)).filter(is_new).collect();
    if new_rows.is_empty() {
        return;
    }
    let finished = base.families().map(|family| &family[0]).filter(|case| case.failure.is_none());
    let files: HashSet<_> = finished.map(|case| file_of(case.name())).collect();
    let columns: HashMap<_, _> = base.totals.iter().map(|total| &total.key).zip(0..).collect();
    let zeros = |row: &Case| {
        let in_base = row.values.iter().filter_map(|(column, _)| columns.get(&new.totals[*column].key).copied());
        let mut values: Vec<_> = in_base.map(|at| (at, CaseValue::new(blank(&base.totals[at].value)))).collect();
        values.sort_by_key(|(column, _)| *column);
        let runs = row.runs.iter().map(|_| Vec::new()).collect();
        Case { path: row.path.clone(), values, runs, input: row.input, ..Case::default() }
    };
    let is_old_work = |row: &&Case| !is_row(row.name()) || files.contains(file_of(row.name()));
    let rows: Vec<_> = new_rows.into_iter().filter(is_old_work).map(zeros).collect();
    base.coverage.processes += rows.iter().filter_map(|row| row.input).map(|input| input.processes).sum::<u64>();
    base.cases.extend(rows);
    base.cases.sort_by(|a, b| a.path.cmp(&b.path));
}
