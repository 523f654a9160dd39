//! Counting with `std`: binds the [`engine`] to this process's statics, threads and forks.

mod activity;
mod case;
mod copies;
mod engine;
mod enlisting;
mod guards;
mod heap;
mod host;
mod life;
mod mark;
mod muting;
mod origin;
mod read;
mod statics;
mod stay;
mod update;

pub use self::activity::{Span, Spans};
pub use self::case::LiveCase;
pub use self::engine::{SlotKind, SlotValue, Slots, Sums};
pub use self::enlisting::enlisted;
pub use self::guards::StayGuard;
pub use self::heap::{Heap, HeapVec, heap_vec};
pub use self::host::has_dropped_a_count;
pub use self::life::{forked_at_ns, open_rewrites_by_call, start, was_interrupted, with_interruptions, with_spans};
pub use self::mark::OuterMark;
pub use self::muting::{Muted, is_in_own_work, is_muted};
pub use self::read::*;
pub use self::statics::{is_busy, round};
pub use self::stay::*;
pub use self::update::{prepare_gauge, row, try_inc_inline};
