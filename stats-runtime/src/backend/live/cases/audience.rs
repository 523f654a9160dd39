//! Who would see a case. With no one, a case is not kept, and its name is not even formatted.

use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering::Relaxed;

static AUDIENCE: AtomicU8 = AtomicU8::new(0);

#[derive(Clone, Copy)]
pub enum Viewer {
    Record,
    /// The program reads its own snapshots, as `set_active` says.
    Program,
    /// Remarks take their function from the case.
    Remarks,
    /// A bisection numbers transformations within their case.
    Bisection,
    Trace,
}

pub fn set_viewer(viewer: Viewer, is_looking: bool) {
    let bit = 1 << viewer as u8;
    if is_looking {
        AUDIENCE.fetch_or(bit, Relaxed)
    } else {
        AUDIENCE.fetch_and(!bit, Relaxed)
    };
}

#[inline]
pub fn are_wanted() -> bool {
    AUDIENCE.load(Relaxed) != 0
}
