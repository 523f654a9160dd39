//! Runs one piece of work on several threads at the same moment.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Result;

/// How far apart threads may start, as a share of the run's length.
const MAX_START_SKEW: f64 = 0.05;

/// Long-lived threads, each pinned to a core where the system allows it.
pub struct Workers(ThreadPool);

impl Workers {
    /// One thread, then two.
    pub fn one_and_two() -> Result<[Self; 2]> {
        Ok([Self::new(1)?, Self::new(2)?])
    }

    pub fn new(threads: usize) -> Result<Self> {
        if std::thread::available_parallelism()?.get() < threads {
            return Err(format!("this section needs {threads} cores").into());
        }
        let cores = core_affinity::get_core_ids().unwrap_or_default();
        let pin = move |thread: usize| {
            if let Some(&core) = cores.get(thread) {
                core_affinity::set_for_current(core);
            }
        };
        Ok(Self(ThreadPoolBuilder::new().num_threads(threads).start_handler(pin).build()?))
    }

    pub fn threads(&self) -> usize {
        self.0.current_num_threads()
    }

    pub fn label(&self) -> String {
        match self.threads() {
            1 => "1 thread".into(),
            threads => format!("{threads} threads"),
        }
    }

    /// Runs `work` on one of the threads. A process that it starts inherits that thread's core.
    pub fn on_one<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.0.install(work)
    }

    /// Runs `work` once on each thread, and returns the threads' mean time in nanoseconds.
    /// It is `None` if they did not start together, because that run saw too little contention.
    pub fn time(&self, work: impl Fn() + Sync) -> Option<f64> {
        let arrived = AtomicUsize::new(0);
        let runs = self.0.broadcast(|context| {
            arrived.fetch_add(1, Ordering::Relaxed);
            while arrived.load(Ordering::Relaxed) < context.num_threads() {
                std::hint::spin_loop();
            }
            let start = Instant::now();
            work();
            (start, start.elapsed())
        });
        let starts = || runs.iter().map(|&(start, _)| start);
        let lengths = || runs.iter().map(|&(_, length)| length);
        let skew = starts().max()? - starts().min()?;
        let total_nanos: u128 = lengths().map(|length| length.as_nanos()).sum();
        (skew <= lengths().min()?.mul_f64(MAX_START_SKEW)).then(|| total_nanos as f64 / runs.len() as f64)
    }
}
