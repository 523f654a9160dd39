//! Lines the cases of two sides up, and says how one number moved in each.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;

use stats_runtime::Better;
use stats_runtime::value::Value;

use super::Change;
use crate::dataset::number::{Number, integer};
use crate::dataset::{Case, Cell, Dataset, Statistic, parts_of};

/// The outermost cases that cannot be compared, by name.
#[derive(Default)]
pub struct Unpaired {
    pub gone: Vec<String>,
    pub new: Vec<String>,
    /// With why, in the base and in the new.
    pub failed: BTreeMap<String, [Option<String>; 2]>,
}

/// Takes the cases that failed out of both sides and their totals. If `pairs`, also those that one side lacks.
pub fn align(base: &mut Dataset, new: &mut Dataset, pairs: bool) -> Unpaired {
    let mut unpaired = Unpaired::default();
    for (side, dataset) in [&*base, &*new].into_iter().enumerate() {
        for case in dataset.cases.iter().filter(|case| case.failure.is_some()) {
            unpaired.failed.entry(case.path[0].clone()).or_default()[side] = case.failure.clone();
        }
    }
    if pairs {
        let only_in = |side: &Dataset, other: &Dataset| {
            let mut others = other.families().map(|family| family[0].name()).peekable();
            let alone = side.families().map(|family| family[0].name()).filter(|name| {
                while others.next_if(|other| other < name).is_some() {}
                others.peek() != Some(name) && !unpaired.failed.contains_key(*name)
            });
            alone.map(Into::into).collect()
        };
        (unpaired.gone, unpaired.new) = rayon::join(|| only_in(base, new), || only_in(new, base));
    }
    let names: BTreeSet<&str> =
        unpaired.gone.iter().chain(&unpaired.new).chain(unpaired.failed.keys()).map(|it| &**it).collect();
    [&mut *base, &mut *new].into_iter().for_each(|side| side.leave_out(|name| names.contains(name)));
    if !names.is_empty() {
        // The difference is explained, and what it counted is gone.
        new.coverage.processes = base.coverage.processes;
    }
    unpaired
}

pub fn find<'a>(cases: &'a [Case], path: &[String]) -> Option<&'a Case> {
    cases.binary_search_by(|case| case.path[..].cmp(path)).ok().map(|index| &cases[index])
}

/// A number of one case, as a fraction that is quick to compare. The second part is positive.
#[derive(Clone, Copy)]
pub struct Quantity(i128, i128);

impl Quantity {
    pub fn number(self) -> Number {
        integer(self.0) / integer(self.1)
    }

    pub fn float(self) -> f64 {
        match (i64::try_from(self.0), self.1) {
            // Processors convert 64 bits far faster than 128.
            (Ok(whole), 1) => whole as f64,
            _ => self.0 as f64 / self.1 as f64,
        }
    }

    fn order(self, other: Self) -> Ordering {
        if self.1 == other.1 { self.0.cmp(&other.0) } else { self.number().cmp(&other.number()) }
    }
}

/// One number in one case, on both sides. `None` is no data.
#[derive(Clone, Copy)]
pub struct Move {
    /// An index into `Cases::pairs`.
    pub pair: usize,
    pub base: Option<Quantity>,
    pub new: Option<Quantity>,
}

impl Move {
    /// `None` if it gained or lost its data.
    pub fn direction(&self) -> Option<Ordering> {
        match (self.base, self.new) {
            (Some(base), Some(new)) => Some(new.order(base)),
            (None, None) => Some(Ordering::Equal),
            _ => None,
        }
    }

    pub fn has_moved(&self) -> bool {
        self.direction() != Some(Ordering::Equal)
    }

    /// With no direction, a rise is taken for worse, so that rises come first.
    pub fn is_worse(&self, better: Option<Better>) -> bool {
        let wrong = if better == Some(Better::Higher) { Ordering::Less } else { Ordering::Greater };
        self.direction().map_or(self.new.is_none(), |direction| direction == wrong)
    }

