//! The *writer*: the state of every output, under one lock, and the moments at which it is written.
//!
//! Only the trace's buffer has a lock of its own. The holder of the writer's lock allocates, and a timer may end inside
//! an allocator, so ending a timer must not need that lock.
//!
//! Each row imports only from the rows below it.
//!
//! | Files | Job |
//! | --- | --- |
//! | `setup` | The way in. It installs the hooks and reads the variables on first use |
//! | `exit`, `tick` | What happens at exit, and at each tick of the background thread |
//! | `write` | Writes every output once |
//! | `fork` | Keeps the locks and buffers sound across a fork |
//! | `state` | The `Writer` and its lock |
//! | `environment` | The `RUST_STATS` variables |
//! | `reporter`, `moment`, `batches`, `folder` | The report and the record |
//! | `router`, `filter`, `stream` | Remarks |
//! | `trace`, `background`, `files` | The trace; when a tick has work to do; paths and file names |

mod background;
mod batches;
mod environment;
mod exit;
mod files;
mod filter;
mod folder;
mod fork;
mod headroom;
mod moment;
mod reporter;
pub mod router;
mod setup;
mod state;
mod stream;
mod tick;
pub mod trace;
mod write;

pub use self::filter::RemarkFilter;
pub use self::setup::{configure, flush, from_env, lock, start};
pub use self::state::is_requested;
