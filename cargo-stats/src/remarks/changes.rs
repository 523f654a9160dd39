//! What changed between two sets of remarks. Lines move and costs drift, so neither identifies a remark.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use crate::dataset::remark::{Kind, Location, Remark, Role, Tally};

/// How many places are kept of remarks that cannot be told apart.
const MAX_PLACES: usize = 3;

/// Passed and missed remarks, counted by identity.
#[derive(Default)]
pub struct Census(HashMap<Identity, Occurrences>);

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    pub kind: Kind,
    pub pass: String,
    pub name: String,
    /// Without its folders, which differ between checkouts.
    file: String,
    function: String,
    subjects: Vec<String>,
}

impl Identity {
    fn of(remark: &Remark<'_>) -> Self {
        let file = remark.location.as_ref().and_then(|location| location.file.rsplit(['/', '\\']).next());
        let subjects = remark.arguments.iter().filter(|argument| argument.role() == Role::Subject);
        Self {
            kind: remark.kind,
            pass: remark.pass.to_string(),
            name: remark.name.to_string(),
            file: file.unwrap_or_default().into(),
            function: without_positions(&remark.function),
            subjects: subjects.map(|argument| without_positions(&argument.value)).collect(),
        }
    }
}

/// Some names hold their own position, as `{closure@src/main.rs:10:5}` does.
fn without_positions(text: &str) -> String {
    static POSITION: LazyLock<Regex> = LazyLock::new(|| Regex::new(": ?[0-9]+:[0-9]+").expect("a valid pattern"));
    if text.contains(':') { POSITION.replace_all(text, "").into() } else { text.into() }
}

pub struct Occurrences {
    count: u64,
    /// The highest.
    pub hotness: Option<u64>,
    /// The first in the source.
    pub example: Example,
    /// The first few, in order, and one more if there are more.
    places: Vec<Location>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Example {
    location: Option<Location>,
    pub function: String,
    pub message: String,
}

impl Occurrences {
    pub fn places(&self) -> String {
        let mut parts = Vec::new();
        for (index, place) in self.places.iter().enumerate() {
            parts.push(match index {
                MAX_PLACES => "…".into(),
                1.. if place.file == self.places[index - 1].file => format!("{}:{}", place.line, place.column),
                _ => place.to_string(),
            });
        }
        parts.join(", ")
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.hotness = self.hotness.max(other.hotness);
        if other.example < self.example {
            self.example = other.example;
        }
        self.places.extend(other.places);
        self.places.sort_unstable();
        self.places.dedup();
        self.places.truncate(MAX_PLACES + 1);
    }
}

impl Census {
    pub fn count(&self, kind: Kind) -> u64 {
        self.0.iter().filter(|(identity, _)| identity.kind == kind).map(|(_, found)| found.count).sum()
    }

    fn insert(&mut self, identity: Identity, occurrences: Occurrences) {
        match self.0.entry(identity) {
            Entry::Vacant(entry) => drop(entry.insert(occurrences)),
            Entry::Occupied(entry) => entry.into_mut().merge(occurrences),
        }
    }
}

impl Tally for Census {
    fn add(&mut self, remark: Remark<'_>) {
        if remark.kind == Kind::Analysis {
            return;
        }
        let (identity, message) = (Identity::of(&remark), remark.message());
        let Remark { function, location, hotness, .. } = remark;
        let places = location.iter().cloned().collect();
        let example = Example { location, function: function.into(), message };
        self.insert(identity, Occurrences { count: 1, hotness, example, places });
    }

    fn merge(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(identity, occurrences)| self.insert(identity, occurrences));
        self
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Movement {
    NewlyMissed,
    NoLongerPassed,
    NewlyPassed,
    NoLongerMissed,
}

impl Movement {
    pub fn name(self) -> &'static str {
        match self {
            Self::NewlyMissed => "newly missed",
            Self::NoLongerPassed => "no longer passed",
            Self::NewlyPassed => "newly passed",
            Self::NoLongerMissed => "no longer missed",
        }
    }

    pub fn is_worse(self) -> bool {
        matches!(self, Self::NewlyMissed | Self::NoLongerPassed)
    }
}

pub struct Change<'a> {
    pub movement: Movement,
    pub identity: &'a Identity,
    /// Those of the side that has more.
    pub occurrences: &'a Occurrences,
    pub base: u64,
    pub new: u64,
}

impl Change<'_> {
    pub fn size(&self) -> u64 {
        self.base.abs_diff(self.new)
    }
}

/// By movement, then the hottest first, then the largest.
pub fn between<'a>(base: &'a Census, new: &'a Census) -> Vec<Change<'a>> {
    let gone = base.0.iter().filter(|(identity, _)| !new.0.contains_key(identity));
    let compare = |(identity, latest): (&'a Identity, &'a Occurrences)| {
        let [before, after] = [base, new].map(|side| side.0.get(identity).map_or(0, |found| found.count));
        let movement = match (identity.kind, after > before) {
            _ if after == before => return None,
            (Kind::Passed, true) => Movement::NewlyPassed,
            (Kind::Passed, false) => Movement::NoLongerPassed,
            (_, true) => Movement::NewlyMissed,
            (_, false) => Movement::NoLongerMissed,
        };
        let occurrences = if after > before { latest } else { &base.0[identity] };
        Some(Change { movement, identity, occurrences, base: before, new: after })
    };
    let mut changes: Vec<_> = new.0.iter().chain(gone).filter_map(compare).collect();
    changes.sort_unstable_by_key(|change| {
        let Change { movement, identity, occurrences, .. } = *change;
        (movement, Reverse((occurrences.hotness, change.size())), &occurrences.example, identity)
    });
    changes
}
