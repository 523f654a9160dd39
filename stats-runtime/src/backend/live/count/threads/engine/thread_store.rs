//! All that one thread counts in.

use core::ptr;

use super::super::host::{Activity, AtomicPtr, map};
use super::layer::Layer;
use super::spin_lock::SpinLock;
use super::stack::Stack;

pub struct ThreadStore {
    /// The system's name for the thread. No other living thread has it.
    pub thread: usize,
    /// In the ledger's list, or among the newcomers.
    pub next: AtomicPtr<ThreadStore>,
    /// How many ordinary slots each of its tables has.
    pub length: usize,
    /// The layer of depth 0, which counts toward the totals.
    pub base: Layer,
    /// Held by the thread while it drains, or by a reader. It starts held, so the first drain must go to the ledger.
    pub stack: SpinLock<Stack>,
    /// What the host keeps for each thread, where other threads can find it. The engine never looks inside.
    pub activity: Activity,
}

impl ThreadStore {
    /// `None` if the system is out of memory.
    pub fn map(length: usize, thread: usize) -> Option<&'static Self> {
        map(Layer::words(length), |words| Self {
            thread,
            next: AtomicPtr::new(ptr::null_mut()),
            length,
            base: Layer::new(words, length),
            stack: SpinLock::new(Stack::new(), true),
            activity: Activity::default(),
        })
    }
}
