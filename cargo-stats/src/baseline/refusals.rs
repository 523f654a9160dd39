//! Refuses a save that would drop some of the file's numbers, or mix numbers that do not belong together.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};

use super::SaveTarget;
use super::left_over::Overwrite;
use crate::dataset::{Case, Dataset, Origin, Statistic, counted_outside_inputs, printable, unit_of};
use crate::gate::Policy;
use crate::{console, input};

impl SaveTarget<'_> {
    /// The file may have a statistic that the run has too, but that the flags of this save do not judge. It is dropped
    /// only by a whole run that is not being gated.
    pub(super) fn check_unjudged(&self, run: &Dataset, judged: &BTreeSet<usize>, keeps_inputs: bool) -> Result<()> {
        let is_unjudged = |it: &&Statistic| run.column_of(it).is_some_and(|column| !judged.contains(&column));
        let saved = self.saved.iter().flat_map(|saved| &saved.totals);
        let keys: BTreeSet<_> = saved.filter(is_unjudged).map(|total| total.key.clone()).collect();
        if !keys.is_empty() {
            let (path, keys) = (self.path.display(), input::list(&keys));
            ensure!(
                !keeps_inputs && !self.is_base,
                "{path} was not saved: it would lose {keys}; give the flags that it was saved with"
            );
            console::note(format_args!("{path}: dropping the statistics that are no longer judged: {keys}"));
        }
        Ok(())
    }

    /// Says which statistics the run no longer has, in the inputs that it replaces.
    pub(super) fn tell_of_gone_statistics(&self, run: &Dataset, keeps_inputs: bool) {
        let Some(saved) = &self.saved else { return };
        let replaced = saved.inputs().filter(|input| run.outermost(input.name()).is_some());
        let in_replaced: BTreeSet<_> = replaced.flat_map(|input| &input.values).map(|(column, _)| *column).collect();
        let dropped = saved.totals.iter().zip(0..).filter(|(_, at)| !keeps_inputs || in_replaced.contains(at));
        // If its format leaves zeros out, it has only fallen to zero.
        let gone = dropped
            .filter(|(it, _)| run.column_of(it).is_none() && matches!(it.origin, Origin::Declared | Origin::Plain));
        let keys: BTreeSet<_> = gone.map(|(total, _)| total.key.clone()).collect();
        if !keys.is_empty() {
            let (path, keys) = (self.path.display(), input::list(&keys));
            console::note(format_args!("{path}: dropping the statistics that this run no longer has: {keys}"));
        }
    }

    /// Refuses to drop a column or a row of the file because the user left out one of the files. Only a run that was read
    /// from files needs this check.
    pub fn check_columns(&self, run: &Dataset, policy: &Policy) -> Result<()> {
        let keys: BTreeSet<_> = run.totals.iter().map(|total| &total.key).collect();
        let Some(saved) = self.contents() else { return Ok(()) };
        let plain = saved.totals.iter().filter(|total| total.origin == Origin::Plain);
        let lacking: BTreeSet<_> = plain.map(|total| total.key.clone()).filter(|key| !keys.contains(key)).collect();
        // An input may be a row of several tables.
        let tables = |case: &Case| case.input.map_or(0, |input| input.processes);
        let lacks_a_row = |before: &&Case| {
            let Some(now) = run.outermost(before.name()).filter(|now| tables(now) < tables(before)) else {
                return false;
            };
            let mut columns = before.values.iter().filter_map(|(column, _)| run.column_of(&saved.totals[*column]));
            columns.any(|column| run.lacks(now, column))
        };
        let row = saved.inputs().find(lacks_a_row).map(|input| format!("numbers for `{}`", printable(input.name())));
        if let Some(lacking) = (!lacking.is_empty()).then(|| input::list(&lacking)).or(row) {
            ensure!(
                policy.accepts_any_input(),
                "{} has {lacking}, which these files lack; give all the files, or pass --accept '*' to drop what is gone",
                self.path.display(),
            );
        }
        Ok(())
    }
}

/// Refuses a baseline whose inputs would not fit together. `kept` are those that stay from the earlier one.
pub fn check_inputs(overwrite: &Overwrite<'_>, judged: &BTreeSet<usize>, kept: &[&Case]) -> Result<()> {
    overwrite.check_names()?;
    if !kept.is_empty() {
        overwrite.check_overlap(kept)?;
        check_statistics(overwrite, judged)
            .and_then(|()| check_work_outside_inputs(overwrite, judged))
            .with_context(|| format!("{} was not saved", overwrite.path.display()))?;
    }
    Ok(())
}

/// What was counted outside any input may cover the inputs that stay, so a part of the corpus cannot replace it.
fn check_work_outside_inputs(Overwrite { saved, run, .. }: &Overwrite<'_>, judged: &BTreeSet<usize>) -> Result<()> {
    if run.processes_outside_inputs() == 0 {
        return Ok(());
    }
    let outside = |side: &Dataset| counted_outside_inputs(side.totals.iter().map(|it| &it.value), side.inputs());
    let in_run = outside(run).into_iter().filter(|column| judged.contains(column)).map(|column| &run.totals[column]);
    let in_saved = outside(saved).into_iter().map(|column| &saved.totals[column]);
    let Some(statistic) = in_run.chain(in_saved).next() else { return Ok(()) };
    bail!(
        "`{}` is counted outside any input, so a run of only some inputs cannot replace it; run the whole corpus, with \
         --accept '*' if some inputs are gone",
        printable(&statistic.key)
    )
}

/// Refuses to keep inputs that have other statistics than the run. A statistic that they lack would be read as zero.
fn check_statistics(Overwrite { saved, run, .. }: &Overwrite<'_>, judged: &BTreeSet<usize>) -> Result<()> {
    let may_be_zero = |it: &&Statistic| run.has_declarations() || it.origin != Origin::Plain;
    if let Some(new) =
        judged.iter().map(|column| &run.totals[*column]).filter(may_be_zero).find(|it| saved.column_of(it).is_none())
    {
        bail!(
            "the baseline has no `{}` for the inputs that this run skipped; run the whole corpus, with --accept '*' if some are gone",
            printable(&new.key)
        );
    }
    let shapes: BTreeMap<_, _> =
        saved.totals.iter().map(|it| (&it.key, (it.kind(), unit_of(&it.declaration)))).collect();
    let has_other_shape =
        |it: &&Statistic| shapes.get(&it.key).is_some_and(|old| *old != (it.kind(), unit_of(&it.declaration)));
    if let Some(changed) = run.totals.iter().find(has_other_shape) {
        bail!(
            "for the inputs that this run skipped, the baseline has `{}` in another kind or unit; run the whole corpus",
            printable(&changed.key)
        );
    }
    Ok(())
}
