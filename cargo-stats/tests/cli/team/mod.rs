//! A team's workflow: baselines, accepted losses, and more kinds of input.

mod accept;
#[cfg(unix)]
mod baseline;
mod ledger;
mod plain;
mod retries;
mod tests;
