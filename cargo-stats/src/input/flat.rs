//! The values of LLVM's formats by key. They carry no kind, so each key gets one when all its values are in.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;
use stats_runtime::value::Value;

use super::merges::{Merge, Merges};
use crate::dataset::{Coverage, Decimal, Declaration, Merger, Origin, printable};

/// Stands between a text row's group and description, either of which may have dots.
pub const SEPARATOR: char = '\n';

/// LLVM's timers in seconds.
static SECONDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^time\..*\.(wall|user|sys)$"));
/// All that LLVM's timers measure, and our timers' nanoseconds.
static TIMER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^time\..*\.(wall|user|sys|mem|instr)$|\.(total|self)_ns$| \((total|self)_ns\)$"));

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

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The sums of LLVM's reports, and of the JSON that is shaped like them.
#[derive(Default)]
pub struct FlatReports {
    json: FlatValues,
    text: FlatValues,
    reports: u64,
    /// The current file's JSON that may not be LLVM's. It is LLVM's if the file turns out to be a log.
    unsure: FlatValues,
    unsure_in_file: u64,
    /// How many reports could have been either LLVM's or plain numbers.
    unsure_reports: u64,
}

impl FlatReports {
    /// Counts one report: a text report whose rows will follow, or an empty one.
    pub fn start_report(&mut self) {
        self.reports += 1;
    }

    pub fn add_row(&mut self, group: &str, description: &str, billionths: i128) {
        self.text.add(&format!("{group}{SEPARATOR}{description}"), Values::of(billionths, true));
    }

    /// `is_llvms` says that its layout, its file or a flag shows it to be LLVM's.
    pub fn add_json<'a>(&mut self, members: impl Iterator<Item = (&'a str, i128)>, is_llvms: bool) {
        self.reports += 1;
        self.unsure_in_file += u64::from(!is_llvms);
        let values = if is_llvms { &mut self.json } else { &mut self.unsure };
        for (key, billionths) in members {
            values.add(key, Values::of(billionths, is_llvms));
        }
    }

    pub fn end_file(&mut self, is_log: bool) {
        let unsure = std::mem::take(&mut self.unsure_in_file);
        self.unsure_reports += if is_log { 0 } else { unsure };
        for (key, values) in self.unsure.0.drain() {
            self.json.add(&key, Values { is_llvms: is_log, ..values });
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.reports += other.reports;
        self.unsure_reports += other.unsure_reports;
        for (ours, theirs) in [(&mut self.json, other.json), (&mut self.text, other.text)] {
            for (key, values) in theirs.0 {
                ours.add(&key, values);
            }
        }
    }

    /// `saturated` gets the keys whose totals do not fit in their kind.
    pub fn finish(self, merges: &Merges, merger: &mut Merger, saturated: &mut BTreeSet<String>) {
        merger.coverage.merge(Coverage {
            processes: self.reports,
            is_complete: self.reports == 0,
            ..Coverage::default()
        });
        let json = self.json.0.into_iter().map(|(key, values)| {
            (key, '.', if values.is_llvms { Origin::LlvmJson } else { Origin::DottedJson }, values)
        });
        let text = self.text.0.into_iter().map(|(key, values)| (key, SEPARATOR, Origin::LlvmText, values));
        for (key, separator, origin, values) in json.chain(text) {
            let (group, name) = key.split_once(separator).unwrap_or(("", &key));
            let key = format!("{group}.{name}");
            let merge = merges.stated(&key);
            if origin == Origin::DottedJson && values.count < self.unsure_reports {
                let why = format!(
                    "`{}` is in only {} of {} JSON files with dotted keys. In LLVM's reports it would be zero in the \
                     others, and in plain numbers missing; pass --read-as llvm or --read-as plain",
                    printable(&key),
                    values.count,
                    self.unsure_reports
                );
                merger.notes.guessed_sums.insert(key.clone(), why);
            }
            let (value, fits) = values.total(merge.unwrap_or(Merge::Sum), SECONDS.is_match(&key));
            let noisy = TIMER.is_match(&key) || values.have_fraction && origin != Origin::DottedJson;
            saturated.extend((!fits).then_some(key));
            let [group, name, description] = [group, name, name].map(Into::into);
            merger.add(&Declaration { group, name, description, noisy, origin, ..Declaration::default() }, value);
        }
    }
}

#[derive(Default)]
struct FlatValues(HashMap<Box<str>, Values>);

impl FlatValues {
    #[inline]
    fn add(&mut self, key: &str, values: Values) {
        match self.0.get_mut(key) {
            Some(ours) => ours.merge(values),
            None => drop(self.0.insert(key.into(), values)),
        }
    }
}

/// All the values of one key so far, in billionths.
#[derive(Clone, Copy)]
struct Values {
    sum: i128,
    max: i128,
    min: i128,
    count: u64,
    have_fraction: bool,
    /// Some are from a report that is known to be LLVM's.
    is_llvms: bool,
}

#[inline]
pub fn has_fraction(billionths: i128) -> bool {
    // Dividing 128 bits is a call, and most values fit in 64.
    u64::try_from(billionths).map_or_else(|_| billionths % Decimal::ONE != 0, |it| it % Decimal::ONE as u64 != 0)
}

impl Values {
    #[inline]
    fn of(value: i128, is_llvms: bool) -> Self {
        Self { sum: value, max: value, min: value, count: 1, have_fraction: has_fraction(value), is_llvms }
    }

    #[inline]
    fn merge(&mut self, other: Self) {
        self.sum = self.sum.saturating_add(other.sum);
        self.max = self.max.max(other.max);
        self.min = self.min.min(other.min);
        self.count += other.count;
        self.have_fraction |= other.have_fraction;
        self.is_llvms |= other.is_llvms;
    }

    /// The total, and whether it fits in its kind.
    fn total(self, merge: Merge, is_seconds: bool) -> (Value, bool) {
        let billionths = match merge {
            Merge::Max => self.max,
            Merge::Min => self.min,
            Merge::Sum => self.sum,
        };
        let whole = billionths / Decimal::ONE;
        // Of the kinds that merge by sum, only a decimal is one signed number.
        if is_seconds || self.have_fraction || whole < 0 && merge == Merge::Sum {
            return (Value::Decimal(Decimal(billionths)), billionths != i128::MAX && billionths != i128::MIN);
        }
        let extreme = whole.clamp(i64::MIN.into(), i64::MAX.into());
        match merge {
            Merge::Max => (Value::Max(Some(extreme as i64)), extreme == whole),
            Merge::Min => (Value::Min(Some(extreme as i64)), extreme == whole),
            Merge::Sum => {
                u64::try_from(whole).map_or((Value::Counter(u64::MAX), false), |it| (Value::Counter(it), true))
            }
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
