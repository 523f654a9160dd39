//! The rows of a table that a program wrote for one file are inputs, named `file > row`. But a new row is not new work,
//! as a new file is. The program has made more of the same file, so the row is compared with zero.

use foldhash::{HashMap, HashSet};

use super::Sides;
use crate::dataset::{Case, CaseValue, Dataset, blank, file_of, is_summary};

/// Gives the base a row of zeros for each new row of a file that it has finished.
pub fn add_new_rows_to_base(Sides { base, new }: Sides<&mut Dataset>) {
    let is_new_row =
        |row: &&Case| file_of(row.name()) != row.name() && !is_summary(row) && base.outermost(row.name()).is_none();
    let new_rows: Vec<_> = new.inputs().filter(is_new_row).collect();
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
        Case { path: row.path.clone(), values, input: row.input, ..Case::default() }
    };
    let rows: Vec<_> = new_rows.into_iter().filter(|row| files.contains(file_of(row.name()))).map(zeros).collect();
    base.coverage.processes += rows.iter().filter_map(|row| row.input).map(|input| input.processes).sum::<u64>();
    base.cases.extend(rows);
    base.cases.sort_by(|a, b| a.path.cmp(&b.path));
}
