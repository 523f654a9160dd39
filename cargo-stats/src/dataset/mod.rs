//! The [`Dataset`]: what every way of collecting makes, and what every analysis reads.
//!
//! No other module uses the runtime's hidden interface.

pub mod attempts;
mod case;
mod instructions;
mod into_input;
mod merger;
mod model;
mod notes;
pub mod number;
pub mod remark;
mod rename;
mod report_counts;
mod rosters;
mod runs;
mod statistic;
mod sums_of_rows;
pub mod symbol;
mod unread;
mod values;
mod zeros;

pub use stats_runtime::__tooling::{
    Case, CaseKeys, CaseValue, Coverage, Decimal, Declaration, Direction, Input, Json, OVERFLOW, Origin, Record,
    exchange, is_blank, kind, overflowed, printable, read_value, written,
};

pub use self::case::{composed, counted_outside_inputs, file_of, is_row, is_summary, no_case_matches, running};
pub use self::instructions::{INSTRUCTIONS_KEY, Profile, WHOLE_RUN, is_measured};
pub use self::merger::{Merger, Terms};
pub use self::model::Dataset;
pub use self::notes::{Notes, Provenance};
pub use self::report_counts::ReportCounts;
pub use self::runs::MOST_RUNS;
pub use self::statistic::{Statistic, StatisticPart, key_of, unit_of};
pub use self::sums_of_rows::EmptyCell;
pub use self::unread::Unread;
pub use self::values::{amount, blank, count};
