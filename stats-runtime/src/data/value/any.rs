//! A value of any kind, and how values combine.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cmp::Ordering;

use super::{Counts, Decimal, Distribution, Fraction, Level, Timing};
use crate::data::json::Json;
use crate::data::sort_by;

/// The value of a [`Statistic`](crate::Statistic).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Of a [`Counter`](crate::Counter).
    Counter(u64),
    /// Of a [`Max`](crate::Max).
    Max(Option<i64>),
    /// Of a [`Min`](crate::Min).
    Min(Option<i64>),
    /// Of a [`Gauge`](crate::Gauge).
    Gauge(Level),
    /// Of a [`Ratio`](crate::Ratio).
    Ratio(Fraction),
    /// Of a [`Histogram`](crate::Histogram).
    Histogram(Distribution),
    /// Of a [`Timer`](crate::Timer).
    Timer(Timing),
    /// Of a [`Keyed`](crate::Keyed).
    Keyed(Counts),
    #[doc(hidden)]
    Decimal(Decimal),
    #[doc(hidden)]
    Unknown(Unknown),
}

/// A statistic whose kind this version does not know, read from a record. Its values cannot be merged, so all are kept.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Unknown {
    pub(crate) kind: String,
    pub(crate) values: Vec<Json<'static>>,
}

/// Adds or subtracts the numbers in two values, so that each kind lists its numbers once for both.
pub(crate) struct Arithmetic {
    subtract: bool,
    /// No result has saturated so far.
    exact: bool,
}

impl Arithmetic {
    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn unsigned(&mut self, ours: &mut u64, theirs: u64) {
        let (exact, limit) =
            if self.subtract { (ours.checked_sub(theirs), 0) } else { (ours.checked_add(theirs), u64::MAX) };
        self.exact &= exact.is_some();
        *ours = exact.unwrap_or(limit);
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn signed(&mut self, ours: &mut i128, theirs: i128) {
        let theirs = if self.subtract { theirs.saturating_neg() } else { theirs };
        self.exact &= ours.checked_add(theirs).is_some();
        *ours = ours.saturating_add(theirs);
    }

    /// An extreme cannot be subtracted, so a difference has none.
    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn extreme(&self, ours: &mut Option<i64>, theirs: Option<i64>, pick: fn(i64, i64) -> i64) {
        *ours = [*ours, theirs].into_iter().flatten().reduce(pick).filter(|_| !self.subtract);
    }

    /// Combines two lists of counts that are sorted by key.
    pub fn by_key<T: Clone>(
        &mut self,
        ours: &mut Vec<T>,
        theirs: &[T],
        order: impl Fn(&T, &T) -> Ordering,
        count: impl Fn(&mut T) -> &mut u64,
    ) {
        let known = ours.len();
        for mut item in theirs.iter().cloned() {
            match ours[..known].binary_search_by(|ours| order(ours, &item)) {
                Ok(index) => self.unsigned(count(&mut ours[index]), *count(&mut item)),
                Err(_) if self.subtract => {}
                Err(_) => ours.push(item),
            }
        }
        if ours.len() > known {
            sort_by(ours, order);
        }
    }
}

impl Value {
    #[inline]
    pub(crate) fn kind(&self) -> &str {
        match self {
            Self::Counter(_) => "counter",
            Self::Max(_) => "max",
            Self::Min(_) => "min",
            Self::Gauge(_) => "gauge",
            Self::Ratio(_) => "ratio",
            Self::Histogram(_) => "histogram",
            Self::Timer(_) => "timer",
            Self::Keyed(_) => "keyed",
            Self::Decimal(_) => "decimal",
            Self::Unknown(unknown) => &unknown.kind,
        }
    }

    /// This value as it was before any update.
    #[cfg_attr(not(feature = "_live"), inline)]
    pub(crate) fn blank(&self) -> Self {
        self.since(self)
    }

    /// Folds in another value of the same kind. False if a sum saturated.
    #[cfg_attr(not(feature = "_live"), inline)]
    pub(crate) fn merge(&mut self, other: &Self) -> bool {
        let mut arithmetic = Arithmetic { subtract: false, exact: true };
        self.combine(other, &mut arithmetic);
        arithmetic.exact
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    pub(crate) fn since(&self, earlier: &Self) -> Self {
        let mut difference = self.clone();
        difference.combine(earlier, &mut Arithmetic { subtract: true, exact: true });
        difference
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    fn combine(&mut self, other: &Self, arithmetic: &mut Arithmetic) {
        match (self, other) {
            (Self::Counter(ours), Self::Counter(theirs)) => arithmetic.unsigned(ours, *theirs),
            (Self::Max(ours), Self::Max(theirs)) => arithmetic.extreme(ours, *theirs, i64::max),
            (Self::Min(ours), Self::Min(theirs)) => arithmetic.extreme(ours, *theirs, i64::min),
            (Self::Gauge(ours), Self::Gauge(theirs)) => {
                arithmetic.signed(&mut ours.current, theirs.current);
                arithmetic.extreme(&mut ours.peak, theirs.peak, i64::max);
            }
            (Self::Ratio(ours), Self::Ratio(theirs)) => {
                arithmetic.unsigned(&mut ours.part, theirs.part);
                arithmetic.unsigned(&mut ours.whole, theirs.whole);
            }
            (Self::Histogram(ours), Self::Histogram(theirs)) => ours.combine(theirs, arithmetic),
            (Self::Timer(ours), Self::Timer(theirs)) => {
                arithmetic.unsigned(&mut ours.calls, theirs.calls);
                arithmetic.unsigned(&mut ours.total_ns, theirs.total_ns);
                arithmetic.unsigned(&mut ours.self_ns, theirs.self_ns);
            }
            (Self::Keyed(ours), Self::Keyed(theirs)) => ours.combine(theirs, arithmetic),
            (Self::Decimal(ours), Self::Decimal(theirs)) => arithmetic.signed(&mut ours.0, theirs.0),
            (Self::Unknown(ours), Self::Unknown(_)) if arithmetic.subtract => ours.values.clear(),
            (Self::Unknown(ours), Self::Unknown(theirs)) => {
                ours.values.extend_from_slice(&theirs.values);
                sort_by(&mut ours.values, |a, b| a.to_string().cmp(&b.to_string()));
            }
            _ => {}
        }
    }
}
