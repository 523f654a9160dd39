//! What changed between two sets of remarks. Lines move and costs drift, so neither identifies a remark.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use foldhash::HashMap;
use num_traits::Signed;

use crate::dataset::number::{self, Number, integer};
use crate::dataset::remark::{Accumulator, ArgumentRole, ParsedKind, ParsedLocation, ParsedRemark};
use crate::dataset::symbol::Symbols;
use crate::input::remarks::AcrossFiles;

/// How many places are shown of remarks that cannot be told apart.
const MAX_PLACES: usize = 3;

/// The arguments that say where, not how much.
const POSITIONS: [&str; 3] = ["Line", "Column", "Disc"];

/// By key.
type Figures = BTreeMap<String, Number>;

/// Remarks, counted by identity.
#[derive(Default)]
pub struct Census {
    found: HashMap<RemarkId, Occurrences>,
    symbols: Symbols,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RemarkId {
    pub kind: ParsedKind,
    pub pass: String,
    pub name: String,
    /// Without its folders, which differ between checkouts.
    file: String,
    pub function: String,
    subjects: Vec<String>,
}

impl RemarkId {
    fn of(remark: &ParsedRemark<'_>) -> Self {
        let file = remark.location.as_ref().and_then(|location| location.file.rsplit(['/', '\\']).next());
        let subjects = remark.arguments.iter().filter(|argument| argument.role() == ArgumentRole::Subject);
        Self {
            kind: remark.kind,
            pass: remark.pass.to_string(),
            name: remark.name.to_string(),
            file: file.unwrap_or_default().into(),
            function: remark.function.to_string(),
            subjects: subjects.map(|argument| argument.value.to_string()).collect(),
        }
    }
}

pub struct Occurrences {
    /// The highest.
    pub hotness: Option<u64>,
    /// The first in the source.
    pub example: ChangeExample,
    /// In order. Most remarks have one place, for which a map would take far more memory.
    by_place: Vec<(Option<ParsedLocation>, SideCount)>,
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct SideCount {
    count: u64,
    /// Of an analysis: the sums.
    figures: Figures,
}

impl SideCount {
    fn add(&mut self, other: &Self) {
        self.count += other.count;
        for (key, value) in &other.figures {
            *self.figures.entry(key.clone()).or_default() += value;
        }
    }
}

/// Where two sets of remarks come from.
#[derive(Clone, Copy, PartialEq)]
enum Sources {
    OneFile,
    /// Each file that includes a header repeats the header's remarks, so a place counts only for the file with the most.
    DifferentFiles,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct ChangeExample {
    location: Option<ParsedLocation>,
    pub function: String,
    pub message: String,
}

impl Occurrences {
    pub fn places(&self) -> String {
        let places: Vec<_> = self.by_place.iter().flat_map(|(place, _)| place).take(MAX_PLACES + 1).collect();
        let mut parts = Vec::new();
        for (index, place) in places.iter().enumerate() {
            parts.push(match index {
                MAX_PLACES => "…".into(),
                1.. if place.file == places[index - 1].file => format!("{}:{}", place.line, place.column),
                _ => place.to_string(),
            });
        }
        parts.join(", ")
    }

    fn total(&self) -> SideCount {
        let mut total = SideCount::default();
        for (_, tally) in &self.by_place {
            total.add(tally);
        }
        total
    }

    fn merge(&mut self, other: Self, sources: Sources) {
        self.hotness = self.hotness.max(other.hotness);
        if other.example < self.example {
            self.example = other.example;
        }
        for (place, tally) in other.by_place {
            match self.by_place.binary_search_by(|(known, _)| known.cmp(&place)) {
                Err(index) => self.by_place.insert(index, (place, tally)),
                Ok(index) if sources == Sources::OneFile || place.is_none() => self.by_place[index].1.add(&tally),
                Ok(index) if tally > self.by_place[index].1 => self.by_place[index].1 = tally,
                Ok(_) => {}
            }
        }
    }
}

impl Census {
    pub fn count(&self, kind: ParsedKind) -> u64 {
        self.found.iter().filter(|(identity, _)| identity.kind == kind).map(|(_, found)| found.total().count).sum()
    }

    fn insert(&mut self, identity: RemarkId, occurrences: Occurrences, sources: Sources) {
        match self.found.entry(identity) {
            Entry::Vacant(entry) => drop(entry.insert(occurrences)),
            Entry::Occupied(entry) => entry.into_mut().merge(occurrences, sources),
        }
    }

