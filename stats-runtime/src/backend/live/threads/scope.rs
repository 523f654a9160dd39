//! Live scopes.
//!
//! What uses the thread-local is not inlined, so that it finds the thread that it runs on even in a coroutine.

use core::fmt::Display;
use core::ptr;

use super::calls::Call;
use super::cases::{self, Case};
use super::engine::{self, Account, Hold, Sums, Target};
use super::host::{SystemVec, note_dropped_count, system_vec};
use super::{ENGINE, provide_tables, with_local};
use crate::backend::live::audience::wants_cases;
use crate::backend::live::listing::Extent;
use crate::backend::live::{sys, trace};
use crate::data::snapshot::Snapshot;

#[derive(Clone)]
pub struct Handle(Target<engine::Handle>);

impl Handle {
    #[inline]
    pub fn new() -> Self {
        Self::open(None)
    }

    #[inline]
    pub fn named(name: &dyn Display) -> Self {
        Self::open(if wants_cases() { Case::find(current_case(), name) } else { None })
    }

    /// Without memory for a scope, it stands for the current one, so the totals stay right.
    #[inline(never)]
    fn open(case: Option<&'static Case>) -> Self {
        let Some(handle) = with_local(|local| local.with_target(|parent| engine::Handle::open(parent, case))) else {
            note_dropped_count();
            return Self::current();
        };
        Self(Target::Scope(handle))
    }

    #[inline(never)]
    pub fn current() -> Self {
        Self(with_local(|local| local.with_target(|target| target.map(|scope| scope.share()))))
    }

    #[inline]
    pub fn enter(&self) -> Previous {
        enter(self.target())
    }

    #[inline(never)]
    pub fn snapshot(&self) -> Snapshot {
        if matches!(self.0, Target::Totals) {
            return super::snapshot();
        }
        self.assemble(&with_local(|local| local.read(&ENGINE, self.target())))
    }

    #[inline(never)]
    pub fn take(&self) -> Snapshot {
        let taken = with_local(|local| Some(local.pause(&ENGINE)?.take(self.target())));
        let snapshot = self.assemble(&taken.unwrap_or(Sums::new()));
        if matches!(self.0, Target::Totals) {
            crate::backend::live::restart_peaks();
        }
        snapshot
    }

    #[inline]
    fn target(&self) -> Target<&Account> {
        self.0.map(|handle| &**handle)
    }

    fn assemble(&self, sums: &Sums) -> Snapshot {
        super::assemble(if matches!(self.0, Target::Totals) { Extent::Program } else { Extent::Scope }, sums)
    }
}

/// Where a thread was counting before.
pub struct Previous {
    target: Target<Hold>,
    /// The scope that it has entered since, and when, if that is a case for the trace.
    traced: Option<(engine::Handle, u64)>,
}

impl Previous {
    #[inline(never)]
    pub fn restore(&self) {
        if let Some((scope, start_ns)) = &self.traced {
            add_to_trace(scope, *start_ns);
        }
        with_local(|local| local.switch(&ENGINE, self.target.map(|hold| &**hold)));
    }
}

#[cold]
fn add_to_trace(scope: &Account, start_ns: u64) {
    let counts = || super::assemble(Extent::Case, &with_local(|local| local.read(&ENGINE, Target::Scope(scope))));
    uncounted(|| trace::case(scope.case.map_or("", |case| case.name), start_ns, counts));
}

#[inline]
pub fn leave() -> Previous {
    enter(Target::Nowhere)
}

#[inline(never)]
fn enter(target: Target<&Account>) -> Previous {
    with_local(|local| {
        let mut previous =
            Previous { target: local.with_target(|target| target.map(|scope| scope.share())), traced: None };
        if let Target::Scope(scope) = target {
            provide_tables(local);
            if trace::is_on() && scope.case.is_some_and(|case| current_case().is_none_or(|it| !ptr::eq(it, case))) {
                previous.traced = Some((scope.share(), sys::nanoseconds()));
            }
        }
        local.switch(&ENGINE, target);
        previous
    })
}

/// For the library's own work, so that an allocator's counts do not depend on the variables that are set.
pub fn uncounted(work: impl FnOnce()) {
    let previous = leave();
    work();
    previous.restore();
}

#[inline(never)]
pub fn is_in_scope() -> bool {
    with_local(|local| local.with_target(|target| matches!(target, Target::Scope(_))))
}

#[inline(never)]
pub fn current_case() -> Option<&'static Case> {
    with_local(|local| local.with_target(|target| target.case()))
}

/// Of the innermost case that this thread is in. It is empty outside any.
pub fn case_name() -> &'static str {
    current_case().map(|case| case.name).or_else(cases::process_name).unwrap_or_default()
}

/// Keeps this thread in a case until it is dropped.
pub struct InCase {
    previous: Previous,
    _scope: Handle,
}

impl InCase {
    /// `None` if no one would see it.
    #[inline]
    pub fn enter(name: &dyn Display) -> Option<Self> {
        wants_cases().then(|| {
            let scope = Handle::named(name);
            Self { previous: scope.enter(), _scope: scope }
        })
    }
}

impl Drop for InCase {
    #[inline]
    fn drop(&mut self) {
        self.previous.restore();
    }
}

/// The timers that a future holds while it is not being polled. They are around nothing that the thread does then.
pub struct Task(SystemVec<Call>);

impl Task {
    #[inline]
    pub const fn new() -> Self {
        Self(system_vec())
    }

    #[inline]
    pub fn run<T>(&mut self, poll: impl FnOnce() -> T) -> T {
        let before = self.resume();
        let result = poll();
        self.suspend(before);
        result
    }

    #[inline(never)]
    fn resume(&mut self) -> Option<(usize, u64)> {
        with_local(|local| local.calls()?.with(|calls| calls.resume(&mut self.0.drain(..)))?)
    }

    #[inline(never)]
    fn suspend(&mut self, before: Option<(usize, u64)>) {
        with_local(|local| local.calls()?.with(|calls| self.0.extend(calls.suspend(before))));
    }
}
