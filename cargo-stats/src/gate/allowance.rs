//! Subtracts the accepted losses from the movement of one number.
//!
//! Lines for the same thing add up, since each commit of a branch accepts its own loss.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};
use num_traits::{Signed, Zero};

use super::acceptance::Acceptance;
use super::demand::Demand;
use super::judgement::{Fault, Outcome};
use super::movement::Movement;
use super::pairing::cases::PairedCases;
use super::pairing::moves::Move;
use super::pairing::{Change, Sides};
use super::tolerance::Tolerance;
use crate::dataset::number::Number;

/// How far a number moved, or may move.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Of(Number),
    /// Larger than every size. It stands for a change with no size, such as a loss of data, and for a line with no
    /// amount. Only such a line accepts such a change.
    Any,
}

impl Size {
    pub fn zero() -> Self {
        Self::Of(Number::zero())
    }

    fn between(numbers: &Sides<Option<Number>>) -> Self {
        numbers.as_ref().map(Option::as_ref).both().map_or(Self::Any, |it| Self::Of((it.new - it.base).abs()))
    }

    /// Subtracts, and stops at zero.
    fn without(self, other: &Self) -> Self {
        match (self, other) {
            (_, Self::Any) => Self::zero(),
            (Self::Any, Self::Of(_)) => Self::Any,
            (Self::Of(ours), Self::Of(theirs)) => Self::Of((ours - theirs).max(Number::zero())),
        }
    }

    /// The amount of a line that accepts this much.
    pub fn amount(&self) -> Option<Tolerance> {
        if let Self::Of(size) = self { Some(Tolerance::at_least(size)) } else { None }
    }
}

/// What the accepted lines leave of a movement.
pub struct Remainder {
    pub total: Outcome,
    pub cases: Outcome,
    /// The cases that moved too far, and are not accepted.
    pub failing: Vec<Move>,
    /// Some move in the wrong direction is not accepted, even if it is within the tolerance.
    pub has_slipped: bool,
    /// The lines that accept at least one move.
    pub lines_in_use: Vec<String>,
}

/// The lines for one number, set against its movement.
pub struct Allowance<'a> {
    pub change: &'a Change<'a>,
    pub demand: &'a Demand<'a>,
    pub cases: &'a PairedCases<'a>,
    pub movement: &'a Movement,
    /// The lines, by the case that each names. Those that name no case are the *general* lines.
    lines: HashMap<Option<&'a str>, Vec<&'a Acceptance>>,
    /// The files whose rows, or inner cases, have together lost more than the lines for the file allow.
    overdrawn: HashSet<&'a str>,
}

impl<'a> Allowance<'a> {
    pub fn new(
        change: &'a Change<'a>,
        demand: &'a Demand<'a>,
        cases: &'a PairedCases<'a>,
        movement: &'a Movement,
    ) -> Self {
        let mut lines = HashMap::<_, Vec<_>>::default();
        for line in &demand.lines {
            lines.entry(line.case.as_deref()).or_default().push(*line);
        }
        let allowance = Self { change, demand, cases, movement, lines, overdrawn: HashSet::default() };
        Self { overdrawn: allowance.find_overdrawn(), ..allowance }
    }