    fn join(mut self, mut other: Self, sources: Sources) -> Self {
        // Moving the smaller one is less work.
        if self.found.len() < other.found.len() {
            mem::swap(&mut self, &mut other);
        }
        for (identity, occurrences) in other.found {
            self.insert(identity, occurrences, sources);
        }
        self
    }
}

impl Accumulator for Census {
    fn add(&mut self, mut remark: ParsedRemark<'_>) {
        self.symbols.rename(&mut remark);
        let mut figures = Figures::new();
        for argument in remark
            .arguments
            .iter()
            .filter(|it| remark.kind == ParsedKind::Analysis && it.role() == ArgumentRole::Figure)
        {
            if !POSITIONS.contains(&&*argument.key) {
                *figures.entry(argument.key.to_string()).or_default() += figure(&argument.value);
            }
        }
        let identity = RemarkId::of(&remark);
        let message = remark.message();
        let ParsedRemark { function, location, hotness, .. } = remark;
        let by_place = vec![(location.clone(), SideCount { count: 1, figures })];
        let example = ChangeExample { location, function: function.into(), message };
        self.insert(identity, Occurrences { hotness, example, by_place }, Sources::OneFile);
    }

    fn merge(self, other: Self) -> Self {
        self.join(other, Sources::OneFile)
    }
}

impl AcrossFiles for Census {
    fn merge_files(self, other: Self) -> Self {
        self.join(other, Sources::DifferentFiles)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Transition {
    NewlyMissed,
    NoLongerPassed,
    NewlyPassed,
    NoLongerMissed,
    Remeasured,
    NewlyFound,
    NoLongerFound,
}

impl Transition {
    pub fn name(self) -> &'static str {
        match self {
            Self::NewlyMissed => "newly missed",
            Self::NoLongerPassed => "no longer passed",
            Self::NewlyPassed => "newly passed",
            Self::NoLongerMissed => "no longer missed",
            Self::Remeasured => "changed in analysis",
            Self::NewlyFound => "new in analysis",
            Self::NoLongerFound => "gone from analysis",
        }
    }

    /// An analysis has no good direction.
    pub fn is_worse(self) -> Option<bool> {
        (self < Self::Remeasured).then_some(self <= Self::NoLongerPassed)
    }
}

pub struct RemarkChange<'a> {
    pub movement: Transition,
    pub identity: &'a RemarkId,
    /// Those of the side that has more.
    pub occurrences: &'a Occurrences,
    /// The key of the figure whose values are in `base` and `new`. With `None`, those count the remarks.
    pub figure: Option<&'a str>,
    pub base: Number,
    pub new: Number,
}

/// By movement, then the hottest first, then the largest.
pub fn between<'a>(base: &'a Census, new: &'a Census) -> Vec<RemarkChange<'a>> {
    let mut changes = Vec::new();
    let gone = base.found.iter().filter(|(identity, _)| !new.found.contains_key(identity));
    for (identity, latest) in new.found.iter().chain(gone) {
        let sides = [base, new].map(|side| side.found.get(identity));
        let totals = sides.map(|side| side.map(Occurrences::total));
        let [before, after] = totals.each_ref().map(|side| side.as_ref().map_or(0, |total| total.count));
        let mut add = |movement, figure, [base, new]: [Number; 2]| {
            let occurrences = sides[0].filter(|_| before > after).unwrap_or(latest);
            changes.extend((base != new).then_some(RemarkChange {
                movement,
                identity,
                occurrences,
                figure,
                base,
                new,
            }));
        };
        let counts = [before, after].map(integer);
        match (identity.kind, after > before, &totals) {
            (ParsedKind::Passed, true, _) => add(Transition::NewlyPassed, None, counts),
            (ParsedKind::Passed, false, _) => add(Transition::NoLongerPassed, None, counts),
            (ParsedKind::Missed, true, _) => add(Transition::NewlyMissed, None, counts),
            (ParsedKind::Missed, false, _) => add(Transition::NoLongerMissed, None, counts),
            (ParsedKind::Analysis, _, [Some(base), Some(new)]) if !new.figures.is_empty() => {
                let tallies = sides.into_iter().flatten().flat_map(|side| &side.by_place);
                for key in tallies.flat_map(|(_, tally)| tally.figures.keys()).collect::<BTreeSet<_>>() {
                    let values = [base, new].map(|side| side.figures.get(key).cloned().unwrap_or_default());
                    add(Transition::Remeasured, Some(key.as_str()), values);
                }
            }
            (ParsedKind::Analysis, true, _) => add(Transition::NewlyFound, None, counts),
            (ParsedKind::Analysis, false, _) => add(Transition::NoLongerFound, None, counts),
        }
    }
    changes.sort_by_cached_key(|change| {
        let RemarkChange { movement, identity, occurrences, figure, .. } = *change;
        (movement, Reverse((occurrences.hotness, change.size())), &occurrences.example, identity, figure)
    });
    changes
}

impl RemarkChange<'_> {
    pub fn size(&self) -> Number {
        (&self.new - &self.base).abs()
    }
}

/// LLVM writes a float with an exponent.
fn figure(text: &str) -> Number {
    number::parse(text).or_else(|| number::parse(&text.parse::<f64>().ok()?.to_string())).unwrap_or_default()
}
