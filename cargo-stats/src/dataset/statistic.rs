//! One statistic of a dataset, and its separate numbers.

use std::cmp::Ordering;

use stats_runtime::__tooling::{self as tooling, Coverage, Decimal, Declaration, Origin};
use stats_runtime::{Unit, value::Value};

use super::number::{Number, Scale, integer};

#[derive(Clone, Debug, PartialEq)]
pub struct Statistic {
    /// `group.name`, and the kind too if that alone would clash with another.
    pub key: String,
    pub declaration: Declaration<'static>,
    pub value: Value,
    pub origin: Origin,
}

/// The key that a statistic has, unless that clashes with another's.
pub fn key_of(declaration: &Declaration<'_>) -> String {
    let Declaration { group, name, .. } = declaration;
    if has_no_group(declaration) { name.to_string() } else { format!("{group}.{name}") }
}

/// The name of a statistic's unit. A plain number stores its unit in `description`, which holds its name if it has no
/// unit.
pub fn unit_of<'a>(declaration: &'a Declaration<'_>) -> &'a str {
    match declaration.unit {
        _ if declaration.origin == Origin::Plain && declaration.description != declaration.name => {
            &declaration.description
        }
        Unit::Bytes => "bytes",
        Unit::Nanoseconds => "nanoseconds",
        _ => "count",
    }
}

/// Only a plain number can lack a group.
fn has_no_group(declaration: &Declaration<'_>) -> bool {
    declaration.origin == Origin::Plain && declaration.group.is_empty()
}

/// One number of a statistic.
pub struct StatisticPart<'a> {
    /// Its flat key: the statistic's, and the suffix.
    pub key: String,
    pub suffix: Option<&'a str>,
    pub number: Option<Number>,
    pub has_data: bool,
}

impl Statistic {
    /// Whether it is from one of LLVM's reports, which leave out zeros.
    pub fn is_llvms(&self) -> bool {
        matches!(self.origin, Origin::LlvmJson | Origin::LlvmText)
    }

    /// Whether it is from a format that carries no kind, and was merged by adding. A decimal of LLVM's keeps its kind when
    /// `--max` merges it, so its kind proves nothing.
    pub fn is_surely_summed(&self) -> bool {
        match self.kind() {
            "counter" => self.origin != Origin::Declared,
            kind => kind == "decimal" && self.origin == Origin::Plain,
        }
    }

    pub(super) fn new(total: stats_runtime::Statistic<'_>, coverage: Coverage) -> Self {
        // Records from before the `origin` field: LLVM's statistics are those with one number and no source.
        let is_one_number = matches!(total.value(), Value::Counter(_) | Value::Max(Some(_)) | Value::Decimal(_));
        let is_llvms =
            !coverage.is_complete && is_one_number && total.file().is_empty() && total.crate_name().is_empty();
        let declaration = tooling::declaration(total).clone();
        let origin = match declaration.origin {
            Origin::Declared if is_llvms && total.name().contains(' ') && total.group() != "time" => Origin::LlvmText,
            Origin::Declared if is_llvms => Origin::LlvmJson,
            recorded => recorded,
        };
        let key = total.key().split_off(usize::from(has_no_group(&declaration)));
        Self { key, declaration, value: total.value().clone(), origin }
    }

    pub fn group(&self) -> &str {
        &self.declaration.group
    }

    pub fn name(&self) -> &str {
        &self.declaration.name
    }

    pub fn kind(&self) -> &str {
        tooling::kind(&self.value)
    }

    pub fn flat_key(&self, suffix: Option<&str>) -> String {
        suffix.map_or_else(|| self.key.clone(), |suffix| format!("{}.{suffix}", self.key))
    }

