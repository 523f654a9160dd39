//! Finds the statistics and inputs that only changed their names, and gives the base the new ones.
//!
//! One that is gone counts as renamed if a new one has exactly the same values, and not all of them are zero. The sides
//! are compared as usual afterwards, so a rename cannot hide a change of value.

use std::collections::BTreeMap;

use super::pairing::Sides;
use super::policy::Policy;
use crate::dataset::{Case, CaseValue, Dataset, Origin, Statistic, file_of, is_blank, is_row, unit_of, written};

pub struct Rename {
    pub is_input: bool,
    pub names: Sides<String>,
}

/// `policy` is the gate's, if the sides are to be judged.
pub fn apply(mut sides: Sides<&mut Dataset>, policy: Option<&Policy>) -> Vec<Rename> {
    for side in sides.as_mut() {
        side.compose_names();
    }
    let mut renames = Vec::new();
    // Inputs are matched by the statistics that both sides have, and statistics by the inputs that both have. So
    // finding one rename may reveal another.
    loop {
        let inputs = of_inputs(sides.as_ref().map(|side| &**side));
        sides.base.rename_inputs(&inputs.iter().map(|it| (&*it.base, &*it.new)).collect());
        let statistics = of_statistics(sides.as_ref().map(|side| &**side), policy);
        if inputs.is_empty() && statistics.is_empty() {
            return renames;
        }
        renames.extend(inputs.into_iter().map(|names| Rename { is_input: true, names }));
        for columns in &statistics {
            let names = sides.as_ref().zip(*columns).map(|(side, column)| side.totals[column].key.clone());
            renames.push(Rename { is_input: false, names });
        }
        sides.base.rename_statistics(statistics.iter().map(|it| (it.base, &sides.new.totals[it.new])));
    }
}

fn of_inputs<'a>(sides: Sides<&'a Dataset>) -> Vec<Sides<String>> {
    let others = Sides { base: sides.new, new: sides.base };
    let alone = sides.zip(others).map(|(side, other)| -> Vec<_> {
        let is_alone = |name| other.outermost(name).is_none() && !side.notes.unrun_inputs.contains(name);
        // The rows of a file that only one side has go with that file.
        let stands_for_itself =
            |name| !is_row(name) || side.outermost(file_of(name)).is_none() || !is_alone(file_of(name));
        side.inputs().filter(|it| it.failure.is_none() && is_alone(it.name()) && stands_for_itself(it.name())).collect()
    });
    if alone.base.is_empty() || alone.new.is_empty() {
        return Vec::new();
    }
    let candidates = sides.zip(others).zip(alone.as_ref()).map(|((side, other), alone)| {
        // The instructions depend on the length of the input's name.
        let is_telling = |it: &Statistic| !it.is_noisy() && !it.is_instructions() && other.column_of(it).is_some();
        let keys: Vec<_> = side.totals.iter().map(|it| is_telling(it).then_some(&*it.key)).collect();
        let candidate = |input: &'a Case| {
            let of = |case: &'a Case| {
                fingerprint(case.values.iter().filter_map(|(column, value)| Some((keys[*column]?, value))))
            };
            let rows = side.rows_of(input.name()).filter_map(|row| Some((&row.name()[input.name().len()..], of(row)?)));
            let values: Vec<_> = of(input).map(|own| ("", own)).into_iter().chain(rows).collect();
            // A row may have a new name only within its file.
            let file = is_row(input.name()).then(|| other.outermost(file_of(input.name())).map(Case::name));
            (!values.is_empty()).then(|| (format!("{file:?}{values:?}"), input))
        };
        alone.iter().copied().filter_map(candidate).collect()
    });
    let mut pairs = pair(candidates, |input| input.name().rsplit(['/', ' ', ':']).next().unwrap_or_default().into());
    // The fingerprint ignores statistics that only one side has. Those of the base may have been renamed too, so their
    // values must appear among those that only the new side has.
    pairs.retain(|inputs| {
        let Sides { base, new } = sides.zip(others).zip(*inputs).map(|((side, other), input)| -> Vec<_> {
            let is_alone =
                |column: usize| !side.totals[column].is_noisy() && other.column_of(&side.totals[column]).is_none();
            input
                .values
                .iter()
                .filter(|(column, it)| is_alone(*column) && !is_blank(&it.get()))
                .map(|it| &it.1)
                .collect()
        });
        base.iter().all(|value| new.contains(value))
    });
    pairs.into_iter().map(|inputs| inputs.map(|input| input.name().into())).collect()
}

