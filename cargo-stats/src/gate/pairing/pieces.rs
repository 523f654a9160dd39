//! Says what became of each piece of work: whether it was compared, or is new, gone, failed or incomplete.

use super::losses::Losses;
use super::{Side, Sides};
use crate::dataset::{Case, Dataset, Input, is_summary};

pub struct Piece {
    /// The name of an outermost case, or the path of an inner one. It is empty for the run as a whole.
    pub name: String,
    pub fate: Fate,
}

#[derive(Debug, PartialEq)]
pub enum Fate {
    /// It finished on both sides.
    Compared,
    /// A case that the program made, such as a function, and that only this side has. It counts as zero on the other.
    OnlyIn(Side),
    NewInput,
    GoneInput,
    /// A test that only one side has, and that counted nothing.
    IdleTest,
    /// It failed in the base, in this way, and finishes now.
    Fixed(String),
    FailsAlike(String),
    /// The sides lost different numbers of its processes. `None` is an unknown number.
    Lost(Sides<Option<u64>>),
    /// The sides have different numbers of reports for it, and the files cannot show whether one is missing or
    /// repeated.
    Uneven(Sides<u64>),
    /// An input that cannot be compared, for a reason that may be the change's fault.
    Unexplained(Mismatch),
    /// The run as a whole is not all there.
    Incomplete(Shortfall),
}

#[derive(Debug, PartialEq)]
pub enum Mismatch {
    FailsNow(String),
    FailsDifferently(Sides<String>),
    NoRecord(Side),
    /// It is a saved run, read as one case, whose own inputs would not be judged.
    InputsInside,
}

#[derive(Debug, PartialEq)]
pub enum Shortfall {
    DroppedCounts(Side),
    DroppedCases(Side),
    /// The base does not name its inputs, and may not have had the same.
    UnknownInputs,
}

impl Fate {
    /// Whether the piece is taken out of both totals.
    pub fn is_left_out(&self) -> bool {
        match self {
            Self::Compared | Self::OnlyIn(_) | Self::Lost(_) | Self::Uneven(_) | Self::Incomplete(_) => false,
            Self::NewInput
            | Self::GoneInput
            | Self::IdleTest
            | Self::Fixed(_)
            | Self::FailsAlike(_)
            | Self::Unexplained(_) => true,
        }
    }

    /// Whether it is an input that only the new side finished. Limits apply to those too.
    pub fn is_newcomer(&self) -> bool {
        matches!(self, Self::NewInput | Self::Fixed(_))
    }
}

/// An outermost case on each side, followed by those inside it.
pub type Families<'a> = Sides<Option<&'a [Case]>>;

pub fn families<'a>(sides: Sides<&'a Dataset>) -> impl Iterator<Item = Families<'a>> {
    sides.map(Dataset::families).in_step(|base, new| base[0].path.cmp(&new[0].path))
}

