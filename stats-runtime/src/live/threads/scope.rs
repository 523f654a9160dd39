//! Live scopes.

use alloc::sync::Arc;

use super::tables::{Ledger, Sums, Target};
use super::{ENGINE, LOCAL, values};
use crate::live::listing::{Extent, assemble};
use crate::snapshot::Snapshot;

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
        switch(self.0.0)
    }

    pub fn snapshot(&self) -> Snapshot {
        self.assemble(ENGINE.lock().map(|ledger| ledger.read(self.0.0)))
    }

    pub fn take(&self) -> Snapshot {
        let snapshot = self.assemble(ENGINE.lock().map(|mut ledger| ledger.take(self.0.0)));
        if self.0.0 == Target::Totals {
            crate::live::restart_peaks();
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

#[inline]
pub fn is_in_scope() -> bool {
    matches!(LOCAL.with(|local| local.target()), Target::Scope { .. })
}

#[inline]
fn switch(target: Target) -> Previous {
    Previous(LOCAL.with(|local| local.switch(&ENGINE, target)))
}
