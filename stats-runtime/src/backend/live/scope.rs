//! Live scopes: those of `count`, with cases for names and a span in the trace for each stay.

use core::fmt::Display;
use core::panic::Location;
use core::ptr;

use super::cases;
use super::count::listing::Extent;
use super::count::{self, Muted, Scope, Stay, StayGuard, Sums};
use super::output::trace;
use super::timers::Stopwatch;
pub use super::timers::Task;
use crate::data::snapshot::Snapshot;

#[derive(Clone)]
pub struct Handle(Scope);

impl Handle {
    #[inline]
    pub fn new() -> Self {
        Self(Scope::new())
    }

    #[inline]
    #[track_caller]
    pub fn named(name: &dyn Display) -> Self {
        Self(named(name, Location::caller()))
    }

    #[inline]
    pub fn current() -> Self {
        Self(Scope::current())
    }

    #[inline]
    pub fn enter(&self) -> Previous {
        // A remark's arguments may wait for a thread pool, which may then run an unrelated job on this thread.
        let unmuted = (count::is_in_own_work() && self.0.reaches_totals()).then(Muted::lifted);
        Previous::enter(&self.0, false, unmuted)
    }

    #[inline]
    pub fn guard(&self) -> Guard {
        let traced = if trace::is_on() { start_span(&self.0) } else { None };
        Guard { stay: StayGuard::enter(&self.0), traced }
    }

    pub fn snapshot(&self) -> Snapshot {
        if self.0.is_totals() { snapshot() } else { assemble(Extent::Scope, self.0.read()) }
    }

    pub fn take(&self) -> Snapshot {
        if !self.0.is_totals() {
            return assemble(Extent::Scope, self.0.take());
        }
        let snapshot = assemble(Extent::Program, self.0.take());
        count::restart_peaks();
        snapshot
    }
}

fn named(name: &dyn Display, place: &'static Location<'static>) -> Scope {
    Scope::named(place, |parent| if cases::are_wanted() { cases::find(parent, name) } else { None })
}

/// The totals, with their cases.
pub fn snapshot() -> Snapshot {
    let _uncounted = Muted::except_gauges();
    let mut snapshot = count::assemble(Extent::Program, count::totals().unwrap_or(Sums::new()));
    snapshot.coverage.has_dropped_cases = cases::have_overflowed();
    snapshot.cases = cases::all(&snapshot, &[]).collect();
    snapshot
}

fn assemble(extent: Extent, sums: Sums) -> Snapshot {
    let _uncounted = Muted::except_gauges();
    count::assemble(extent, sums)
}

/// Where a thread was counting before.
pub struct Previous {
    stay: Stay,
    /// The scope that it has entered since, if that is a case for the trace.
    traced: Option<(Scope, Stopwatch)>,
    _unmuted: Option<Muted>,
}

impl Previous {
    #[inline]
    fn enter(scope: &Scope, is_same_job: bool, unmuted: Option<Muted>) -> Self {
        let traced = if trace::is_on() { start_span(scope) } else { None };
        Self { stay: scope.enter(is_same_job), traced, _unmuted: unmuted }
    }

    #[inline]
    pub fn restore(&self) {
        self.stay.end();
        if let Some((scope, stopwatch)) = &self.traced {
            end_span(scope, stopwatch);
        }
    }
}

/// As [`Previous`], for a stay that the program may end out of order.
pub struct Guard {
    stay: StayGuard,
    traced: Option<(Scope, Stopwatch)>,
}

impl Guard {
    #[inline]
    pub fn end(&self) {
        self.stay.end();
        if let Some((scope, stopwatch)) = &self.traced {
            end_span(scope, stopwatch);
        }
    }
}

#[cold]
fn start_span(scope: &Scope) -> Option<(Scope, Stopwatch)> {
    let case = scope.case().filter(|case| count::current_case().is_none_or(|current| !ptr::eq(current, *case)))?;
    Some((scope.clone(), Stopwatch::start_stay(case)))
}

#[cold]
fn end_span(scope: &Scope, stopwatch: &Stopwatch) {
    let name = scope.case().map_or("", |case| case.name);
    trace::stay(name, &stopwatch.stop().1, || count::assemble(Extent::Case, scope.read()));
}

#[inline]
pub fn leave() -> Previous {
    Previous { stay: Scope::nowhere().enter(true), traced: None, _unmuted: None }
}

/// Of the innermost case that this thread is in. It is empty outside any.
pub fn case_name() -> &'static str {
    count::current_case().map(|case| case.name).or_else(cases::process_name).unwrap_or_default()
}

/// Keeps this thread in a case until it is dropped.
pub struct InCase {
    previous: Previous,
    _scope: Scope,
}

impl InCase {
    /// `None` if no one would see it.
    #[inline]
    #[track_caller]
    pub fn enter(name: &dyn Display) -> Option<Self> {
        let place = Location::caller();
        cases::are_wanted().then(|| {
            let scope = named(name, place);
            Self { previous: Previous::enter(&scope, true, None), _scope: scope }
        })
    }
}

impl Drop for InCase {
    #[inline]
    fn drop(&mut self) {
        self.previous.restore();
    }
}
