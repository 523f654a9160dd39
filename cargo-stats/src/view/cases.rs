//! Tables of cases: which are largest, and which moved.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use num_traits::{Signed, ToPrimitive, Zero};

use super::filter::NumberFilter;
use super::spell::{self, counted};
use super::{amount, left, right, table, text};
use crate::dataset::number::{Number, Scale};
use crate::dataset::{self, Case, Dataset, running};
use crate::gate::pairing::cases::PairedCases;
use crate::gate::pairing::moves::{Move, Spread};
use crate::gate::pairing::{Change, Sides};
use crate::page::{Cell, Chart, Plot, PlotKind, Point, Row, Table, Tone, anchor};

const ALONGSIDE_HEADING: &str = "With it";
/// How many other numbers are named beside a move.
const MOST_ALONGSIDE: usize = 3;
/// How many rows of a table name them. In every row of a large corpus, they would double the size of the page.
const MOST_ROWS_ALONGSIDE: usize = 5000;

/// For each statistic, its largest outermost cases.
pub fn ranking(dataset: &Dataset, filter: NumberFilter<'_>, most: usize) -> Vec<Table> {
    let mut columns = vec![Vec::new(); dataset.totals.len()];
    for family in dataset.families() {
        for (column, _) in family[0].values.iter() {
            columns[*column].push(family);
        }
    }
    let statistics = dataset.totals.iter().zip(columns).enumerate().filter(|(_, (it, _))| filter.matches_any(it));
    let tables = statistics.filter_map(|(column, (statistic, families))| {
        let suffix = statistic.main_suffix();
        let value = |case: &Case| dataset::amount(case.value(column)?, suffix);
        let size = |case: &Case| value(case)?.to_f64();
        let mut ranked: Vec<_> = families.into_iter().filter_map(|family| Some((size(&family[0])?, family))).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let largest = ranked.first()?.0;
        let rows = ranked.iter().take(most).map(|(own_size, family)| {
            let inner =
                family.iter().rev().filter(|case| case.path.len() == 2).filter_map(|case| Some((size(case)?, case)));
            let most_in = inner.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, case)| case.name());
            let chart = (largest > 0.0).then(|| Chart::Bar(own_size.max(0.0) / largest));
            let value = Cell { chart, ..amount(&value(&family[0]).unwrap_or_default(), statistic.scale(suffix)) };
            let failure = text(how_unfinished(family, dataset), Tone::Worse);
            Row {
                group: None,
                cells: vec![text(family[0].name(), Tone::Plain), value, text(most_in, Tone::Faint), failure],
            }
        });
        let shown = if ranked.len() > most { format!(", the largest {most}") } else { String::new() };
        let title = format!("{}: {}{shown}", statistic.flat_key(suffix), counted(ranked.len(), "case", "cases"));
        let table = table(&title, [left("Case"), right("Value"), left("Most in"), left("Unfinished")], rows.collect())?;
        Some(Table { left_out: ranked.len() - table.rows.len(), ..table })
    });
    tables.collect()
}

/// Why an outermost case stops short, and in which of the cases inside it. Empty if it does not.
fn how_unfinished(family: &[Case], dataset: &Dataset) -> String {
    let why = match &family[0].failure {
        Some(failure) => failure,
        // A program that calls `process::exit` inside a case has finished all the same.
        None if dataset.coverage.unfinished > 0 && family.iter().any(|case| case.is_running) => "running",
        None => return String::new(),
    };
    running(family, 1).map_or_else(|| why.into(), |cases| format!("{why}, in {cases}"))
}

/// What the tables of one comparison share.
pub struct Comparison<'a> {
    pub cases: &'a PairedCases<'a>,
    /// All of them, each at its index.
    changes: Vec<&'a Change<'a>>,
    pub most: Most,
    /// The page is HTML, whose tables hold every move.
    pub has_plots: bool,
    /// The cases that have a table of remarks, with those that explain it best, by function.
    pub remarks: BTreeMap<&'a str, Vec<(String, String)>>,
    /// By the index of a change that fails, the pairs in which it does, the gravest first.
    pub gravest: HashMap<usize, Vec<usize>>,
    /// By the path of a case, the steady numbers that moved in it, the largest share first. Many tables may name one case.
    moved: Mutex<HashMap<&'a [String], Arc<[usize]>>>,
}

/// How many cases to list by size, and as many by percentage.
#[derive(Clone, Copy)]
pub struct Most {
    pub worse: usize,
    pub better: usize,
}

impl<'a> Comparison<'a> {
    pub fn new(cases: &'a PairedCases<'a>, changes: Vec<&'a Change<'a>>, most: Most, has_plots: bool) -> Self {
        Self {
            cases,
            changes,
            most,
            has_plots,
            remarks: BTreeMap::new(),
            gravest: HashMap::default(),
            moved: Mutex::default(),
        }
    }

