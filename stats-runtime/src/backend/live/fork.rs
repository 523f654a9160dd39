//! Hooks for `fork` that guard a lock under which the global allocator is called.

use alloc::boxed::Box;
use core::sync::atomic::AtomicBool;

use super::{counting, is_first_time, sys};

/// Before a fork, hooks run from the newest to the oldest. An allocator's hook takes the allocator's lock, so ours
/// must be newer, or it would wait for a thread that holds our lock and is waiting to allocate.
pub struct ForkHooks {
    /// Before, in the parent, and in the child. Each may run twice.
    hooks: [extern "C" fn(); 3],
    is_installed: AtomicBool,
    is_renewed: AtomicBool,
}

impl ForkHooks {
    pub const fn new(before: extern "C" fn(), in_parent: extern "C" fn(), in_child: extern "C" fn()) -> Self {
        let hooks = [before, in_parent, in_child];
        Self { hooks, is_installed: AtomicBool::new(false), is_renewed: AtomicBool::new(false) }
    }

    /// For start-up, when the allocator may not have installed its own yet.
    pub fn install(&self) {
        if is_first_time(&self.is_installed) {
            self.add();
        }
    }

    /// For the first real use of the lock, before it is taken.
    pub fn renew(&self) {
        if is_first_time(&self.is_renewed) {
            // An allocator may set itself up on its first call.
            drop(core::hint::black_box(Box::new(0_u8)));
            self.add();
        }
    }

    fn add(&self) {
        // The engine's lock is the innermost, so its hooks must be the oldest.
        counting::start();
        let [before, in_parent, in_child] = self.hooks;
        sys::at_fork(before, in_parent, in_child);
    }
}
