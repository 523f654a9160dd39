//! The slots of one thread.
//!
//! A sum is stored as the room that is left: it starts at `ROOM` and counts down, so an untouched slot and one that
//! would overflow both fail the same subtraction. The hot path may leave such a slot negative, which also means no
//! room. An extreme is stored as its rank plus one.

use core::array::from_fn;
use core::ptr;

use super::super::host::Ordering::{Acquire, Relaxed, Release};
use super::super::host::{AtomicPtr, AtomicU64, WINDOW};
use super::page::{Chain, Zeroed};
use super::sums::{Entry, Rule};

const ROOM: u64 = i64::MAX as u64;

const BITS: usize = u64::BITS as usize;
const WORDS: usize = WINDOW.div_ceil(BITS);
const GROUPS: usize = WORDS.div_ceil(BITS);
const _: () = assert!(GROUPS <= BITS);

pub type Table = Chain<Chunk>;

// In this order, a thread that touches few statistics writes to two pages.
#[repr(C)]
pub struct Chunk {
    next_newcomer: AtomicPtr<Table>,
    /// One bit for each word of `groups` that is not zero.
    top: AtomicU64,
    /// One bit for each word of `touched` that is not zero.
    groups: [AtomicU64; GROUPS],
    marks: [Marks; WORDS],
    slots: [AtomicU64; WINDOW],
}

/// One bit for each of 64 slots. Only the owning thread changes them.
struct Marks {
    touched: AtomicU64,
    extreme: AtomicU64,
}

// SAFETY: it holds only atomic integers and a null pointer.
unsafe impl Zeroed for Chunk {
    fn zeroed() -> Self {
        let zero = |_| AtomicU64::new(0);
        Self {
            next_newcomer: AtomicPtr::new(ptr::null_mut()),
            top: zero(0),
            groups: from_fn(zero),
            marks: from_fn(|_| Marks { touched: zero(0), extreme: zero(0) }),
            slots: from_fn(zero),
        }
    }
}

/// One slot of a table.
pub struct Slot<'a> {
    chunk: &'a Chunk,
    number: usize,
}

impl Table {
    /// The slots that the hot path reaches.
    #[inline]
    pub fn window(&self) -> *const AtomicU64 {
        self.first.slots.as_ptr()
    }

    #[inline]
    pub fn hot_cell(&self, number: usize) -> &AtomicU64 {
        &self.first.slots[number % WINDOW]
    }

    pub fn next_newcomer(&self) -> &AtomicPtr<Table> {
        &self.first.next_newcomer
    }

    /// For the owning thread. `None` if the system is out of memory.
    #[inline]
    pub fn slot(&self, number: usize) -> Option<Slot<'_>> {
        Some(Slot { chunk: self.get_or_map(number / WINDOW)?, number })
    }

    pub fn touched_slot(&self, number: usize) -> Option<Slot<'_>> {
        Some(Slot { chunk: self.get(number / WINDOW)?, number }).filter(Slot::is_touched)
    }

    /// In order. It takes time in proportion to their number.
    pub fn touched(&self) -> impl Iterator<Item = Slot<'_>> {
        self.iter().enumerate().flat_map(|(index, chunk)| {
            let slots = chunk.touched_words().flat_map(|word| ones(&chunk.marks[word].touched, word));
            slots.map(move |offset| Slot { chunk, number: index * WINDOW + offset })
        })
    }

    /// For the owning thread, while it counts elsewhere and holds the ledger's lock.
    pub fn clear(&self) {
        self.touched().for_each(|slot| slot.cell().store(0, Relaxed));
        for chunk in self.iter() {
            chunk.touched_words().for_each(|word| chunk.marks[word].touched.store(0, Relaxed));
            ones(&chunk.top, 0).for_each(|group| chunk.groups[group].store(0, Relaxed));
            chunk.top.store(0, Relaxed);
        }
    }
}

impl Chunk {
    fn touched_words(&self) -> impl Iterator<Item = usize> {
        ones(&self.top, 0).flat_map(|group| ones(&self.groups[group], group))
    }
}

impl<'a> Slot<'a> {
    /// For the owning thread. False, with nothing changed, if the sum would pass 63 bits.
    pub fn add(&self, amount: u64) -> bool {
        let room = if self.is_touched() { room(self.cell().load(Relaxed)) } else { ROOM };
        let Some(left) = room.checked_sub(amount) else { return false };
        self.cell().store(left, Relaxed);
        self.mark();
        true
    }

    /// For the owning thread. False, with nothing changed, for the one rank that does not fit.
    pub fn raise(&self, rank: u64) -> bool {
        let Some(stored) = rank.checked_add(1) else { return false };
        if stored > self.cell().load(Relaxed) {
            self.cell().store(stored, Relaxed);
        }
        set(&self.marks().extreme, self.offset());
        self.mark();
        true
    }

    /// For the owning thread, while it holds the ledger's lock: starts a sum again and returns what it was.
    pub fn restart(&self) -> u64 {
        if self.is_touched() { ROOM - room(self.cell().swap(ROOM, Relaxed)) } else { 0 }
    }

    pub fn read(&self) -> Entry {
        let stored = self.cell().load(Relaxed);
        match self.rule() {
            Rule::Sum => Entry::sum(self.number, (ROOM - room(stored)).into()),
            Rule::Extreme => Entry::extreme(self.number, stored.into()),
        }
    }

    /// Empties an extreme, from any thread. A sum cannot be emptied so: its owner may be about to store the old
    /// value plus one. What an owner stores in an extreme is a new update, and does not depend on the old value.
    pub fn steal_extreme(&self) -> Option<Entry> {
        (self.rule() == Rule::Extreme).then(|| Entry::extreme(self.number, self.cell().swap(0, Relaxed).into()))
    }

    #[inline]
    pub fn cell(&self) -> &'a AtomicU64 {
        &self.chunk.slots[self.offset()]
    }

    /// Within its chunk.
    #[inline]
    fn offset(&self) -> usize {
        self.number % WINDOW
    }

    fn rule(&self) -> Rule {
        if self.marks().extreme.load(Relaxed) & bit(self.offset()) == 0 { Rule::Sum } else { Rule::Extreme }
    }

    fn is_touched(&self) -> bool {
        self.marks().touched.load(Acquire) & bit(self.offset()) != 0
    }

    /// Comes after the slot's first store, so that a reader who sees the mark sees the value.
    fn mark(&self) {
        let word = self.offset() / BITS;
        set(&self.marks().touched, self.offset());
        set(&self.chunk.groups[word / BITS], word);
        set(&self.chunk.top, word / BITS);
    }

    fn marks(&self) -> &Marks {
        &self.chunk.marks[self.offset() / BITS]
    }
}

fn room(stored: u64) -> u64 {
    if stored > ROOM { 0 } else { stored }
}

fn bit(index: usize) -> u64 {
    1 << (index % BITS)
}

fn set(bits: &AtomicU64, index: usize) {
    // Atomic, although there is one writer: a signal handler may set another bit in between.
    if bits.load(Relaxed) & bit(index) == 0 {
        bits.fetch_or(bit(index), Release);
    }
}

/// The indices of the set bits, where `bits` is word number `word` of its bitmap.
fn ones(bits: &AtomicU64, word: usize) -> impl Iterator<Item = usize> + use<> {
    let mut rest = bits.load(Acquire);
    core::iter::from_fn(move || {
        let lowest = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
        rest &= rest - 1;
        Some(word * BITS + lowest)
    })
}