/// Lists the pieces whose fate is not `Compared`. Also returns warnings.
pub fn list(sides: Sides<&Dataset>, looks_at_cases: bool) -> (Vec<Piece>, Vec<String>) {
    let mut pieces = Vec::new();
    let mut warnings = Vec::new();
    let mut add = |name: &dyn Fn() -> String, fate| {
        if fate != Fate::Compared {
            pieces.push(Piece { name: name(), fate });
        }
    };
    let marks = InputClassifier::new(sides, looks_at_cases);
    // The functions of `--instructions` are not pieces: renaming or inlining one changes no work.
    let is_function = sides.map(Dataset::is_function);
    let mut lost_outside = sides.map(|side| Losses::new(side.coverage));
    // A record from before inputs were marked does not say where it lost a process.
    let places_losses = !marks.has_totals_only
        && lost_outside
            .zip(sides)
            .into_iter()
            .all(|(it, side)| !side.coverage.has_unmarked_cases || it.lost.unwrap_or(0) == 0);
    for families in families(sides) {
        let cases = families.map(|family| family.map(|family| &family[0]));
        let name = || cases.either().map_or("", Case::name).to_owned();
        let fate = match if marks.is_input(cases) { fate_of_input(families) } else { fate_of_case(cases) } {
            // It may count something now, in a shard that is missing.
            Fate::IdleTest if cases.new.is_none() && sides.new.notes.may_lack_tests => Fate::GoneInput,
            fate => fate,
        };
        if fate == Fate::Compared && sides.into_iter().all(|side| !side.coverage.is_baseline) {
            let own = families.zip(is_function.as_ref());
            let own = own.map(|(family, is_function)| family.unwrap_or_default().iter().filter(|it| !is_function(it)));
            let inner = own.in_step(|a, b| a.path.cmp(&b.path));
            for it in inner {
                add(&|| it.either().map(Case::title).unwrap_or_default(), fate_of_case(it));
            }
        }
        if places_losses {
            let lost = cases.map(|case| case.and_then(|case| case.input).map_or(0, |input| input.lost));
            for (outside, lost) in lost_outside.as_mut().zip(lost) {
                outside.lost = outside.lost.map(|it| it.saturating_sub(lost));
            }
            if lost.base != lost.new && (fate == Fate::Compared || fate.is_newcomer()) {
                add(&name, Fate::Lost(lost.map(Some)));
            }
        }
        add(&name, fate);
    }

    if Losses::differ(lost_outside) {
        add(&String::new, Fate::Lost(lost_outside.map(|it| it.lost)));
    }
    let lost = sides.map(|side| Losses::new(side.coverage).lost);
    warnings.extend(lost.into_iter().any(|lost| lost > Some(0)).then(|| losses(lost)));

    let shortfalls = [
        sides.find(|side| side.coverage.has_dropped).map(Shortfall::DroppedCounts),
        sides.find(|side| looks_at_cases && has_dropped_judged_cases(side)).map(Shortfall::DroppedCases),
        (looks_at_cases && marks.has_totals_only && has_inputs(sides.new) && unequal_sources(sides).next().is_some())
            .then_some(Shortfall::UnknownInputs),
    ];
    for shortfall in shortfalls.into_iter().flatten() {
        add(&String::new, Fate::Incomplete(shortfall));
    }
    if let Some(side) = sides.find(|side| !side.cases.is_empty()).filter(|_| looks_at_cases && marks.has_totals_only) {
        warnings.push(format!("only the {side} has cases, so only the totals are judged"));
    }
    let is_paired = |input: &Case| sides.new.outermost(input.name()).is_some();
    if sides.into_iter().all(has_inputs) && !sides.base.inputs().any(is_paired) {
        warnings.push(NO_PAIR.into());
    }
    (pieces, warnings)
}

const NO_PAIR: &str = "no input has the same name on both sides. If a part of each file's name differs from run to run, \
    put parentheses around the part that does not change, as in --by-file='^stats-\\d+-(.*)-\\d+\\.json$'";

fn fate_of_case(cases: Sides<Option<&Case>>) -> Fate {
    match (cases.base, cases.new) {
        (Some(_), Some(_)) | (None, None) => Fate::Compared,
        (Some(_), None) => Fate::OnlyIn(Side::Base),
        (None, Some(_)) => Fate::OnlyIn(Side::New),
    }
}

/// How one side ran an input.
#[derive(Clone, Copy)]
enum InputStatus<'a> {
    Absent,
    Failed(&'a str),
    /// It succeeded, but no process of it began to count.
    Unrecorded,
    Finished,
}

