//! The values of LLVM's formats by key. They carry no kind, so each key gets one when all its values are in.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;
use stats_runtime::value::Value;

use crate::dataset::{Decimal, Declaration, Merger, Origin};

/// Stands between a text row's group and description, either of which may have dots.
pub const SEPARATOR: char = '\n';

/// LLVM's timers in seconds.
static SECONDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^time\..*\.(wall|user|sys)$"));
/// All that LLVM's timers measure, and our timers' nanoseconds.
static TIMER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^time\..*\.(wall|user|sys|mem|instr)$|\.(total|self)_ns$| \((total|self)_ns\)$"));
/// The word, in prose or in any style of name.
static MAXIMUM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(Max|Maximum|Peak|Largest|Longest)([^a-z]|$)",
        r"|(^|[^A-Za-z])((max|maximum|peak|largest|longest)([^a-z]|$)|(MAX|MAXIMUM|PEAK|LARGEST|LONGEST)([^A-Z]|$))"
    ))
});

/// A number in JSON's syntax, in billionths, to which it is rounded. `None` if it is malformed, or 10^21 or more.
#[inline]
pub fn billionths(text: &str) -> Option<i128> {
    /// Above any sum of 64-bit values that a process makes, and low enough that 10^8 of them add up in an `i128`.
    const LIMIT: u128 = 10_u128.pow(21) * Decimal::ONE as u128;
    match text.parse::<u64>() {
        Ok(count) if !text.starts_with('+') => Some(i128::from(count) * Decimal::ONE),
        _ => Decimal::parse(text).map(|decimal| decimal.0).filter(|billionths| billionths.unsigned_abs() < LIMIT),
    }
}

fn is_named_like_maximum(name: &str) -> bool {
    // Such as `NumMaxBlockCountReached`. After a dot comes a part, as in a histogram's `NumUses.max`.
    let is_count = ["Num", "NUM_"].iter().any(|prefix| name.starts_with(prefix)) && !name.contains(['.', ' ']);
    !is_count && MAXIMUM.is_match(name)
}

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The keys whose totals may mislead.
#[derive(Default)]
pub struct Doubts {
    pub saturated: BTreeSet<String>,
    pub summed_maxima: BTreeSet<String>,
    /// Those that would be, with a second value.
    pub named_like_maxima: BTreeSet<String>,
}

impl Doubts {
    pub fn merge(&mut self, other: Self) {
        self.saturated.extend(other.saturated);
        self.summed_maxima.extend(other.summed_maxima);
    }
}

#[derive(Default)]
pub struct FlatValues(HashMap<Box<str>, Values>);

/// In billionths.
#[derive(Clone, Copy)]
struct Values {
    sum: i128,
    max: i128,
    are_several: bool,
    have_fraction: bool,
}

impl Values {
    #[inline]
    fn of(value: i128) -> Self {
        // Dividing 128 bits is a call, and most values fit in 64.
        let fraction = u64::try_from(value).map_or_else(|_| value % Decimal::ONE, |v| (v % Decimal::ONE as u64).into());
        Self { sum: value, max: value, are_several: false, have_fraction: fraction != 0 }
    }

    #[inline]
    fn merge(&mut self, other: Self) {
        self.sum = self.sum.saturating_add(other.sum);
        self.max = self.max.max(other.max);
        self.are_several = true;
        self.have_fraction |= other.have_fraction;
    }

    /// The total, and whether it fits in its kind.
    fn total(self, is_maximum: bool, is_seconds: bool) -> (Value, bool) {
        let billionths = if is_maximum { self.max } else { self.sum };
        let whole = billionths / Decimal::ONE;
        // Of the kinds that merge by sum, only a decimal is one signed number.
        if is_seconds || self.have_fraction || whole < 0 && !is_maximum {
            (Value::Decimal(Decimal(billionths)), billionths != i128::MAX && billionths != i128::MIN)
        } else if is_maximum {
            let fitted = whole.clamp(i64::MIN.into(), i64::MAX.into());
            (Value::Max(Some(fitted as i64)), fitted == whole)
        } else {
            u64::try_from(whole).map_or((Value::Counter(u64::MAX), false), |count| (Value::Counter(count), true))
        }
    }
}

impl FlatValues {
    #[inline]
    pub fn add(&mut self, key: &str, billionths: i128) {
        match self.0.get_mut(key) {
            Some(values) => values.merge(Values::of(billionths)),
            None => drop(self.0.insert(key.into(), Values::of(billionths))),
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (key, values) in other.0 {
            self.0.entry(key).and_modify(|ours| ours.merge(values)).or_insert(values);
        }
    }

    pub fn finish(self, origin: Origin, maxima: &[Regex], merger: &mut Merger, doubts: &mut Doubts) {
        for (key, values) in self.0 {
            let separator = if origin == Origin::LlvmText { SEPARATOR } else { '.' };
            let (group, name) = key.split_once(separator).unwrap_or(("", &key));
            let key = format!("{group}.{name}");
            let is_maximum = maxima.iter().any(|pattern| pattern.is_match(&key));
            let (value, fits) = values.total(is_maximum, SECONDS.is_match(&key));
            let is_timer = TIMER.is_match(&key);
            if !is_maximum && !is_timer && is_named_like_maximum(name) {
                doubts.summed_maxima.extend(values.are_several.then(|| key.clone()));
                doubts.named_like_maxima.insert(key.clone());
            }
            doubts.saturated.extend((!fits).then_some(key));
            let [group, name, description] = [group, name, name].map(Into::into);
            let noisy = is_timer || values.have_fraction;
            merger.add(&Declaration { group, name, description, noisy, origin, ..Declaration::default() }, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_exact_to_a_billionth() {
        for (text, expected) in [
            ("0", 0),
            ("-3", -3_000_000_000),
            ("18446744073709551615", 18_446_744_073_709_551_615_000_000_000),
            ("9007199254740993.000000001", 9_007_199_254_740_993_000_000_001),
            ("3.0994415283203125e-06", 3_099),
            ("2.9999999999995308e-06", 3_000),
            ("1E+3", 1_000_000_000_000),
            ("5e-10", 1),
            ("9e-11", 0),
        ] {
            assert_eq!(billionths(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn malformed_and_huge_numbers_are_refused() {
        for text in ["", "-", "+1", "1.", ".5", "1e", "1.2.3", "1-2", "1e21", "1e99999", "nan"] {
            assert_eq!(billionths(text), None, "{text}");
        }
    }
}
