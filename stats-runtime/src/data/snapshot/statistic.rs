//! One statistic of a snapshot.

use alloc::format;
use alloc::string::String;
use core::fmt;

use super::{CatalogEntry, Declaration, Direction};
use crate::data::declaration::{Better, Unit};
use crate::data::value::{Part, Value};

/// One statistic of a [`Snapshot`](super::Snapshot): what its declaration says, and its value.
#[derive(Clone, Copy)]
pub struct Statistic<'a> {
    pub(super) entry: &'a CatalogEntry,
    value: &'a Value,
}

impl<'a> Statistic<'a> {
    #[inline]
    pub(super) fn new(entry: &'a CatalogEntry, value: Option<&'a Value>) -> Self {
        Self { entry, value: value.unwrap_or(&entry.blank) }
    }

    /// The pass or module that it belongs to.
    #[inline]
    #[must_use]
    pub fn group(self) -> &'a str {
        &self.declaration().group
    }

    /// Its name within the group.
    #[inline]
    #[must_use]
    pub fn name(self) -> &'a str {
        &self.declaration().name
    }

    /// `group.name`, with `.<kind>` appended if that clashes with another statistic.
    #[inline]
    #[must_use]
    pub fn key(self) -> String {
        if self.entry.qualified {
            format!("{}.{}.{}", self.group(), self.name(), self.kind())
        } else {
            format!("{}.{}", self.group(), self.name())
        }
    }

    /// One line about it.
    #[inline]
    #[must_use]
    pub fn description(self) -> &'a str {
        &self.declaration().description
    }

    /// The kind's name in lower case, such as `counter`.
    #[inline]
    #[must_use]
    pub fn kind(self) -> &'a str {
        self.value.kind()
    }

    /// What was counted.
    #[inline]
    #[must_use]
    pub fn value(self) -> &'a Value {
        self.value
    }

    /// Which way is good: `None` if no declaration says, or if two disagree.
    #[inline]
    #[must_use]
    pub fn better(self) -> Option<Better> {
        match self.declaration().direction {
            Direction::Stated(better) => Some(better),
            Direction::Unstated | Direction::Conflict => None,
        }
    }

    /// Whether it varies from run to run: it is declared `noisy`, is a timer, or had more keys than fit.
    #[inline]
    #[must_use]
    pub fn is_noisy(self) -> bool {
        self.declaration().noisy || self.value.has_overflowed_keys()
    }

    /// What it measures.
    #[inline]
    #[must_use]
    pub fn unit(self) -> Unit {
        self.declaration().unit
    }

    /// The crate that declares it.
    #[inline]
    #[must_use]
    pub fn crate_name(self) -> &'a str {
        &self.declaration().crate_name
    }

    /// The source file that declares it.
    #[inline]
    #[must_use]
    pub fn file(self) -> &'a str {
        &self.declaration().file
    }

    /// The line of [`file`](Self::file) that declares it.
    #[inline]
    #[must_use]
    pub fn line(self) -> u32 {
        self.declaration().line
    }

    #[inline]
    pub(crate) fn declaration(self) -> &'a Declaration<'static> {
        &self.entry.declaration
    }

    /// The key of one of its numbers.
    #[inline]
    pub(crate) fn flat_key(self, part: &Part<'_>) -> String {
        let mut key = self.key();
        if let Some(suffix) = part.suffix {
            key.extend([".", suffix]);
        }
        key
    }

    #[inline]
    pub(super) fn get(self, flat_key: &str) -> Option<i128> {
        let suffix = match flat_key.strip_prefix(&self.key())? {
            "" => None,
            rest => Some(rest.strip_prefix('.')?),
        };
        self.value.part(suffix)?.number.filter(|_| !matches!(self.value, Value::Decimal(_)))
    }
}

impl PartialEq for Statistic<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value && self.declaration() == other.declaration()
    }
}

impl fmt::Debug for Statistic<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Statistic").field("key", &self.key()).field("value", self.value).finish_non_exhaustive()
    }
}
