//! Decides which transformations are made during a bisection. An *attempt* is one call of `allow`, or of a rewrite.
//!
//! The setting, `RUST_STATS_ALLOW`, is a list of [`AllowRule`]s. An attempt is decided by the last rule that matches
//! its key and case. Each rule numbers the attempts that it decides, and allows those in its ranges. Within one case,
//! the numbers do not depend on other threads or processes.
//!
//! The setting is parsed at the first attempt, so a program that makes none does not link the parser.

mod rule;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::ptr;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

use self::rule::{AllowRule, AttemptOrigin, PROCESS};
use super::cases::{self, Viewer};
use super::count::{self, Site};
use super::sys;
use crate::format::exchange::{AttemptCount, LoggedAttempt, process_name};

static IS_ON: AtomicBool = AtomicBool::new(false);

#[inline(always)]
pub fn is_on() -> bool {
    crate::backend::on::ENABLED && IS_ON.load(Relaxed)
}

pub struct Judge {
    unparsed: Option<String>,
    rules: Vec<AllowRule>,
    /// Finds a rule that had no effect. It is set at the first attempt, unless parsing has warned already. It is a
    /// pointer so that the exit hook does not link the parser.
    find_idle_rule: Option<fn(&Self) -> Option<String>>,
    /// By the addresses of the case and of the statistic, and a hash of the key if that is keyed.
    series: BTreeMap<[usize; 3], Series>,
}

/// The attempts of one counter in one case.
struct Series {
    origin: AttemptOrigin,
    /// The index of the rule that decides them.
    rule: Option<usize>,
    count: u64,
    /// The thread that made the latest attempt.
    thread: usize,
}

/// The answer to an attempt, and what a journal should say of it.
pub struct Decision {
    pub is_allowed: bool,
    /// At the process's first attempt, the hashed words of its folder and command line.
    pub words: Option<Vec<u32>>,
    pub count: Option<AttemptCount>,
    /// Set if this is the last attempt that its rule allows. The caller fills in the place and the description.
    pub last: Option<LoggedAttempt>,
}

impl Judge {
    pub const fn new() -> Self {
        Self { unparsed: None, rules: Vec::new(), find_idle_rule: None, series: BTreeMap::new() }
    }

    pub fn set(&mut self, setting: &str) {
        if crate::backend::on::ENABLED {
            self.unparsed = Some(setting.into());
            cases::set_viewer(Viewer::Bisection, true);
            IS_ON.store(true, Relaxed);
            count::open_rewrites_by_call();
        }
    }

    pub fn decide(&mut self, site: &Site, key: Option<&str>, has_journal: bool) -> Decision {
        if let Some(setting) = self.unparsed.take() {
            // Under `cargo stats`, unknown keys get no warning: every program of a build has the same setting, and
            // their keys differ.
            let (rules, is_sound) = rule::parse(&setting, !has_journal);
            *self = Self { rules, find_idle_rule: is_sound.then_some(Self::idle_rule), ..Self::new() };
        }
        let case = count::current_case();
        let thread = sys::thread_name();
        let addresses = [
            case.map_or(0, |case| ptr::from_ref(case).addr()),
            ptr::from_ref(site).addr(),
            key.map_or(0, |key| count::hash(0, key.as_bytes())),
        ];
        let words = (has_journal && self.series.is_empty()).then(|| PROCESS.words.clone());
        let series = self.series.entry(addresses).or_insert_with(|| {
            let origin = AttemptOrigin::new(site, key, case);
            Series { rule: self.rules.iter().rposition(|rule| rule.fits(&origin)), origin, count: 0, thread }
        });
        series.count += 1;
        // The search needs only an upper bound on the count, so the journal gets a line at each power of two, and when
        // the thread changes.
        let is_news = series.count.is_power_of_two() | (core::mem::replace(&mut series.thread, thread) != thread);
        let count = (has_journal && is_news).then(|| AttemptCount {
            key: series.origin.key.clone(),
            case: series.origin.case.clone(),
            command: process_name(&PROCESS.words, 0),
            process: sys::process_id(),
            thread: thread as u64,
            count: series.count,
        });
        let (is_allowed, is_last) = series.rule.map_or((true, false), |index| self.rules[index].next());
        Decision {
            is_allowed,
            words,
            count,
            last: (has_journal && is_last).then(|| self.last(&self.series[&addresses])),
        }
    }

    /// At exit, warns if a part of the setting had no effect.
    pub fn finish(&self) {
        let unasked =
            self.unparsed.as_ref().map(|_| "no counter called `allow` in this run, so nothing was turned off".into());
        if let Some(fault) = unasked.or_else(|| self.find_idle_rule?(self)) {
            sys::warn(format_args!("RUST_STATS_ALLOW: {fault}"));
        }
    }

    fn idle_rule(&self) -> Option<String> {
        self.rules.iter().find_map(|rule| rule.why_idle(self.series.values().map(|series| &series.origin)))
    }

    fn last(&self, Series { origin, rule, .. }: &Series) -> LoggedAttempt {
        // Two statics may share a key.
        let mut counts = BTreeMap::new();
        for series in self.series.values().filter(|series| series.rule == *rule) {
            *counts.entry(series.origin.key.clone()).or_default() += series.count;
        }
        let [key, case, title, process] = [&origin.key, &origin.case, &origin.title, &PROCESS.line].map(String::clone);
        LoggedAttempt { key, case, title, process, counts, place: String::new(), description: String::new() }
    }
}
