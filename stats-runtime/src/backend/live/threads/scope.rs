//! Live scopes.

use alloc::sync::Arc;

use super::tables::{Ledger, Sums, Target};
use super::{ENGINE, LOCAL, prepare, values};
use crate::backend::live::listing::{Extent, assemble};
use crate::data::snapshot::Snapshot;

#[derive(Clone)]
pub struct Handle(Arc<Held>);

/// Keeps a scope's account open.
struct Held(Target);

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(mut ledger) = ENGINE.lock() {
            ledger.release(self.0);
        }
    }
}

impl Handle {
    pub fn new() -> Self {
        Self::from_current(Ledger::open)
    }

    pub fn current() -> Self {
        Self::from_current(Ledger::hold)
    }

    fn from_current(hold: fn(&mut Ledger, Target) -> Target) -> Self {
        let current = LOCAL.with(|local| local.target());
        let held = ENGINE.lock().map_or(Target::Totals, |mut ledger| hold(&mut ledger, current));
        Self(Arc::new(Held(held)))
    }

    #[inline]
    pub fn enter(&self) -> Previous {
        // Not for the totals, whose table a thread may never need.
        if matches!(self.0.0, Target::Scope { .. }) {
            LOCAL.with(|local| prepare(local, self.0.0));
        }
        switch(self.0.0)
    }

    pub fn snapshot(&self) -> Snapshot {
        self.assemble(ENGINE.lock().map(|ledger| ledger.read(self.0.0)))
    }

    pub fn take(&self) -> Snapshot {
        let snapshot = self.assemble(ENGINE.lock().map(|mut ledger| ledger.take(self.0.0)));
        if self.0.0 == Target::Totals {
            crate::backend::live::restart_peaks();
        }
        snapshot
    }

    fn assemble(&self, sums: Option<Sums>) -> Snapshot {
        assemble(if self.0.0 == Target::Totals { Extent::Program } else { Extent::Scope }, values(sums))
    }
}

/// Where a thread was counting before.
pub struct Previous(Target);

impl Previous {
    #[inline]
    pub fn restore(&self) {
        switch(self.0);
    }
}

#[inline]
pub fn leave() -> Previous {
    switch(Target::Nowhere)
}

/// For the library's own start-up, so that an allocator's counts do not depend on the variables that are set.
pub fn uncounted(work: impl FnOnce()) {
    let previous = leave();
    work();
    previous.restore();
}

#[inline]
pub fn is_in_scope() -> bool {
    matches!(LOCAL.with(|local| local.target()), Target::Scope { .. })
}

#[inline]
fn switch(target: Target) -> Previous {
    Previous(LOCAL.with(|local| local.switch(&ENGINE, target)))
}
