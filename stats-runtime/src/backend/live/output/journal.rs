//! An attempt during a bisection, and its lines in the journal that `cargo stats bisect` reads.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::Display;
use core::panic::{AssertUnwindSafe, Location};

use super::writer;
use crate::backend::live::bisection;
use crate::backend::live::count::{self, Muted, Site};
use crate::backend::storage::{Description, Question, WordRow};
use crate::format::exchange::{JournalLine, LoggedAttempt};

/// Counts the attempt in a word, if it is allowed.
#[inline(always)]
pub fn attempt(site: &Site, word: usize, question: Question<'_>, describe: impl FnOnce(&mut Description<'_>)) -> bool {
    let mut describe = Some(describe);
    decide(site, Some(word), question.place, question.key, &mut |text| describe.take().map_or((), |it| it(text)))
}

/// Whether the attempt is allowed.
#[inline(always)]
pub fn ask(site: &Site, question: Question<'_>, describe: impl FnOnce(&mut Description<'_>)) -> bool {
    let mut describe = Some(describe);
    decide(site, None, question.place, question.key, &mut |text| describe.take().map_or((), |it| it(text)))
}

type Describe<'a> = &'a mut dyn FnMut(&mut Description<'_>);

/// `extern "C"` promises not to unwind, so callers need no landing pad.
#[cfg_attr(target_os = "linux", cold)]
#[inline(never)]
#[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
extern "C" fn decide(
    site: &Site,
    word: Option<usize>,
    place: &Location<'_>,
    key: Option<&str>,
    describe: Describe<'_>,
) -> bool {
    let is_allowed = !bisection::is_on() || judge(site, place, key, describe).unwrap_or(true);
    if let Some(word) = word.filter(|_| is_allowed) {
        count::row(site).inc(word);
    }
    is_allowed
}

fn judge(site: &Site, place: &Location<'_>, key: Option<&str>, describe: Describe<'_>) -> Option<bool> {
    let _muted = Muted::new();
    let decision = writer::lock().map(|mut writer| {
        let has_journal = writer.journal.is_some();
        writer.judge.decide(site.or_copy(), key, has_journal)
    })?;
    if let Some(words) = decision.words {
        write(&JournalLine::Process(words));
    }
    if let Some(count) = decision.count {
        write(&JournalLine::Count(count));
    }
    if let Some(last) = decision.last {
        let mut description = String::new();
        let mut keep = |text: &dyn Display| description = text.to_string();
        // Only some runs of a bisection make a description. If its panic failed the run, that would mislead the search.
        let _ = std::panic::catch_unwind(AssertUnwindSafe(|| describe(&mut Description(&mut keep))));
        write(&JournalLine::Last(LoggedAttempt { place: place.to_string(), description, ..last }));
    }
    Some(decision.is_allowed)
}

fn write(line: &JournalLine) {
    let line = format!("{line}\n");
    let Some(writer) = writer::lock() else { return };
    if let Some(journal) = &writer.journal {
        let _ = journal.append(line.as_bytes());
    }
}
