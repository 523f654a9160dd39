//! A stackful coroutine may be suspended on one thread and resumed on another. The compiler does not know that, so it
//! may find a thread-local once and keep its address for a whole loop. Updates would then go to the first thread.
//!
//! Here a coroutine moves to the next thread after each update, which is one *turn*. Every thread stays in a scope of
//! its own throughout, so an update that reaches the wrong thread always shows in the wrong scope: no race is needed.

use std::fmt::Debug;
use std::hint::black_box;
use std::sync::{Barrier, Mutex};
use std::thread;

use corosensei::{Coroutine, CoroutineResult};
use stats_runtime::{Counter, Gauge, Histogram, Max, Snapshot, Timer, capture, statistic};

#[statistic]
static COUNTED: Counter;
#[statistic]
static LARGEST: Max;
#[statistic]
static SIZES: Histogram;
#[statistic]
static LEVEL: Gauge;
#[statistic]
static TIME: Timer;

/// With an odd number, each thread could gain as many updates as it loses, and the fault would cancel out.
const THREADS: u64 = 4;
/// Each thread has several turns, since only its first update takes the cold path.
const TURNS: u64 = 4 * THREADS;

struct Traveller(Coroutine<(), (), ()>);

// SAFETY: between turns its stack holds only numbers and a closure that is `Send`. If it also holds the address of a
// thread-local, that thread is alive, and waits for the turn to end.
unsafe impl Send for Traveller {}

impl Traveller {
    fn resume(&mut self) -> CoroutineResult<(), ()> {
        self.0.resume(())
    }
}

/// Gives the turns to the threads in rotation, and returns what each thread's scope counted.
fn take_turns(take_turn: &mut (dyn FnMut(u64) + Send)) -> Vec<Snapshot> {
    let (take_turn, end_of_turn) = (Mutex::new(take_turn), Barrier::new(THREADS as usize));
    let work = |thread| {
        for turn in 0..TURNS {
            if turn % THREADS == thread {
                take_turn.lock().unwrap()(turn);
            }
            end_of_turn.wait();
        }
        COUNTED.add(planted::get());
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS).map(|thread| scope.spawn(move || capture(|| work(thread)).1)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Fails unless each thread counts the same when a coroutine makes the updates as when plain calls do.
fn compare<T: Debug + PartialEq>(
    name: &str,
    mut update: impl Fn(u64) + Copy + Send + 'static,
    read: impl Fn(&Snapshot) -> T,
) -> Result<(), String> {
    let expected: Vec<T> = take_turns(&mut update).iter().map(&read).collect();
    assert!(expected.iter().all(|value| *value != read(&Snapshot::default())), "{name} counts nothing");

    // Some compilers keep an address for a loop, and others only from one use to the next.
    let mut traveller = Traveller(Coroutine::new(move |yielder, ()| {
        for turn in (0..black_box(TURNS)).step_by(2) {
            update(turn);
            yielder.suspend(());
            update(turn + 1);
            yielder.suspend(());
        }
    }));
    let found: Vec<T> = take_turns(&mut |_| _ = traveller.resume()).iter().map(&read).collect();
    assert_eq!(traveller.resume(), CoroutineResult::Return(()));
    if found == expected { Ok(()) } else { Err(format!("{name}: expected {expected:?}, found {found:?}")) }
}

/// The fault shows only if the update is inlined, which a compiler may decline to do with a plain closure.
macro_rules! compare {
    ($name:literal, |$turn:pat_param| $update:expr, $read:expr) => {
        compare(
            $name,
            #[inline(always)]
            |$turn| $update,
            $read,
        )
    };
}

/// Prints `exact`, or else each kind of update that reached the wrong thread.
#[unsafe(no_mangle)]
pub extern "C" fn check_coroutines(plants_fault: bool) {
    let counted = |snapshot: &Snapshot| snapshot.value(&COUNTED);
    if plants_fault && compare!("planted", |_| planted::inc(), counted).is_ok() {
        println!("the planted fault did not show, so this build proves nothing");
    }

    let results = [
        compare!("inc", |_| COUNTED.inc(), counted),
        compare!("add", |turn| COUNTED.add(1 << turn), counted),
        compare!("Max", |turn| LARGEST.update(turn + 1), |snapshot| snapshot.value(&LARGEST)),
        // The same value each time, since a new extreme takes the cold path.
        compare!("Histogram", |_| SIZES.record(5), |snapshot| snapshot.value(&SIZES).sum()),
        compare!("Gauge", |turn| count_a_level(turn + 1), counted),
        compare!("Timer", |_| drop(TIME.start()), |snapshot| snapshot.value(&TIME).calls),
        compare!("Scope", |turn| count_in_own_scope(turn + 1), counted),
    ];
    let faults: Vec<String> = results.into_iter().filter_map(Result::err).collect();
    println!("{}", if faults.is_empty() { "exact".to_owned() } else { faults.join("\n") });
}

/// A gauge is in no scope, so a counter carries its level there.
#[inline(always)]
fn count_a_level(level: u64) {
    LEVEL.add(level);
    COUNTED.add(LEVEL.get());
    LEVEL.sub(level);
}

#[inline(always)]
fn count_in_own_scope(amount: u64) {
    let ((), inner) = capture(|| COUNTED.add(amount));
    // The thread's scope then also shows what the inner one saw.
    COUNTED.add(100 * inner.value(&COUNTED));
}
