//! The run-time keys of one static, each with the word that counts it. Nothing here takes a lock or is ever freed.

#![allow(unsafe_code)]

use core::alloc::Layout;
use core::{ptr, slice, str};

use super::atomic::AtomicU16;
use super::atomic::Ordering::{Acquire, Release};
use super::static_ref::StaticRef;
use crate::backend::storage::KEY_CAPACITY;

const HINTS: usize = 2 * KEY_CAPACITY;

pub struct Keys(StaticRef<Table>);

struct Table {
    /// By word. Threads claim the first empty place, so a key gets one word however they race.
    keys: [StaticRef<Key>; KEY_CAPACITY],
    /// A hash table of words plus one, with linear probing. It may lag behind `keys`.
    hints: [AtomicU16; HINTS],
    hinted: AtomicU16,
}

struct Key {
    hash: usize,
    text: &'static str,
}

impl Keys {
    pub const fn new() -> Self {
        Self(StaticRef::empty())
    }

    /// `None` if there is no room for it.
    pub fn word_of(&self, text: &str) -> Option<usize> {
        // SAFETY: zero bytes are an empty table, and the memory is never freed.
        let table = self.0.get_or_fill(|| unsafe { allocate(Layout::new::<Table>())?.cast::<Table>().as_ref() })?;
        let hash = hash(0, text.as_bytes());
        // Read first: if all the hints were there before the search, a miss is final.
        let is_full = usize::from(table.hinted.load(Acquire)) == KEY_CAPACITY;
        let words = table.hints_from(hash).map_while(|hint| usize::from(hint.load(Acquire)).checked_sub(1));
        let mut found = words.filter(|word| table.keys[*word].get().is_some_and(|key| key.is(hash, text)));
        found.next().or_else(|| if is_full { None } else { table.insert(hash, text) })
    }

    pub fn key(&self, word: usize) -> Option<&'static str> {
        Some(self.0.get()?.keys.get(word)?.get()?.text)
    }
}

impl Table {
    fn hints_from(&self, hash: usize) -> impl Iterator<Item = &AtomicU16> {
        (0..HINTS).map(move |step| &self.hints[hash.wrapping_add(step) % HINTS])
    }

    #[cold]
    fn insert(&self, hash: usize, text: &str) -> Option<usize> {
        let mut ours = None;
        for (word, place) in self.keys.iter().enumerate() {
            let key = place.get_or_fill(|| {
                ours = ours.or_else(|| Key::copy(hash, text));
                ours
            })?;
            if ours.is_some_and(|ours| ptr::eq(key, ours)) {
                let claim = |hint: &AtomicU16| hint.compare_exchange(0, word as u16 + 1, Release, Acquire).is_ok();
                self.hints_from(hash).any(claim);
                self.hinted.fetch_add(1, Release);
            }
            if key.is(hash, text) {
                return Some(word);
            }
        }
        None
    }
}

impl Key {
    fn is(&self, hash: usize, text: &str) -> bool {
        self.hash == hash && self.text == text
    }

    fn copy(hash: usize, text: &str) -> Option<&'static Key> {
        let (layout, offset) = Layout::new::<Key>().extend(Layout::for_value(text)).ok()?;
        let memory = allocate(layout)?;
        // SAFETY: the memory is new and is never freed, with room for a `Key` and, at `offset`, for the text.
        unsafe {
            let bytes = slice::from_raw_parts_mut(memory.add(offset), text.len());
            bytes.copy_from_slice(text.as_bytes());
            memory.cast::<Key>().write(Key { hash, text: str::from_utf8_unchecked(bytes) });
            memory.cast::<Key>().as_ref()
        }
    }
}

/// Zeroed memory. With `std` it bypasses the global allocator, which may be what is counting.
fn allocate(layout: Layout) -> Option<*mut u8> {
    // SAFETY: no layout here is empty.
    #[cfg(feature = "std")]
    let memory = unsafe { core::alloc::GlobalAlloc::alloc_zeroed(&std::alloc::System, layout) };
    // SAFETY: as above.
    #[cfg(all(feature = "alloc", not(feature = "std")))]
    let memory = unsafe { alloc::alloc::alloc_zeroed(layout) };
    #[cfg(not(feature = "alloc"))]
    let (memory, _) = (ptr::null_mut::<u8>(), layout);
    Some(memory).filter(|memory| !memory.is_null())
}

/// Quick rather than strong: the worst that colliding keys can do is a search through all of them.
pub fn hash(seed: usize, text: &[u8]) -> usize {
    let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (mut hash, mut rest) = ((seed ^ text.len()) as u64, text);
    while let Some((word, tail)) = rest.split_first_chunk() {
        (hash, rest) = (mix(hash, u64::from_le_bytes(*word)), tail);
    }
    let tail = rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    // The high bits of a product are the well-mixed ones.
    mix(hash, tail).swap_bytes() as usize
}
