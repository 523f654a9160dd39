use std::sync::mpsc;
use std::{env, io, process, thread};

use stats_runtime::{Counter, statistic};

/// Größe, in 字
#[statistic(group = "endings")]
static COUNTED: Counter;
#[statistic(group = "endings")]
static UNTOUCHED: Counter;

struct CountOnDrop;

impl Drop for CountOnDrop {
    fn drop(&mut self) {
        COUNTED.inc();
    }
}

thread_local!(static AT_THREAD_END: CountOnDrop = const { CountOnDrop });

fn main() {
    thread::spawn(|| AT_THREAD_END.with(|_| COUNTED.add(2))).join().unwrap();

    let (ready, wait) = mpsc::channel();
    thread::spawn(move || {
        let _held = io::stderr().lock();
        COUNTED.add(3);
        ready.send(()).unwrap();
        loop {
            thread::park();
        }
    });
    wait.recv().unwrap();
    COUNTED.inc();

    match env::args().nth(1).expect("an ending").as_str() {
        "return" => {}
        "exit" => process::exit(3),
        "exit-from-thread" => thread::spawn(|| process::exit(3)).join().unwrap(),
        "exit-while-reading" => {
            let (ready, wait) = mpsc::sync_channel(1);
            thread::spawn(move || {
                while COUNTED.get() == 7 {
                    let _ = ready.try_send(());
                }
            });
            wait.recv().unwrap();
            process::exit(3)
        }
        "never" => loop {
            thread::park();
        },
        other => panic!("unknown ending `{other}`"),
    }
}
