//! The three kinds of remark.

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
