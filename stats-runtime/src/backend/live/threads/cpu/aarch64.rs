//! AArch64 Linux.

use core::arch::asm;

use super::NO_TABLE;
use crate::backend::live::atomic::AtomicU64;

#[inline(always)]
pub fn window() -> *const AtomicU64 {
    // SAFETY: it is this thread's, and always initialized.
    unsafe { address().read() }
}

#[inline]
pub fn set_window(values: *const AtomicU64) {
    // SAFETY: it is this thread's.
    unsafe { address().write(values) };
}

/// It is not `pure`, so the compiler asks anew each time.
#[inline(always)]
#[allow(named_asm_labels, reason = "it is defined under `.ifndef`")]
fn address() -> *mut *const AtomicU64 {
    let address;
    // SAFETY: this is the ABI's sequence for a TLS descriptor, whose call changes only these registers and the flags.
    unsafe {
        asm!(
            define_window!(),
            "adrp x0, :tlsdesc:{no_table}.window",
            "ldr x1, [x0, :tlsdesc_lo12:{no_table}.window]",
            "add x0, x0, :tlsdesc_lo12:{no_table}.window",
            ".tlsdesccall {no_table}.window",
            "blr x1",
            "mrs x1, tpidr_el0",
            "add x0, x0, x1",
            no_table = sym NO_TABLE,
            out("x0") address,
            out("x1") _,
            out("x30") _,
        );
    }
    address
}

/// Calls a cold function of a site, a word and a value.
macro_rules! call_cold {
    ($function:ident, $site:expr, $word:expr, $value:expr) => {
        $function($site, $word, $value)
    };
}
