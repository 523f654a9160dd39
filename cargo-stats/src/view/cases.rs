//! Tables of cases: which are largest, and which moved.

use std::collections::BTreeMap;

use num_traits::{Signed, Zero};

use super::filter::Filter;
use super::spell::{self, counted};
use super::{amount, left, right, table, text};
use crate::compare::Change;
use crate::compare::cases::{self, Cases, Move, Spread, Unpaired};
use crate::dataset::number::{Number, Scale};
use crate::dataset::{Case, Dataset, running};
use crate::page::{Cell, Chart, Plot, PlotKind, Point, Row, Table, Tone, anchor};

/// For each statistic, its largest outermost cases.
pub fn ranking(dataset: &Dataset, filter: Filter<'_>, most: usize) -> Vec<Table> {
    let mut columns = vec![Vec::new(); dataset.totals.len()];
    for family in dataset.families() {
        family[0].cells.iter().for_each(|(column, _)| columns[*column].push(family));
    }
    let statistics = dataset.totals.iter().zip(columns).enumerate().filter(|(_, (it, _))| filter.matches_any(it));
    let tables = statistics.filter_map(|(column, (statistic, families))| {
        let suffix = statistic.main_suffix();
        let size = |case: &Case| cases::amount(case.cell(column)?, suffix);
        let mut ranked: Vec<_> = families.into_iter().filter_map(|family| Some((size(&family[0])?, family))).collect();
        ranked.sort_by(|a, b| b.0.float().total_cmp(&a.0.float()));
        let largest = ranked.first()?.0.float();
        let rows = ranked.iter().take(most).map(|(value, family)| {
            let inner = family
                .iter()
                .rev()
                .filter(|case| case.path.len() == 2)
                .filter_map(|case| Some((size(case)?.float(), case)));
            let most_in = inner.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, case)| case.name());
            let chart = (largest > 0.0).then(|| Chart::Bar(value.float().max(0.0) / largest));
            let value = Cell { chart, ..amount(&value.number(), statistic.scale(suffix)) };
            let failure = text(how_unfinished(family, dataset), Tone::Worse);
            Row {
                group: None,
                cells: vec![text(family[0].name(), Tone::Plain), value, text(most_in, Tone::Faint), failure],
            }
        });
        let shown = if ranked.len() > most { format!(", the largest {most}") } else { String::new() };
        let title = format!("{}: {}{shown}", statistic.flat_key(suffix), counted(ranked.len(), "case", "cases"));
        table(&title, [left("Case"), right("Value"), left("Most in"), left("Unfinished")], rows.collect())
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
    pub cases: &'a Cases<'a>,
    /// The numbers that may be named beside another's move.
    pub companions: Vec<&'a Change<'a>>,
    /// How many cases to list by size, and as many by percentage, among the worse and among the better.
    pub most: [usize; 2],
    pub has_plots: bool,
    /// The cases that have a table of remarks, with those that explain it best, by function.
    pub remarks: BTreeMap<&'a str, Vec<(String, String)>>,
}

