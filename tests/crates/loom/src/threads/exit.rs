//! A thread's end moves its counts and unmaps its tables, while others read.

use loom::sync::mpsc;

use super::engine::Target::Totals;
use super::process::Statistic::{Count, Peak, Wide};
use super::process::{bounded_model, model};

/// `thread::scope` returns at this point: the work is done, but the thread has not ended.
#[test]
fn counts_are_seen_once_all_through_it() {
    model(|main| {
        let (done, wait) = mpsc::channel();
        let worker = main.spawn(move |thread| {
            thread.add(Count, 5);
            thread.raise(7);
            thread.inc(Wide);
            done.send(()).unwrap();
        });
        wait.recv().unwrap();
        assert_eq!(main.get(Count), 5);
        let all = main.snapshot(Totals);
        assert_eq!((all.of(Count), all.peak(), all.of(Wide)), (5, Some(7), 1));
        worker.join().unwrap();
        assert_eq!(main.get(Count), 5);
    });
}

#[test]
fn a_late_destructor_still_counts() {
    model(|main| {
        main.place(Count);
        main.place(Peak);
        let worker = main.spawn(|thread| {
            thread.inc(Count);
            thread.end();
            thread.add(Count, 10);
            thread.raise(3);
        });
        assert!([0, 1, 11].contains(&main.get(Count)));
        worker.join().unwrap();
        let all = main.snapshot(Totals);
        assert_eq!((all.of(Count), all.peak()), (11, Some(3)));
    });
}

#[test]
fn two_threads_end_under_a_reader() {
    bounded_model(|main| {
        main.place(Count);
        let workers = [1, 10].map(|amount| main.spawn(move |thread| thread.add(Count, amount)));
        assert!([0, 1, 10, 11].contains(&main.get(Count)));
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        assert_eq!(main.get(Count), 11);
    });
}
