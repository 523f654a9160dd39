//! Measures how resident memory grows when threads touch 20,000 counters.
//!
//! Takes the number of threads. Prints the number of counters, then the growth in bytes for the
//! first thread, then for all the others together.

use std::sync::Barrier;
use std::{env, thread};

use memory_probe::growth_during;

memory_probe::modules!(a b c d e f g h i j, {
    memory_probe::modules!(a b c d e f g h i j, {
        memory_probe::modules!(a b c d e f g h i j, {
            memory_probe::counters!(A B C D E F G H I J K L M N O P Q R S T);
        });
    });
});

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
