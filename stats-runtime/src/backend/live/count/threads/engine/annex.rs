//! Slots that no table has room for until they are used.
//!
//! A row may go on past its width: those words are its *annex*, and are all sums. A `Keyed<str>` counts its later keys
//! there. Their slots are numbered far above all others, and a table maps a *wing* for each stretch of them when its
//! thread first counts in that stretch. A wing is a small array of its own.
//!
//! ```text
//!   slot 0    first                   ANNEX_SLOTS.start   + first * ANNEX_SCALE
//!   | ...     | a row | ...           | ...               | that row's annex            | ...
//!   '-- in the table --'                               '- wing -'- wing -'  (not mapped)
//! ```

#![allow(unsafe_code)]

use core::ptr;

use super::super::host::Ordering::{AcqRel, Acquire};
use super::super::host::{AtomicPtr, WING_SLOTS, map, unmap};
use super::array::Array;
use super::sums::{ANNEX_SLOTS, SlotValue};

/// How many annex slots are reserved for each ordinary slot. An annex's position thus follows from its row's, and the
/// annex can be at most this many times as wide as the row.
pub const ANNEX_SCALE: usize = 64;

/// The first slot of the annex of a row. `None` if the row's own slots are too high for it to have one.
#[inline]
pub fn annex_of(first: usize, width: usize) -> Option<usize> {
    (first + width <= ANNEX_SLOTS.len() / ANNEX_SCALE).then(|| ANNEX_SLOTS.start + first * ANNEX_SCALE)
}

/// Maps a slot of an annex to an ordinary slot of the same row. `None` if the slot is not in an annex.
#[inline]
pub fn ordinary_slot(slot: usize) -> Option<usize> {
    Some(slot.checked_sub(ANNEX_SLOTS.start)? / ANNEX_SCALE)
}

/// The wings of one table, as a tree in which each bit of a wing's number chooses a branch. It grows without a lock.
pub struct Wings(AtomicPtr<Wing>);

struct Wing {
    /// The wing's first slot, divided by `WING_SLOTS`.
    number: usize,
    array: Array,
    branches: [Wings; 2],
}

impl Wings {
    pub fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.root().is_none()
    }

    /// As `Array::add`. Also false if the slot is in no annex, or if the system is out of memory.
    #[inline(never)]
    pub fn add(&self, slot: usize, amount: u64) -> bool {
        if !ANNEX_SLOTS.contains(&slot) {
            return false;
        }
        loop {
            match self.find(slot) {
                Ok(array) => return array.add(slot % WING_SLOTS, amount),
                Err(branch) if branch.grow(slot / WING_SLOTS) => {}
                Err(_) => return false,
            }
        }
    }

    /// As `Array::restart`.
    pub fn restart(&self, slot: usize) -> u64 {
        self.find(slot).map_or(0, |array| array.restart(slot % WING_SLOTS))
    }

    /// As `Array::read`.
    pub fn read(&self, slot: usize) -> Option<SlotValue> {
        let item = self.find(slot).ok()?.read(slot % WING_SLOTS)?;
        Some(SlotValue::new(slot, item.kind, item.value))
    }

    /// Visits each value. The wings come in no particular order.
    #[cold]
    pub fn each(&self, visit: &mut dyn FnMut(SlotValue)) {
        self.each_wing(&mut |wing| {
            let first = wing.number * WING_SLOTS;
            wing.array.each(|item| visit(SlotValue::new(first + item.slot(), item.kind, item.value)));
        });
    }

    /// As `Array::clear`. The wings stay mapped.
    #[cold]
    pub fn clear(&self) {
        self.each_wing(&mut |wing| wing.array.clear());
    }

    fn each_wing(&self, visit: &mut dyn FnMut(&Wing)) {
        if let Some(wing) = self.root() {
            visit(wing);
            for branch in &wing.branches {
                branch.each_wing(visit);
            }
        }
    }

    /// The array of the wing that has a slot, or else the empty branch where that wing belongs.
    fn find(&self, slot: usize) -> Result<&Array, &Self> {
        let number = slot / WING_SLOTS;
        let mut branch = self;
        let mut bits = number;
        while let Some(wing) = branch.root() {
            if wing.number == number {
                return Ok(&wing.array);
            }
            branch = &wing.branches[bits % 2];
            bits /= 2;
        }
        Err(branch)
    }

    /// Fills an empty branch. False if the system is out of memory.
    #[cold]
    fn grow(&self, number: usize) -> bool {
        let new = |words| Wing { number, array: Array::new(words, WING_SLOTS), branches: [Self::new(), Self::new()] };
        let Some(wing) = map(Array::words(WING_SLOTS), new) else { return false };
        let wing = ptr::from_ref(wing).cast_mut();
        // A signal handler may have filled the branch meanwhile.
        if self.0.compare_exchange(ptr::null_mut(), wing, AcqRel, Acquire).is_err() {
            // SAFETY: `map` has just returned the wing, with this many words. The exchange failed, so nothing else
            // points to it.
            unsafe { unmap(wing, Array::words(WING_SLOTS)) };
        }
        true
    }

    #[inline]
    fn root(&self) -> Option<&Wing> {
        // SAFETY: the pointer is null or was set by `grow`. Only dropping `self` unmaps that wing.
        unsafe { self.0.load(Acquire).as_ref() }
    }
}

impl Drop for Wings {
    #[inline(never)]
    fn drop(&mut self) {
        let wing = self.0.load(Acquire);
        if !wing.is_null() {
            // SAFETY: `grow` mapped the wing with this many words, and `self` has the only pointer to it.
            unsafe { unmap(wing, Array::words(WING_SLOTS)) };
        }
    }
}
