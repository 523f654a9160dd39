//! Where a scope came from, which decides where a job that a thread pool has stolen belongs. See `Scope::named`.

use core::panic::Location;
use core::sync::atomic::AtomicU32;

use crate::backend::live::count::hash;
use crate::backend::live::sys::image;

/// The host's attachment to each scope of the engine.
pub struct ScopeOrigin {
    /// `None` for a scope that has no name.
    pub line: Option<OpeningLine>,
    /// How many of the scope's handles came from `Scope::current`. Those are probably with a thread pool.
    pub lent: AtomicU32,
}

/// The line of the program that opened a named scope.
#[derive(Clone, Copy, PartialEq)]
pub enum OpeningLine {
    Lasting(&'static Location<'static>),
    /// A scope may outlive the plugin that opened it, so this has a hash of the file, the line and the column.
    InPlugin(usize),
}

impl OpeningLine {
    #[inline]
    pub fn of(location: &'static Location<'static>) -> Self {
        #[cold]
        fn in_plugin(location: &Location<'_>) -> OpeningLine {
            let position = u64::from(location.line()) << 32 | u64::from(location.column());
            OpeningLine::InPlugin(hash(hash(0, &position.to_le_bytes()), location.file().as_bytes()))
        }
        if image::has(location) { Self::Lasting(location) } else { in_plugin(location) }
    }
}
