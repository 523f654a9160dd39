//! Absent is not zero. This finds the inputs that have a number on one side only, and takes it out of both totals.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::change::Change;
use super::sides::Sides;
use crate::console::and_more;
use crate::dataset::{Dataset, Origin, printable};

/// Where one statistic is absent. The lists of inputs are sorted.
#[derive(Default)]
pub struct Absence {
    /// These inputs have it only in the base.
    pub lost_in: Vec<String>,
    /// These have it only on the new side.
    pub gained_in: Vec<String>,
    /// Why a pass would not be sure, if it would not.
    pub why_inconclusive: Option<String>,
}

/// The absences, by key. A statistic that one side lacks altogether is not here, since it is simply new or gone.
#[derive(Default)]
pub struct Absences(BTreeMap<String, Absence>);

impl Absences {
    pub fn of(&self, change: &Change<'_>) -> Option<&Absence> {
        self.0.get(&change.statistic.key)
    }

    /// A sentence for each statistic that is not compared in every input.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|(key, absence)| {
            let first = absence.lost_in.first().or(absence.gained_in.first())?;
            let more = and_more(absence.lost_in.len() + absence.gained_in.len() - 1);
            let sentence =
                format!("only one side has `{key}` for `{first}`{more}, so both of its totals leave out that input");
            Some(printable(&sentence).into())
        })
    }
}

/// Each side's column for each key that both have.
type Twins = Vec<Sides<usize>>;

pub fn leave_out(mut sides: Sides<&mut Dataset>) -> Absences {
    let shared = sides.as_ref().map(|side| &**side);
    let twins = twins_that_may_be_absent(shared);
    if twins.is_empty() {
        return Absences::default();
    }
    if shared.find(|side| side.cases.is_empty()).is_some() {
        return beside_bare_totals(shared, &twins);
    }
    let mut absences = Absences::default();
    let mut removed = Sides::<HashMap<String, BTreeSet<usize>>>::default();
    let twin_of = Sides::<HashMap<_, _>> {
        base: twins.iter().map(|twin| (twin.base, *twin)).collect(),
        new: twins.iter().map(|twin| (twin.new, *twin)).collect(),
    };
    let inputs = shared.map(Dataset::inputs).in_step(|base, new| base.path.cmp(&new.path));
    for input in inputs.filter_map(Sides::both) {
        let mentioned = input.zip(twin_of.as_ref()).into_iter().flat_map(|(case, twin_of)| {
            let columns = case.values.iter().map(|(column, _)| column).chain(&case.undeclared);
            columns.filter_map(|column| twin_of.get(column)).map(|twin| (twin.base, twin.new))
        });
        for (base, new) in mentioned.collect::<BTreeSet<_>>() {
            let is_absent = shared.zip(input).zip(Sides { base, new }).map(|((side, it), at)| side.lacks(it, at));
            // An early baseline does not tell a zero from what the input did not declare.
            let was_never_there = shared.base.notes.is_early_baseline && input.base.value(base).is_none();
            if is_absent.base == is_absent.new || is_absent.new && was_never_there {
                continue;
            }
            let name = input.base.name();
            let absence = absences.0.entry(shared.new.totals[new].key.clone()).or_default();
            let inputs = if is_absent.new { &mut absence.lost_in } else { &mut absence.gained_in };
            inputs.push(name.into());
            removed.base.entry(name.into()).or_default().insert(base);
            removed.new.entry(name.into()).or_default().insert(new);
        }
    }
    for (key, absence) in absences.0.iter_mut().filter(|_| shared.base.coverage.is_baseline) {
        absence.why_inconclusive = absence.gained_in.first().map(|input| {
            if shared.new.coverage.is_baseline {
                format!("only the newer baseline has `{key}` for `{input}`, so that input cannot be compared")
            } else {
                format!("the baseline has no `{key}` for `{input}`, as after a merge of two branches; save it again")
            }
        });
    }
    for (side, removed) in sides.as_mut().zip(removed).into_iter().filter(|(_, removed)| !removed.is_empty()) {
        side.remove_values(|input, column| removed.get(input).is_some_and(|columns| columns.contains(&column)));
    }
    absences
}

fn twins_that_may_be_absent(sides: Sides<&Dataset>) -> Twins {
    let has_undeclared = sides.into_iter().flat_map(|side| &side.cases).any(|case| !case.undeclared.is_empty());
    let in_base: HashMap<_, _> = sides.base.totals.iter().map(|total| &total.key).zip(0..).collect();
    let twins =
        sides.new.totals.iter().zip(0..).filter_map(|(it, new)| Some(Sides { base: *in_base.get(&it.key)?, new }));
    let is_plain = |twin: Sides<usize>| sides.zip(twin).find(|(side, at)| side.totals[at].origin == Origin::Plain);
    twins.filter(|twin| has_undeclared || is_plain(*twin).is_some()).collect()
}

/// For when one side has only totals. If an input of the other side lacks a number, nothing shows whether the bare
/// total lacks that input's share too, so the number is inconclusive.
fn beside_bare_totals(sides: Sides<&Dataset>, twins: &Twins) -> Absences {
    let absence = |twin: &Sides<usize>| {
        let mut named = sides.zip(*twin).into_iter();
        let input = named.find_map(|(side, column)| side.inputs().find(|input| side.lacks(input, column)))?;
        let key = &sides.new.totals[twin.new].key;
        let input = input.name();
        let why = format!("`{input}` has no `{key}`, and the other side does not name its inputs; save the base again");
        Some((key.clone(), Absence { why_inconclusive: Some(why), ..Absence::default() }))
    };
    Absences(twins.iter().filter_map(absence).collect())
}