/// The columns of each renamed statistic.
fn of_statistics(sides: Sides<&Dataset>, policy: Option<&Policy>) -> Vec<Sides<usize>> {
    let others = Sides { base: sides.new, new: sides.base };
    // Where a format leaves out zeros, a statistic that seems gone may have stopped firing.
    let lists_all = sides.into_iter().all(|side| side.coverage.is_complete);
    let can_be_missed = |it: &Statistic| it.origin == Origin::Plain || it.origin == Origin::Declared && lists_all;
    let alone = sides.zip(others).map(|(side, other)| -> BTreeMap<_, Vec<(&str, &CaseValue)>> {
        let is_alone = |it: &Statistic| can_be_missed(it) && !it.is_measured() && other.column_of(it).is_none();
        side.totals.iter().enumerate().filter(|(_, it)| is_alone(it)).map(|(column, _)| (column, Vec::new())).collect()
    });
    if alone.base.is_empty() || alone.new.is_empty() {
        return Vec::new();
    }
    let has_cases = sides.into_iter().all(|side| !side.cases.is_empty());
    let candidates = sides.zip(others).zip(alone).map(|((side, other), mut alone)| {
        let is_compared = |case: &&Case| has_cases && (case.input.is_none() || other.outermost(case.name()).is_some());
        for case in side.families().map(|family| &family[0]).filter(is_compared) {
            for (column, value) in &case.values {
                alone.entry(*column).and_modify(|values| values.push((case.name(), value)));
            }
        }
        let rest =
            if has_cases { side.outside_cases() } else { side.totals.iter().map(|it| it.value.clone()).collect() };
        let candidate = |(column, values): (usize, Vec<(&str, &CaseValue)>)| {
            let statistic @ Statistic { declaration, .. } = &side.totals[column];
            let rest = CaseValue::new(rest[column].clone());
            let meaning = (statistic.kind(), unit_of(declaration), declaration.direction, declaration.noisy);
            Some((format!("{meaning:?}{}", fingerprint(values.into_iter().chain([("", &rest)]))?), statistic))
        };
        alone.into_iter().filter_map(candidate).collect()
    });
    let pairs = pair(candidates, |statistic| statistic.name().into()).into_iter();
    let followed = pairs.filter(|it| policy.is_none_or(|policy| policy.follows_rename(it.base, it.new)));
    followed.filter_map(|it| sides.zip(it).map(|(side, statistic)| side.column_of(statistic)).both()).collect()
}

/// A text that is the same for the same values. `None` if all are zero.
fn fingerprint<'a>(values: impl Iterator<Item = (&'a str, &'a CaseValue)>) -> Option<String> {
    let fired = values.map(|(name, value)| (name, value.get())).filter(|(_, value)| !is_blank(value));
    let text: String = fired.map(|(name, value)| format!("{name:?}{:?}", written(&value))).collect();
    (!text.is_empty()).then_some(text)
}

/// Pairs the candidates that have the same fingerprint, in the order of `hint`. If more are gone than new, none of them
/// is paired, since nothing says which was removed.
fn pair<T>(candidates: Sides<Vec<(String, T)>>, hint: impl Fn(&T) -> String) -> Vec<Sides<T>> {
    let mut groups = BTreeMap::<String, Sides<Vec<T>>>::new();
    for (fingerprint, it) in candidates.base {
        groups.entry(fingerprint).or_default().base.push(it);
    }
    for (fingerprint, it) in candidates.new {
        groups.entry(fingerprint).or_default().new.push(it);
    }
    let mut pairs = Vec::new();
    for mut group in groups.into_values().filter(|group| group.base.len() <= group.new.len()) {
        for side in group.as_mut() {
            side.sort_by_cached_key(&hint);
        }
        pairs.extend(group.base.into_iter().zip(group.new).map(|(base, new)| Sides { base, new }));
    }
    pairs
}
