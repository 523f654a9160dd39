//! `count_allocations!`.

#![allow(unsafe_code)]

use core::alloc::{GlobalAlloc, Layout};

use crate::api::kinds::{Counter, Gauge};
use crate::backend::ENABLED;
use crate::backend::statistics::{harness, is_in_own_work};

/// Installs a global allocator that counts. When statistics are off, it installs only the one that it wraps, if any.
///
/// ```
/// stats_runtime::count_allocations!();
///
/// let (_buffer, stats) = stats_runtime::capture(|| std::hint::black_box(Vec::<u8>::with_capacity(100)));
/// assert_eq!(stats.get("alloc.BYTES"), stats_runtime::ENABLED.then_some(100));
/// ```
///
/// | Statistic, where lower is better | Counts |
/// | --- | --- |
/// | `alloc.CALLS` | Each allocation and reallocation that succeeds |
/// | `alloc.BYTES` | The sizes that those ask for |
/// | `alloc.HELD`, a [`Gauge`] | The bytes that are not yet freed, and their peak |
///
/// Under `cargo stats`, a test's counts leave out what libtest allocates on the main thread.
///
/// To wrap another allocator than the system's, name it in place of your `#[global_allocator]`:
/// `count_allocations!(mimalloc::MiMalloc)`, or with a value, `count_allocations!(Pool = Pool::new())`.
#[macro_export]
macro_rules! count_allocations {
    () => {
        $crate::__stats_switch! { { $crate::count_allocations!($crate::__private::System); } else {} }
    };
    ($allocator:ty = $value:expr) => {
        const _: () = {
            /// Number of allocations and reallocations
            #[$crate::statistic(group = "alloc", name = "CALLS", better = lower, crate = $crate)]
            static __STATS_CALLS: $crate::Counter;
            /// Bytes asked for
            #[$crate::statistic(group = "alloc", name = "BYTES", better = lower, unit = bytes, crate = $crate)]
            static __STATS_BYTES: $crate::Counter;
            /// Bytes held
            #[$crate::statistic(group = "alloc", name = "HELD", better = lower, unit = bytes, crate = $crate)]
            static __STATS_HELD: $crate::Gauge;

            $crate::__stats_switch! { { $crate::__stats_find_libtest_at_start!(); } else {} }

            enum __StatsCounts {}
            impl $crate::__private::AllocationCounts for __StatsCounts {
                #[inline(always)]
                fn statics() -> (&'static $crate::Counter, &'static $crate::Counter, &'static $crate::Gauge) {
                    (&__STATS_CALLS, &__STATS_BYTES, &__STATS_HELD)
                }
            }

            #[global_allocator]
            static __STATS_ALLOCATOR: $crate::__private::Counting<$allocator, __StatsCounts> =
                $crate::__private::Counting($value, ::core::marker::PhantomData);
        };
    };
    ($allocator:path) => {
        $crate::count_allocations!($allocator = $allocator);
    };
}

/// The statics are the program's, so that one without this allocator does not list them.
#[doc(hidden)]
pub trait AllocationCounts {
    /// The calls, the bytes, and the bytes held.
    fn statics() -> (&'static Counter, &'static Counter, &'static Gauge);
}

#[doc(hidden)]
pub struct Counting<A, C>(pub A, pub core::marker::PhantomData<fn() -> C>);

impl<A, C: AllocationCounts> Counting<A, C> {
    /// Of a block that has `size` bytes now. `before` of them were counted as held already.
    #[inline(always)]
    fn count(block: *mut u8, size: usize, before: usize) -> *mut u8 {
        if !block.is_null() && is_counted() {
            let (calls, bytes, held) = C::statics();
            if harness::is_present() && harness::is_this_thread() && harness::remember(block.addr()) {
                if before > 0 {
                    held.sub(before);
                }
            } else {
                calls.inc();
                bytes.add(size);
                held.add(size as isize - before as isize);
            }
        }
        block
    }
}

/// Whether a block that is about to be freed or moved is libtest's, and so was never counted.
#[inline(always)]
fn leaves_harness(block: *mut u8) -> bool {
    ENABLED && harness::is_present() && harness::forget(block.addr())
}

/// An update would leave out the library's own work anyway, but only after a system call to rule out a signal handler,
/// and no handler allocates.
#[inline(always)]
fn is_counted() -> bool {
    ENABLED && !is_in_own_work()
}

// SAFETY: each method passes its arguments to the inner allocator, and returns what that does. Counting does not unwind.
unsafe impl<A: GlobalAlloc, C: AllocationCounts> GlobalAlloc for Counting<A, C> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: `GlobalAlloc` makes our caller pass a layout whose size is not zero, as the inner allocator needs.
        Self::count(unsafe { self.0.alloc(layout) }, layout.size(), 0)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: `GlobalAlloc` makes our caller pass a layout whose size is not zero, as the inner allocator needs.
        Self::count(unsafe { self.0.alloc_zeroed(layout) }, layout.size(), 0)
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let was_uncounted = leaves_harness(block);
        // SAFETY: `GlobalAlloc` makes our caller pass a valid size, and one of our blocks with its layout. Each of our
        // blocks is the inner allocator's.
        let moved = unsafe { self.0.realloc(block, layout, size) };
        if was_uncounted && moved.is_null() {
            harness::remember(block.addr());
        }
        Self::count(moved, size, if was_uncounted { 0 } else { layout.size() })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !leaves_harness(block) && is_counted() {
            C::statics().2.sub(layout.size());
        }
        // SAFETY: `GlobalAlloc` makes our caller pass one of our blocks with its layout. Each of our blocks is the
        // inner allocator's.
        unsafe { self.0.dealloc(block, layout) }
    }
}
