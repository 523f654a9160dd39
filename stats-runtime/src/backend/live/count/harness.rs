//! Tells libtest's allocations from those of the test that it runs.
//!
//! libtest does its own work on the main thread, and starts another for the test. What it allocates there depends on
//! the other tests, the terminal, and whether the test ends before libtest begins to wait.
//!
//! Each side also frees some of the other's blocks, and which side drops a shared one last is a race. So a block
//! belongs to the side that allocated it, and we keep the address of each of libtest's until it is freed.

use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::backend::live::sys;

/// The name of libtest's thread, or 0 if this process is not known to be libtest's.
static THREAD: AtomicUsize = AtomicUsize::new(0);

/// A hash table of addresses. libtest holds about a thousand blocks at most, so no bucket comes near to full.
static BLOCKS: [[AtomicUsize; 16]; BUCKETS] = [const { [const { AtomicUsize::new(NEVER_USED) }; 16] }; BUCKETS];
const BUCKETS: usize = 1024;
/// A bucket fills from its start, so a search stops at the first of these.
const NEVER_USED: usize = 0;
const FREED: usize = 1;

/// Says that the calling thread is libtest's own.
pub fn name_this_thread() {
    THREAD.store(sys::thread_name(), Relaxed);
}

#[inline]
pub fn is_present() -> bool {
    THREAD.load(Relaxed) != 0
}

pub fn is_this_thread() -> bool {
    THREAD.load(Relaxed) == sys::thread_name()
}

/// Notes that a block is libtest's. False if there is no room, and the block must then count as the test's.
pub fn remember(address: usize) -> bool {
    let take = |entry: &AtomicUsize| entry.fetch_update(Relaxed, Relaxed, |old| (old <= FREED).then_some(address));
    bucket(address).iter().any(|entry| take(entry).is_ok())
}

/// Returns whether a block was libtest's. Call it before freeing the block, while no other can have that address.
pub fn forget(address: usize) -> bool {
    for entry in bucket(address) {
        match entry.load(Relaxed) {
            NEVER_USED => break,
            found if found == address => {
                entry.store(FREED, Relaxed);
                return true;
            }
            _ => {}
        }
    }
    false
}

fn bucket(address: usize) -> &'static [AtomicUsize] {
    let hash = (address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    &BLOCKS[(hash >> (u64::BITS - BUCKETS.ilog2())) as usize]
}
