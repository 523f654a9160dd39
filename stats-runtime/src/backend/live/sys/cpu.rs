//! Single instructions that the compiler does not choose by itself. None calls, moves the stack or defines a symbol.
//!
//! A word that only one thread writes needs no atomic update, but a signal handler on that thread may update it too.
//! So each change is one step that a signal cannot split. On x86-64 that is an instruction without `lock`, which other
//! threads see as a relaxed load and a store. Elsewhere it is an atomic update, of memory that no other thread writes.

#[allow(unused_imports, reason = "most processors use none")]
use core::arch::asm;

use crate::backend::live::atomic::AtomicU64;

crate::data::choose! {
    if all(target_arch = "x86_64", target_pointer_width = "64", not(miri)) {
        /// Subtracts one from `words[index]`, and says whether the result is negative.
        ///
        /// # Safety
        ///
        /// That word must exist.
        #[inline(always)]
        pub unsafe fn decrement_is_negative(words: *const AtomicU64, index: usize) -> bool {
            let is_negative: u8;
            // SAFETY: the caller promises that the word exists. It is an atomic, so it may be changed through a shared
            // pointer, and an aligned access does not tear.
            unsafe {
                asm!(
                    "dec qword ptr [{words} + 8 * {index}]",
                    "sets {is_negative}",
                    words = in(reg) words,
                    index = in(reg) index,
                    is_negative = lateout(reg_byte) is_negative,
                    options(nostack),
                );
            }
            is_negative != 0
        }

        /// Subtracts from `words[index]`.
        ///
        /// # Safety
        ///
        /// That word must exist.
        #[inline(always)]
        pub unsafe fn subtract(words: *const AtomicU64, index: usize, amount: u64) {
            // SAFETY: as in `decrement_is_negative`.
            unsafe { asm!("sub qword ptr [{} + 8 * {}], {}", in(reg) words, in(reg) index, in(reg) amount, options(nostack)) }
        }

        /// False, with nothing changed, if the word is no longer `old`.
        #[inline(always)]
        pub fn replace(word: &AtomicU64, old: u64, new: u64) -> bool {
            let found: u64;
            // SAFETY: it changes only this atomic, which the reference keeps, and an aligned access does not tear.
            unsafe {
                asm!("cmpxchg qword ptr [{}], {}", in(reg) word.as_ptr(), in(reg) new, inout("rax") old => found, options(nostack));
            }
            found == old
        }

        /// It has release ordering, as every store on x86-64 has.
        #[inline(always)]
        pub fn set_bits(word: &AtomicU64, bits: u64) {
            // SAFETY: as in `replace`.
            unsafe { asm!("or qword ptr [{}], {}", in(reg) word.as_ptr(), in(reg) bits, options(nostack)) }
        }
    } else {
        use core::sync::atomic::Ordering::{Relaxed, Release};

        /// # Safety
        ///
        /// `words[index]` must exist.
        #[inline(always)]
        pub unsafe fn decrement_is_negative(words: *const AtomicU64, index: usize) -> bool {
            // SAFETY: the caller promises that the word exists.
            (unsafe { &*words.add(index) }.fetch_sub(1, Relaxed).wrapping_sub(1) as i64) < 0
        }

        /// # Safety
        ///
        /// `words[index]` must exist.
        #[inline(always)]
        pub unsafe fn subtract(words: *const AtomicU64, index: usize, amount: u64) {
            // SAFETY: the caller promises that the word exists.
            unsafe { &*words.add(index) }.fetch_sub(amount, Relaxed);
        }

        #[inline(always)]
        pub fn replace(word: &AtomicU64, old: u64, new: u64) -> bool {
            word.compare_exchange(old, new, Relaxed, Relaxed).is_ok()
        }

        #[inline(always)]
        pub fn set_bits(word: &AtomicU64, bits: u64) {
            word.fetch_or(bits, Release);
        }
    }
}

crate::data::choose! {
    if all(target_os = "linux", any(target_env = "gnu", target_env = "musl"), target_pointer_width = "64",
           any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)) {
        pub const HAS_FIXED_OFFSETS: bool = true;

        /// How far a thread-local is from the thread pointer, if that is the same on every thread. It is for those of
        /// the main executable, whose block the ELF ABI puts right beside the pointer.
        pub fn fixed_offset(thread_local: usize) -> Option<i32> {
            let pointer: usize;
            // SAFETY: the ABI keeps the thread pointer there. The kernel gives the address of the executable's program
            // headers and their number, and they stay mapped.
            let headers = unsafe {
                #[cfg(target_arch = "x86_64")]
                asm!("mov {}, fs:[0]", out(reg) pointer, options(readonly, nostack, preserves_flags));
                #[cfg(target_arch = "aarch64")]
                asm!("mrs {}, tpidr_el0", out(reg) pointer, options(nomem, nostack, preserves_flags));
                let first = core::ptr::NonNull::new(libc::getauxval(libc::AT_PHDR) as *mut libc::Elf64_Phdr)?;
                core::slice::from_raw_parts(first.as_ptr(), libc::getauxval(libc::AT_PHNUM) as usize)
            };
            let block = headers.iter().find(|header| header.p_type == libc::PT_TLS)?;
            let aligned = |size: u64| size.next_multiple_of(block.p_align.max(1)) as i64;
            // On AArch64 the block follows a header of 16 bytes.
            let within = if cfg!(target_arch = "x86_64") {
                -aligned(block.p_memsz)..0
            } else {
                16..aligned(16) + block.p_memsz as i64
            };
            i32::try_from(thread_local.wrapping_sub(pointer) as i64).ok().filter(|it| within.contains(&(*it).into()))
        }

        /// Reads a thread-local pointer. The compiler would keep its address in a register, where it goes stale when a
        /// coroutine moves to another thread. This is not `pure`, so it finds the thread anew each time.
        ///
        /// # Safety
        ///
        /// `offset` must come from `fixed_offset`, for a thread-local of a pointer's size that is always initialized. Or it
        /// may be 0, where the ABI has the first word of the thread's control block: an aligned pointer, or null.
        #[inline(always)]
        pub unsafe fn read_thread_local<T>(offset: isize) -> *const T {
            let pointer;
            // SAFETY: the caller promises that, on every thread, an initialized pointer is at this offset from the thread
            // pointer. The instructions only read it.
            unsafe {
                #[cfg(target_arch = "x86_64")]
                asm!("mov {}, fs:[{}]", lateout(reg) pointer, in(reg) offset, options(readonly, nostack, preserves_flags));
                #[cfg(target_arch = "aarch64")]
                asm!(
                    "mrs {0}, tpidr_el0",
                    "ldr {0}, [{0}, {1}]",
                    out(reg) pointer,
                    in(reg) offset,
                    options(readonly, nostack, preserves_flags),
                );
            }
            pointer
        }
    } else {
        pub const HAS_FIXED_OFFSETS: bool = false;

        pub fn fixed_offset(_: usize) -> Option<i32> {
            None
        }

        /// # Safety
        ///
        /// It must not be called, since `fixed_offset` gives no offset.
        pub unsafe fn read_thread_local<T>(_: isize) -> *const T {
            core::ptr::null()
        }
    }
}