fn fate_of_input(families: Families<'_>) -> Fate {
    use InputStatus::{Absent, Failed, Finished, Unrecorded};
    let hides_inputs = |family: &[Case]| {
        let mut inner = family[1..].iter();
        inner.clone().filter(|case| case.input.is_some()).count() > 1 || inner.any(|case| case.failure.is_some())
    };
    if families.into_iter().flatten().any(hides_inputs) {
        return Fate::Unexplained(Mismatch::InputsInside);
    }
    let cases = families.map(|family| family.map(|family| &family[0]));
    let is_unrecorded = |case: &Case| case.input.is_some_and(|it| it.processes == 0 && it.lost == 0 && !it.is_test);
    let is_idle = |case: &Case| case.values.is_empty() && case.input.is_some_and(|it| it.is_test && it.lost == 0);
    // An old record does not mark its inputs or count their processes. An empty case in it is taken as unrecorded if
    // the other side's is.
    let is_like_the_other =
        |case: &Case| case.input.is_none() && case.values.is_empty() && cases.into_iter().flatten().any(is_unrecorded);
    let runs = cases.map(|case| match case {
        None => Absent,
        Some(Case { failure: Some(how), .. }) => Failed(how),
        Some(case) if is_unrecorded(case) || is_like_the_other(case) => Unrecorded,
        Some(_) => Finished,
    });
    match (runs.base, runs.new) {
        (Finished, Finished) | (Unrecorded, Unrecorded) | (Absent, Absent) => Fate::Compared,
        (Absent, Finished) | (Finished, Absent) if cases.either().is_some_and(is_idle) => Fate::IdleTest,
        (Absent, Finished) => Fate::NewInput,
        (Finished | Unrecorded | Failed(_), Absent) => Fate::GoneInput,
        (Failed(was), Finished) => Fate::Fixed(was.into()),
        (Failed(was), Failed(now)) if manner(was) == manner(now) => Fate::FailsAlike(now.into()),
        (Failed(base), Failed(new)) => {
            Fate::Unexplained(Mismatch::FailsDifferently(Sides { base, new }.map(Into::into)))
        }
        (Absent | Unrecorded | Finished, Failed(now)) => Fate::Unexplained(Mismatch::FailsNow(now.into())),
        (Absent | Finished | Failed(_), Unrecorded) => Fate::Unexplained(Mismatch::NoRecord(Side::New)),
        (Unrecorded, Finished) => Fate::Unexplained(Mismatch::NoRecord(Side::Base)),
    }
}

/// How a run failed, without what depends on the machine or the flags: the length of a timeout, or a core dump.
pub fn manner(failure: &str) -> &str {
    failure.split(" after ").next().unwrap_or(failure).trim_end_matches(" (core dumped)")
}

/// Tells inputs from the program's own cases.
struct InputClassifier<'a> {
    sides: Sides<&'a Dataset>,
    /// One side is bare totals, which stand for all that the other has in cases.
    has_totals_only: bool,
    /// What an outermost case is if no record says.
    is_input_by_default: bool,
}

impl<'a> InputClassifier<'a> {
    fn new(sides: Sides<&'a Dataset>, looks_at_cases: bool) -> Self {
        let misses_inputs = looks_at_cases && has_inputs(sides.base);
        let marking = sides.into_iter().find(|side| !side.coverage.has_unmarked_cases && !side.cases.is_empty());
        Self {
            sides,
            has_totals_only: sides.base.cases.is_empty() || sides.new.cases.is_empty() && !misses_inputs,
            is_input_by_default: marking.map_or(looks_at_cases, has_inputs),
        }
    }

    fn is_input(&self, cases: Sides<Option<&Case>>) -> bool {
        let mark = |(case, side): (Option<&Case>, &Dataset)| {
            let is_input = case?.input.is_some();
            (is_input || !side.coverage.has_unmarked_cases).then_some(is_input)
        };
        let marked = cases.zip(self.sides).into_iter().filter_map(mark).max();
        cases.into_iter().flatten().any(|case| case.failure.is_some())
            || !self.has_totals_only && marked.unwrap_or(self.is_input_by_default)
    }
}

fn has_inputs(side: &Dataset) -> bool {
    side.inputs().next().is_some()
}

