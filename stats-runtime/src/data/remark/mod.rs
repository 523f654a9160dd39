//! A remark: one sentence on why an optimization did or did not fire.

pub mod draft;
mod kind;
#[cfg(feature = "std")]
mod owned;
#[cfg(feature = "std")]
mod sink;

pub use self::kind::RemarkKind;
#[cfg(feature = "std")]
pub use self::{
    owned::{Location, Remark},
    sink::Sink,
};
