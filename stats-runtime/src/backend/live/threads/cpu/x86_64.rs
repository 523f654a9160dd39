//! x86-64 Linux.
//!
//! To the compiler, an update has no call in it. So a function needs no frame for one, and its values stay in their
//! registers. Each call here steps over the red zone, in which such a function keeps its locals.

use core::arch::asm;

use super::NO_TABLE;
use crate::backend::live::atomic::AtomicU64;

/// Assembly that may change any vector register. The compiler then saves those in use, and only on that path.
macro_rules! asm_without_vectors {
    ($($arguments:tt)*) => {
        core::arch::asm!(
            $($arguments)*
            out("xmm0") _, out("xmm1") _, out("xmm2") _, out("xmm3") _, out("xmm4") _, out("xmm5") _, out("xmm6") _,
            out("xmm7") _, out("xmm8") _, out("xmm9") _, out("xmm10") _, out("xmm11") _, out("xmm12") _,
            out("xmm13") _, out("xmm14") _, out("xmm15") _, out("zmm16") _, out("zmm17") _, out("zmm18") _,
            out("zmm19") _, out("zmm20") _, out("zmm21") _, out("zmm22") _, out("zmm23") _, out("zmm24") _,
            out("zmm25") _, out("zmm26") _, out("zmm27") _, out("zmm28") _, out("zmm29") _, out("zmm30") _,
            out("zmm31") _, out("k0") _, out("k1") _, out("k2") _, out("k3") _, out("k4") _, out("k5") _,
            out("k6") _, out("k7") _,
            options(nostack),
        )
    };
}

#[inline(always)]
pub fn window() -> *const AtomicU64 {
    with_offset(|offset| {
        let window;
        // SAFETY: the window is at that offset from the thread pointer. This is not `pure`, so it is read anew each time.
        unsafe { asm!("mov {}, fs:[{}]", lateout(reg) window, in(reg) offset, options(readonly, nostack, preserves_flags)) };
        window
    })
}

#[inline]
pub fn set_window(values: *const AtomicU64) {
    // SAFETY: the window is at that offset from the thread pointer.
    with_offset(|offset| unsafe { asm!("mov fs:[{}], {}", in(reg) offset, in(reg) values, options(nostack, preserves_flags)) });
}

/// Each branch has its own copy of `access`. If they met before it, a loop would copy the offset at every update.
#[inline(always)]
fn with_offset<T>(access: impl FnOnce(isize) -> T) -> T {
    let fixed = fixed_offset();
    if fixed < 0 { access(fixed) } else { access(offset_in_library()) }
}

/// In a program, the linker turns this into the window's offset, which is negative and the same on every thread. In a
/// shared library it stays the address of a TLS descriptor, which is positive.
#[inline(always)]
#[allow(named_asm_labels, reason = "it is defined under `.ifndef`")]
fn fixed_offset() -> isize {
    let offset;
    // SAFETY: it only computes an address.
    unsafe {
        asm!(
            define_window!(),
            "lea rax, [rip + {no_table}.window@tlsdesc]",
            no_table = sym NO_TABLE,
            out("rax") offset,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    offset
}

#[inline(always)]
fn offset_in_library() -> isize {
    unlikely();
    let offset;
    // SAFETY: this is the ABI's sequence for a TLS descriptor. Its call keeps all other registers, except that glibc
    // before 2.40 may change the vectors. glibc and musl both accept a stack that is not aligned.
    unsafe {
        asm_without_vectors!(
            "add rsp, -128",
            "lea rax, [rip + {no_table}.window@tlsdesc]",
            "call [rax + {no_table}.window@tlscall]",
            "sub rsp, -128",
            no_table = sym NO_TABLE,
            out("rax") offset,
        );
    }
    offset
}

/// Tells the compiler that the path is rare.
#[cold]
#[inline]
pub fn unlikely() {}

/// Calls a cold `extern "C"` function of a site, a word and a value, through a stub that keeps the caller's registers.
/// The result is the function's, if that is a `usize`.
macro_rules! call_cold {
    ($function:ident, $site:expr, $word:expr, $value:expr) => {{
        let (site, word, value): (usize, usize, u64) = (core::ptr::from_ref::<Site>($site).expose_provenance(), $word, $value);
        let _result: usize;
        super::cpu::unlikely();
        #[allow(unsafe_code, named_asm_labels, reason = "the stub is defined under `.ifndef`")]
        // SAFETY: the stub aligns the stack, and restores each register that the function may change and that is not
        // named here. `ret 128` undoes the step over the red zone.
        unsafe {
            asm_without_vectors!(
                ".ifndef .L{function}",
                ".pushsection .text.unlikely.{function}.stub,\"ax\",@progbits",
                ".L{function}: push rbp; mov rbp, rsp; push rdi; push rsi; push rdx; push rcx; push r8; push r9",
                "mov rdi, rax; mov rsi, r10; mov rdx, r11; and rsp, -16; call [rip + {function}@GOTPCREL]",
                "lea rsp, [rbp - 48]; pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi; pop rbp; ret 128",
                ".popsection",
                ".endif",
                "add rsp, -128",
                "call .L{function}",
                function = sym $function,
                inout("rax") site => _result,
                inout("r10") word => _,
                inout("r11") value => _,
            );
        }
        _result
    }};
}
