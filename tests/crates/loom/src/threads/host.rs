//! What `engine` takes from outside, in loom's terms and with room for only a few slots.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut, Range};
use std::ptr;

pub use allocator_api2::alloc::Global as Heap;
use loom::sync::Mutex;
pub use loom::sync::MutexGuard as LockGuard;
pub use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};

use super::engine::Aggregate;

/// With `HOT_WIDTH`, it leaves three slots that the hot path reaches.
pub const HOT_SLOTS: usize = 6;
pub const HOT_WIDTH: usize = 1;
pub const SPARE_SLOTS: usize = 0;
pub const WING_SLOTS: usize = 2;
pub const SLOTS_ARE_KNOWN_AT_START: bool = true;
pub const DEPTHS: usize = 2;

pub type ThreadAttachment = ();
pub type ScopeAttachment = ();
pub type AggregateOwner = Aggregate;
pub type HeapVec<T> = Vec<T>;

impl AsRef<Self> for Aggregate {
    fn as_ref(&self) -> &Self {
        self
    }
}

pub const fn heap_vec<T>() -> HeapVec<T> {
    Vec::new()
}

pub struct PageVec<T>(Vec<T>);

impl<T> PageVec<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn try_push(&mut self, item: T) -> bool {
        self.0.push(item);
        true
    }
}

impl<T> Deref for PageVec<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for PageVec<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

pub fn keep_waiting(_: u32) -> bool {
    loom::thread::yield_now();
    true
}

pub fn note_dropped_count() {
    panic!("a count was dropped");
}

pub struct Window {
    pub values: Cell<*const AtomicU64>,
    pub no_table: *const AtomicU64,
}

impl Window {
    pub fn set(&self, values: Option<*const AtomicU64>) {
        self.values.set(values.unwrap_or(self.no_table));
    }
}

pub struct Lock<T>(Mutex<T>);

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn lock(&self) -> Option<LockGuard<'_, T>> {
        self.0.lock().ok()
    }

    pub fn try_lock(&self) -> Option<LockGuard<'_, T>> {
        self.0.try_lock().ok()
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

pub unsafe fn subtract(slots: *const AtomicU64, index: usize, amount: u64) {
    // SAFETY: the slot exists.
    let slot = unsafe { &*slots.add(index) };
    slot.store(slot.load(Ordering::Relaxed).wrapping_sub(amount), Ordering::Relaxed);
}

/// As on x86-64, it writes the word even if it does not change it.
pub fn replace(word: &AtomicU64, old: u64, new: u64) -> bool {
    let found = word.load(Ordering::Relaxed);
    word.store(if found == old { new } else { found }, Ordering::Relaxed);
    found == old
}

/// Its memory is kept until the run is over, so that a late use fails cleanly.
struct Mapping {
    addresses: Range<usize>,
    is_mapped: bool,
    header: usize,
    free: Box<dyn FnOnce()>,
}

thread_local! {
    // Loom runs all the threads of a model on one real thread, so they share this without its knowing.
    static MAPPINGS: RefCell<Vec<Mapping>> = const { RefCell::new(Vec::new()) };
}

thread_local! {
    pub static IS_OUT_OF_MEMORY: Cell<bool> = const { Cell::new(false) };
}

pub fn map<T>(words: usize, make: impl FnOnce(&'static [AtomicU64]) -> T) -> Option<&'static T> {
    if IS_OUT_OF_MEMORY.get() {
        return None;
    }
    let words: *mut [AtomicU64] = Box::into_raw((0..words).map(|_| AtomicU64::new(0)).collect());
    // SAFETY: both boxes stay until `free_all`, which does not drop the header again.
    unsafe {
        let header = Box::into_raw(Box::new(make(&*words)));
        let (bytes, layout) = (header.cast::<u8>(), std::alloc::Layout::new::<T>());
        let free = Box::new(move || {
            drop(Box::from_raw(words));
            std::alloc::dealloc(bytes, layout);
        });
        let Range { start, end } = (*words).as_ptr_range();
        let mapping = Mapping { addresses: start.addr()..end.addr(), is_mapped: true, header: header.addr(), free };
        MAPPINGS.with_borrow_mut(|all| all.push(mapping));
        Some(&*header)
    }
}

pub unsafe fn unmap<T>(mapped: *const T, _: usize) {
    MAPPINGS.with_borrow_mut(|all| {
        let mapping = all.iter_mut().find(|mapping| mapping.is_mapped && mapping.header == mapped.addr());
        mapping.expect("it was unmapped twice").is_mapped = false;
    });
    // SAFETY: it was mapped until now.
    unsafe { mapped.cast_mut().drop_in_place() };
}

pub fn mapped() -> usize {
    MAPPINGS.with_borrow(|all| all.iter().filter(|mapping| mapping.is_mapped).count())
}

/// Frees all the memory of one run, and returns how many mappings had not been unmapped.
///
/// # Safety
///
/// Nothing may use that memory afterwards.
pub unsafe fn free_all() -> usize {
    let (still_mapped, all) = (mapped(), MAPPINGS.take());
    IS_OUT_OF_MEMORY.set(false);
    all.into_iter().for_each(|mapping| (mapping.free)());
    still_mapped
}

/// Whether a value is within the mapping that `window` points into.
pub fn reaches(window: *const AtomicU64, index: usize) -> bool {
    let addresses = [window.addr(), window.wrapping_add(index + HOT_WIDTH - 1).addr()];
    MAPPINGS
        .with_borrow(|all| all.iter().any(|it| it.is_mapped && addresses.iter().all(|at| it.addresses.contains(at))))
}

pub fn set_bits(word: &AtomicU64, bits: u64) {
    word.fetch_or(bits, Ordering::Release);
}
