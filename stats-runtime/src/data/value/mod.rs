//! The values of statistics, as plain data.

#[cfg(feature = "alloc")]
mod any;
#[cfg(feature = "alloc")]
mod arithmetic;
#[cfg(feature = "alloc")]
mod counts;
#[cfg(feature = "alloc")]
pub(crate) mod decimal;
#[cfg(feature = "alloc")]
mod distribution;
#[cfg(feature = "alloc")]
pub(crate) mod parts;
mod plain;
#[cfg(feature = "alloc")]
pub(crate) mod text;

pub use self::plain::{Fraction, Level, Timing};
#[cfg(feature = "alloc")]
pub(crate) use self::{any::Unknown, decimal::Decimal, parts::Part, text::one_line};
#[cfg(feature = "alloc")]
pub use self::{
    any::Value,
    counts::Counts,
    distribution::{Bucket, Distribution},
};
