//! One named piece of the work, such as an input or a function, and what was counted in it.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use crate::data::sort_by;
use crate::data::value::Value;

#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct Case {
    /// The names of the cases around it, and then its own.
    pub path: Vec<String>,
    /// The values that it touched, inner cases included, by position in the snapshot's catalog, in order.
    pub values: Vec<(usize, CaseValue)>,
    /// If it was run several times, each run's values of the statistics that differ between them.
    pub runs: Box<[Vec<(usize, CaseValue)>]>,
    /// The positions of the statistics that other inputs declare and this one does not. They are absent here, not zero.
    pub undeclared: Box<[usize]>,
    /// Set if the case came from outside the program.
    pub input: Option<Input>,
    /// How the program failed, if this case is an input that `cargo stats` ran it on.
    pub failure: Option<String>,
    /// A thread was in this case when the record was written.
    pub is_running: bool,
}

/// An input is a case that is one or more whole processes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct Input {
    /// How many left a record.
    pub processes: u64,
    /// How many left no record, or an unfinished one.
    pub lost: u64,
    /// How many of the `processes` were files of plain numbers, and how many were LLVM's reports. See [`Self::mixture`].
    pub plain: u64,
    pub llvm: u64,
    pub is_test: bool,
    /// It is a row of a table that is named like a summary of the others, and so is kept out of the totals.
    pub is_summary: bool,
}

impl Input {
    /// `plain` and `llvm`, if its processes are of several sorts. Only then are they saved.
    #[inline]
    pub fn mixture(&self) -> Option<[(&'static str, u64); 2]> {
        let counts = [("plain", self.plain), ("llvm", self.llvm)];
        counts.iter().any(|(_, count)| (1..self.processes).contains(count)).then_some(counts)
    }
}

/// A `Value` that takes a fifth of the space when it is a counter's. Cases may hold millions.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub enum CaseValue {
    Count(u64),
    Other(Box<Value>),
}

#[doc(hidden)]
impl CaseValue {
    #[inline]
    pub fn new(value: Value) -> Self {
        if let Value::Counter(count) = value { Self::Count(count) } else { Self::Other(value.into()) }
    }

    #[inline]
    pub fn get(&self) -> Cow<'_, Value> {
        match self {
            Self::Count(count) => Cow::Owned(Value::Counter(*count)),
            Self::Other(value) => Cow::Borrowed(value),
        }
    }

    #[inline]
    fn merge(&mut self, other: &Self) {
        match (self, other) {
            (Self::Count(ours), Self::Count(theirs)) => *ours = ours.saturating_add(*theirs),
            (Self::Other(ours), theirs) => _ = ours.merge(&theirs.get()),
            (Self::Count(_), Self::Other(_)) => {}
        }
    }
}

#[doc(hidden)]
impl Case {
    #[inline]
    pub fn name(&self) -> &str {
        self.path.last().map_or("", |name| name)
    }

    /// Its path, as people read it.
    #[inline]
    pub fn title(&self) -> String {
        self.path.join(" > ")
    }

    #[inline]
    pub fn value(&self, position: usize) -> Option<&CaseValue> {
        self.values.binary_search_by_key(&position, |(at, _)| *at).ok().map(|index| &self.values[index].1)
    }

    /// Gives each value the position that its statistic has in another catalog, or drops it if there is none.
    #[inline]
    pub fn move_to(&mut self, positions: &[Option<usize>]) {
        for values in self.runs.iter_mut().chain([&mut self.values]) {
            values.retain_mut(|(position, _)| positions[*position].map(|new| *position = new).is_some());
        }
        if !self.undeclared.is_empty() {
            self.undeclared = self.undeclared.iter().filter_map(|position| positions[*position]).collect();
        }
        self.tidy();
    }

    /// Takes all that another case with the same path has.
    #[inline]
    pub fn absorb(&mut self, other: &mut Self) {
        // The runs of a part say nothing of the sum.
        self.runs = Box::default();
        self.values.append(&mut other.values);
        self.tidy();
        self.input = [self.input, other.input].into_iter().flatten().reduce(|ours, theirs| Input {
            processes: ours.processes.saturating_add(theirs.processes),
            lost: ours.lost.saturating_add(theirs.lost),
            is_test: ours.is_test || theirs.is_test,
            plain: ours.plain.saturating_add(theirs.plain),
            llvm: ours.llvm.saturating_add(theirs.llvm),
            is_summary: ours.is_summary || theirs.is_summary,
        });
        self.failure = self.failure.take().max(other.failure.take());
        self.is_running |= other.is_running;
    }

    /// Sorts the values by position, and merges those that have the same.
    #[inline]
    pub fn tidy(&mut self) {
        sort_by(&mut self.values, |a, b| a.0.cmp(&b.0));
        self.values.dedup_by(|(next, value), (position, kept)| {
            let is_same = next == position;
            if is_same {
                kept.merge(value);
            }
            is_same
        });
    }

    /// Sorts cases by path, and merges those that have the same.
    #[inline]
    pub fn merge_all(cases: &mut Vec<Self>) {
        sort_by(cases, |a, b| a.path.cmp(&b.path));
        cases.dedup_by(|next, kept| {
            let is_same = next.path == kept.path;
            if is_same {
                kept.absorb(next);
            }
            is_same
        });
    }
}