    fn find_overdrawn(&self) -> HashSet<&'a str> {
        let lines_for = |name| self.lines.get(&Some(name)).into_iter().flatten().copied();
        // For each file that has a line: the sums of its losing parts, and the loss that their own lines leave.
        let mut sums = HashMap::<&str, (Sides<Number>, Number)>::default();
        for it in self.movement.wrong.iter().filter(|it| !self.lines.is_empty() && !self.cases.is_summary(it.pair)) {
            let name = self.cases.name(it.pair);
            for around in names_around(name).filter(|around| lines_for(around).next().is_some()) {
                let numbers = self.cases.numbers(self.change, it);
                let (sum, loss) = sums.entry(around).or_default();
                if let Size::Of(left) = Size::between(&numbers).without(&allowed_by(lines_for(name), &numbers)) {
                    *loss += left;
                }
                sum.base += numbers.base.unwrap_or_default();
                sum.new += numbers.new.unwrap_or_default();
            }
        }
        let is_overdrawn =
            |name, sum: Sides<Number>, loss| Size::Of(loss) > allowed_by(lines_for(name), &sum.map(Some));
        sums.into_iter().filter_map(|(name, (sum, loss))| is_overdrawn(name, sum, loss).then_some(name)).collect()
    }

    pub fn remainder(&self) -> Remainder {
        let Self { demand, cases, movement, .. } = self;
        let total = match movement.total.clone() {
            Outcome::Fails(fault) if self.accepts_total(demand.tolerance) => Outcome::Accepted(fault),
            outcome => outcome,
        };
        let failing: Vec<_> = movement.beyond.iter().filter(|it| !self.accepts_case(it)).copied().collect();
        let fault =
            |count| Fault::Cases(count, demand.better(), demand.case_tolerance.unwrap_or(demand.tolerance).clone());
        let in_cases = match (failing.len(), movement.beyond.len()) {
            (_, 0) => Outcome::Unjudged,
            (0, accepted) => Outcome::Accepted(fault(accepted)),
            (failing, _) => Outcome::Fails(fault(failing)),
        };
        let is_judged_alone =
            |it: &&Move| demand.tolerance_in(it.pair, cases).is_some() && cases.is_on_both_sides(it.pair);
        let has_slipped = movement.has_total_slipped && !self.accepts_total(&Tolerance::default())
            || movement.wrong.iter().filter(is_judged_alone).any(|it| !self.accepts_case(it));
        Remainder { total, cases: in_cases, failing, has_slipped, lines_in_use: self.lines_in_use() }
    }

    pub fn size_of(&self, it: &Move) -> Size {
        Size::between(&self.cases.numbers(self.change, it))
    }

    /// How much of a case's move is not accepted by the lines for that case. With `has_general`, the general lines
    /// count too.
    pub fn left_in(&self, it: &Move, has_general: bool) -> Size {
        let numbers = self.cases.numbers(self.change, it);
        let lines = self.lines_of(it).chain(self.general_lines().filter(|_| has_general));
        Size::between(&numbers).without(&allowed_by(lines, &numbers))
    }

    /// How much of the total's move is not accepted, supposing that the moves in `listed` are accepted in full.
    ///
    /// A line for a case excuses only what that case lost. If the total rose by 10 and `a.js` by 3, then `KEY@a.js=5`
    /// leaves 7.
    pub fn left_in_total(&self, tolerance: &Tolerance, listed: &[&Move]) -> Size {
        let numbers = Sides { base: self.change.base.number(), new: self.change.new.number() };
        let direction = self.change.difference().map(|it| it.cmp(&Number::zero()));
        let is_part_of_it = |it: &&Move| {
            !self.cases.is_summary(it.pair) && direction.zip(it.direction).is_none_or(|(total, case)| total == case)
        };
        let mut left = Size::between(&numbers);
        for it in self.movement.wrong.iter().filter(is_part_of_it) {
            if listed.iter().any(|listed| listed.pair == it.pair) {
                left = left.without(&self.size_of(it));
            } else if self.lines_of(it).next().is_some() {
                let numbers = self.cases.numbers(self.change, it);
                left = left.without(&Size::between(&numbers).min(allowed_by(self.lines_of(it), &numbers)));
            }
        }
        let is_tolerated = numbers.base.as_ref().is_some_and(|base| left <= Size::Of(tolerance.of(base)));
        if is_tolerated { Size::zero() } else { left.without(&allowed_by(self.general_lines(), &numbers)) }
    }

    fn accepts_case(&self, it: &Move) -> bool {
        !self.lines.is_empty() && self.left_in(it, true) == Size::zero()
    }

    fn accepts_total(&self, tolerance: &Tolerance) -> bool {
        !self.lines.is_empty() && self.left_in_total(tolerance, &[]) == Size::zero()
    }

    fn lines_in_use(&self) -> Vec<String> {
        if self.lines.is_empty() {
            return Vec::new();
        }
        let Movement { has_total_slipped, wrong, .. } = self.movement;
        let general = self.general_lines().filter(|_| *has_total_slipped || !wrong.is_empty());
        let overdrawn = self.lines.iter().filter(|(name, _)| name.is_some_and(|it| self.overdrawn.contains(it)));
        let overdrawn = overdrawn.flat_map(|(_, lines)| lines.iter().copied());
        let lines = general.chain(wrong.iter().flat_map(|it| self.lines_of(it))).chain(overdrawn);
        let mut seen = HashSet::default();
        lines.filter(|line| seen.insert(std::ptr::from_ref(*line))).map(ToString::to_string).collect()
    }

    fn general_lines(&self) -> impl Iterator<Item = &'a Acceptance> {
        self.lines.get(&None).into_iter().flatten().copied()
    }

    /// The lines for a move's case, and for the cases around it. A table's row `a.js > main` is judged alone, and so
    /// is such a case under `--case`. A line for `a.js` covers it, unless that is overdrawn.
    fn lines_of(&self, it: &Move) -> impl Iterator<Item = &'a Acceptance> + use<'a, '_> {
        let name = self.cases.name(it.pair);
        let names = names_around(name).filter(|around| !self.overdrawn.contains(around)).chain([name]);
        names.filter_map(|name| self.lines.get(&Some(name))).flatten().copied()
    }
}

fn names_around(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices(" > ").map(|(end, _)| &name[..end])
}

/// Percentages compound: two lines of 10% allow 100 to fall to 81.
fn allowed_by<'a>(lines: impl Iterator<Item = &'a Acceptance>, Sides { base, new }: &Sides<Option<Number>>) -> Size {
    let start = base.clone().unwrap_or_default();
    let mut sum = Number::zero();
    for line in lines {
        let Some(amount) = &line.amount else { return Size::Any };
        sum += amount.of(&if new.cmp(base) == Ordering::Less { &start - &sum } else { &start + &sum });
    }
    Size::Of(sum)
}
