//! Measures how resident memory grows when threads touch 20,000 counters.
//!
//! Takes the number of threads. Prints the number of counters, then the growth in bytes for the
//! first thread, then for all the others together.

use std::sync::Barrier;
use std::{env, fs, thread};

use stats_runtime::Counter;

macro_rules! counters {
    ($($name:ident)*) => {
        $(#[stats_runtime::statistic] static $name: stats_runtime::Counter;)*
        pub const ALL: crate::Tree = crate::Tree::Counters(&[$(&$name),*]);
    };
}

/// Repeats `$body` in each module, which gives every counter a key of its own.
macro_rules! modules {
    ($($name:ident)*, $body:tt) => {
        $(mod $name $body)*
        pub const ALL: crate::Tree = crate::Tree::Modules(&[$($name::ALL),*]);
    };
}

modules!(a b c d e f g h i j, {
    modules!(a b c d e f g h i j, {
        modules!(a b c d e f g h i j, {
            counters!(A B C D E F G H I J K L M N O P Q R S T);
        });
    });
});

pub enum Tree {
    Counters(&'static [&'static Counter]),
    Modules(&'static [Tree]),
}

impl Tree {
    fn flatten(&self) -> Vec<&'static Counter> {
        match self {
            Self::Counters(counters) => counters.to_vec(),
            Self::Modules(modules) => modules.iter().flat_map(Self::flatten).collect(),
        }
    }
}

fn main() {
    let threads = env::args().nth(1).and_then(|threads| threads.parse().ok());
    let threads: usize = threads.expect("usage: memory-probe THREADS");
    let counters = ALL.flatten();
    let count = || counters.iter().for_each(|counter| counter.inc());

    let first = growth_during(count);

    // The threads are alive at both readings, so their stacks are in neither difference.
    let step = Barrier::new(threads + 1);
    let others = thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                step.wait(); // started
                step.wait(); // first reading taken
                count();
                step.wait(); // counted
                step.wait(); // second reading taken
            });
        }
        step.wait();
        let growth = growth_during(|| {
            step.wait();
            step.wait();
        });
        step.wait();
        growth
    });

    for counter in &counters {
        assert_eq!(counter.get(), threads as u64 + 1, "wrong total");
    }
    println!("{} {first} {others}", counters.len());
}

fn growth_during(work: impl FnOnce()) -> i64 {
    let before = resident_bytes();
    work();
    resident_bytes() - before
}

/// From `smaps_rollup`, which is exact; `status` and `statm` lag behind.
fn resident_bytes() -> i64 {
    let rollup = fs::read_to_string("/proc/self/smaps_rollup").expect("this needs Linux's /proc");
    let kibibytes = rollup.split_whitespace().skip_while(|&word| word != "Rss:").nth(1);
    kibibytes.and_then(|size| size.parse::<i64>().ok()).expect("smaps_rollup has an Rss line") * 1024
}
