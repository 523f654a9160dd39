//! How a rewrite learns that its body called `fired`.
//!
//! Each thread has a *mark*, a number that `fired` changes. A rewrite reads it before its body and after. If it has
//! changed, the rewrite has fired, and puts the old number back so that the rewrite around it sees nothing. A rewrite
//! that does not fire, as most do not, writes nothing.
//!
//! The mark is read as the window is in `update`: inline at a fixed offset, or else by a call.

#![allow(unsafe_code)]

use core::cell::Cell;
use core::mem::ManuallyDrop;
use core::sync::atomic::AtomicIsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::backend::live::sys::cpu;
use crate::backend::storage::Marks;

std::thread_local! {
    /// It is always odd. See `close`.
    static MARK: Cell<usize> = const { Cell::new(1) };
}

/// The mark's offset. It is 0 if it has none, and during a bisection, when each rewrite must make a call anyway.
static OFFSET: AtomicIsize = AtomicIsize::new(0);

pub(super) fn find_offset() {
    OFFSET.store(cpu::fixed_offset(MARK.with(Cell::as_ptr).expose_provenance()).unwrap_or(0) as isize, Relaxed);
}

/// Makes `save_inline` fail from now on.
pub(super) fn forget_offset() {
    OFFSET.store(0, Relaxed);
}

/// What the mark was when a rewrite began.
#[repr(transparent)]
pub struct OuterMark(usize);

impl OuterMark {
    #[inline(always)]
    pub fn save_inline() -> Option<Self> {
        let offset = OFFSET.load(Relaxed);
        (cpu::HAS_FIXED_OFFSETS && offset != 0).then(|| Self(read_at(offset)))
    }

    #[inline(never)]
    pub extern "C" fn save() -> Self {
        Self(MARK.get())
    }
}

impl Marks for OuterMark {
    #[inline(never)]
    fn set() {
        MARK.set(MARK.get().wrapping_add(2));
    }

    #[inline(always)]
    fn close(self) -> bool {
        let before = ManuallyDrop::new(self).0;
        // Offset 0 holds an aligned pointer, which no odd mark equals. So this one test also sends that case to the call.
        let is_same = cpu::HAS_FIXED_OFFSETS && read_at(OFFSET.load(Relaxed)) == before;
        !is_same && restore(before)
    }
}

/// For a rewrite that panics.
impl Drop for OuterMark {
    #[inline(always)]
    fn drop(&mut self) {
        restore(self.0);
    }
}

/// Returns whether the mark had changed. `extern "C"` promises not to unwind, so callers need no landing pad.
#[cfg_attr(target_os = "linux", cold)]
#[inline(never)]
extern "C" fn restore(before: usize) -> bool {
    MARK.replace(before) != before
}

#[inline(always)]
fn read_at(offset: isize) -> usize {
    // SAFETY: the offset is 0, or the one that `find_offset` found for the mark, whose address it exposed. The mark has
    // a constant start and no destructor, so every thread has it for all its life.
    unsafe { cpu::read_thread_local::<u8>(offset) }.addr()
}
