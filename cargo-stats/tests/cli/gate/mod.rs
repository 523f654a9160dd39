//! The gate's account: by properties of random runs, and by the cases in which a gate could be fooled.

mod account;
#[cfg(unix)]
mod corpus;
mod model;
mod properties;
mod records;
mod repeats;
