//! Gives a file the sums of its table's rows, so that it can be compared with a table of one row.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::case::{add_up, is_summary};
use super::{Case, CaseValue, Dataset};

/// What an empty cell does to its column's sum.
#[derive(Clone, Copy, PartialEq)]
pub enum EmptyCell {
    IsSkipped,
    MakesItAbsent,
}

impl Dataset {
    /// The totals then have the rows of these files twice, until the rows are split off.
    pub fn give_files_their_sums(&mut self, files: &HashSet<String>, empty_cell: EmptyCell) {
        if files.is_empty() {
            return;
        }
        let outside = self.outside_cases();
        for file in files {
            let rows: Vec<_> = self.rows_of(file).filter(|row| !is_summary(row)).cloned().collect();
            let index = self.cases.partition_point(|case| case.path[0] < *file);
            let Some(own) = self.cases.get_mut(index).filter(|case| case.name() == file) else { continue };
            let mut sums = sums_of(&rows);
            sums.retain(|(at, _)| {
                empty_cell == EmptyCell::IsSkipped || rows.iter().all(|row| row.value(*at).is_some())
            });
            let varying: BTreeSet<_> = rows.iter().flat_map(|row| &row.runs).flatten().map(|it| it.0).collect();
            let varying = |column: &usize| varying.contains(column) && sums.iter().any(|it| it.0 == *column);
            for (number, run) in own.runs.iter_mut().enumerate() {
                let rows: Vec<_> = rows.iter().map(|row| in_run(row, number)).collect();
                run.extend(sums_of(&rows).into_iter().filter(|(column, _)| varying(column)));
            }
            own.values.extend(sums);
            own.tidy();
            // The file stood for one table, and its rows may be from several.
            let more_tables = rows.iter().filter_map(|row| row.input?.processes.checked_sub(1)).max().unwrap_or(0);
            own.input.get_or_insert_default().processes += more_tables;
            self.coverage.processes += more_tables;
        }
        self.add_up_again(outside);
        self.notes.has_summed_rows = true;
    }
}

fn sums_of(rows: &[Case]) -> Vec<(usize, CaseValue)> {
    add_up(rows).into_iter().map(|(column, sum)| (column, CaseValue::new(sum))).collect()
}

/// A row with the values that it had in one of its repeated runs.
fn in_run(row: &Case, number: usize) -> Case {
    let run = row.runs.get(number).map_or(&[][..], |run| run);
    let values = row.values.iter().map(|median| run.iter().find(|it| it.0 == median.0).unwrap_or(median).clone());
    Case { path: row.path.clone(), values: values.collect(), ..Case::default() }
}
