//! Pairs the cases of the two sides, and measures how each number moved in each.
//!
//! A run may have a million cases and thousands of numbers, of which each case touches a few. So nothing here visits
//! every case for each number: the cases are read once, into a list for each number.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use num_traits::ToPrimitive;
use stats_runtime::value::Value;

use super::change::Change;
use super::moves::{Move, Spread};
use super::pieces::{self, Families};
use super::sides::Sides;
use crate::dataset::number::Number;
use crate::dataset::{Case, CaseValue, Dataset, OVERFLOW, Statistic, amount, count, is_summary};

/// The outermost cases that are compared. A *number* here is the index of a [`Change`].
pub struct PairedCases<'a> {
    /// Each outermost case on both sides. One side may lack it, if it is not an input.
    pub pairs: Vec<Families<'a>>,
    places: Vec<NumberSource<'a>>,
    /// For each side and column, the numbers that are read from it.
    readers: Sides<Vec<Readers>>,
    /// For each side and number, the pairs that touched it, in order.
    touched: Sides<Vec<Vec<Touch>>>,
    /// For each side and column, the pairs whose runs differ in it.
    varied: Sides<HashMap<usize, BTreeSet<usize>>>,
    is_repeated: bool,
    has_summaries: bool,
    /// Whether both sides have their inner cases. A baseline leaves them out.
    has_insides: bool,
    /// A cache of the moves in each pair's inner cases.
    insides: Mutex<HashMap<usize, Arc<Inside>>>,
}

/// Where the cases keep one number.
struct NumberSource<'a> {
    statistic: &'a Statistic,
    suffix: Option<String>,
    /// Each side's column, and whether the number is only a part of the value there. It is not in LLVM's formats, which
    /// give each part its own column.
    columns: Sides<Option<(usize, bool)>>,
}

/// The numbers that one column holds: those that every value has, and those of a keyed statistic's keys.
#[derive(Clone, Default)]
struct Readers {
    always: Vec<usize>,
    by_key: HashMap<String, usize>,
}

/// Says that a case updated a number.
#[derive(Clone, Copy)]
struct Touch {
    pair: u32,
    /// A copy of the value, if it is a small count above zero. Looking it up in its case would miss the cache.
    count: Option<NonZero<u32>>,
}

/// For each number, the inner cases of one pair in which it moved, in order of path, and by how much.
type Inside = HashMap<usize, Vec<(InnerCase, f64)>>;
/// The index of a case in the family of each side that has it.
type InnerCase = Sides<Option<usize>>;

