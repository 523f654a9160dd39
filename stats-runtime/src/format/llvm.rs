//! LLVM's `-stats` and `-stats-json`, byte for byte, except that keys are escaped and never repeated.

use alloc::borrow::Cow;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::json::JsonWriter;
use crate::data::snapshot::Snapshot;
use crate::data::value::{Value, one_line};

const RULER: &str = "===-------------------------------------------------------------------------===";
const TITLE: &str = "                          ... Statistics Collected ...";

/// The key of the row that marks a report as a repeat. Its group sorts first, as the row does.
#[cfg(feature = "std")]
pub const REPEAT_KEY: &str = "(stats).REPEAT";
/// The description of that row.
#[cfg(feature = "std")]
pub const REPEAT_DESCRIPTION: &str = "This report replaces an earlier one of the same process";

/// A row for each number that has data, in the report's order.
pub struct Rows<'a>(pub Vec<LlvmRow<'a>>);

pub struct LlvmRow<'a> {
    key: String,
    number: String,
    group: Cow<'a, str>,
    description: &'a str,
    suffix: Option<&'a str>,
}

impl<'a> Rows<'a> {
    /// `keep` selects rows by their flat keys.
    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn new(snapshot: &'a Snapshot, keep: &dyn Fn(&str) -> bool) -> Self {
        let mut rows = Vec::new();
        for statistic in snapshot.iter() {
            for part in statistic.value().parts().iter().filter(|part| part.has_data) {
                let number = match (statistic.value(), part.number) {
                    // A negative sum from a report is a decimal, and goes back as the integer that it was.
                    (Value::Decimal(decimal), _) => {
                        let text = decimal.to_string();
                        text.strip_suffix(".0").unwrap_or(&text).into()
                    }
                    (_, Some(number)) => number.to_string(),
                    (_, None) => continue,
                };
                let key = statistic.flat_key(part);
                if keep(&key) {
                    let (group, description) = (one_line(statistic.group()), statistic.description());
                    rows.push(LlvmRow { key, number, group, description, suffix: part.suffix });
                }
            }
        }
        Self(rows)
    }

    /// Starts the report with a row which says that it must not be added to an earlier one.
    #[cfg(feature = "std")]
    #[inline]
    pub fn mark_as_repeat(&mut self) {
        let [key, number] = [REPEAT_KEY, "1"].map(String::from);
        let row = LlvmRow { key, number, group: "(stats)".into(), description: REPEAT_DESCRIPTION, suffix: None };
        self.0.insert(0, row);
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn write_text(&self, out: &mut dyn Write) -> fmt::Result {
        writeln!(out, "{RULER}\n{TITLE}\n{RULER}\n")?;
        let number_width = self.0.iter().map(|row| row.number.len()).max().unwrap_or(0);
        let group_width = self.0.iter().map(|row| row.group.len()).max().unwrap_or(0);
        for row in &self.0 {
            // LLVM pads by bytes, where `{:width$}` would count characters.
            let padding = " ".repeat(group_width - row.group.len());
            write!(out, "{:>number_width$} {}{padding} - {}", row.number, row.group, one_line(row.description))?;
            match row.suffix {
                Some(suffix) => writeln!(out, " ({})", one_line(suffix))?,
                None => writeln!(out)?,
            }
        }
        writeln!(out)
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn write_json(&self, out: &mut dyn Write) -> fmt::Result {
        let mut json = JsonWriter::new(out);
        json.object(|json| {
            for row in &self.0 {
                json.line("\n\t").key(&row.key).raw(&row.number);
            }
            json.verbatim(if self.0.is_empty() { "\n\n" } else { "\n" });
        });
        json.verbatim("\n");
        json.finish()
    }
}
