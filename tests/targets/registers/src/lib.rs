use std::hint::black_box;
use std::thread;

use stats_runtime::{Counter, Max, Scope, statistic};

#[statistic]
static STEPS: Counter;
#[statistic]
static LARGEST: Max;
#[statistic]
static MOVED: Counter;

/// Keeps integers, floats and vectors in registers, and what does not fit in the red zone, around each update.
#[inline(always)]
fn mix<const COUNTS: bool>(seed: u64) -> ([u64; 12], [[f32; 8]; 12], f64) {
    let mut integers: [u64; 12] = std::array::from_fn(|index| seed + index as u64);
    let (mut vectors, mut float) = (integers.map(|it| std::array::from_fn(|lane| (it + lane as u64) as f32)), 0.5);
    for step in 0..seed {
        if COUNTS {
            STEPS.inc();
            // This overflows the slot, and so takes the cold path each time.
            STEPS.add(u64::MAX / 2 - step);
            LARGEST.update(step);
        }
        integers = std::array::from_fn(|index| integers[index].rotate_left(7) ^ integers[(index + 1) % 12]);
        vectors = vectors.map(|vector: [f32; 8]| vector.map(|lane| lane * 0.75 + 3.0));
        float = float * 1.5 + step as f64;
    }
    (integers, vectors, float)
}

pub fn values_survive_the_cold_path() {
    let expected = mix::<false>(black_box(9));
    let check = move |counting: fn(u64) -> _| {
        // A new thread's first update goes furthest: it maps its tables.
        assert_eq!(thread::spawn(move || counting(black_box(9))).join().unwrap(), expected);
        assert_eq!(Scope::new().run(|| counting(black_box(9))), expected);
    };
    check(mix::<true>);
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        unsafe fn wide(seed: u64) -> ([u64; 12], [[f32; 8]; 12], f64) {
            mix::<true>(seed)
        }
        // SAFETY: the processor has it.
        check(|seed| unsafe { wide(seed) });
    }
    assert_eq!((STEPS.get(), LARGEST.get()), (u64::MAX, Some(8)));
}

pub fn coroutines_count_on_the_thread_that_they_are_on() {
    const COROUTINES: u64 = 16;
    const ROUNDS: u64 = 200;
    const BURST: u64 = 5000;
    #[inline(never)]
    fn thread_id() -> thread::ThreadId {
        thread::current().id()
    }
    let work = || {
        let mut moves = 0;
        for _ in 0..ROUNDS {
            (0..black_box(BURST)).for_each(|_| MOVED.inc());
            let before = thread_id();
            may::coroutine::sleep(std::time::Duration::from_micros(10));
            moves += u64::from(thread_id() != before);
        }
        moves
    };
    may::config().set_workers(4);
    // SAFETY: its stack is small, and it uses no thread-local but ours, which is the point.
    let coroutines: Vec<_> = (0..COROUTINES).map(|_| unsafe { may::coroutine::spawn(work) }).collect();
    let moves: u64 = coroutines.into_iter().map(|coroutine| coroutine.join().unwrap()).sum();
    assert!(moves > 0, "no coroutine changed threads, so this shows nothing");
    assert_eq!(MOVED.get(), COROUTINES * ROUNDS * BURST);
}
