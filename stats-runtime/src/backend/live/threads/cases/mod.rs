//! Cases: the named pieces of the work, each with what was counted in it.
//!
//! Scopes with the same path of names share one [`Case`], which lasts as long as the process. It holds only what was
//! counted directly in it, so threads in different functions of one file share nothing. A reader adds the inner cases
//! to the outer.

#![allow(unsafe_code)]

mod read;

use core::fmt::{self, Display, Write};
use core::ptr;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicUsize};
use std::alloc::System;
use std::sync::{Mutex, MutexGuard, PoisonError};

use allocator_api2::boxed::Box;

pub use self::read::all;
use super::engine::{Entry, Sums};
use super::host::{SystemVec, system_vec};
use crate::backend::live::keys::hash;

/// Past this many, a new case's counts stay with the case around it.
pub const MAX_CASES: usize = 2_000_000;
const ROOT_BITS: u32 = 12;

/// A hash trie: each case has four branches, chosen by two more bits of the hash. It grows without a lock.
static ROOTS: [AtomicPtr<Case>; 1 << ROOT_BITS] = [const { AtomicPtr::new(ptr::null_mut()) }; 1 << ROOT_BITS];
/// How many have been asked for.
static COUNT: AtomicUsize = AtomicUsize::new(0);
/// How often the totals have started again. A case from an earlier round is empty, so a restart need not visit any.
static ROUND: AtomicUsize = AtomicUsize::new(1);
/// The case that the whole process is in. It is not in the trie.
static WHOLE_PROCESS: AtomicPtr<Case> = AtomicPtr::new(ptr::null_mut());

pub struct Case {
    pub name: &'static str,
    pub parent: Option<&'static Case>,
    hash: usize,
    branches: [AtomicPtr<Case>; 4],
    /// The last round in which a scope had its name.
    entered: AtomicUsize,
    /// And the round that they are from. Like an account's, this lock is only taken under one of the engine's.
    sums: Mutex<(usize, Sums)>,
}

impl Case {
    /// `None` if there is no room for it.
    pub fn find(parent: Option<&'static Self>, name: &dyn Display) -> Option<&'static Self> {
        let mut text = Text { short: [0; 96], length: 0, long: system_vec() };
        // A name that fails half-way is what it wrote.
        let _ = write!(text, "{name}");
        let name = text.as_str();
        let hash = hash(name) ^ parent.map_or(0, |parent| parent.hash.wrapping_mul(0x9e37_79b9).rotate_left(9));
        let (mut place, mut bits, mut ours) = (&ROOTS[hash % ROOTS.len()], hash.rotate_right(ROOT_BITS), None);
        loop {
            match follow(place) {
                Some(case) if case.hash == hash && case.name == name && case.address_of_parent() == address(parent) => {
                    if case.entered.load(Relaxed) != ROUND.load(Relaxed) {
                        case.entered.store(ROUND.load(Relaxed), Relaxed);
                    }
                    return Some(case);
                }
                Some(other) => (place, bits) = (&other.branches[bits % 4], bits.rotate_right(2)),
                None => {
                    ours = ours.or_else(|| Self::new(parent, name, hash));
                    let _ = place.compare_exchange(ptr::null_mut(), ptr::from_ref(ours?).cast_mut(), AcqRel, Acquire);
                }
            }
        }
    }

    fn new(parent: Option<&'static Self>, name: &str, hash: usize) -> Option<&'static Self> {
        let allocate = || {
            let mut text = system_vec();
            text.try_reserve_exact(name.len()).ok()?;
            text.extend_from_slice(name.as_bytes());
            let name = core::str::from_utf8(text.leak()).ok()?;
            let (branches, entered) = Default::default();
            let case = Self { name, parent, hash, branches, entered, sums: Mutex::new((0, Sums::new())) };
            Some(&*Box::leak(Box::try_new_in(case, System).ok()?))
        };
        let case = (COUNT.load(Relaxed) <= MAX_CASES && COUNT.fetch_add(1, Relaxed) < MAX_CASES).then(allocate)?;
        if case.is_none() {
            COUNT.fetch_max(MAX_CASES + 1, Relaxed);
        }
        case
    }

    pub fn absorb(&self, entries: &[Entry]) {
        self.sums().1.absorb(entries);
    }

    fn sums(&self) -> MutexGuard<'_, (usize, Sums)> {
        let mut sums = self.sums.lock().unwrap_or_else(PoisonError::into_inner);
        if sums.0 != ROUND.load(Relaxed) {
            *sums = (ROUND.load(Relaxed), Sums::new());
        }
        sums
    }

    fn address_of_parent(&self) -> usize {
        address(self.parent)
    }
}

/// For a reset, or the child of a fork, while no thread drains.
pub fn restart() {
    ROUND.fetch_add(1, Relaxed);
}

pub fn have_overflowed() -> bool {
    COUNT.load(Relaxed) > MAX_CASES
}

pub fn name_process(name: &str) {
    if let Some(case) = Case::new(None, name, 0) {
        WHOLE_PROCESS.store(ptr::from_ref(case).cast_mut(), Release);
    }
}

pub fn process_name() -> Option<&'static str> {
    follow(&WHOLE_PROCESS).map(|case| case.name)
}

fn address(case: Option<&Case>) -> usize {
    case.map_or(0, |case| ptr::from_ref(case).addr())
}

fn follow(place: &AtomicPtr<Case>) -> Option<&'static Case> {
    // SAFETY: it is null, or a case that was leaked.
    unsafe { place.load(Acquire).as_ref() }
}

/// Most names fit on the stack.
struct Text {
    short: [u8; 96],
    length: usize,
    long: SystemVec<u8>,
}

impl Text {
    fn as_str(&self) -> &str {
        core::str::from_utf8(self.short.get(..self.length).unwrap_or(&self.long)).unwrap_or_default()
    }
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.length + text.len();
        if let Some(room) = self.short.get_mut(self.length..end) {
            room.copy_from_slice(text.as_bytes());
        } else {
            self.long.try_reserve(end - self.long.len()).map_err(|_| fmt::Error)?;
            self.long.extend_from_slice(self.short.get(..self.length).unwrap_or_default());
            self.long.extend_from_slice(text.as_bytes());
        }
        self.length = end;
        Ok(())
    }
}
