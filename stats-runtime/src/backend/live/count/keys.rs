//! The run-time keys of one static, each with its number. Nothing here takes a lock, or is freed once it is shared.
//!
//! Adding a key takes two steps. The key takes the first empty place in a list, whose index is its number. Then it gets
//! a *hint*: an entry in a hash table, by which it is found. A thread that finds another key in the place that it
//! wanted adds that key's hint itself, and looks again. So a key gets one number however threads race, and none waits
//! for a thread that was interrupted, or that a fork left behind.
//!
//! A table that is full never changes again, so it can be copied into a larger one while others still read it.

#![allow(unsafe_code)]

use core::alloc::Layout;
use core::{slice, str};

use super::atomic::AtomicU32;
use super::atomic::Ordering::{AcqRel, Acquire};
use super::static_ref::StaticRef;
use crate::backend::storage::{KEY_CAPACITY, STARTING_KEY_CAPACITY};

/// How many times as large each table is as the one before.
const GROWTH: usize = 4;

pub struct Keys(StaticRef<KeyTable>);

struct KeyTable {
    /// By number.
    keys: &'static [StaticRef<StoredKey>],
    /// A hash table of numbers plus one, with linear probing. Its length is a power of two, and half of it stays empty.
    hints: &'static [AtomicU32],
    /// Every key with a lower number has its hint.
    hinted: AtomicU32,
}

struct StoredKey {
    hash: usize,
    text: &'static str,
    /// Without `std`, a key whose word is not in the static counts here.
    #[cfg(all(feature = "alloc", not(feature = "std")))]
    count: super::atomic::AtomicU64,
}

impl Keys {
    pub const fn new() -> Self {
        Self(StaticRef::empty())
    }

    /// `None` if the key is new.
    #[inline]
    pub fn find(&self, text: &str) -> Option<usize> {
        self.0.get()?.find(hash(0, text.as_bytes()), text)
    }

    pub fn text(&self, number: usize) -> Option<&'static str> {
        Some(self.0.get()?.key(number)?.text)
    }

    #[cfg(all(feature = "alloc", not(feature = "std")))]
    pub fn count(&self, number: usize) -> Option<&'static super::atomic::AtomicU64> {
        Some(&self.0.get()?.key(number)?.count)
    }

    /// As `find`, but it adds a key that is new. `None` if there is no room for it.
    pub fn insert(&self, text: &str) -> Option<usize> {
        let hash = hash(0, text.as_bytes());
        let mut ours = None;
        loop {
            let Some(table) = self.0.get() else {
                self.grow(None)?;
                continue;
            };
            // Read first: a miss then proves that no key before this place is the same.
            let next = table.hinted.load(Acquire) as usize;
            if let Some(number) = table.find(hash, text) {
                return Some(number);
            }
            let Some(place) = table.keys.get(next) else {
                self.grow(Some(table))?;
                continue;
            };
            let key = place.get_or_fill(|| {
                ours = ours.or_else(|| StoredKey::copy(hash, text));
                ours
            })?;
            table.hint(next, key);
            if key.is(hash, text) {
                return Some(next);
            }
        }
    }

    /// Replaces a full table, or the lack of one, unless another thread does so first. `None` at the limit, and if
    /// there is no memory.
    #[inline(never)]
    fn grow(&self, full: Option<&'static KeyTable>) -> Option<()> {
        let known = full.map_or(&[][..], |full| full.keys);
        if known.len() == KEY_CAPACITY {
            return None;
        }
        let capacity = (known.len() * GROWTH).clamp(STARTING_KEY_CAPACITY, KEY_CAPACITY);
        let (layout, keys_at) =
            Layout::new::<KeyTable>().extend(Layout::array::<StaticRef<StoredKey>>(capacity).ok()?).ok()?;
        let (layout, hints_at) = layout.extend(Layout::array::<AtomicU32>(2 * capacity).ok()?).ok()?;
        let memory = allocate(layout)?;
        // SAFETY: the memory is new, with room for all three parts, and zero bytes are empty places and hints. It is
        // freed only below, if no one else has seen it.
        let table = unsafe {
            let keys = slice::from_raw_parts(memory.add(keys_at).cast(), capacity);
            let hints = slice::from_raw_parts(memory.add(hints_at).cast(), 2 * capacity);
            memory.cast::<KeyTable>().write(KeyTable { keys, hints, hinted: AtomicU32::new(0) });
            &*memory.cast::<KeyTable>()
        };
        for (number, key) in known.iter().filter_map(StaticRef::get).enumerate() {
            table.keys[number].set(Some(key));
            table.hint(number, key);
        }
        if !self.0.replace(full, table) {
            // SAFETY: it was allocated above with this layout, and was never shared.
            unsafe { free(memory, layout) };
        }
        Some(())
    }
}

