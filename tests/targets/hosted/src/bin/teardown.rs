//! Fails if threads that have ended leave their tables behind. It is for a build with emulated thread-locals.

use std::{fs, thread};

#[stats_runtime::statistic]
static COUNTED: stats_runtime::Counter;

/// The emulation's key must be older than the runtime's, so that thread-locals are freed first, as on macOS.
#[used]
#[unsafe(link_section = ".init_array.00101")]
static FIRST: extern "C" fn() = {
    extern "C" fn use_a_thread_local() {
        thread_local!(static ANY: std::cell::Cell<u8> = const { std::cell::Cell::new(0) });
        ANY.with(|any| std::hint::black_box(any).set(1));
    }
    use_a_thread_local
};

fn main() {
    // Stacks of different sizes give the threads different names, so none takes over another's tables.
    let mappings_after = |threads| {
        for pages in 0..threads {
            let builder = thread::Builder::new().stack_size((64 + pages) << 12);
            builder.spawn(|| stats_runtime::capture(|| COUNTED.inc())).unwrap().join().unwrap();
        }
        fs::read_to_string("/proc/self/statm").unwrap().split(' ').next().unwrap().parse::<u64>().unwrap()
    };
    let (before, after) = (mappings_after(1), mappings_after(1000));
    // The C library keeps up to 40 MB of stacks.
    assert!(after < before + 12_000, "1,000 threads leaked {} pages", after - before);
    println!("{}", COUNTED.get());
}
