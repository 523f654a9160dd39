//! Remarks in a build without them.

use crate::data::remark::RemarkKind;
use crate::data::remark::draft::Draft;

#[doc(hidden)]
pub struct CallSite;

#[doc(hidden)]
impl CallSite {
    pub const fn new(_: RemarkKind, _: &'static str) -> Self {
        Self
    }

    #[inline]
    pub fn is_wanted(&'static self) -> bool {
        false
    }

    #[inline]
    pub fn mute(&self) -> impl Sized + use<> {}

    #[inline]
    pub fn emit(&'static self, _: &Draft<'_>) {}
}

#[inline]
pub fn is_wanted(_: RemarkKind, _: &str) -> bool {
    false
}

/// A case serves remarks as well as statistics, so it is live whenever they are.
pub enum InCase {}

impl InCase {
    #[inline]
    pub fn enter(_: &dyn core::fmt::Display) -> Option<Self> {
        None
    }
}

#[doc(hidden)]
#[inline]
pub fn case_name() -> &'static str {
    ""
}

#[cfg(feature = "std")]
pub use with_std::*;

#[cfg(feature = "std")]
mod with_std {
    use alloc::vec::Vec;
    use core::sync::atomic::AtomicBool;
    use std::path::Path;

    use crate::data::remark::Remark;
    use crate::data::remark::Sink;

    #[inline]
    pub fn capture<T>(work: impl FnOnce() -> T) -> (T, Vec<Remark>) {
        (work(), Vec::new())
    }

    pub fn print(filter: &str) {
        if !matches!(filter, "" | "0") {
            explain();
        }
    }

    pub fn to_file(_: &Path) {
        explain();
    }

    pub fn to_sink(filter: &str, _: impl Sink) {
        print(filter);
    }

    #[inline]
    pub fn to_dir(_: &Path) {}

    #[inline]
    pub fn flush() {}

    fn explain() {
        static SAID: AtomicBool = AtomicBool::new(false);
        let line =
            "Remarks are disabled. Build with the `enable-remarks` or `enable-stats` feature of stats-runtime.\n";
        crate::backend::off::say_once(&SAID, line);
    }
}
