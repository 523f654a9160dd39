//! Live remarks.
//!
//! Each `remark!` is a [`CallSite`] that caches who wants it, so one that nobody wants costs a load and a branch.
//! Whenever that could change, every call site that has run is marked stale.

mod capture;
mod filter;
mod router;
mod sink;
mod stream;

use alloc::sync::Arc;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU8};
use std::path::Path;

use super::audience::{self, Viewer};
use super::fork::ForkHooks;
pub use super::scope::{InCase, case_name};
use super::sys::{self, Guard, Lock, Rank};
use crate::data::remark::Remark;
use crate::data::remark::RemarkKind;
use crate::data::remark::Sink;
use crate::data::remark::draft::Draft;
use crate::format::Yaml;
pub use capture::capture;
use filter::Filter;
use router::{CAPTURE, FILE, PRINT, Router, SINK};

static ROUTER: Lock<Router> = Lock::new(Rank::Remarks, Router::new());
static FORK_HOOKS: ForkHooks = ForkHooks::new(before_fork, in_parent, in_child);

/// For each kind, the routes that want it from any pass.
static ROUTES_BY_KIND: [AtomicU8; 3] = [const { AtomicU8::new(STALE) }; 3];

/// In place of a set of routes.
const STALE: u8 = 1 << 6;
const NEVER_RUN: u8 = 1 << 7;

pub struct CallSite {
    routes: AtomicU8,
    kind: RemarkKind,
    pass: &'static str,
}

impl CallSite {
    pub const fn new(kind: RemarkKind, pass: &'static str) -> Self {
        Self { routes: AtomicU8::new(NEVER_RUN), kind, pass }
    }

    #[inline]
    pub fn is_wanted(&'static self) -> bool {
        self.routes.load(Relaxed) != 0 && self.is_wanted_here()
    }

    #[cold]
    fn is_wanted_here(&'static self) -> bool {
        reaches_anyone(self.routes())
    }

    fn routes(&'static self) -> u8 {
        let routes = self.routes.load(Relaxed);
        if routes & (STALE | NEVER_RUN) == 0 {
            return routes;
        }
        let Some(mut router) = router() else { return 0 };
        let routes = router.routes(self.kind, Some(self.pass));
        if self.routes.swap(routes, Relaxed) == NEVER_RUN {
            router.call_sites.push(self);
        }
        routes
    }

    #[cold]
    pub fn emit(&'static self, draft: &Draft<'_>) {
        // All formatting is done outside the lock: it is the slow part, and it runs the user's code.
        let (routes, remark) = (self.routes(), Remark::new(self.kind, self.pass, draft));
        let line = (routes & PRINT != 0).then(|| alloc::format!("{remark}\n"));
        let record = (routes & FILE != 0).then(|| alloc::format!("{}", Yaml(&remark)));
        let sink = (routes & !CAPTURE != 0).then(router).flatten().and_then(|mut router| {
            router.stream.write(line.as_deref(), record.as_deref());
            router.sink().filter(|_| routes & SINK != 0)
        });
        // First, so that it comes before any remark that the sink makes, and outlives a panic there.
        capture::offer(&remark);
        if let Some(sink) = sink {
            sink::deliver(&*sink, &remark);
        }
    }
}

#[inline]
pub fn is_wanted(kind: RemarkKind, pass: &str) -> bool {
    ROUTES_BY_KIND[kind as usize].load(Relaxed) != 0
        && router().is_some_and(|router| reaches_anyone(router.routes(kind, Some(pass))))
}

fn reaches_anyone(routes: u8) -> bool {
    routes & (PRINT | FILE) != 0
        || routes & SINK != 0 && !sink::is_running()
        || routes & CAPTURE != 0 && capture::is_capturing()
}

pub fn print(filter: &str) {
    configure(|router| router.printed = Some(Filter::parse("the remarks filter", filter)));
}

pub fn to_file(path: &Path) {
    configure(|router| router.stream.set_file(path));
}

pub fn to_dir(path: &Path) {
    configure(|router| router.stream.set_dir(path));
}

pub fn to_sink(filter: &str, sink: impl Sink) {
    let sink: (_, Arc<dyn Sink>) = (Filter::parse("the sink's filter", filter), Arc::new(sink));
    // The old sink is dropped after the lock is released.
    configure(|router| router.sink.replace(sink));
}

pub fn flush() {
    if let Some(mut router) = router() {
        router.stream.flush();
    }
}

/// Reads the environment, before `main` where it can, while a relative path still means what the user meant.
pub fn start() {
    super::scope::uncounted(|| drop(lock_router()));
}

fn router() -> Option<Guard<'static, Router>> {
    FORK_HOOKS.renew();
    lock_router()
}

fn lock_router() -> Option<Guard<'static, Router>> {
    static HOOKED: AtomicBool = AtomicBool::new(false);
    if super::is_first_time(&HOOKED) {
        FORK_HOOKS.install();
        sys::at_exit(at_exit);
    }
    let mut router = ROUTER.lock()?;
    if router.read_environment() {
        invalidate(&router);
    }
    Some(router)
}

fn configure<T>(change: impl FnOnce(&mut Router) -> T) -> Option<T> {
    let mut router = router()?;
    let result = change(&mut router);
    invalidate(&router);
    Some(result)
}

fn invalidate(router: &Router) {
    router.call_sites.iter().for_each(|call_site| call_site.routes.store(STALE, Relaxed));
    for kind in [RemarkKind::Passed, RemarkKind::Missed, RemarkKind::Analysis] {
        ROUTES_BY_KIND[kind as usize].store(router.routes(kind, None), Relaxed);
    }
    audience::set(Viewer::Remarks, ROUTES_BY_KIND.iter().any(|routes| routes.load(Relaxed) != 0));
}

extern "C" fn at_exit() {
    // Unwinding out of here would abort, and so change the exit status.
    let _ = std::panic::catch_unwind(|| lock_router().map(|mut router| router.stream.stop_buffering()));
}

extern "C" fn before_fork() {
    ROUTER.hold_for_fork();
}

extern "C" fn in_parent() {
    ROUTER.release_after_fork();
}

/// What is in the buffer is the parent's to write.
extern "C" fn in_child() {
    ROUTER.release_after_fork();
    if let Some(mut router) = ROUTER.lock() {
        router.stream.discard();
    }
}