impl KeyTable {
    #[inline]
    fn key(&self, number: usize) -> Option<&'static StoredKey> {
        self.keys.get(number)?.get()
    }

    #[inline]
    fn find(&self, hash: usize, text: &str) -> Option<usize> {
        let hints = self.hints;
        let mut position = hash;
        loop {
            let hint = hints.get(position & hints.len().wrapping_sub(1))?.load(Acquire);
            // An empty hint wraps around to a number that no key has, which ends the search.
            let number = (hint as usize).wrapping_sub(1);
            if self.key(number)?.is(hash, text) {
                return Some(number);
            }
            position = position.wrapping_add(1);
        }
    }

    /// Gives the next key its hint. Several threads may do so for the same key, and it still gets only one.
    fn hint(&self, number: usize, key: &StoredKey) {
        let hint = number as u32 + 1;
        let claim =
            |position: usize| self.hints[position & (self.hints.len() - 1)].compare_exchange(0, hint, AcqRel, Acquire);
        let mut position = key.hash;
        while claim(position).is_err_and(|taken| taken != hint) {
            position = position.wrapping_add(1);
        }
        // This fails only if another thread has done it.
        let _ = self.hinted.compare_exchange(number as u32, hint, AcqRel, Acquire);
    }
}

impl StoredKey {
    #[inline]
    fn is(&self, hash: usize, text: &str) -> bool {
        self.hash == hash && self.text == text
    }

    fn copy(hash: usize, text: &str) -> Option<&'static StoredKey> {
        let (layout, offset) = Layout::new::<StoredKey>().extend(Layout::for_value(text)).ok()?;
        let memory = allocate(layout)?;
        // SAFETY: the memory is new and is never freed, with room for a `StoredKey` and, at `offset`, for the text.
        unsafe {
            let bytes = slice::from_raw_parts_mut(memory.add(offset), text.len());
            bytes.copy_from_slice(text.as_bytes());
            memory.cast::<StoredKey>().write(StoredKey {
                hash,
                text: str::from_utf8_unchecked(bytes),
                #[cfg(all(feature = "alloc", not(feature = "std")))]
                count: super::atomic::AtomicU64::new(0),
            });
            memory.cast::<StoredKey>().as_ref()
        }
    }
}

/// Zeroed memory. With `std` it is from the library's own heap, since the global allocator may be what is counting.
fn allocate(layout: Layout) -> Option<*mut u8> {
    #[cfg(feature = "std")]
    let memory = allocator_api2::alloc::Allocator::allocate_zeroed(&super::Heap, layout).ok()?.cast::<u8>().as_ptr();
    // SAFETY: each caller's layout has a `KeyTable` or a `StoredKey` in it, so its size is not zero.
    #[cfg(all(feature = "alloc", not(feature = "std")))]
    let memory = unsafe { alloc::alloc::alloc_zeroed(layout) };
    #[cfg(not(feature = "alloc"))]
    let memory = {
        let _ = layout;
        core::ptr::null_mut::<u8>()
    };
    Some(memory).filter(|memory| !memory.is_null())
}

/// # Safety
///
/// The memory must come from `allocate` with this layout, and nothing may use it afterwards.
unsafe fn free(_memory: *mut u8, _layout: Layout) {
    // SAFETY: the caller promises that `allocate` made the block with this layout, so it is this allocator's, and not null.
    #[cfg(feature = "std")]
    unsafe {
        allocator_api2::alloc::Allocator::deallocate(&super::Heap, core::ptr::NonNull::new_unchecked(_memory), _layout);
    }
    // SAFETY: the caller promises that `allocate` made the block with this layout, and so with this allocator.
    #[cfg(all(feature = "alloc", not(feature = "std")))]
    unsafe {
        alloc::alloc::dealloc(_memory, _layout);
    }
}

/// Quick rather than strong: the worst that colliding keys can do is a search through all of them.
pub fn hash(seed: usize, text: &[u8]) -> usize {
    let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut hash = (seed ^ text.len()) as u64;
    let mut rest = text;
    while let Some((word, tail)) = rest.split_first_chunk() {
        (hash, rest) = (mix(hash, u64::from_le_bytes(*word)), tail);
    }
    // The high bits of a product are the well-mixed ones.
    mix(hash, big_endian(rest)).swap_bytes() as usize
}

/// Up to seven bytes as one number. Reads that overlap are quicker than a loop, and put a shared byte in the same place.
#[inline]
fn big_endian(bytes: &[u8]) -> u64 {
    let Some(&last) = bytes.last() else { return 0 };
    let length = bytes.len();
    if let (Some(front), Some(back)) = (bytes.first_chunk(), bytes.last_chunk()) {
        return u64::from(u32::from_be_bytes(*front)) << (8 * (length - 4)) | u64::from(u32::from_be_bytes(*back));
    }
    let front = bytes.first_chunk().map_or(0, |front| u64::from(u16::from_be_bytes(*front)) << (8 * (length - 2)));
    front | u64::from(last)
}