impl Comparison<'_> {
    /// The moves that its table lists: the worse first.
    pub fn listed<'s>(&self, change: &Change<'_>, spread: &'s Spread) -> Vec<&'s Move> {
        let (worse, better): (Vec<_>, Vec<_>) = spread.moves().partition(|it| it.is_worse(change.better()));
        let most = if change.better().is_some() { self.most } else { [self.most[0]; 2] };
        [worse, better].into_iter().zip(most).flat_map(|(moves, most)| largest(moves, most)).collect()
    }

    pub fn table(&self, change: &Change<'_>, spread: &Spread) -> Option<Table> {
        let tone = |it: &Move| match change.better() {
            Some(_) if it.has_moved() && it.is_worse(change.better()) => Tone::Worse,
            Some(_) if it.has_moved() => Tone::Better,
            _ => Tone::Plain,
        };
        let link = |name| self.remarks.contains_key(name).then(|| anchor(["remarks", name]));
        let listed = self.listed(change, spread);
        let rows = listed.iter().map(|it| {
            let (name, path) = (self.cases.name(it.pair), self.cases.most_in(change, it));
            let word = words(change)[usize::from(!it.is_worse(change.better()))];
            let remarks = self.remarks.get(name).into_iter().flatten();
            let why =
                remarks.min_by_key(|(function, _)| Some(function) != path.last()).map_or("", |(_, remark)| remark);
            let cells = vec![
                text(word, tone(it)),
                Cell { link: link(name), ..text(name, Tone::Plain) },
                Cell {
                    order: Some(it.difference()),
                    ..text(
                        movement(it.base.map(|it| it.number()), it.new.map(|it| it.number()), change.scale()),
                        tone(it),
                    )
                },
                text(path[1..].join(" > "), Tone::Plain),
                text(self.alongside(change, it, path), Tone::Faint),
                text(why, Tone::Plain),
            ];
            Row { group: None, cells }
        });
        let points = spread.touched.iter().filter(|_| self.has_plots).filter_map(|it| {
            let name = self.cases.name(it.pair);
            Some(Point { name: name.into(), at: [it.base?.float(), it.new?.float()], tone: tone(it), link: link(name) })
        });
        let plot = Plot { axes: ["base".into(), "new".into()], kind: PlotKind::Comparison, points: points.collect() };
        let columns = ["Verdict", "Case", "Change", "Most in", "With it", "Remark"].map(left);
        let mut rows: Vec<_> = rows.collect();
        let is_worse = |it: &&Move| it.is_worse(change.better());
        let shown = listed.iter().copied().filter(is_worse).count();
        if let more @ 1.. = spread.moves().filter(is_worse).count() - shown {
            let cells = [words(change)[0], &format!("and {} more", spell::whole(more)), "", "", "", ""];
            rows.insert(shown, Row { group: None, cells: cells.map(|cell| text(cell, Tone::Faint)).into() });
        }
        let table = table(&headline(change, spread), columns, rows)?;
        Some(Table {
            anchor: Some(anchor(["cases", &change.key()])),
            plot: Some(plot).filter(|it| !it.points.is_empty()),
            ..table
        })
    }

    /// What else moved there, the largest share first.
    fn alongside(&self, change: &Change<'_>, it: &Move, path: &[String]) -> String {
        let mut others = self.cases.alongside(it.pair, path, &self.companions);
        others.retain(|(other, _)| other.key() != change.key());
        // A fall to nothing is as striking as a rise from it.
        let size = |it: &Move| it.share().max(Move { base: it.new, new: it.base, ..*it }.share());
        others.sort_by(|a, b| size(&b.1).total_cmp(&size(&a.1)));
        let named = others.iter().take(3).map(|(other, it)| {
            let [base, new] = [it.base, it.new].map(|side| side.map(|it| it.number()).unwrap_or_default());
            format!("{} {}", other.name(), spell::difference(&(new - base), other.scale()))
        });
        named.chain((others.len() > 3).then(|| format!("{} more", others.len() - 3))).collect::<Vec<_>>().join(", ")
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

/// For the worse and the better.
fn words(change: &Change<'_>) -> [&'static str; 2] {
    if change.better().is_some() { ["worse", "better"] } else { ["higher", "lower"] }
}

fn headline(change: &Change<'_>, spread: &Spread) -> String {
    let worse = spread.moves().filter(|it| it.is_worse(change.better())).count();
    let (moved, [worse_word, better_word]) = (spread.moves().count(), words(change));
    let [better, worse, same] = [moved - worse, worse, spread.cases - moved];
    let mut line = format!(
        "{}  {}  {} {better_word}, {} {worse_word}, {} the same",
        change.key(),
        movement(change.base.number(), change.new.number(), change.scale()),
        counted(better, "case", "cases"),
        spell::whole(worse),
        spell::whole(same),
    );
    if let (Some(mean), left_out) = spread.mean() {
        line += &format!("; geometric mean {:+.1}%", (mean - 1.0) * 100.0);
        line.extend((left_out > 0).then(|| format!(", leaving out {} with a zero", spell::whole(left_out))));
    }
    line
}

fn movement(base: Option<Number>, new: Option<Number>, scale: Scale) -> String {
    let [before, after] = [&base, &new].map(|side| side.as_ref().map_or("n/a".into(), |it| spell::exact(it, scale)));
    match base.zip(new).filter(|(base, new)| !base.is_zero() && base != new) {
        Some((base, new)) => {
            format!("{before} -> {after} ({})", spell::percentage_change(&((new - &base) / base.abs())))
        }
        None => format!("{before} -> {after}"),
    }
}

/// The cases that were left out of both totals.
pub fn unpaired(unpaired: &Unpaired, most: usize) -> Option<Table> {
    let failed = unpaired.failed.iter().map(|(name, sides)| match sides {
        [Some(_), Some(why)] => (name, format!("fails on both sides: {why}"), Tone::Plain),
        [Some(why), _] => (name, format!("fails in the base: {why}"), Tone::Worse),
        [_, why] => (name, format!("fails: {}", why.as_deref().unwrap_or_default()), Tone::Worse),
    });
    let gone = unpaired.gone.iter().map(|name| (name, "gone".into(), Tone::Worse));
    let new = unpaired.new.iter().map(|name| (name, "new".into(), Tone::Plain));
    let rows = failed.take(most).chain(gone.take(most)).chain(new.take(most));
    let rows = rows.map(|(name, why, tone)| Row { group: None, cells: vec![text(name, Tone::Plain), text(why, tone)] });
    let counts = [(unpaired.failed.len(), "failed"), (unpaired.gone.len(), "gone"), (unpaired.new.len(), "new")];
    let counts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(n, what)| format!("{} {what}", spell::whole(*n))).collect();
    table(&format!("Cases left out of both totals: {}", counts.join(", ")), ["Case", "Why"].map(left), rows.collect())
}
