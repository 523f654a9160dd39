//! The tables of threads that ended unseen, kept for the threads that come after them.
//!
//! A thread whose first count comes after its last chance to run a destructor cannot free its tables. They stay in
//! the ledger, so no count is lost, but they would pile up. No two living threads have their thread-locals at one
//! address, and systems reuse those addresses. So a new thread that finds tables under its own address takes them over.

#![allow(unsafe_code)]

use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicUsize};

use super::tables::{Local, Table, Tables};

const CAPACITY: usize = 1024;
/// A thread that finds this many places taken goes without one.
const PROBES: usize = 16;
const VACANT: usize = 0;

struct Estate {
    address: AtomicUsize,
    /// Only the thread at that address uses them.
    tables: [AtomicPtr<Table>; 2],
}

static ESTATES: [Estate; CAPACITY] =
    [const { Estate { address: AtomicUsize::new(VACANT), tables: [const { AtomicPtr::new(ptr::null_mut()) }; 2] } };
        CAPACITY];

/// What was last recorded at this thread's address.
pub fn recorded(local: &Local) -> Option<Tables> {
    // SAFETY: `record` made each from a table, and a thread that frees its tables calls `forget`.
    Some(find(local)?.tables.each_ref().map(|table| unsafe { table.load(Acquire).as_ref() }))
}

pub fn record(local: &Local) {
    let claim = |estate: &&Estate| estate.address.compare_exchange(VACANT, address(local), Acquire, Relaxed).is_ok();
    let Some(estate) = find(local).or_else(|| places(local).find(claim)) else { return };
    for (place, table) in estate.tables.iter().zip(local.tables()) {
        place.store(table.map_or(ptr::null(), ptr::from_ref).cast_mut(), Release);
    }
}

pub fn forget(local: &Local) {
    if let Some(estate) = find(local) {
        estate.address.store(VACANT, Release);
    }
}

/// For the child of a fork, in which no other thread exists.
pub fn forget_others(local: &Local) {
    let others = ESTATES.iter().filter(|estate| ![VACANT, address(local)].contains(&estate.address.load(Relaxed)));
    others.for_each(|estate| estate.address.store(VACANT, Relaxed));
}

fn find(local: &Local) -> Option<&'static Estate> {
    places(local).find(|estate| estate.address.load(Acquire) == address(local))
}

fn places(local: &Local) -> impl Iterator<Item = &'static Estate> {
    // The high bits of a product are the well-mixed ones.
    let first = ((address(local) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize;
    (first..first + PROBES).map(|index| &ESTATES[index % CAPACITY])
}

fn address(local: &Local) -> usize {
    ptr::from_ref(local).addr()
}
