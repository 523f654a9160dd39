//! Each thread counts in memory of its own, and a reader adds the threads up.
//!
//! A statistic is a row of words, and each word has a *slot*: a number that is the same on every thread. A *table* is
//! an array with a value for each slot. Only one thread adds to it, so an update needs no lock of any kind.
//!
//! A thread has a *layer* of two tables for each depth of nested scopes. Its *window* points to the table in use, so
//! entering a scope and coming back only move the window.
//!
//! ```text
//!   NUM_FOLDED.inc()   window[NUM_FOLDED's slot] -= 1
//!                        |
//!   layer 0: totals      |   own   inner <--+
//!   layer 1: a scope     |   own   inner ---+ <--+
//!   layer 2: its child   +-> own   inner --------+--> the child's node, if the child can still be read
//!                             +---------------------> the child's aggregate, if it has one
//! ```
//!
//! A layer is *drained*, along the arrows, only when another scope needs it. So a scope's value is the sums in its
//! *node* plus the layers that have not been drained yet. Likewise the totals are the engine's own sums plus all
//! layers. A reader never waits for a thread to flush: it only keeps threads from draining while it adds.
//!
//! An *aggregate* is a lasting set of sums that several scopes may share.
//!
//! A value of zero means that the slot is untouched, and the window of a thread with no table shows only zeros. So the
//! hot path has one test, of the slot's own value, which catches a new thread, a first touch and an overflow alike.
//!
//! The later keys of a `Keyed<str>` have slots beyond every table, which `annex` finds memory for when they are used.
//!
//! An update takes no lock, unless its value does not fit in a table. Nothing here uses the global allocator, which may
//! itself be counting. All that comes from outside is in `host`, so that loom can stand in for it.
//!
//! | File | Holds |
//! | --- | --- |
//! | `hot` | The inline update, and the numbering of slots |
//! | `array`, `annex`, `table`, `layer`, `stack`, `thread_store` | One thread's memory, from the smallest part to the whole |
//! | `local`, `lifecycle` | What a thread does: entering scopes and the cold path; starting, ending and forking |
//! | `sums`, `scope_node`, `aggregate`, `totals` | The counts that are in no table |
//! | `drain` | Moving counts out of a layer |
//! | `thread_list`, `read` | The list of all threads, and adding them up |

mod aggregate;
mod annex;
mod array;
mod drain;
mod hot;
mod layer;
mod lifecycle;
mod local;
mod read;
mod scope_node;
mod spin_lock;
mod stack;
mod sums;
mod table;
mod thread_list;
mod thread_store;
mod totals;

pub use self::aggregate::Aggregate;
pub use self::annex::{ANNEX_SCALE, annex_of, ordinary_slot};
pub use self::hot::{HotRow, Numbering, Slots};
pub use self::local::{Local, Muting, Position};
pub use self::scope_node::{ReadHandle, ScopeNode, Target};
pub use self::spin_lock::SpinLock;
pub use self::sums::{SlotKind, SlotValue, Sums};
pub use self::thread_list::{Engine, Paused, ThreadList};
pub use self::totals::Totals;
