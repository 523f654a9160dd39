//! Reads the numbers out of one value.

use stats_runtime::__tooling as tooling;
use stats_runtime::value::Value;

use super::number::{Number, integer};
use super::{CaseValue, Decimal, OVERFLOW};

/// One number of a value. With no suffix, a ratio is its quotient and a keyed statistic its total. `None` is no data.
pub fn amount(value: &CaseValue, suffix: Option<&str>) -> Option<Number> {
    count(value, suffix).map(integer).or_else(|| match (&*value.get(), suffix) {
        (Value::Ratio(ratio), None) => (ratio.whole != 0).then(|| integer(ratio.part) / integer(ratio.whole)),
        (Value::Decimal(decimal), _) => Some(integer(decimal.0) / integer(Decimal::ONE)),
        (value, _) => {
            tooling::parts(value).iter().find(|part| part.suffix == suffix).map_or(Some(0), |it| it.number).map(integer)
        }
    })
}

/// As `amount`, but only for counters and keys, which is much quicker.
pub fn count(value: &CaseValue, suffix: Option<&str>) -> Option<u64> {
    match (&*value.get(), suffix) {
        (Value::Counter(count), _) => Some(*count),
        (Value::Keyed(counts), None) => Some(counts.total()),
        (Value::Keyed(counts), Some(OVERFLOW)) => Some(counts.get(OVERFLOW).saturating_add(counts.overflow())),
        (Value::Keyed(counts), Some(key)) => Some(counts.get(key)),
        _ => None,
    }
}

/// A value of the same kind that was never updated. It has no run-time keys, of which there may be very many.
pub fn blank(value: &Value) -> Value {
    match value {
        Value::Keyed(_) => Value::Keyed(Default::default()),
        value => tooling::remainder(value, value),
    }
}
