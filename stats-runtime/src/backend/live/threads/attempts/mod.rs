//! Decides which transformations are made during a bisection. An *attempt* is one call of `Counter::allow`.
//!
//! The setting is a list of [`Rule`]s. The last that fits an attempt's key and case decides it, and numbers the
//! attempts that it decides. A number within a case stays the same whatever other threads and processes do.
//!
//! It is parsed at the first attempt, so a program that makes none does not link any of this.

mod journal;
mod rule;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::panic::{AssertUnwindSafe, Location};
use core::ptr;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

use self::journal::Journal;
use self::rule::{Origin, Rule};
use super::engine::Slots;
use super::scope::current_case;
use crate::backend::live::audience::{self, Viewer};
use crate::backend::live::fork::ForkHooks;
use crate::backend::live::sys::{self, Lock, Rank};
use crate::backend::live::{Site, registry};

static IS_SET: AtomicBool = AtomicBool::new(false);
static JUDGE: Lock<Judge> =
    Lock::new(Rank::Attempts, Judge { unparsed: None, rules: Vec::new(), series: BTreeMap::new(), journal: None });
static FORK_HOOKS: ForkHooks = ForkHooks::new(before_fork, after_fork, after_fork);

struct Judge {
    unparsed: Option<String>,
    rules: Vec<Rule>,
    /// By the addresses of the case and of the counter.
    series: BTreeMap<[usize; 2], Series>,
    journal: Option<Journal>,
}

/// The attempts of one counter in one case.
struct Series {
    origin: Origin,
    /// The index of the rule that decides them.
    rule: Option<usize>,
    count: u64,
    /// That of the latest attempt.
    thread: usize,
}

pub fn set(setting: &str) {
    if let Some(mut judge) = JUDGE.lock().filter(|_| crate::backend::on::ENABLED) {
        judge.unparsed = Some(setting.into());
        audience::set(Viewer::Bisection, true);
        IS_SET.store(true, Relaxed);
        registry::sites().for_each(watch);
    }
}

/// During a bisection, sends a counter's updates down the cold path.
pub fn watch(site: &Site) {
    if IS_SET.load(Relaxed) && (site.shape.width, site.shape.extremes) == (1, 0) {
        site.slots.hot.store(Slots::parking(0), Relaxed);
    }
}

/// Whether the transformation is allowed.
pub fn judge(site: &Site, place: &Location<'_>, describe: &mut dyn FnMut() -> Option<String>) -> bool {
    if !IS_SET.load(Relaxed) {
        return true;
    }
    FORK_HOOKS.renew();
    let Some((is_allowed, last)) = JUDGE.lock().map(|mut judge| judge.decide(site)) else { return true };
    if let Some(last) = last {
        // The user's code runs outside the lock, and must not unwind into the hot path's assembly.
        let description = std::panic::catch_unwind(AssertUnwindSafe(describe)).unwrap_or_default();
        JUDGE.lock().inspect(|judge| judge.journal.iter().for_each(|it| it.last(&last, place, description.as_deref())));
    }
    is_allowed
}

impl Judge {
    /// If the journal wants to know more of this attempt, also returns the start of its line.
    fn decide(&mut self, site: &Site) -> (bool, Option<String>) {
        if let Some(setting) = self.unparsed.take() {
            let journal = Journal::open();
            // A bisection gives one setting to every program of a build, whose keys differ.
            let rules = rule::parse(&setting, journal.is_none());
            *self = Self { unparsed: None, rules, series: BTreeMap::new(), journal };
        }
        let (case, thread) = (current_case(), sys::thread_name());
        let addresses = [case.map_or(0, |case| ptr::from_ref(case).addr()), ptr::from_ref(site).addr()];
        let series = self.series.entry(addresses).or_insert_with(|| {
            let origin = Origin::new(site, case);
            Series { rule: self.rules.iter().rposition(|rule| rule.fits(&origin)), origin, count: 0, thread }
        });
        series.count += 1;
        // Powers of two bound the count well enough, in few writes.
        if series.count.is_power_of_two() | (core::mem::replace(&mut series.thread, thread) != thread) {
            self.journal.iter().for_each(|journal| journal.count(&series.origin, series.count));
        }
        let Some(index) = series.rule else { return (true, None) };
        let (is_allowed, is_last) = self.rules[index].next();
        let last = self.journal.as_ref().filter(|_| is_last).map(|_| {
            let decided = self.series.values().filter(|series| series.rule == Some(index));
            journal::start_of_last(&self.series[&addresses].origin, decided.map(|it| (&*it.origin.key, it.count)))
        });
        (is_allowed, last)
    }
}

extern "C" fn before_fork() {
    JUDGE.hold_for_fork();
}

extern "C" fn after_fork() {
    JUDGE.release_after_fork();
}