    pub fn difference(&self) -> f64 {
        let [base, new] = [self.base, self.new].map(|side| side.map_or(0.0, Quantity::float));
        new - base
    }

    /// Infinite from a base of zero or of no data.
    pub fn share(&self) -> f64 {
        (self.difference() / self.base.map_or(0.0, Quantity::float)).abs()
    }
}

/// How one number moved over the outermost cases.
pub struct Spread {
    /// Those that touched it on either side, moved or not.
    pub touched: Vec<Move>,
    pub cases: usize,
}

impl Spread {
    pub fn moves(&self) -> impl Iterator<Item = &Move> {
        self.touched.iter().filter(|it| it.has_moved())
    }

    /// The geometric mean of new over base, and how many cases it leaves out, as they are not positive on both sides.
    pub fn mean(&self) -> (Option<f64>, usize) {
        let ratio =
            |it: &Move| Some((it.new?.float(), it.base?.float())).filter(|(new, base)| *new > 0.0 && *base > 0.0);
        let (count, sum) = self
            .touched
            .iter()
            .filter_map(ratio)
            .fold((0, 0.0), |(n, sum), (new, base)| (n + 1, sum + (new / base).ln()));
        ((count > 0).then(|| (sum / count as f64).exp()), self.cases - count)
    }
}

/// The outermost cases that both sides have.
pub struct Cases<'a> {
    sides: [&'a Dataset; 2],
    /// Each side's case, followed by those inside it.
    pub pairs: Vec<[&'a [Case]; 2]>,
    /// For each side and column, the pairs that touched it, in order.
    touched: [Vec<Vec<Touch>>; 2],
}

#[derive(Clone, Copy)]
struct Touch {
    pair: u32,
    /// A copy of the cell, if it is a small count above zero. Looking it up in its case would miss the cache.
    count: Option<NonZero<u32>>,
}

impl<'a> Cases<'a> {
    pub fn new(base: &'a Dataset, new: &'a Dataset) -> Self {
        let mut later = new.families().peekable();
        let pairs: Vec<_> = (base.families())
            .filter_map(|before| {
                while later.next_if(|after| after[0].path < before[0].path).is_some() {}
                later.next_if(|after| after[0].path == before[0].path).map(|after| [before, after])
            })
            .collect();
        let sides = [base, new];
        let touched_on = |side: usize| {
            let mut columns = vec![Vec::new(); sides[side].totals.len()];
            for (pair, index) in pairs.iter().zip(0..) {
                for (column, cell) in &pair[side][0].cells {
                    let count = if let Cell::Count(count) = *cell { count.try_into().ok() } else { None };
                    columns[*column].push(Touch { pair: index, count: count.and_then(NonZero::new) });
                }
            }
            columns
        };
        let touched = rayon::join(|| touched_on(0), || touched_on(1)).into();
        Self { sides, pairs, touched }
    }

    pub fn name(&self, pair: usize) -> &'a str {
        self.pairs[pair][0][0].name()
    }

    /// `None` if it is the same in every case.
    pub fn spread(&self, change: &Change<'_>) -> Option<Spread> {
        let places = (!self.pairs.is_empty()).then(|| self.places(change))?;
        let touched_on = |side: usize| places[side].map_or(&[][..], |(column, _)| &self.touched[side][column]);
        let mut sides = [0, 1].map(|side| touched_on(side).iter().peekable());
        let moves = std::iter::from_fn(|| {
            let pair = sides.iter_mut().filter_map(|side| Some(side.peek()?.pair)).min()?;
            let count = |touch: &Touch| Some(Quantity(touch.count?.get().into(), 1));
            let [base, new] = sides.each_mut().map(|side| side.next_if(|it| it.pair == pair).and_then(count));
            let pair = pair as usize;
            Some(match base.and(new) {
                Some(_) => Move { pair, base, new },
                None => measure(change, places, pair, self.pairs[pair].map(|family| Some(&family[0]))),
            })
        });
        Some(Spread { touched: moves.collect(), cases: self.pairs.len() })
            .filter(|spread| spread.moves().next().is_some())
    }

    /// The path of the innermost case in which the most of a move happened.
    pub fn most_in(&self, change: &Change<'_>, outer: &Move) -> &'a [String] {
        let (places, families) = (self.places(change), self.pairs[outer.pair]);
        let mut path = &families[0][0].path[..];
        loop {
            let inner = families
                .into_iter()
                .flatten()
                .filter(|case| case.path.len() == path.len() + 1 && case.path.starts_with(path));
            let along = |case: &'a Case| {
                let inner = measure(change, places, outer.pair, families.map(|family| find(family, &case.path)));
                (inner.difference() * outer.difference().signum(), &case.path[..])
            };
            match inner.map(along).filter(|(size, _)| *size > 0.0).max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
            {
                Some((_, inner)) => path = inner,
                None => return path,
            }
        }
    }

    /// How the other numbers moved in the case at `path`, which is in this pair.
    pub fn alongside<'c>(
        &self,
        pair: usize,
        path: &[String],
        changes: &'c [&'c Change<'c>],
    ) -> Vec<(&'c Change<'c>, Move)> {
        let cases = self.pairs[pair].map(|family| find(family, path));
        let moves = changes.iter().map(|change| (*change, measure(change, self.places(change), pair, cases)));
        moves.filter(|(_, it)| it.has_moved()).collect()
    }

    /// Each side's column for a number, and whether it is a part there. LLVM's formats give each part a column.
    fn places(&self, change: &Change<'_>) -> Places {
        self.sides.map(|side| {
            let flat = || {
                let key = change.key();
                side.totals.iter().position(|total| total.key == key).map(|column| (column, false))
            };
            side.column_of(change.statistic).map(|column| (column, true)).or_else(flat)
        })
    }
}

