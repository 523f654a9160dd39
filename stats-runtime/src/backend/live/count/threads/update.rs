//! The hot path, and the cold one behind it.
//!
//! In a Linux executable, the window is at a fixed offset from the thread pointer, and an update is a few inline
//! instructions. Anywhere else it is a call, which is never inlined: a compiler keeps a thread-local's address in a
//! register, and that is another thread's once a stackful coroutine has moved.

#![allow(unsafe_code)]

use super::engine::{ANNEX_SCALE, Engine, HotRow, Local, Muting, annex_of};
use super::enlisting::enlisted;
use super::life::{catch_up_with_fork, provide_store};
use super::muting::{Muted, is_in_a_handler, is_muted};
use super::statics::{ENGINE, with_local};
use crate::backend::key_words::{self, Meaning};
use crate::backend::live::count::{Site, first_count};
use crate::backend::live::sys::cpu;
use crate::backend::storage::WordRow;

const _: () = assert!(key_words::ANNEX_WIDTH <= key_words::WIDTH * ANNEX_SCALE);

/// The slot of a word, given the site's first. `None` if the word is in an annex that the site cannot have.
#[inline]
pub fn slot_of(site: &Site, first: usize, word: usize) -> Option<usize> {
    match word.checked_sub(site.shape.width) {
        None => Some(first + word),
        Some(beyond) => Some(annex_of(first, site.shape.width)? + beyond),
    }
}

/// Whether a word is in the site's row or in its annex.
#[inline]
fn has_word(site: &Site, word: usize) -> bool {
    word < site.shape.width * (1 + ANNEX_SCALE)
}

struct Update<'a> {
    site: &'a Site,
    hot: Option<HotRow>,
}

#[inline(always)]
pub fn row(site: &Site) -> impl WordRow {
    update(site)
}

/// Adds one to a word, if that takes no call.
#[inline(always)]
pub fn try_inc_inline(site: &Site, word: usize) -> bool {
    update(site).hot.is_some_and(|hot| hot.try_inc(word))
}

#[inline(always)]
fn update(site: &Site) -> Update<'_> {
    let (first, offset) = site.slots.hot();
    // SAFETY: an offset that is not 0 is the one that `enlist` found for the window, whose address each thread exposes
    // before it first moves it. `Numbering` makes a slot hot only if every table reaches it. A row lasts for one
    // update, during which this thread does not end, and so keeps its tables.
    let hot = || unsafe { HotRow::new(cpu::read_thread_local(offset as isize), first) };
    Update { site, hot: (cpu::HAS_FIXED_OFFSETS && offset != 0).then(hot) }
}

impl WordRow for Update<'_> {
    #[inline(always)]
    fn add(&self, word: usize, amount: u64) {
        if !self.hot.as_ref().is_some_and(|hot| hot.try_add(word, amount)) {
            add_by_call(self.site, word, amount);
        }
    }

    #[inline(always)]
    fn inc(&self, word: usize) {
        if !self.hot.as_ref().is_some_and(|hot| hot.try_inc(word)) {
            inc_by_call(self.site, word);
        }
    }

    #[inline(always)]
    fn raise(&self, word: usize, rank: u64) {
        if !self.hot.as_ref().is_some_and(|hot| hot.try_raise(word, rank)) {
            raise_by_call(self.site, word, rank);
        }
    }

    #[inline(always)]
    fn has_reached(&self, word: usize, rank: u64) -> bool {
        self.hot.as_ref().is_some_and(|hot| hot.has_reached(word, rank))
    }
}

// `extern "C"` promises not to unwind, so callers need no landing pad.
#[cfg_attr(target_os = "linux", cold)]
#[inline(never)]
extern "C" fn inc_by_call(site: &Site, word: usize) {
    if !try_hot(site, |hot| hot.try_inc(word)) {
        add_first(site, word, 1);
    }
}

#[cfg_attr(target_os = "linux", cold)]
#[inline(never)]
extern "C" fn add_by_call(site: &Site, word: usize, amount: u64) {
    if !try_hot(site, |hot| hot.try_add(word, amount)) {
        add_first(site, word, amount);
    }
}

#[cfg_attr(target_os = "linux", cold)]
#[inline(never)]
extern "C" fn raise_by_call(site: &Site, word: usize, rank: u64) {
    if !try_hot(site, |hot| hot.try_raise(word, rank)) {
        update_slowly(site, word, rank, Local::raise);
    }
}

/// The hot path for a site whose window has no fixed offset, so that it could not be updated inline.
#[inline(always)]
fn try_hot(site: &Site, update: impl FnOnce(HotRow) -> bool) -> bool {
    let (first, offset) = site.slots.hot();
    // SAFETY: `first` is not 0 only if `Numbering` found every table long enough for it. The row lasts for one update,
    // during which this thread keeps its tables.
    offset == 0 && first != 0 && with_local(|local| update(unsafe { HotRow::new(local.window.0.get(), first) }))
}

/// Handles a slot's first touch. That happens for each counter in each scope, so it must be quick too.
#[inline(never)]
extern "C" fn add_first(site: &Site, word: usize, amount: u64) {
    let first = site.slots.first().filter(|_| word < site.shape.width && !first_count::is_awaited());
    if !first.is_some_and(|first| with_local(|local| local.try_add(first + word, amount))) {
        add_beyond_table(site, word, amount);
    }
}

/// Every update of an annex comes this way.
#[inline(never)]
extern "C" fn add_beyond_table(site: &Site, word: usize, amount: u64) {
    let first = site.slots.first().filter(|_| has_word(site, word) && !first_count::is_awaited());
    let slot = first.and_then(|first| slot_of(site, first, word));
    if !slot.is_some_and(|slot| with_local(|local| local.try_add_in_annex(slot, amount))) {
        update_slowly(site, word, amount, Local::add);
    }
}

/// Comes before the update of a gauge, which has no slots. Returns whether that update counts.
#[inline(never)]
pub fn prepare_gauge() -> bool {
    catch_up_with_fork();
    !is_muted()
}

#[cold]
#[inline(never)]
fn update_slowly(site: &Site, word: usize, value: u64, update: fn(&Local, &Engine, usize, u64)) {
    with_local(|local| {
        catch_up_with_fork();
        let _lifted = match local.muting() {
            Muting::None => None,
            Muting::Forking => Some(Muted::lifted()),
            Muting::ExceptGauges | Muting::All => is_in_a_handler().then(Muted::lifted),
        };
        if local.counts() && has_word(site, word) {
            let Some(first) = enlisted(site).slots.first() else { return };
            provide_store(local);
            // If the site can have no annex, the keys that belong there are counted as overflow.
            let overflow = matches!(key_words::meaning(word), Meaning::Key(_)).then_some(first + key_words::OVERFLOW);
            if let Some(slot) = slot_of(site, first, word).or(overflow) {
                update(local, &ENGINE, slot, value);
            }
            first_count::note();
        }
    });
}
