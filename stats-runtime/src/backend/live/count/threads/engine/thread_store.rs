//! The memory that one thread counts in, and that readers on other threads add up.
//!
//! ```text
//!   ThreadList -> ThreadStore -> ThreadStore -> ...     one for each thread that has counted
//!                   base:  Layer                        for counts outside any scope
//!                   stack: Layer, Layer, ...            one for each depth of nested scopes
//! ```
//!
//! A store is mapped at the thread's first count, and unmapped when the thread ends. It is not a thread-local, since
//! readers must reach it, and since it outlives a thread that ends without running destructors. The thread's private
//! state is in `Local`, which points here.

use core::ptr;

use super::super::host::{AtomicPtr, ThreadAttachment, map};
use super::layer::Layer;
use super::spin_lock::SpinLock;
use super::stack::Stack;

pub struct ThreadStore {
    /// The system's id for the thread. No other living thread has the same.
    pub thread: usize,
    /// The next store in the same linked list: a bucket of the `ThreadList`, or `Engine::newcomers`.
    pub next: AtomicPtr<ThreadStore>,
    /// How many ordinary slots each of this thread's tables has.
    pub length: usize,
    /// The layer of depth 0, which counts toward the totals.
    pub base: Layer,
    /// The thread locks this while it drains a layer, and a reader locks it to keep the thread from draining.
    ///
    /// It starts locked, and `ThreadList::list` unlocks it. A reader locks only the stores that are listed, so the
    /// thread must not drain before then.
    pub stack: SpinLock<Stack>,
    pub attachment: ThreadAttachment,
}

impl ThreadStore {
    /// Maps a store whose tables have `length` slots each. `None` if the system is out of memory.
    pub fn map(length: usize, thread: usize) -> Option<&'static Self> {
        map(Layer::words(length), |words| Self {
            thread,
            next: AtomicPtr::new(ptr::null_mut()),
            length,
            base: Layer::new(words, length),
            stack: SpinLock::new(Stack::new(), true),
            attachment: ThreadAttachment::default(),
        })
    }
}