    /// The moves that matter most: the gravest failures first, and then the rest of the worse.
    /// A table in a terminal or in Markdown lists only these.
    pub fn listed<'s>(&self, change: &Change<'_>, spread: &'s Spread) -> Vec<&'s Move> {
        let (worse, better): (Vec<_>, Vec<_>) = spread.moves().partition(|it| it.is_worse(change.better()));
        let most_better = if change.better().is_some() { self.most.better } else { self.most.worse };
        let gravest = self.gravest.get(&change.index).into_iter().flatten().take(self.most.worse);
        let mut listed: Vec<_> = gravest.filter_map(|pair| spread.moves().find(|it| it.pair == *pair)).collect();
        listed.extend(largest(worse, self.most.worse).into_iter().chain(largest(better, most_better)));
        let mut seen = HashSet::default();
        listed.retain(|it| seen.insert(it.pair));
        listed
    }

    pub fn table(&self, change: &Change<'_>, spread: &Spread) -> Option<Table> {
        let tone = |it: &Move| match change.better() {
            Some(_) if it.has_moved() && it.is_worse(change.better()) => Tone::Worse,
            Some(_) if it.has_moved() => Tone::Better,
            _ => Tone::Plain,
        };
        let link = |name| self.remarks.contains_key(name).then(|| anchor(["remarks", name]));
        let failing: HashSet<_> = self.gravest.get(&change.index).into_iter().flatten().copied().collect();
        let listed = if self.has_plots { in_order(change, spread, &failing) } else { self.listed(change, spread) };
        let mut has_alongside = false;
        let rows = listed.iter().enumerate().map(|(index, it)| {
            let name = self.cases.name(it.pair);
            let path = self.cases.most_in(change, it);
            let word = words(change)[usize::from(!it.is_worse(change.better()))];
            // The mark explains why a small change that fails is above a large one that passes.
            let mark = if self.has_plots && failing.contains(&it.pair) { ", fails" } else { "" };
            let remarks = self.remarks.get(name).into_iter().flatten();
            let why =
                remarks.min_by_key(|(function, _)| Some(function) != path.last()).map_or("", |(_, remark)| remark);
            let numbers = self.cases.numbers(change, it);
            // A percentage that has a column of its own can be sorted by.
            let (moved, percent) = if self.has_plots {
                (both_sides(&numbers, change.scale()), percent(&numbers, it))
            } else {
                (movement(numbers, change.scale()), Cell::default())
            };
            // A function that cachegrind saw has no counters, so those of its input explain it.
            let counted_in = if change.statistic.is_instructions() { &path[..1] } else { path };
            let alongside = match index {
                ..MOST_ROWS_ALONGSIDE => self.alongside(&[change.index], it, counted_in),
                // Mark the omission only if the column has other content. A column with none is dropped.
                _ if has_alongside => "…".into(),
                _ => String::new(),
            };
            has_alongside |= !alongside.is_empty();
            let cells = vec![
                text(format!("{word}{mark}"), tone(it)),
                Cell { link: link(name), ..text(name, Tone::Plain) },
                Cell { order: Some(it.difference()), ..text(moved, tone(it)) },
                Cell { tone: tone(it), ..percent },
                text(path[1..].join(" > "), Tone::Plain),
                text(alongside, Tone::Faint),
                text(why, Tone::Plain),
            ];
            Row { group: None, cells }
        });
        let points = spread.touched.iter().filter(|_| self.has_plots).filter_map(|it| {
            let name = self.cases.name(it.pair);
            Some(Point { name: name.into(), at: [it.sizes.base?, it.sizes.new?], tone: tone(it), link: link(name) })
        });
        let axes = ["base".into(), "new".into()];
        let plot = Plot { axes, kind: PlotKind::Comparison, points: points.collect(), curve: Vec::new() };
        let columns = [
            left("Verdict"),
            left("Case"),
            left("Change"),
            right("Percent"),
            left("Most in"),
            left(ALONGSIDE_HEADING),
            left("Remark"),
        ];
        let mut rows: Vec<_> = rows.collect();
        let is_worse = |it: &&Move| it.is_worse(change.better());
        let shown = listed.iter().copied().filter(is_worse).count();
        if let more @ 1.. = spread.moves().filter(is_worse).count() - shown {
            let cells = [words(change)[0], &format!("and {} more", spell::whole(more)), "", "", "", "", ""];
            rows.insert(shown, Row { group: None, cells: cells.map(|cell| text(cell, Tone::Faint)).into() });
        }
        let table = table(&headline(change, spread), columns, rows)?;
        let table = if self.has_plots { table.capped(self.most.worse + self.most.better) } else { table };
        Some(Table {
            unsearched: Some(ALONGSIDE_HEADING),
            anchor: Some(anchor(["cases", &change.key()])),
            plot: Some(plot).filter(|it| !it.points.is_empty()),
            ..table
        })
    }

