//! Live remarks.
//!
//! Each `remark!` is a [`CallSite`] that caches who wants it, so one that nobody wants costs a load and a branch.
//! Whenever that could change, every call site that has run is marked stale.

mod capture;
mod sink;

use alloc::borrow::Cow;
use alloc::sync::Arc;
use core::any::Any;
use core::panic::Location;
use core::ptr;
use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering::Relaxed;
use std::path::Path;

pub use self::capture::capture;
use super::writer::router::{CAPTURE, FILE, PRINT, ROUTES_BY_KIND, Router, SINK, STALE};
use super::writer::{self, RemarkFilter};
use crate::backend::live::count::Muted;
use crate::backend::live::sys::{self, image};
use crate::data::remark::draft::Draft;
use crate::data::remark::{Remark, RemarkKind, Sink};
use crate::format::Yaml;

/// Not a route: it marks a call site that has never run, and so is not in the router's list.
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
        // A call site in a plugin may be unloaded, so the router cannot list it. It caches nothing, and asks each time.
        if !image::has(self) {
            return routes_now(self.kind, self.pass);
        }
        let refresh = |router: &mut Router| {
            let routes = router.routes(self.kind, Some(self.pass));
            if self.routes.swap(routes, Relaxed) == NEVER_RUN {
                router.call_sites.push(&self.routes);
            }
            routes
        };
        with_router(refresh).unwrap_or(0)
    }

    /// Mutes the thread while the remark's arguments are evaluated. That happens only if the remark is wanted, so it
    /// must not change any count.
    #[inline]
    pub fn mute(&self) -> impl Sized + use<> {
        Muted::new()
    }

    #[cold]
    pub fn emit(&'static self, draft: &Draft<'_>) {
        let _muted = Muted::new();
        // All formatting is done outside the lock: it is the slow part, and it runs the user's code.
        let routes = self.routes();
        let remark = Remark::new(self.kind, self.pass, draft, lasting);
        let line = (routes & PRINT != 0).then(|| alloc::format!("{remark}\n"));
        let record = (routes & FILE != 0).then(|| alloc::format!("{}", Yaml(&remark)));
        let sink = (routes & !CAPTURE != 0).then(writer::lock).flatten().and_then(|mut writer| {
            sys::keeping_errno(|| writer.router.stream.write(line.as_deref(), record.as_deref()));
            writer.router.sink().filter(|_| routes & SINK != 0)
        });
        // The capture and the sink are the program's. It will free what they allocate where that counts, so allocating
        // must count too.
        let _lifted = Muted::lifted();
        // The capture comes first, so that it has this remark before any that the sink makes, and even if the sink
        // panics.
        capture::offer(&remark);
        if let Some(sink) = sink {
            sink::deliver(&*sink, &remark);
        }
    }
}

#[inline]
pub fn is_wanted(kind: RemarkKind, pass: &str) -> bool {
    reaches_anyone(routes_now(kind, pass))
}

#[inline]
fn routes_now(kind: RemarkKind, pass: &str) -> u8 {
    match ROUTES_BY_KIND[kind as usize].load(Relaxed) {
        0 => 0,
        _ => with_router(|router| router.routes(kind, Some(pass))).unwrap_or(0),
    }
}

/// A remark may outlive the plugin that made it.
fn lasting(text: &'static str) -> Cow<'static, str> {
    if image::has(text.as_ptr()) { Cow::Borrowed(text) } else { Cow::Owned(text.into()) }
}

#[inline]
fn reaches_anyone(routes: u8) -> bool {
    routes & (PRINT | FILE) != 0
        || routes & SINK != 0 && !sink::is_running()
        || routes & CAPTURE != 0 && capture::is_capturing()
}

pub fn print(filter: &str) {
    configure(|router| router.printed = Some(RemarkFilter::parse("the remarks filter", filter)));
}

pub fn to_file(path: &Path) {
    configure(|router| router.stream.set_file(path));
}

pub fn to_dir(path: &Path) {
    configure(|router| router.stream.set_dir(path));
}

#[track_caller]
pub fn to_sink<S: Sink>(filter: &str, sink: S) {
    // A plugin that has any of these must stay loaded: the caller, the table of methods that is compiled with this
    // function, the sink's code, and the function that the sink points to.
    let target = (&sink as &dyn Any).downcast_ref::<fn(&Remark)>().map(|function| *function as *const ());
    let caller = ptr::from_ref(Location::caller()).cast();
    for address in [caller, to_sink::<S> as *const (), S::emit as *const ()].into_iter().chain(target) {
        image::keep_loaded(address);
    }
    let sink: Arc<dyn Sink> = Arc::new(sink);
    // The old sink is dropped after the lock is released.
    configure(|router| {
        router.sink.replace((RemarkFilter::parse("the sink's filter", filter), sink)).map(|(_, old)| old)
    });
}

pub fn flush() {
    with_router(|router| router.stream.flush());
}

fn configure<T>(change: impl FnOnce(&mut Router) -> T) -> Option<T> {
    with_router(|router| {
        let result = change(router);
        router.invalidate();
        result
    })
}

fn with_router<T>(access: impl FnOnce(&mut Router) -> T) -> Option<T> {
    let _muted = Muted::new();
    writer::lock().map(|mut writer| access(&mut writer.router))
}
