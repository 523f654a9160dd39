//! A value of any kind, and how values combine.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::arithmetic::Arithmetic;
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