    /// What moved there apart from the `known` numbers, the largest share first.
    pub fn alongside(&self, known: &[usize], it: &Move, path: &'a [String]) -> String {
        let rank = || {
            let mut moves = self.cases.moves_at(it.pair, path);
            let is_telling = |it: &Change<'_>| {
                it.is_main && !it.is_noisy && it.is_on_both_sides() && !it.is_unsaved.base && !it.is_unsaved.new
            };
            moves.retain(|(number, _)| is_telling(self.changes[*number]));
            // A fall to nothing is as striking as a rise from it.
            let size = |it: &Move| {
                it.share().max(Move { sizes: Sides { base: it.sizes.new, new: it.sizes.base }, ..*it }.share())
            };
            moves.sort_by(|a, b| size(&b.1).total_cmp(&size(&a.1)));
            moves.into_iter().map(|(number, _)| number).collect()
        };
        let moved =
            Arc::clone(self.moved.lock().unwrap_or_else(PoisonError::into_inner).entry(path).or_insert_with(rank));
        let others = moved.iter().filter(|number| !known.contains(number));
        let named = others.clone().take(MOST_ALONGSIDE).map(|number| {
            let other = self.changes[*number];
            let Sides { base, new } = self.cases.numbers_at(other, it.pair, path).map(Option::unwrap_or_default);
            format!("{} {}", other.key(), spell::difference(&(new - base), other.scale()))
        });
        let more = others.skip(MOST_ALONGSIDE).count();
        named.chain((more > 0).then(|| format!("{more} more"))).collect::<Vec<_>>().join(", ")
    }
}

/// The largest by size and the largest by percentage, in order of size.
fn largest(mut moves: Vec<&Move>, most: usize) -> Vec<&Move> {
    let mut chosen = Vec::new();
    let by_size =
        |a: &&Move, b: &&Move| b.difference().abs().total_cmp(&a.difference().abs()).then(a.pair.cmp(&b.pair));
    let by_share = |a: &&Move, b: &&Move| b.share().total_cmp(&a.share()).then_with(|| by_size(a, b));
    for order in [&by_size as &dyn Fn(&&Move, &&Move) -> _, &by_share] {
        if moves.len() > most {
            moves.select_nth_unstable_by(most, order);
        }
        chosen.extend(moves.iter().take(most));
    }
    chosen.sort_by(by_size);
    chosen.dedup_by_key(|it| it.pair);
    chosen
}

/// Every move: those of the `failing` pairs, then the worse, then the better, each in order of size.
fn in_order<'s>(change: &Change<'_>, spread: &'s Spread, failing: &HashSet<usize>) -> Vec<&'s Move> {
    let mut moves: Vec<_> = spread.moves().collect();
    // The bits of floats that are not negative are in their order.
    moves.sort_by_cached_key(|it| {
        Reverse((failing.contains(&it.pair), it.is_worse(change.better()), it.difference().abs().to_bits()))
    });
    moves
}

/// The words for a move that is worse, and for one that is better.
fn words(change: &Change<'_>) -> [&'static str; 2] {
    if change.better().is_some() { ["worse", "better"] } else { ["higher", "lower"] }
}

fn headline(change: &Change<'_>, spread: &Spread) -> String {
    let worse = spread.moves().filter(|it| it.is_worse(change.better())).count();
    let moved = spread.moves().count();
    let [worse_word, better_word] = words(change);
    let better = moved - worse;
    let unmoved = spread.cases - moved;
    let rest = match spread.undecided {
        None => format!("{} the same", spell::whole(unmoved)),
        Some(0) => format!("{} within the tolerance", spell::whole(unmoved)),
        Some(undecided) => {
            format!("{} undecided, {} within the tolerance", spell::whole(undecided), spell::whole(unmoved - undecided))
        }
    };
    let mut line = format!(
        "{}  {}  {} {better_word}, {} {worse_word}, {rest}",
        change.key(),
        movement(Sides { base: change.base.number(), new: change.new.number() }, change.scale()),
        counted(better, "case", "cases"),
        spell::whole(worse),
    );
    if let (Some(mean), left_out) = spread.mean() {
        line += &format!("; geometric mean {:+.1}%", (mean - 1.0) * 100.0);
        line.extend((left_out > 0).then(|| format!(", leaving out {} with a zero", spell::whole(left_out))));
    }
    line
}

pub(super) fn movement(numbers: Sides<Option<Number>>, scale: Scale) -> String {
    let sides = both_sides(&numbers, scale);
    match percentage(&numbers) {
        Some(percentage) => format!("{sides} ({percentage})"),
        None => sides,
    }
}

fn both_sides(Sides { base, new }: &Sides<Option<Number>>, scale: Scale) -> String {
    let [before, after] = [base, new].map(|side| side.as_ref().map_or("n/a".into(), |it| spell::exact(it, scale)));
    format!("{before} -> {after}")
}

fn percentage(Sides { base, new }: &Sides<Option<Number>>) -> Option<String> {
    let (base, new) = base.as_ref().zip(new.as_ref()).filter(|(base, new)| !base.is_zero() && base != new)?;
    Some(spell::percentage_change(&((new - base) / base.abs())))
}

/// A move from zero sorts beyond every percentage.
fn percent(numbers: &Sides<Option<Number>>, it: &Move) -> Cell {
    if it.sizes.both().is_none() {
        return Cell::default();
    }
    let spelled = percentage(numbers).unwrap_or_else(|| "from 0".into());
    Cell { order: Some(it.share().copysign(it.difference())), ..text(spelled, Tone::Plain) }
}
