//! The lowest floor: plain values. Nothing here knows how they are counted or written.

pub mod amount;
mod choose;
pub mod declaration;
#[cfg(feature = "alloc")]
pub mod json;
pub mod remark;
#[cfg(feature = "alloc")]
pub mod snapshot;
#[cfg(feature = "alloc")]
mod sort;
pub mod value;

pub(crate) use self::choose::choose;
#[cfg(feature = "alloc")]
pub(crate) use self::sort::sort_by;
