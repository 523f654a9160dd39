//! The lowest floor: plain values. Nothing here knows how they are counted or written.

pub mod amount;
mod choose;
pub mod declaration;
pub mod remark;
#[cfg(feature = "alloc")]
pub mod snapshot;
pub mod value;

pub(crate) use self::choose::choose;
