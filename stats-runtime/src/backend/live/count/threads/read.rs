//! Reading the totals, and turning the values of slots into a snapshot.

use alloc::vec::Vec;

use super::activity::Span;
use super::case::LiveCase;
use super::engine::{ANNEX_SCALE, Paused, SlotValue, Sums, Target, annex_of, ordinary_slot};
use super::host::{self, PageVec};
use super::statics::{ENGINE, with_local};
use super::update::slot_of;
use crate::backend::live::count::Site;
use crate::backend::live::count::listing::{Extent, Listing};
use crate::backend::live::sys;
use crate::backend::storage::{Lap, Readout, saturate};
use crate::data::snapshot::Snapshot;

/// The values of one site's slots, or of its annex.
struct RowValues<E> {
    /// Subtracting this from a slot gives the word's index in the row.
    first: usize,
    items: E,
}

impl<E: core::ops::Deref<Target = [SlotValue]>> Readout for RowValues<E> {
    fn each(&self, visit: &mut dyn FnMut(usize, u128)) {
        for item in self.items.iter().filter(|item| item.value > 0) {
            visit(item.slot() - self.first, item.value.unsigned_abs());
        }
    }
}

/// Keeps every thread from draining while `read` runs. `None` if that would wait for ever.
#[inline(never)]
pub fn paused<T>(read: impl FnOnce(&Paused<'_>) -> T) -> Option<T> {
    with_local(|local| local.pause(&ENGINE)).map(|paused| read(&paused))
}

pub fn read(site: &Site) -> impl Readout + use<> {
    let first = site.slots.first();
    let read = |first| paused(|paused| paused.read_slots(first..first + site.shape.width));
    RowValues { first: first.unwrap_or(0), items: first.and_then(read).unwrap_or(Sums::new()) }
}

pub fn read_sum(site: &Site, word: usize) -> u64 {
    let slot = site.slots.first().and_then(|first| slot_of(site, first, word));
    let sum = slot.and_then(|slot| paused(|paused| paused.read_sum(slot)));
    saturate(sum.unwrap_or(0).max(0).unsigned_abs())
}

pub fn totals() -> Option<Sums> {
    paused(|paused| paused.read(Target::Totals))
}

pub fn reset_words() {
    paused(|paused| paused.take(Target::Totals));
}

/// What one thread is in the middle of.
pub struct ThreadActivity {
    pub case: Option<&'static LiveCase>,
    pub spans: PageVec<Span>,
    /// See `Interruptions::ended`.
    pub interruptions: PageVec<(&'static Site, Lap)>,
    pub track: u32,
}

/// Leaves out the threads that are in no case and have no span open.
pub fn running() -> host::HeapVec<ThreadActivity> {
    let mut threads = host::heap_vec();
    for activity in ENGINE.lock().iter().flat_map(|threads| threads.attachments()) {
        let mut thread = ThreadActivity {
            case: activity.case.get(),
            spans: PageVec::new(),
            interruptions: PageVec::new(),
            track: 0,
        };
        // A timer in a signal handler on this thread would wait for the lock.
        sys::uninterrupted(|| {
            activity.with_spans(|spans| {
                for span in spans.open.iter() {
                    let _ = thread.spans.try_push(*span);
                }
                thread.track = spans.track;
                activity.with_interruptions(&mut |interruptions| {
                    for call in interruptions.ended.iter() {
                        let _ = thread.interruptions.try_push(*call);
                    }
                });
            })
        });
        if (thread.case.is_some() || !thread.spans.is_empty()) && threads.try_reserve(1).is_ok() {
            threads.push(thread);
        }
    }
    threads
}

/// Makes a snapshot, by giving each value to the site that owns its slot.
pub fn assemble(extent: Extent, mut items: Sums) -> Snapshot {
    /// A slot may have no owner yet, if another thread has given a static its slots and is about to list it.
    const MOST_WAITS: u32 = 1000;
    items.settle();
    let mut waits = 0;
    'again: loop {
        let listing = Listing::current(extent);
        let mut rest = &*items;
        let mut values = Vec::with_capacity(items.len().min(16));
        while let Some(item) = rest.first() {
            let annex_owner = ordinary_slot(item.slot());
            let Some((site, position)) = listing.owner(annex_owner.unwrap_or(item.slot())) else {
                waits += 1;
                if waits < MOST_WAITS && sys::keep_waiting(waits) {
                    continue 'again;
                }
                host::note_dropped_count();
                rest = &rest[1..];
                continue;
            };
            let mut first = site.slots.first().unwrap_or(0);
            let width = site.shape.width;
            let mut end = first + width;
            // An annex gives the site a second value, and the snapshot merges the two.
            if let Some(annex) = annex_owner.and_then(|_| annex_of(first, width)) {
                first = annex - width;
                end = annex + width * ANNEX_SCALE;
            }
            let (own, others) = rest.split_at(rest.iter().take_while(|it| it.slot() < end).count());
            if own.iter().any(|item| item.value > 0) {
                values.push((position, site.value(&RowValues { first, items: own })));
            }
            rest = others;
        }
        return listing.snapshot(extent, values);
    }
}
