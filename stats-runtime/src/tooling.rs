//! What `cargo-stats` needs beyond the API. It pins this crate's exact version, so this changes in any release.

#![allow(missing_docs)]

use alloc::borrow::Cow;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::format::Rendering;
pub use crate::snapshot::{Declaration, Direction};
use crate::value::Value;
pub use crate::value::{decimal::Decimal, parts::Part};
use crate::{Format, Snapshot, Statistic};

/// Entries with one group, name and kind are merged.
pub fn snapshot(entries: Vec<(Declaration, Value)>, processes: u64, complete: bool) -> Snapshot {
    let mut snapshot = Snapshot::from_entries(entries);
    (snapshot.processes, snapshot.complete) = (processes, complete);
    snapshot
}

pub fn processes(snapshot: &Snapshot) -> u64 {
    snapshot.processes
}

pub fn is_complete(snapshot: &Snapshot) -> bool {
    snapshot.complete
}

/// Merges, and returns the keys of the statistics that saturated.
pub fn merge(snapshot: &mut Snapshot, other: &Snapshot) -> Vec<String> {
    snapshot.merge_exactly(other)
}

/// `keep` selects flat keys. A record is always whole.
pub fn render(snapshot: &Snapshot, format: Format, keep: &dyn Fn(&str) -> bool) -> String {
    Rendering::new(snapshot, format, keep).to_string()
}

pub fn declaration(statistic: Statistic<'_>) -> &Declaration {
    statistic.declaration()
}

/// Its separate numbers, each with its flat key.
pub fn parts(statistic: Statistic<'_>) -> impl Iterator<Item = (String, Part<'_>)> {
    statistic.value().parts().into_iter().map(move |part| (statistic.flat_key(&part), part))
}

/// Whether it was never updated.
pub fn is_blank(value: &Value) -> bool {
    *value == value.blank()
}

/// Escapes control characters.
pub fn one_line(text: &str) -> Cow<'_, str> {
    crate::format::one_line(text)
}
