//! The memory that the library keeps for itself: scopes, cases, keys and sums.
//!
//! It comes from neither the global allocator nor `malloc`. Either may be what is counting, and either may hold its own
//! lock while our fork hooks run.
//!
//! Small blocks are cut from larger mappings, and are reused but never returned to the system. Nothing here waits: a
//! thread that finds one pool busy tries the next. So no harm is done if a fork or a signal leaves a pool locked.

#![allow(unsafe_code)]

use core::alloc::Layout;
use core::mem::MaybeUninit;
use core::ptr::{self, NonNull};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};

use allocator_api2::alloc::{AllocError, Allocator};
use allocator_api2::vec::Vec;

use crate::backend::live::sys::memory::Pages;
use crate::backend::live::sys::{is_first_time, thread_name};

pub type HeapVec<T> = Vec<T, Heap>;

pub const fn heap_vec<T>() -> HeapVec<T> {
    Vec::new_in(Heap)
}

/// The size of a header. Every block's size and address is a multiple of it.
const UNIT: usize = size_of::<Header>();
/// A larger block gets a mapping of its own. Under Miri all do, so that it sees any use of a freed block.
const LARGEST_POOLED: usize = if cfg!(miri) { 0 } else { 32 << 10 };
/// How much a pool maps at a time.
const CHUNK: usize = 64 << 10;
const CLASSES: usize = size_class(32 << 10).0 + 1;

static POOLS: [Pool; 32] = [const { Pool::new() }; 32];

/// Stands just before each block.
#[repr(align(16))]
struct Header {
    /// Where the block goes when it is freed. `None` for a mapping of its own.
    home: Option<&'static FreeList>,
    next_free: *mut Header,
}

/// Any thread may add to it. Only the thread that has locked its pool takes from it.
struct FreeList(AtomicPtr<Header>);

/// Aligned so that two pools share no cache line.
#[repr(align(128))]
struct Pool {
    is_locked: AtomicBool,
    /// The unused end of the newest chunk, and its size. Only the thread that has locked the pool uses them.
    unused: AtomicPtr<Header>,
    unused_bytes: AtomicUsize,
    free: [FreeList; CLASSES],
}

pub struct Heap;

// SAFETY: a block is a mapping of its own, or a part of a chunk that is never unmapped. It is handed out when it is cut,
// and again only after `deallocate`. It has at least the size asked for, and any alignment above `UNIT` is refused.
unsafe impl Allocator for Heap {
    #[inline(never)]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        if layout.align() > UNIT {
            return Err(AllocError);
        }
        let pooled = if layout.size() <= LARGEST_POOLED { take_from_a_pool(layout.size()) } else { None };
        let header = match pooled {
            Some(header) => header,
            // New pages are zero, which is a header with no home.
            None => Pages.allocate(with_header(layout.size())?)?.cast(),
        };
        // SAFETY: the block follows its header, in the same mapping.
        Ok(NonNull::slice_from_raw_parts(unsafe { header.add(1) }.cast(), layout.size()))
    }

    fn allocate_zeroed(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let block = self.allocate(layout)?;
        // A large block is zero already, and takes no memory until it is written.
        if layout.size() <= LARGEST_POOLED {
            // SAFETY: the block is ours alone, and has this size.
            unsafe { block.cast::<u8>().write_bytes(0, layout.size()) };
        }
        Ok(block)
    }

    #[inline(never)]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller promises a live block from `allocate`, with its layout, that nothing uses afterwards. So a
        // header comes before it, and if that has no home, `Pages` made both with the layout from `with_header`.
        unsafe {
            let header = block.cast::<Header>().sub(1);
            match (header.as_ref().home, with_header(layout.size())) {
                (Some(home), _) => home.push(header),
                (None, Ok(mapped)) => Pages.deallocate(header.cast(), mapped),
                (None, Err(AllocError)) => {}
            }
        }
    }
}

fn with_header(size: usize) -> Result<Layout, AllocError> {
    Layout::from_size_align(UNIT + size, UNIT).map_err(|_| AllocError)
}