/// Whether a process dropped cases that would be judged. The cases inside an input only explain a result, so they do
/// not matter.
fn has_dropped_judged_cases(side: &Dataset) -> bool {
    let in_inputs: u64 = side.families().filter_map(|family| family[0].input).map(|input| input.processes).sum();
    side.coverage.has_dropped_cases && (in_inputs == 0 || in_inputs < side.coverage.processes)
}

pub fn losses(lost: Sides<Option<u64>>) -> String {
    let Sides { base, new } = lost.map(|lost| lost.map_or("an unknown number".into(), |lost| lost.to_string()));
    format!(
        "processes were lost: {base} in the base, {new} in the new. \
         Each began, and was killed or aborted or had not ended, so what it counted is missing or unfinished"
    )
}

/// The pieces that the sides made from different numbers of reports, among the work that is compared.
///
/// A workload's own records are exempt: markers show that none is missing, and a change may start more processes.
/// For those, only the saved runs are counted. `is_whole` says that no input has been left out.
pub fn uneven(sides: Sides<&Dataset>, is_whole: bool) -> Vec<Piece> {
    let is_unchecked = |side: &Dataset| side.notes.has_loose_processes || side.has_foreign_numbers();
    let does_not_count = |side: &Dataset| side.notes.is_early_baseline || side.coverage.has_unmarked_cases;
    if sides.find(is_unchecked).is_none() || sides.find(does_not_count).is_some() {
        let missing_shard = Piece { name: String::new(), fate: Fate::Uneven(sides.map(Dataset::whole_runs)) };
        return Vec::from_iter(sides.new.lacks_whole_runs_of(sides.base).then_some(missing_shard));
    }
    let mut counts = Vec::new();
    if sides.into_iter().all(has_inputs) {
        let inputs = sides.map(Dataset::inputs).in_step(|base, new| base.path.cmp(&new.path)).filter_map(Sides::both);
        // A row of sums is there once for each shard of its table.
        let inputs = inputs.filter(|it| !is_summary(it.new));
        counts.extend(inputs.map(|it| (it.base.name(), reports_of(it.map(|case| case.input.unwrap_or_default())))));
        counts.push(("", sides.map(Dataset::processes_outside_inputs)));
    } else {
        counts.push(("", sides.map(|side| side.coverage.processes)));
    }
    let is_mixed = sides.into_iter().any(|side| side.mixed_reports().is_some());
    if is_whole && is_mixed && counts.iter().all(|(_, it)| it.base == it.new) {
        let sorts = [sides.map(|side| side.notes.reports.llvm), sides.map(|side| side.notes.reports.library)];
        counts.extend(sorts.into_iter().find(|it| it.base != it.new).map(|it| ("", it)));
    }
    let uneven = counts.into_iter().filter(|(_, counts)| counts.base != counts.new);
    uneven.map(|(name, counts)| Piece { name: name.into(), fate: Fate::Uneven(counts) }).collect()
}

/// How many reports an input has. If that is the same on both sides, how many it has of a sort in which they differ.
fn reports_of(input: Sides<Input>) -> Sides<u64> {
    let sorts = [0, 1].map(|sort| input.map(|it| it.mixture().map_or(0, |counts| counts[sort].1)));
    let all = input.map(|it| it.processes);
    [all].into_iter().chain(sorts).find(|it| it.base != it.new).unwrap_or(all)
}

/// A warning for each kind of record of which the sides merged different numbers.
pub fn unequal_sources(sides: Sides<&Dataset>) -> impl Iterator<Item = String> {
    let processes = sides.map(|side| Losses::new(side.coverage).finished);
    let merged = [("processes", processes), ("scopes", sides.map(|side| side.coverage.scopes))];
    merged.into_iter().filter(|(_, it)| it.base != it.new).map(|(what, Sides { base, new })| {
        format!(
            "the sides merged different numbers of {what}: {base} in the base, {new} in the new. \
             Sums may differ for that reason alone"
        )
    })
}
