//! The sorted list of declarations behind a snapshot, and the keys that they go by.
//!
//! A statistic's key is `group.name`. Two keys *clash* if they are the same, as for a counter and a maximum of one name,
//! or if one could be a flat key of the other, as `a.b.max` is of the histogram `a.b`. Both are then *qualified*: each
//! has its kind appended.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;

use crate::data::declaration::{Better, Unit};
use crate::data::sort_by;
use crate::data::value::Value;

/// What is known about a statistic, apart from its kind and value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct Declaration<'a> {
    pub group: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub description: Cow<'a, str>,
    pub direction: Direction,
    pub noisy: bool,
    pub unit: Unit,
    pub crate_name: Cow<'a, str>,
    pub file: Cow<'a, str>,
    pub line: u32,
    pub origin: Origin,
}

/// The format that a statistic was first read from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub enum Origin {
    /// A Rust program declared it.
    #[default]
    Declared,
    /// LLVM's `-stats-json`.
    LlvmJson,
    /// LLVM's `-stats`, which has no names: the description stands in for the name.
    LlvmText,
    /// JSON or CSV from a program that does not use this library. The description is the unit, if it gave one.
    Plain,
    /// A flat JSON object with a dot in every key, which may be LLVM's or plain numbers.
    DottedJson,
}

/// What a statistic's declarations say of which way is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub enum Direction {
    #[default]
    Unstated,
    Stated(Better),
    /// Declarations that were merged disagree.
    Conflict,
}

impl Declaration<'_> {
    #[inline]
    #[must_use]
    pub fn to_static(&self) -> Declaration<'static> {
        let [group, name, description, crate_name, file] =
            [&self.group, &self.name, &self.description, &self.crate_name, &self.file]
                .map(|text| Cow::Owned((**text).into()));
        Declaration { group, name, description, crate_name, file, ..*self }
    }

    /// Joins another declaration of the same statistic. The result does not depend on which came first.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        let direction = match (self.direction, other.direction) {
            (Direction::Unstated, either) | (either, Direction::Unstated) => either,
            (ours, theirs) if ours == theirs => ours,
            _ => Direction::Conflict,
        };
        let noisy = self.noisy || other.noisy;
        let unit = self.unit.max(other.unit);
        if other.precedence() < self.precedence() {
            self.clone_from(other);
        }
        self.direction = direction;
        self.noisy = noisy;
        self.unit = unit;
    }

    /// Of two declarations, the lower gives the description and the location. One that has them is lower than one that
    /// does not, and the other fields only break ties.
    #[inline]
    fn precedence(&self) -> impl Ord {
        let undescribed = self.description == self.name;
        (self.file.is_empty(), undescribed, &self.description, &self.crate_name, &self.file, self.line, self.origin)
    }
}

/// One statistic of a catalog.
#[derive(Clone)]
pub struct CatalogEntry {
    pub declaration: Declaration<'static>,
    /// The value before any update, which also gives the kind.
    pub blank: Value,
    /// The statistic's key clashes with another, so its kind is appended.
    pub qualified: bool,
}

impl CatalogEntry {
    /// Whether `key`, which starts with this entry's `group.name`, could be one of its flat keys.
    ///
    /// A keyed statistic may have any suffix: deciding by the keys that it has so far would rename statistics from one
    /// run to the next.
    #[inline]
    fn may_have_key(&self, key: &str) -> bool {
        let own_length = self.declaration.group.len() + 1 + self.declaration.name.len();
        let Some(suffix) = key.get(own_length + 1..) else { return true };
        let is_own_kind = self.qualified && suffix.split('.').next() == Some(self.blank.kind());
        is_own_kind || matches!(self.blank, Value::Keyed(_)) || self.blank.part(Some(suffix)).is_some()
    }
}

/// Entries in order of group, name and kind. An entry's index is its *position*.
pub struct Catalog(Vec<CatalogEntry>);

impl Catalog {
    pub const EMPTY: &Self = &Self(Vec::new());

    /// Sorts the statistics, and merges those with one group, name and kind. Also returns, by position, the values that
    /// are not blank.
    #[inline]
    pub fn new(mut entries: Vec<(Declaration<'static>, Value)>) -> (Self, Vec<(usize, Value)>) {
        fn identity<'a>((declaration, value): &'a (Declaration<'_>, Value)) -> (&'a str, &'a str, &'a str) {
            (&declaration.group, &declaration.name, value.kind())
        }
        sort_by(&mut entries, |a, b| identity(a).cmp(&identity(b)));
        entries.dedup_by(|next, kept| {
            let same = identity(next) == identity(kept);
            if same {
                kept.0.merge(&next.0);
                kept.1.merge(&next.1);
            }
            same
        });

        let mut values = Vec::new();
        let entries = entries.into_iter().enumerate().map(|(position, (declaration, value))| {
            let blank = value.blank();
            if value != blank {
                values.push((position, value));
            }
            CatalogEntry { declaration, blank, qualified: false }
        });
        (Self::from_distinct(entries.collect()), values)
    }

    /// From entries that are sorted and merged, but not yet qualified.
    #[inline]
    pub fn from_distinct(entries: Vec<CatalogEntry>) -> Self {
        let mut catalog = Self(entries);
        catalog.qualify_clashes();
        catalog
    }

    #[inline]
    pub fn entries(&self) -> &[CatalogEntry] {
        &self.0
    }

    #[inline]
    pub fn position(&self, group: &str, name: &str, kind: &str) -> Option<usize> {
        self.named(group, name).find(|position| self.0[*position].blank.kind() == kind)
    }

    /// The positions of the statistics whose `group.name` is `key`, or is followed in it by a dot.
    #[inline]
    pub fn candidates(&self, key: &str) -> impl Iterator<Item = usize> {
        let dots = || key.match_indices('.').map(|(at, _)| at);
        dots().flat_map(move |split| {
            let ends = dots().filter(move |end| *end > split).chain([key.len()]);
            ends.flat_map(move |end| self.named(&key[..split], &key[split + 1..end]))
        })
    }

    #[inline]
    fn named(&self, group: &str, name: &str) -> Range<usize> {
        let order = |entry: &CatalogEntry| (&*entry.declaration.group, &*entry.declaration.name).cmp(&(group, name));
        let start = self.0.partition_point(|entry| order(entry).is_lt());
        start..start + self.0[start..].iter().take_while(|entry| order(entry).is_eq()).count()
    }

    #[inline]
    fn qualify_clashes(&mut self) {
        for position in 1..self.0.len() {
            let [a, b] = [position - 1, position].map(|position| &self.0[position].declaration);
            if a.name == b.name && a.group == b.group {
                self.0[position - 1].qualified = true;
                self.0[position].qualified = true;
            }
        }
        // A key can equal another statistic's flat key only if its group or name contains a dot.
        for position in 0..self.0.len() {
            let Declaration { group, name, .. } = &self.0[position].declaration;
            if !group.contains('.') && !name.contains('.') {
                continue;
            }
            let key = alloc::format!("{group}.{name}");
            let clashes = |other: &usize| *other != position && self.0[*other].may_have_key(&key);
            for other in self.candidates(&key).filter(clashes).collect::<Vec<_>>() {
                self.0[other].qualified = true;
                self.0[position].qualified = true;
            }
        }
    }
}

/// From entries that are already sorted, distinct and qualified.
impl FromIterator<CatalogEntry> for Catalog {
    fn from_iter<I: IntoIterator<Item = CatalogEntry>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}