impl<'a> PairedCases<'a> {
    pub fn new(sides: Sides<&'a Dataset>, changes: &[Change<'a>]) -> Self {
        let has_cases = sides.into_iter().all(|side| !side.cases.is_empty());
        let pairs: Vec<_> = pieces::families(sides).take_while(|_| has_cases).collect();
        let by_key = sides.map(|side| -> HashMap<_, _> { side.totals.iter().map(|it| &*it.key).zip(0..).collect() });
        let mut readers = sides.map(|side| vec![Readers::default(); side.totals.len()]);
        let mut place = |change: &Change<'a>| {
            let columns = sides.zip(by_key.as_ref()).map(|(side, by_key)| {
                let flat = || by_key.get(&*change.key()).map(|column| (*column, false));
                side.column_of(change.statistic).map(|column| (column, true)).or_else(flat)
            });
            for (readers, (column, is_part)) in
                readers.as_mut().zip(columns).into_iter().filter_map(|(a, b)| Some((a, b?)))
            {
                match (&change.statistic.value, &change.suffix) {
                    (Value::Keyed(_), Some(key)) if is_part => {
                        readers[column].by_key.insert(key.clone(), change.index);
                    }
                    _ => readers[column].always.push(change.index),
                }
            }
            NumberSource { statistic: change.statistic, suffix: change.suffix.clone(), columns }
        };
        let places: Vec<_> = changes.iter().map(&mut place).collect();
        let touched_on = |readers: &[Readers], side: fn(Families<'a>) -> Option<&'a [Case]>| {
            let mut touched = vec![Vec::new(); places.len()];
            for (family, pair) in pairs.iter().zip(0..).filter_map(|(families, pair)| Some((side(*families)?, pair))) {
                each_number(readers, &family[0], |number, count| {
                    let count = count.and_then(|count| NonZero::new(count.try_into().ok()?));
                    touched[number].push(Touch { pair, count });
                });
            }
            touched
        };
        let (base, new) =
            rayon::join(|| touched_on(&readers.base, |it| it.base), || touched_on(&readers.new, |it| it.new));
        let outermost = || pairs.iter().flat_map(|families| families.into_iter().flatten()).map(|family| &family[0]);
        Self {
            has_insides: sides.into_iter().all(|side| !side.coverage.is_baseline),
            varied: varied(&pairs),
            is_repeated: outermost().any(|case| !case.runs.is_empty()),
            has_summaries: outermost().any(is_summary),
            pairs,
            places,
            readers,
            touched: Sides { base, new },
            insides: Mutex::default(),
        }
    }

    pub fn name(&self, pair: usize) -> &'a str {
        self.outermost(pair).either().map_or("", Case::name)
    }

    /// Whether some input was run more than once.
    pub fn is_repeated(&self) -> bool {
        self.is_repeated
    }

    /// Whether some pair is a table's row of sums.
    pub fn has_summaries(&self) -> bool {
        self.has_summaries
    }

    pub fn is_summary(&self, pair: usize) -> bool {
        self.has_summaries && self.outermost(pair).either().is_some_and(is_summary)
    }

    /// The pairs whose runs differ in these columns, on either side.
    pub(super) fn pairs_with_varying(&self, columns: Sides<Option<(usize, bool)>>) -> BTreeSet<usize> {
        let sides = self.varied.as_ref().zip(columns).into_iter();
        sides.filter_map(|(varied, column)| varied.get(&column?.0)).flatten().copied().collect()
    }

    /// Each side's column for a number, and whether it is a part there.
    pub(super) fn columns(&self, change: &Change<'_>) -> Sides<Option<(usize, bool)>> {
        self.places[change.index].columns
    }

    pub fn is_on_both_sides(&self, pair: usize) -> bool {
        self.pairs[pair].both().is_some()
    }

    /// `None` if it is the same in every case.
    pub fn spread(&self, change: &Change<'_>) -> Option<Spread> {
        let touches = self.touched.as_ref().map(|side| side[change.index].iter()).in_step(|a, b| a.pair.cmp(&b.pair));
        let moves = touches.filter_map(|touches| {
            let pair = touches.either()?.pair as usize;
            Some(match touches.map(|touch| touch?.count).both() {
                Some(counts) => Move {
                    pair,
                    sizes: counts.map(|count| Some(count.get().into())),
                    direction: Some(counts.new.cmp(&counts.base)),
                },
                None => self.measure(change.index, pair, self.outermost(pair)),
            })
        });
        let spread = Spread { touched: moves.collect(), cases: self.pairs.len(), undecided: None };
        Some(spread).filter(|it| it.moves().next().is_some())
    }

    /// The exact numbers of a move in an outermost case. `None` is no data.
    pub fn numbers(&self, change: &Change<'_>, it: &Move) -> Sides<Option<Number>> {
        self.read(change.index, self.outermost(it.pair))
    }

    /// Follows a move inward, at each level into the inner case that contributed most to it. Returns the path where
    /// that ends.
    pub fn most_in(&self, change: &Change<'_>, outer: &Move) -> &'a [String] {
        let inside = self.inside(outer.pair);
        let mut path = self.outermost(outer.pair).either().map_or(&[][..], |case| &case.path);
        let path_of = |member: &InnerCase| self.member(outer.pair, *member).either().map_or(&[][..], |case| &case.path);
        let mut moves = inside.get(&change.index).map_or(&[][..], |moves| moves);
        loop {
            let children = moves.iter().enumerate().filter(|(_, (inner, _))| path_of(inner).len() == path.len() + 1);
            let along = children.map(|(index, (_, difference))| (difference * outer.difference().signum(), index));
            let largest = along.filter(|(size, _)| *size > 0.0).max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
            let Some((_, index)) = largest else { return path };
            path = path_of(&moves[index].0);
            moves = &moves[index + 1..];
            moves = &moves[..moves.partition_point(|(inner, _)| path_of(inner).starts_with(path))];
        }
    }

    /// The inner cases of a pair in which a number moved, and by how much.
    pub fn moves_inside(&self, change: &Change<'_>, pair: usize) -> Vec<(&'a [String], f64)> {
        let inside = self.inside(pair);
        let moves = inside.get(&change.index).into_iter().flatten();
        moves.filter_map(|(member, by)| Some((&self.member(pair, *member).either()?.path[..], *by))).collect()
    }

    /// The numbers that moved in the case at `path`, which is in this pair.
    pub fn moves_at(&self, pair: usize, path: &[String]) -> Vec<(usize, Move)> {
        self.moves_in(pair, self.at(pair, path))
    }

    /// The exact numbers in the case at `path`, which is in this pair.
    pub fn numbers_at(&self, change: &Change<'_>, pair: usize, path: &[String]) -> Sides<Option<Number>> {
        self.read(change.index, self.at(pair, path))
    }

    fn at(&self, pair: usize, path: &[String]) -> Sides<Option<&'a Case>> {
        self.pairs[pair].map(|family| Some(&family?[family?.binary_search_by(|case| case.path[..].cmp(path)).ok()?]))
    }

    fn member(&self, pair: usize, member: InnerCase) -> Sides<Option<&'a Case>> {
        self.pairs[pair].zip(member).map(|(family, index)| family?.get(index?))
    }

    fn outermost(&self, pair: usize) -> Sides<Option<&'a Case>> {
        self.pairs[pair].map(|family| family?.first())
    }

    fn inside(&self, pair: usize) -> Arc<Inside> {
        let mut insides = self.insides.lock().unwrap_or_else(PoisonError::into_inner);
        let make = || {
            let mut inside = Inside::default();
            let inner = self.pairs[pair].map(|family| family.unwrap_or_default().iter().enumerate().skip(1));
            for cases in inner.in_step(|(_, base), (_, new)| base.path.cmp(&new.path)).take_while(|_| self.has_insides)
            {
                let member = cases.map(|case| Some(case?.0));
                for (number, it) in self.moves_in(pair, self.member(pair, member)) {
                    inside.entry(number).or_default().push((member, it.difference()));
                }
            }
            Arc::new(inside)
        };
        Arc::clone(insides.entry(pair).or_insert_with(make))
    }

    fn moves_in(&self, pair: usize, cases: Sides<Option<&Case>>) -> Vec<(usize, Move)> {
        let mut numbers = Vec::new();
        for (readers, case) in self.readers.as_ref().zip(cases) {
            if let Some(case) = case {
                each_number(readers, case, |number, _| numbers.push(number));
            }
        }
        numbers.sort_unstable();
        numbers.dedup();
        let moves = numbers.into_iter().map(|number| (number, self.measure(number, pair, cases)));
        moves.filter(|(_, it)| it.has_moved()).collect()
    }

    fn measure(&self, number: usize, pair: usize, cases: Sides<Option<&Case>>) -> Move {
        let NumberSource { statistic, suffix, .. } = &self.places[number];
        // Most numbers are counts, which need no arithmetic on fractions.
        let zero = matches!(statistic.value, Value::Counter(_) | Value::Keyed(_)).then_some(0);
        if let Some(counts) =
            self.values(number, cases).map(|it| it.map_or(zero, |(value, part)| count(value, part))).both()
        {
            let direction = Some(counts.new.cmp(&counts.base));
            return Move { pair, sizes: counts.map(|count| Some(count as f64)), direction };
        }
        let numbers = self.read(number, cases);
        let no_data = statistic.order_of_no_data(suffix.as_deref());
        let direction = match (&numbers.base, &numbers.new) {
            (Some(base), Some(new)) => Some(new.cmp(base)),
            (None, None) => Some(Ordering::Equal),
            (Some(_), None) => no_data,
            (None, Some(_)) => no_data.map(Ordering::reverse),
        };
        Move { pair, sizes: numbers.map(|number| number?.to_f64()), direction }
    }

    fn read(&self, number: usize, cases: Sides<Option<&Case>>) -> Sides<Option<Number>> {
        let NumberSource { statistic, suffix, .. } = &self.places[number];
        let untouched = || statistic.untouched(suffix.as_deref());
        self.values(number, cases).map(|it| it.map_or_else(untouched, |(value, part)| amount(value, part)))
    }

    /// Each side's value that holds a number, and which part of it that is.
    fn values<'s>(
        &'s self,
        number: usize,
        cases: Sides<Option<&'s Case>>,
    ) -> Sides<Option<(&'s CaseValue, Option<&'s str>)>> {
        let NumberSource { suffix, columns, .. } = &self.places[number];
        cases.zip(*columns).map(|(case, column)| {
            let (column, is_part) = column?;
            Some((case?.value(column)?, suffix.as_deref().filter(|_| is_part)))
        })
    }
}

