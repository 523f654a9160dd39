//! What `tables` takes from outside, in loom's terms and with room for only a few slots.

use std::alloc::{Layout, dealloc};
use std::cell::RefCell;
use std::ops::{Deref, Range};
use std::ptr;

pub use loom::sync::MutexGuard as Guard;
pub use loom::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering};

use super::tables::Zeroed;

/// With `HOT_WIDTH`, it leaves three slots that the hot path reaches. Later ones are in a second chunk.
pub const WINDOW: usize = 6;
pub const HOT_WIDTH: usize = 1;

pub type SystemVec<T> = Vec<T>;

pub const fn system_vec<T>() -> SystemVec<T> {
    Vec::new()
}

/// A model's thread ends by dropping its `Thread`.
pub fn watch_thread() {}

pub struct Lock<T>(loom::sync::Mutex<T>);

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    pub fn lock(&self) -> Option<Guard<'_, T>> {
        self.0.lock().ok()
    }
}

/// Loom's atomic, which also refuses to be used after its memory is unmapped.
pub struct AtomicU64(loom::sync::atomic::AtomicU64);

impl AtomicU64 {
    pub fn new(value: u64) -> Self {
        Self(loom::sync::atomic::AtomicU64::new(value))
    }

    /// Loom does not order a store against another thread's swap, and so lets both be lost. The language gives all
    /// the writes to one atomic an order, and loom does too if they are all swaps.
    pub fn store(&self, value: u64, order: Ordering) {
        self.swap(value, order);
    }
}

impl Deref for AtomicU64 {
    type Target = loom::sync::atomic::AtomicU64;

    fn deref(&self) -> &Self::Target {
        let address = ptr::from_ref(self).addr();
        let is_gone = |mapping: &Mapping| !mapping.is_mapped && mapping.addresses.contains(&address);
        assert!(!MAPPINGS.with_borrow(|all| all.iter().any(is_gone)), "a table was used after it was unmapped");
        &self.0
    }
}

/// On x86-64 the real one is a single instruction, which other cores see as these two steps.
pub unsafe fn decrement_is_negative(slots: *const AtomicU64, index: usize) -> bool {
    // SAFETY: the slot exists.
    let slot = unsafe { &*slots.add(index) };
    let left = slot.load(Ordering::Relaxed).wrapping_sub(1);
    slot.store(left, Ordering::Relaxed);
    (left as i64) < 0
}

/// Its memory is kept until the run is over, so that a late use fails cleanly.
struct Mapping {
    addresses: Range<usize>,
    is_mapped: bool,
    free: Box<dyn FnOnce()>,
}

thread_local! {
    // Loom runs all the threads of a model on one real thread, so they share this without its knowing.
    static MAPPINGS: RefCell<Vec<Mapping>> = const { RefCell::new(Vec::new()) };
}

pub fn map_zeroed<T: Zeroed>() -> *mut T {
    let mapped = Box::into_raw(Box::new(T::zeroed()));
    let (bytes, layout) = (mapped.cast::<u8>(), Layout::new::<T>());
    // SAFETY: it is the box's memory, and loom's atomics need no destructor.
    let free = Box::new(move || unsafe { dealloc(bytes, layout) });
    let addresses = bytes.addr()..bytes.addr() + layout.size();
    MAPPINGS.with_borrow_mut(|all| all.push(Mapping { addresses, is_mapped: true, free }));
    mapped
}

pub unsafe fn unmap<T>(mapped: *mut T) {
    MAPPINGS.with_borrow_mut(|all| {
        let mapping = all.iter_mut().find(|mapping| mapping.is_mapped && mapping.addresses.start == mapped.addr());
        mapping.expect("it was unmapped twice").is_mapped = false;
    });
}

/// Frees all the memory of one run, and returns how many mappings had not been unmapped.
///
/// # Safety
///
/// Nothing may use that memory afterwards.
pub unsafe fn free_all() -> usize {
    let all = MAPPINGS.take();
    let still_mapped = all.iter().filter(|mapping| mapping.is_mapped).count();
    all.into_iter().for_each(|mapping| (mapping.free)());
    still_mapped
}
