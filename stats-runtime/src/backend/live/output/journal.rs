//! An attempt during a bisection, and its lines in the journal that `cargo stats bisect` reads.

use alloc::format;
use alloc::string::{String, ToString};
use core::panic::{AssertUnwindSafe, Location};

use super::writer;
use crate::backend::live::bisection;
use crate::backend::live::count::{self, Muted, Site};
use crate::backend::storage::Row;
use crate::format::exchange::{Attempt, JournalLine};

/// Counts the attempt if it is allowed.
///
/// `extern "C"` promises not to unwind, so callers need no landing pad.
#[cfg_attr(target_os = "linux", cold)]
#[inline(never)]
#[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
pub extern "C" fn attempt(site: &Site, place: &Location<'_>, describe: &mut dyn FnMut() -> Option<String>) -> bool {
    let is_allowed = !bisection::is_on() || judge(site, place, describe).unwrap_or(true);
    if is_allowed {
        count::row(site).inc(0);
    }
    is_allowed
}

fn judge(site: &Site, place: &Location<'_>, describe: &mut dyn FnMut() -> Option<String>) -> Option<bool> {
    let _muted = Muted::new();
    let decision = writer::lock().map(|mut writer| {
        let has_journal = writer.journal.is_some();
        writer.judge.decide(site, has_journal)
    })?;
    decision.count.map(JournalLine::Count).inspect(write);
    if let Some(last) = decision.last {
        // A description is made only in some runs, so a panic in it would mislead the search.
        let description = std::panic::catch_unwind(AssertUnwindSafe(describe)).ok().flatten().unwrap_or_default();
        write(&JournalLine::Last(Attempt { place: place.to_string(), description, ..last }));
    }
    Some(decision.is_allowed)
}

fn write(line: &JournalLine) {
    let line = format!("{line}\n");
    writer::lock().and_then(|writer| writer.journal.as_ref()?.append(line.as_bytes()).ok());
}
