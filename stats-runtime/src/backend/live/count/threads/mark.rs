//! The mark that `fired` sets. It is reached as the window is in `update`: inline at a fixed offset, or else by a call.

#![allow(unsafe_code)]

use core::cell::Cell;
use core::mem::ManuallyDrop;
use core::ptr;
use core::sync::atomic::AtomicIsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::backend::live::sys::cpu;
use crate::backend::storage::Marks;

std::thread_local! {
    /// Null if it is set, as it also is where no rewrite has cleared it.
    static MARK: Cell<*const u8> = const { Cell::new(ptr::null()) };
}
const CLEAR: *const u8 = ptr::dangling();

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
pub struct OuterMark {
    offset: isize,
    mark: *const u8,
}

impl OuterMark {
    #[inline(always)]
    pub fn save_inline() -> Option<Self> {
        let offset = OFFSET.load(Relaxed);
        (cpu::HAS_FIXED_OFFSETS && offset != 0).then(|| Self { offset, mark: read(offset) })
    }

    #[inline(always)]
    pub fn save() -> Self {
        Self { offset: 0, mark: read(0) }
    }
}

impl Marks for OuterMark {
    #[inline(always)]
    fn set() {
        write(OFFSET.load(Relaxed), ptr::null());
    }

    #[inline(always)]
    fn clear(&self) {
        write(self.offset, CLEAR);
    }

    #[inline(always)]
    fn is_set(&self) -> bool {
        read(self.offset).is_null()
    }

    #[inline(always)]
    fn close(self, has_cleared: bool) {
        let this = ManuallyDrop::new(self);
        if has_cleared {
            write(this.offset, this.mark);
        } else if !this.mark.is_null() {
            // Most calls skip this, so they need not keep the offset in a register.
            write(OFFSET.load(Relaxed), this.mark);
        }
    }
}

/// For a rewrite that panics.
impl Drop for OuterMark {
    #[inline(always)]
    fn drop(&mut self) {
        write(0, self.mark);
    }
}

#[inline(always)]
fn read(offset: isize) -> *const u8 {
    #[cfg_attr(target_os = "linux", cold)]
    #[inline(never)]
    extern "C" fn by_call() -> *const u8 {
        MARK.get()
    }
    // SAFETY: an offset that is not 0 is the one that `find_offset` found for the mark, whose address it exposed. The
    // mark is a `Cell` with a constant start and no destructor, so every thread has it for all its life.
    if cpu::HAS_FIXED_OFFSETS && offset != 0 { unsafe { cpu::read_thread_local(offset) } } else { by_call() }
}

#[inline(always)]
fn write(offset: isize, mark: *const u8) {
    #[cfg_attr(target_os = "linux", cold)]
    #[inline(never)]
    extern "C" fn by_call(mark: *const u8) {
        MARK.set(mark);
    }
    // SAFETY: as in `read`.
    if cpu::HAS_FIXED_OFFSETS && offset != 0 { unsafe { cpu::write_thread_local(offset, mark) } } else { by_call(mark) }
}
