use std::sync::mpsc;
use std::thread;

use stats_runtime::remark;

const THREADS: usize = 4;

/// Each thread makes `count` remarks.
pub fn finish(count: usize) {
    thread::scope(|scope| {
        for thread in 0..THREADS {
            scope.spawn(move || (0..count).for_each(|index| numbered(thread, index)));
        }
    });
}

/// Returns once each thread has made `count` remarks. They go on until the process ends.
pub fn leave_running(count: usize) {
    let (reached, wait) = mpsc::channel();
    for thread in 0..THREADS {
        let reached = reached.clone();
        thread::spawn(move || {
            (0..count).for_each(|index| numbered(thread, index));
            reached.send(()).unwrap();
            (count..usize::MAX).for_each(|index| numbered(thread, index));
        });
    }
    wait.iter().take(THREADS).for_each(drop);
}

pub fn leave_capturing() {
    let (began, wait) = mpsc::channel();
    thread::spawn(move || {
        stats_runtime::capture_remarks(|| {
            began.send(()).unwrap();
            loop {
                thread::park();
            }
        })
    });
    wait.recv().unwrap();
}

fn numbered(thread: usize, index: usize) {
    let function = format!("{}-{thread}", std::process::id());
    remark!(passed, pass: "count", name: "Numbered", function: function, "{index}{padding:x<300}", padding = "");
}
