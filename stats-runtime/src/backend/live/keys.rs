//! The run-time keys of one static, each with the word that counts it. Nothing here takes a lock or is ever freed.

#![allow(unsafe_code)]

use core::alloc::Layout;
use core::{ptr, slice, str};

use super::atomic::Ordering::{AcqRel, Acquire, Release};
use super::atomic::{AtomicPtr, AtomicU16};
use crate::backend::storage::KEY_CAPACITY;

const HINTS: usize = 2 * KEY_CAPACITY;

pub struct Keys(AtomicPtr<Table>);

struct Table {
    /// By word. Threads claim the first empty place, so a key gets one word however they race.
    keys: [AtomicPtr<Key>; KEY_CAPACITY],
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
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    /// `None` if there is no room for it.
    pub fn word_of(&self, text: &str) -> Option<usize> {
        // Zero bytes are an empty table.
        let table = follow(&self.0).or_else(|| publish(&self.0, allocate(Layout::new::<Table>())?.cast()))?;
        let hash = hash(text);
        // Read first: if all the hints were there before the search, a miss is final.
        let is_full = usize::from(table.hinted.load(Acquire)) == KEY_CAPACITY;
        let words = table.hints_from(hash).map_while(|hint| usize::from(hint.load(Acquire)).checked_sub(1));
        let mut found = words.filter(|word| follow(&table.keys[*word]).is_some_and(|key| key.is(hash, text)));
        found.next().or_else(|| if is_full { None } else { table.insert(hash, text) })
    }

    pub fn key(&self, word: usize) -> Option<&'static str> {
        Some(follow(follow(&self.0)?.keys.get(word)?)?.text)
    }
}

impl Table {
    fn hints_from(&self, hash: usize) -> impl Iterator<Item = &AtomicU16> {
        (0..HINTS).map(move |step| &self.hints[hash.wrapping_add(step) % HINTS])
    }

    #[cold]
    fn insert(&self, hash: usize, text: &str) -> Option<usize> {
        let mut ours: *mut Key = ptr::null_mut();
        for (word, place) in self.keys.iter().enumerate() {
            if ours.is_null() && follow(place).is_none() {
                ours = Key::copy(hash, text)?;
            }
            let key = follow(place).or_else(|| publish(place, ours))?;
            if ptr::eq(key, ours) {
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

    fn copy(hash: usize, text: &str) -> Option<*mut Key> {
        let (layout, offset) = Layout::new::<Key>().extend(Layout::for_value(text)).ok()?;
        let memory = allocate(layout)?;
        // SAFETY: the memory is new and is never freed, with room for a `Key` and, at `offset`, for the text.
        unsafe {
            let bytes = slice::from_raw_parts_mut(memory.add(offset), text.len());
            bytes.copy_from_slice(text.as_bytes());
            memory.cast::<Key>().write(Key { hash, text: str::from_utf8_unchecked(bytes) });
        }
        Some(memory.cast())
    }
}

fn follow<T>(pointer: &AtomicPtr<T>) -> Option<&'static T> {
    // SAFETY: every pointer here is null, or to an initialized value that is never freed.
    unsafe { pointer.load(Acquire).as_ref() }
}

/// Fills an empty place, and returns what is there afterwards.
fn publish<T>(place: &AtomicPtr<T>, value: *mut T) -> Option<&'static T> {
    let _ = place.compare_exchange(ptr::null_mut(), value, AcqRel, Acquire);
    follow(place)
}

/// Zeroed memory. With `std` it bypasses the global allocator, which may be what is counting.
fn allocate(layout: Layout) -> Option<*mut u8> {
    crate::data::choose! {
        if feature = "std" {
            unsafe fn zeroed(layout: Layout) -> *mut u8 {
                // SAFETY: as the caller promises.
                unsafe { core::alloc::GlobalAlloc::alloc_zeroed(&std::alloc::System, layout) }
            }
        } else if feature = "alloc" {
            use alloc::alloc::alloc_zeroed as zeroed;
        } else {
            unsafe fn zeroed(_: Layout) -> *mut u8 {
                ptr::null_mut()
            }
        }
    }
    // SAFETY: no layout here is empty.
    Some(unsafe { zeroed(layout) }).filter(|memory| !memory.is_null())
}

/// Quick rather than strong: the worst that colliding keys can do is a search through all of them.
pub fn hash(text: &str) -> usize {
    let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (mut hash, mut rest) = (text.len() as u64, text.as_bytes());
    while let Some((word, tail)) = rest.split_first_chunk() {
        (hash, rest) = (mix(hash, u64::from_le_bytes(*word)), tail);
    }
    let tail = rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    // The high bits of a product are the well-mixed ones.
    mix(hash, tail).swap_bytes() as usize
}
