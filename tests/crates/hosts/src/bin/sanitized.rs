//! Uses scopes on a thread that ends and on the main thread. With the argument `leak`, it also loses some memory.

use std::hint::black_box;
use std::{env, thread};

use stats_runtime::{Counter, Scope, capture, statistic};

#[statistic]
static COUNTED: Counter;

fn use_scopes() {
    let ((), captured) = capture(|| {
        COUNTED.inc();
        for name in ["f", "g", "f"] {
            Scope::named(name).run(|| {
                COUNTED.add(10);
                Scope::named("loop").run(|| COUNTED.add(100));
            });
        }
    });
    assert_eq!(captured.value(&COUNTED), 331);
}

fn main() {
    thread::spawn(use_scopes).join().unwrap();
    use_scopes();
    if env::args().any(|argument| argument == "leak") {
        // On a thread that ends, so that no stack still holds the address.
        thread::spawn(|| std::mem::forget(black_box(vec![1_u8; 100]))).join().unwrap();
    }
    println!("{}", COUNTED.get());
}
