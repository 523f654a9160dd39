//! How far one number moved the wrong way, less what has been accepted; and the lines that would accept the rest.
//!
//! Lines for the same thing add up, since each commit of a branch accepts its own loss.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};
use num_traits::{Signed, Zero};
use stats_runtime::Better;

use super::pairing::cases::{Cases, Move, Spread};
use super::pairing::{Change, Sides};
use super::{Acceptance, Tolerance};
use crate::dataset::number::Number;

/// Past this many, advice is one line for all the cases.
pub const MOST_CASES: usize = 5;

/// How far a number moved, or may move.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Size {
    Of(Number),
    /// A change with no size, such as a loss of data; and a line with no amount, which alone accepts that.
    Any,
}

impl Size {
    fn zero() -> Self {
        Self::Of(Number::zero())
    }

    fn between(numbers: &Sides<Option<Number>>) -> Self {
        numbers.as_ref().map(Option::as_ref).both().map_or(Self::Any, |it| Self::Of((it.new - it.base).abs()))
    }

    /// Zero if there is less.
    fn without(self, other: &Self) -> Self {
        match (self, other) {
            (_, Self::Any) => Self::zero(),
            (Self::Any, Self::Of(_)) => Self::Any,
            (Self::Of(ours), Self::Of(theirs)) => Self::Of((ours - theirs).max(Number::zero())),
        }
    }

    fn amount(&self) -> Option<Tolerance> {
        if let Self::Of(size) = self { Some(Tolerance::at_least(size)) } else { None }
    }
}

/// Two ways to accept what one number did.
pub struct Advice {
    /// Empty if the cases are too many, or do not explain the total.
    pub by_case: Vec<Acceptance>,
    pub at_once: Acceptance,
}

pub struct Excess<'a> {
    change: &'a Change<'a>,
    /// `None` if both ways are wrong.
    better: Option<Better>,
    cases: &'a Cases<'a>,
    spread: Option<&'a Spread>,
    /// The lines for this number, by their case.
    lines: HashMap<Option<&'a str>, Vec<&'a Acceptance>>,
}

impl<'a> Excess<'a> {
    pub fn new(
        change: &'a Change<'a>,
        better: Option<Better>,
        cases: &'a Cases<'a>,
        spread: Option<&'a Spread>,
        accepted: impl IntoIterator<Item = &'a Acceptance>,
    ) -> Self {
        let mut lines = HashMap::<_, Vec<_>>::default();
        accepted.into_iter().for_each(|line| lines.entry(line.case.as_deref()).or_default().push(line));
        Self { change, better, cases, spread, lines }
    }

