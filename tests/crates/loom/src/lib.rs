//! Loom models of the runtime's own source files, which are compiled here against loom's atomics and locks.
//!
//! Loom runs each model under every order of its threads' steps, and lets a relaxed load return an old value, as a
//! weakly ordered processor may.

#![cfg(test)]

mod lists;
mod threads;

/// Stands in for the runtime's module of this name.
mod backend {
    pub mod storage {
        pub const KEY_CAPACITY: usize = 2;
        /// So the second key makes the table grow.
        pub const STARTING_KEY_CAPACITY: usize = 1;
    }
}