/// For each side and column, the pairs whose runs differ in it.
fn varied(pairs: &[Families<'_>]) -> Sides<HashMap<usize, BTreeSet<usize>>> {
    let mut varied = Sides::<HashMap<_, BTreeSet<_>>>::default();
    for (pair, families) in pairs.iter().enumerate() {
        for (varied, family) in varied.as_mut().zip(*families) {
            for (column, _) in family.iter().flat_map(|family| &family[0].runs).flatten() {
                varied.entry(*column).or_default().insert(pair);
            }
        }
    }
    varied
}

/// Visits the numbers that a case touched, each with its value if that is a plain count.
fn each_number(readers: &[Readers], case: &Case, mut visit: impl FnMut(usize, Option<u64>)) {
    for (column, value) in &case.values {
        let Readers { always, by_key } = &readers[*column];
        for number in always.iter() {
            visit(*number, if let CaseValue::Count(count) = value { Some(*count) } else { None });
        }
        if let CaseValue::Other(other) = value
            && let Value::Keyed(counts) = &**other
        {
            let keys = counts
                .iter()
                .filter(|(key, _)| *key != OVERFLOW)
                .chain(count(value, Some(OVERFLOW)).map(|it| (OVERFLOW, it)));
            for (key, count) in keys.filter(|(_, count)| *count != 0) {
                if let Some(number) = by_key.get(key) {
                    visit(*number, Some(count));
                }
            }
        }
    }
}