    /// The cases on both sides that moved the wrong way by more than the tolerance, accepted or not.
    pub fn cases_beyond(&self, tolerance: &Tolerance) -> Vec<&'a Move> {
        let is_allowed =
            |it: &Move| !tolerance.is_zero() && self.numbers(it).both().is_some_and(|it| tolerance.allows(&it));
        self.wrong_moves().filter(|it| self.cases.is_on_both_sides(it.pair) && !is_allowed(it)).collect()
    }

    pub fn accepts_case(&self, it: &Move) -> bool {
        !self.lines.is_empty() && self.left_in(it, true) == Size::zero()
    }

    /// For a total that moved the wrong way by more than the tolerance.
    pub fn accepts_total(&self, tolerance: &Tolerance) -> bool {
        !self.lines.is_empty() && self.left_in_total(tolerance, &[]) == Size::zero()
    }

    pub fn accepts_anything(&self) -> bool {
        self.general_lines().any(|line| line.amount.is_none())
    }

    /// The lines that have some wrong move to accept. `has_total` says whether the total made one.
    pub fn lines_in_use(&self, has_total: bool) -> Vec<&'a Acceptance> {
        let mut moves = self.wrong_moves().take_while(|_| !self.lines.is_empty()).peekable();
        let is_general_used = has_total || moves.peek().is_some();
        let general = self.general_lines().filter(|_| is_general_used);
        let mut lines: Vec<_> = general.chain(moves.flat_map(|it| self.lines_of(it))).collect();
        let mut seen = HashSet::default();
        lines.retain(|line| seen.insert(std::ptr::from_ref(*line)));
        lines
    }

    /// `failing` are the cases that are not accepted. `tolerance` is the total's, if that is not accepted either.
    pub fn advice(&self, failing: &[&'a Move], tolerance: Option<&Tolerance>) -> Advice {
        let line = |case: Option<&str>, size: Size| Acceptance {
            key: Some(self.change.key()),
            case: case.map(Into::into),
            amount: size.amount(),
        };
        let left_in_total = |listed: &[&Move]| tolerance.map_or(Size::zero(), |it| self.left_in_total(it, listed));
        let rank = |it: &Move| if it.sizes.both().is_some() { it.difference().abs() } else { f64::INFINITY };
        let largest = failing.iter().max_by(|a, b| rank(a).total_cmp(&rank(b)));
        let at_once = largest.map_or(Size::zero(), |it| Size::between(&self.numbers(it))).max(left_in_total(&[]));

        // A case that holds by itself, such as a new function, may be why the total does not.
        let unaccepted = self.wrong_moves().filter(|it| self.left_in(it, false) != Size::zero());
        let candidates = [failing.to_vec(), unaccepted.take(MOST_CASES + 1).collect()];
        let listed = candidates.into_iter().find(|it| it.len() <= MOST_CASES && left_in_total(it) == Size::zero());
        let by_case = listed
            .into_iter()
            .flatten()
            .map(|it| line(Some(self.cases.name(it.pair)), self.left_in(it, tolerance.is_none())));
        Advice { by_case: by_case.collect(), at_once: line(None, at_once) }
    }

    fn wrong_moves(&self) -> impl Iterator<Item = &'a Move> {
        let moves = self.spread.into_iter().flat_map(Spread::moves);
        moves.filter(|it| self.better.is_none() || it.is_worse(self.better))
    }

    fn numbers(&self, it: &Move) -> Sides<Option<Number>> {
        self.cases.numbers(self.change, it)
    }

    fn general_lines(&self) -> impl Iterator<Item = &'a Acceptance> {
        self.lines.get(&None).into_iter().flatten().copied()
    }

    /// `--case` can make an inner case an outermost one, which the lines for those around it then cover.
    fn lines_of(&self, it: &Move) -> impl Iterator<Item = &'a Acceptance> + use<'a, '_> {
        let name = self.cases.name(it.pair);
        let names = name.match_indices(" > ").map(|(end, _)| &name[..end]).chain([name]);
        names.filter_map(|name| self.lines.get(&Some(name))).flatten().copied()
    }

    /// What the lines for a case leave of its move. The general ones may count too.
    fn left_in(&self, it: &Move, has_general: bool) -> Size {
        let numbers = self.numbers(it);
        let lines = self.lines_of(it).chain(self.general_lines().filter(|_| has_general));
        Size::between(&numbers).without(&allowance(lines, &numbers))
    }

    /// What the lines leave of the total's move, if the moves in `listed` are accepted in full.
    fn left_in_total(&self, tolerance: &Tolerance, listed: &[&Move]) -> Size {
        let numbers = Sides { base: self.change.base.number(), new: self.change.new.number() };
        let direction = self.change.difference().map(|it| it.cmp(&Number::zero()));
        let mut left = Size::between(&numbers);
        for it in self.wrong_moves().filter(|it| direction.zip(it.direction).is_none_or(|(total, case)| total == case))
        {
            if listed.iter().any(|listed| listed.pair == it.pair) {
                left = left.without(&Size::between(&self.numbers(it)));
            } else if self.lines_of(it).next().is_some() {
                let numbers = self.numbers(it);
                left = left.without(&Size::between(&numbers).min(allowance(self.lines_of(it), &numbers)));
            }
        }
        let is_tolerated = numbers.base.as_ref().is_some_and(|base| left <= Size::Of(tolerance.of(base)));
        if is_tolerated { Size::zero() } else { left.without(&allowance(self.general_lines(), &numbers)) }
    }
}

/// A percentage is of where the lines before it have left the number.
fn allowance<'a>(lines: impl Iterator<Item = &'a Acceptance>, Sides { base, new }: &Sides<Option<Number>>) -> Size {
    let (start, mut sum) = (base.clone().unwrap_or_default(), Number::zero());
    for line in lines {
        let Some(amount) = &line.amount else { return Size::Any };
        sum += amount.of(&if new.cmp(base) == Ordering::Less { &start - &sum } else { &start + &sum });
    }
    Size::Of(sum)
}
