//! A remark: one sentence on why an optimization did or did not fire.

pub mod draft;
#[cfg(feature = "std")]
mod owned;
#[cfg(feature = "std")]
mod sink;

#[cfg(feature = "std")]
pub use self::{
    owned::{Location, Remark},
    sink::Sink,
};

/// What a remark reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RemarkKind {
    /// An optimization fired.
    Passed,
    /// An optimization did not fire.
    Missed,
    /// What an analysis found, which often explains a miss.
    Analysis,
}