/// Each thread starts its search at a pool of its own, as far as there are enough.
fn take_from_a_pool(size: usize) -> Option<NonNull<Header>> {
    // The high bits of a product are the well-mixed ones.
    let first = ((thread_name() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize;
    for step in 0..POOLS.len() {
        let pool = &POOLS[(first + step) % POOLS.len()];
        if !pool.is_locked.swap(true, Acquire) {
            let header = pool.take(size);
            pool.is_locked.store(false, Release);
            if header.is_some() {
                return header;
            }
        }
    }
    None
}

/// One chunk is kept for when the system refuses to map more, since a thread with no table counts in this heap.
#[cold]
fn new_chunk() -> Option<NonNull<Header>> {
    #[repr(align(16))]
    struct Chunk {
        _bytes: MaybeUninit<[u8; CHUNK]>,
    }
    static mut RESERVE: Chunk = Chunk { _bytes: MaybeUninit::uninit() };
    static IS_RESERVE_TAKEN: AtomicBool = AtomicBool::new(false);
    match Pages.allocate(Layout::new::<Chunk>()) {
        Ok(chunk) => Some(chunk.cast()),
        Err(AllocError) => NonNull::new((&raw mut RESERVE).cast()).filter(|_| is_first_time(&IS_RESERVE_TAKEN)),
    }
}

/// Rounds a size up to one of four sizes in each power of two. Returns that size's index, and the size.
const fn size_class(size: usize) -> (usize, usize) {
    let units = if size == 0 { 1 } else { size.div_ceil(UNIT) };
    let shift = units.ilog2().saturating_sub(2) as usize;
    let steps = units.div_ceil(1 << shift);
    (4 * shift + steps, (steps << shift) * UNIT)
}

impl Pool {
    const fn new() -> Self {
        Self {
            is_locked: AtomicBool::new(false),
            unused: AtomicPtr::new(ptr::null_mut()),
            unused_bytes: AtomicUsize::new(0),
            free: [const { FreeList(AtomicPtr::new(ptr::null_mut())) }; CLASSES],
        }
    }

    /// The caller has locked the pool.
    #[inline(never)]
    fn take(&'static self, size: usize) -> Option<NonNull<Header>> {
        let (class, size) = size_class(size);
        let home = self.free.get(class)?;
        if let Some(header) = home.pop() {
            return Some(header);
        }
        let (header, bytes) = match (NonNull::new(self.unused.load(Relaxed)), self.unused_bytes.load(Relaxed)) {
            (Some(unused), bytes) if bytes >= UNIT + size => (unused, bytes),
            _ => (new_chunk()?, CHUNK),
        };
        self.unused_bytes.store(bytes - UNIT - size, Relaxed);
        // SAFETY: the chunk has room for the header and the block here, and no one else has this part of it.
        unsafe {
            self.unused.store(header.byte_add(UNIT + size).as_ptr(), Relaxed);
            header.write(Header { home: Some(home), next_free: ptr::null_mut() });
        }
        Some(header)
    }
}

impl FreeList {
    /// # Safety
    ///
    /// The caller must own the block, and not use it again.
    unsafe fn push(&self, header: NonNull<Header>) {
        let _ = self.0.fetch_update(Release, Relaxed, |first| {
            // SAFETY: the block is the caller's until this update succeeds.
            unsafe { (*header.as_ptr()).next_free = first };
            Some(header.as_ptr())
        });
    }

    /// The caller has locked the pool.
    fn pop(&self) -> Option<NonNull<Header>> {
        // SAFETY: no other thread takes from the list, so a listed block stays listed, and its link does not change.
        let second = |first: *mut Header| unsafe { first.as_ref() }.map(|first| first.next_free);
        self.0.fetch_update(Acquire, Acquire, second).ok().and_then(NonNull::new)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::sync::mpsc;
    use std::thread;

    use super::*;

    #[test]
    fn each_class_has_one_size_that_wastes_at_most_a_quarter() {
        let mut sizes = [None; CLASSES];
        for size in 0..=LARGEST_POOLED {
            let (class, rounded) = size_class(size);
            assert!((size..=size + size / 4 + UNIT).contains(&rounded) && rounded % UNIT == 0, "{size}");
            assert_eq!(*sizes[class].get_or_insert(rounded), rounded, "{size}");
        }
    }

    #[test]
    fn blocks_that_another_thread_frees_are_intact_and_are_used_again() {
        let (sender, receiver) = mpsc::sync_channel::<HeapVec<usize>>(8);
        for thread in 0..4 {
            let sender = sender.clone();
            thread::spawn(move || {
                for serial in (thread..40_000).step_by(4) {
                    let mut block = heap_vec();
                    block.resize(1 + serial % 50, serial);
                    sender.send(block).unwrap();
                }
            });
        }
        drop(sender);
        let mut addresses = BTreeSet::new();
        for block in receiver {
            assert!(block.len() == 1 + block[0] % 50 && block.iter().all(|word| *word == block[0]));
            addresses.insert(block.as_ptr().addr());
        }
        assert!(addresses.len() < 4000, "{}", addresses.len());
    }

    #[test]
    fn a_block_is_zero_when_asked_whatever_it_held() {
        for size in [1, 100, LARGEST_POOLED, LARGEST_POOLED + 1].into_iter().flat_map(|size| [size; 2]) {
            let layout = Layout::array::<u8>(size).unwrap();
            let mut block = Heap.allocate_zeroed(layout).unwrap();
            // SAFETY: the block is live, and is not used after it is freed.
            unsafe {
                assert!(block.as_ref().iter().all(|byte| *byte == 0));
                block.as_mut().fill(7);
                Heap.deallocate(block.cast(), layout);
            }
        }
    }
}
