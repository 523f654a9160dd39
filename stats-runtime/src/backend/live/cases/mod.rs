//! Cases: the named pieces of the work. `count` keeps what was counted in each, and this finds them by name.

mod audience;
mod read;
mod trie;

pub use self::audience::{Viewer, are_wanted, set_viewer};
pub use self::read::{all, whole_process};
pub use self::trie::{MAX_CASES, are_many, count, find, have_overflowed, name_process, process_name};