type Places = [Option<(usize, bool)>; 2];

fn measure(change: &Change<'_>, places: Places, pair: usize, cases: [Option<&Case>; 2]) -> Move {
    let [base, new] = [0, 1].map(|side| {
        let (column, has_parts) = places[side].unzip();
        let suffix = change.suffix.as_deref();
        match cases[side].zip(column).and_then(|(case, column)| case.cell(column)) {
            Some(cell) => amount(cell, suffix.filter(|_| has_parts == Some(true))),
            None => untouched(change.statistic, suffix),
        }
    });
    Move { pair, base, new }
}

/// With no suffix, a ratio is its quotient and a keyed statistic its total.
pub fn amount(cell: &Cell, suffix: Option<&str>) -> Option<Quantity> {
    let whole = |number: u64| Some(Quantity(number.into(), 1));
    let value = match cell {
        Cell::Count(count) => return whole(*count),
        Cell::Other(value) => &**value,
    };
    match (value, suffix) {
        (Value::Ratio(ratio), None) => (ratio.whole != 0).then_some(Quantity(ratio.part.into(), ratio.whole.into())),
        (Value::Keyed(counts), None) => whole(counts.total()),
        (Value::Keyed(counts), Some(key)) if counts.overflow() == 0 => whole(counts.get(key)),
        (Value::Decimal(decimal), _) => Some(Quantity(decimal.0, crate::dataset::Decimal::ONE)),
        _ => match parts_of(value).into_iter().find(|part| part.suffix == suffix) {
            Some(part) => part.number.map(|number| Quantity(number, 1)),
            None => whole(0),
        },
    }
}

pub fn untouched(statistic: &Statistic, suffix: Option<&str>) -> Option<Quantity> {
    let has_no_data = matches!(
        (&statistic.value, suffix),
        (Value::Max(_) | Value::Min(_) | Value::Ratio(_), None)
            | (Value::Gauge(_), Some("peak"))
            | (Value::Histogram(_), Some("min" | "max"))
    );
    (!has_no_data).then_some(Quantity(0, 1))
}
