//! Changes to a word that only this thread writes. They need no `lock` prefix, but a signal must not split them.

use crate::backend::live::atomic::AtomicU64;

/// A relaxed load of `slots[index]`, and a relaxed store of one less.
///
/// # Safety
///
/// That slot must exist.
#[inline(always)]
pub unsafe fn decrement_is_negative(slots: *const AtomicU64, index: usize) -> bool {
    // The compiler does not fuse the load and the store if the result is used, and accesses to memory are what bounds
    // the speed. As one instruction, it also cannot be split by a signal.
    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
    {
        let is_negative: u8;
        // SAFETY: on x86-64, this instruction is such a load and store, and the slot exists.
        unsafe {
            core::arch::asm!(
                "dec qword ptr [{slots} + 8 * {index}]",
                "sets {is_negative}",
                slots = in(reg) slots,
                index = in(reg) index,
                is_negative = lateout(reg_byte) is_negative,
                options(nostack),
            );
        }
        is_negative != 0
    }
    #[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64", not(miri))))]
    {
        use core::sync::atomic::Ordering::Relaxed;
        // SAFETY: the slot exists.
        let slot = unsafe { &*slots.add(index) };
        let left = slot.load(Relaxed).wrapping_sub(1);
        slot.store(left, Relaxed);
        (left as i64) < 0
    }
}

/// With release ordering.
#[inline(always)]
pub fn set_bits(word: &AtomicU64, bits: u64) {
    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
    // SAFETY: on x86-64, this instruction is a load and a release store of the word.
    unsafe {
        core::arch::asm!("or qword ptr [{}], {}", in(reg) word.as_ptr(), in(reg) bits, options(nostack));
    }
    #[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64", not(miri))))]
    word.fetch_or(bits, core::sync::atomic::Ordering::Release);
}
