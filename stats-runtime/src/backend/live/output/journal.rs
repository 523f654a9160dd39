//! An attempt during a bisection, and its lines in the journal that `cargo stats bisect` reads.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::Display;
use core::panic::{AssertUnwindSafe, Location};

use super::writer;
use crate::backend::live::bisection;
use crate::backend::live::count::{self, Muted, Site};
use crate::backend::storage::{Description, Question, WordRow};
use crate::format::exchange::{LoggedAttempt, JournalLine};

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
extern "C" fn decide(site: &Site, word: Option<usize>, place: &Location<'_>, key: Option<&str>, describe: Describe<'_>) -> bool {
    let is_allowed = !bisection::is_on() || judge(site, place, key, describe).unwrap_or(true);
    word.filter(|_| is_allowed).inspect(|word| count::row(site).inc(*word));
    is_allowed
}

fn judge(site: &Site, place: &Location<'_>, key: Option<&str>, describe: Describe<'_>) -> Option<bool> {
    let _muted = Muted::new();
    let decision = writer::lock().map(|mut writer| {
        let has_journal = writer.journal.is_some();
        writer.judge.decide(site.or_copy(), key, has_journal)
    })?;
    decision.words.map(JournalLine::Process).inspect(write);
    decision.count.map(JournalLine::Count).inspect(write);
    if let Some(last) = decision.last {
        let mut description = String::new();
        let mut keep = |text: &dyn Display| description = text.to_string();
        // A description is made only in some runs, so a panic in it would mislead the search.
        let _ = std::panic::catch_unwind(AssertUnwindSafe(|| describe(&mut Description(&mut keep))));
        write(&JournalLine::Last(LoggedAttempt { place: place.to_string(), description, ..last }));
    }
    Some(decision.is_allowed)
}

fn write(line: &JournalLine) {
    let line = format!("{line}\n");
    writer::lock().and_then(|writer| writer.journal.as_ref()?.append(line.as_bytes()).ok());
}
