//! A case while the program runs: a name, a parent, and the engine's sums for it.

use super::engine::{Aggregate, ScopeNode, Target};

/// All scopes with the same path of names share one case, which lasts as long as the process.
///
/// A case holds only what was counted directly in it. So two threads in different functions of one file do not
/// contend for the file's case. A reader adds the inner cases to the outer one.
pub struct LiveCase {
    pub name: &'static str,
    pub parent: Option<&'static LiveCase>,
    counts: Aggregate,
}

impl LiveCase {
    pub fn new(name: &'static str, parent: Option<&'static LiveCase>) -> Self {
        Self { name, parent, counts: Aggregate::new() }
    }
}

impl AsRef<Aggregate> for LiveCase {
    #[inline]
    fn as_ref(&self) -> &Aggregate {
        &self.counts
    }
}

impl Target<&ScopeNode> {
    /// The innermost case that the target is in.
    #[inline]
    pub fn case(self) -> Option<&'static LiveCase> {
        self.aggregate()
    }
}
