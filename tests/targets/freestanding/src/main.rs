//! Prints `on` or `off` if every check holds. In WebAssembly it returns 1 or 0.
//!
//! On Unix the program has `std`, for its threads, even where the library has not.
#![cfg_attr(not(any(unix, feature = "std")), no_std)]
#![cfg_attr(not(unix), no_main)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(all(feature = "alloc", not(any(unix, feature = "std"))))]
mod heap;
#[cfg(all(feature = "alloc", unix))]
mod many_keys;
mod workload;

#[cfg(unix)]
fn main() {
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..100).for_each(|_| workload::count()));
        }
    });
    workload::check(400);
    #[cfg(feature = "alloc")]
    many_keys::check();
    println!("{}", if stats_runtime::ENABLED { "on" } else { "off" });
}

#[cfg(target_family = "wasm")]
mod wasm {
    #[unsafe(no_mangle)]
    extern "C" fn count() {
        crate::workload::count();
    }

    #[unsafe(no_mangle)]
    extern "C" fn check(rounds: u32) -> bool {
        crate::workload::check(rounds.into());
        stats_runtime::ENABLED
    }

    #[cfg(not(feature = "std"))]
    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
        core::arch::wasm32::unreachable()
    }
}

/// Firmware, but for two Linux system calls through which `qemu-arm` lets it speak.
#[cfg(all(target_arch = "arm", target_os = "none"))]
mod thumb {
    use core::fmt::{self, Write};

    const EXIT: usize = 1;
    const WRITE: usize = 4;

    #[unsafe(no_mangle)]
    extern "C" fn _start() -> ! {
        (0..3).for_each(|_| crate::workload::count());
        crate::workload::check(3);
        let _ = Output.write_str(if stats_runtime::ENABLED { "on\n" } else { "off\n" });
        exit(0)
    }

    #[panic_handler]
    fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
        let _ = writeln!(Output, "{info}");
        exit(1)
    }

    #[cfg(feature = "critical-section")]
    const _: () = {
        struct Alone;
        critical_section::set_impl!(Alone);

        // SAFETY: there is one thread, and no interrupt.
        unsafe impl critical_section::Impl for Alone {
            unsafe fn acquire() {}
            unsafe fn release((): ()) {}
        }
    };

    struct Output;

    impl Write for Output {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            system_call(WRITE, [1, text.as_ptr() as usize, text.len()]);
            Ok(())
        }
    }

    fn exit(status: usize) -> ! {
        loop {
            system_call(EXIT, [status, 0, 0]);
        }
    }

    fn system_call(number: usize, [a, b, c]: [usize; 3]) {
        // SAFETY: neither call writes memory. The number goes in the frame pointer, which is restored.
        unsafe {
            core::arch::asm!(
                "push {{r7}}", "mov r7, r3", "svc 0", "pop {{r7}}",
                inout("r0") a => _, in("r1") b, in("r2") c, in("r3") number,
            );
        }
    }
}