    /// One of its keys, without the group.
    pub fn within_group<'a>(&self, key: &'a str) -> &'a str {
        let rest = &key[self.group().len()..];
        rest.strip_prefix('.').unwrap_or(rest)
    }

    pub fn parts(&self) -> impl Iterator<Item = StatisticPart<'_>> {
        let one = integer(if matches!(self.value, Value::Decimal(_)) { Decimal::ONE } else { 1 });
        tooling::parts(&self.value).into_iter().map(move |tooling::Part { suffix, number, has_data }| StatisticPart {
            key: self.flat_key(suffix),
            suffix,
            number: number.map(|it| integer(it) / &one),
            has_data,
        })
    }

    /// What one of its numbers measures. With no suffix, a ratio's is its quotient.
    pub fn scale(&self, suffix: Option<&str>) -> Scale {
        match (&self.value, suffix) {
            (Value::Ratio(_), None) => Scale::Quotient,
            (Value::Decimal(_), _) => Scale::Decimal,
            (Value::Timer(_), Some("calls")) | (Value::Histogram(_), Some("count")) => Scale::Count,
            (Value::Timer(_), _) => Scale::Nanoseconds,
            _ if self.declaration.unit == Unit::Bytes => Scale::Bytes,
            _ if self.declaration.unit == Unit::Nanoseconds => Scale::Nanoseconds,
            _ => Scale::Count,
        }
    }

    /// The suffix of its main number, such as a timer's `total_ns`. `None` if that has no suffix.
    pub fn main_suffix(&self) -> Option<&'static str> {
        match self.value {
            Value::Gauge(_) => Some("peak"),
            Value::Histogram(_) => Some("sum"),
            Value::Timer(_) => Some("total_ns"),
            _ => None,
        }
    }

    /// How one of its numbers compares with every value while it has no data: a maximum is below, and a minimum above.
    pub fn order_of_no_data(&self, suffix: Option<&str>) -> Option<Ordering> {
        match (&self.value, suffix) {
            (Value::Max(_), None) | (Value::Gauge(_), Some("peak")) | (Value::Histogram(_), Some("max")) => {
                Some(Ordering::Less)
            }
            (Value::Min(_), None) | (Value::Histogram(_), Some("min")) => Some(Ordering::Greater),
            _ => None,
        }
    }

    /// One of its numbers in a case that did not touch it. `None` is no data.
    pub fn untouched(&self, suffix: Option<&str>) -> Option<Number> {
        let is_sum = self.order_of_no_data(suffix).is_none() && self.scale(suffix) != Scale::Quotient;
        (is_sum && self.origin != Origin::Plain).then(|| integer(0))
    }

    /// Whether its format may write a zero, so that a zero and no value are not the same.
    pub fn spells_out_zeros(&self) -> bool {
        matches!(self.origin, Origin::Plain | Origin::DottedJson)
    }

    /// Whether a case must store this value. It need not if leaving the value out means the same, as for a counter's
    /// zero.
    pub fn is_touched_by(&self, value: &Value) -> bool {
        self.spells_out_zeros() || !tooling::is_blank(value) && !matches!(value, Value::Keyed(it) if it.total() == 0)
    }

    /// Whether it was declared and never updated. A zero that one of LLVM's reports spells out, as for a timer, does
    /// not count.
    pub fn never_fired(&self) -> bool {
        self.origin == Origin::Declared && tooling::is_blank(&self.value)
    }

    /// Whether some of its keys did not fit in a `Keyed<str>`. Which ones did may differ from run to run.
    pub fn is_past_cap(&self) -> bool {
        match &self.value {
            Value::Keyed(counts) => counts.overflow() != 0,
            // LLVM's formats give the keys that did not fit one row.
            _ => self.origin != Origin::Declared && self.name().ends_with(&format!(".{}", tooling::OVERFLOW)),
        }
    }

    /// Why its keys cannot be used, if they cannot.
    pub fn missing_keys(&self) -> Option<String> {
        let key = tooling::printable(&self.key);
        // The runtime lists this key with 0 if the keys that did not fit were only ever given 0.
        let has_unlisted = matches!(&self.value, Value::Keyed(it) if it.iter().any(|it| it == (tooling::OVERFLOW, 0)));
        (self.is_past_cap() || has_unlisted).then(|| {
            format!(
                "the keyed statistic `{key}` had more keys than fit, so some were counted together. A `Keyed<str>` holds \
                 65,536 keys, so spread them over several statistics. Older versions of the library held only 1,024. If your program \
                 used such a version, update the library and save the run again"
            )
        })
    }

    pub fn is_noisy(&self) -> bool {
        self.declaration.noisy || self.is_past_cap()
    }
}
