//! The engine with `std`: binds [`tables`] to this process's statics, thread-locals and life cycle.

mod decrement;
mod estates;
mod host;
pub mod scope;
mod stopwatch;
mod tables;
mod update;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize};

use super::atomic::AtomicU64;
use super::listing::{Extent, Listing};
use super::sys::{self, Lock, Rank};
use super::{Site, registry};
use crate::backend::blueprint::Blueprint;
use crate::backend::storage::Reading;
use crate::data::value::Value;
use host::WINDOW;
pub use stopwatch::Stopwatch;
pub use tables::Place as Words;
use tables::{Engine, Entry, Ledger, Local, Page, Sums, Target};
pub use update::row;

static ENGINE: Engine<Site> = Engine {
    ledger: Lock::new(Rank::Ledger, Ledger::new()),
    newcomers: AtomicPtr::new(core::ptr::null_mut()),
    placed: AtomicUsize::new(0),
    owners: Page(AtomicPtr::new(core::ptr::null_mut())),
};

/// Only a first touch writes here, so it takes address space but next to no memory.
static NO_SLOTS: [AtomicU64; WINDOW] = [const { AtomicU64::new(0) }; WINDOW];

/// One for each `Extent`.
static LISTING: Lock<[Option<Arc<Listing>>; 2]> = Lock::new(Rank::Listing, [None, None]);

std::thread_local! {
    // Constant and without a destructor, so it needs no check on access and works all through a thread's life.
    #[allow(unsafe_code)]
    // SAFETY: `NO_SLOTS` has `WINDOW` zeros, lasts for ever, and has no other use.
    static LOCAL: Local = const { unsafe { Local::new((&raw const NO_SLOTS).cast()) } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __stats_words {
    ($kind:ty) => {
        $crate::__private::Words::unplaced(&<$kind as $crate::__private::Declare>::BLUEPRINT)
    };
}

impl Words {
    pub const fn unplaced<K>(blueprint: &Blueprint<K>) -> Self {
        Self { hot: AtomicU32::new(Self::parking(blueprint.shape.extremes)), first: const { AtomicUsize::new(0) } }
    }
}

/// The entries of one site.
struct Entries<E> {
    first: usize,
    entries: E,
}

impl<E: AsRef<[Entry]>> Reading for Entries<E> {
    fn each(&self, visit: &mut dyn FnMut(usize, u128)) {
        for entry in self.entries.as_ref().iter().filter(|entry| entry.value > 0) {
            visit(entry.slot - self.first, entry.value.unsigned_abs());
        }
    }
}

pub fn read(site: &Site) -> impl Reading + use<> {
    let first = site.words.first();
    let entries = first.and_then(|first| Some(ENGINE.lock()?.read_slots(first..first + site.shape.width)));
    Entries { first: first.unwrap_or(0), entries: entries.unwrap_or(Sums::new()) }
}

/// False if the lock is out of this thread's reach, so that `totals` would give nothing.
pub fn is_readable() -> bool {
    ENGINE.lock().is_some()
}

pub fn totals() -> Vec<(&'static Site, Value)> {
    values(ENGINE.lock().map(|ledger| ledger.read(Target::Totals)))
}

fn values(sums: Option<Sums>) -> Vec<(&'static Site, Value)> {
    let entries = sums.as_ref().map_or(&[][..], Sums::as_ref);
    let owner = |entry: &Entry| ENGINE.owner(entry.slot);
    let rows = entries.chunk_by(|a, b| owner(a).map(core::ptr::from_ref) == owner(b).map(core::ptr::from_ref));
    rows.filter_map(|entries| {
        let site = owner(&entries[0])?;
        Some((site, site.value(&Entries { first: site.words.first()?, entries })))
    })
    .collect()
}

pub fn reset() {
    ENGINE.lock().map(|mut ledger| ledger.take(Target::Totals));
}

pub fn cached_listing(
    extent: Extent,
    is_current: impl Fn(&Listing) -> bool,
    make: impl Fn() -> Listing,
) -> Arc<Listing> {
    let cached = LISTING.lock().and_then(|cached| cached[extent as usize].clone());
    cached.filter(|listing| is_current(listing)).unwrap_or_else(|| {
        let listing = Arc::new(make());
        // Dropped after the lock is released.
        let _stale = LISTING.lock().and_then(|mut cached| cached[extent as usize].replace(Arc::clone(&listing)));
        listing
    })
}

/// Comes before anything that would make this thread a table for `target`.
#[inline]
fn prepare(local: &Local, target: Target) {
    if local.lacks_table(target) {
        provide_table(local, target);
    }
}

#[cold]
fn provide_table(local: &Local, target: Target) {
    // A signal handler that counted meanwhile would make a second table.
    sys::uninterrupted(|| {
        if let (Some(tables), [None, None]) = (estates::recorded(local), local.tables()) {
            local.inherit(tables);
        }
        local.make_table(&ENGINE, target);
        estates::record(local);
    });
}

/// Installs the hooks for `fork` and for the end of a thread.
pub fn start() {
    static STARTED: AtomicBool = AtomicBool::new(false);
    if super::is_first_time(&STARTED) {
        #[cfg(unix)]
        sys::start();
        sys::at_fork(before_fork, after_fork, in_child);
    }
}

extern "C" fn before_fork() {
    LISTING.hold_for_fork();
    ENGINE.ledger.hold_for_fork();
}

extern "C" fn after_fork() {
    ENGINE.ledger.release_after_fork();
    LISTING.release_after_fork();
}

/// The parent reports what was counted before the fork, so the child must not.
extern "C" fn in_child() {
    after_fork();
    LOCAL.with(|local| {
        local.restart_alone(&ENGINE);
        estates::forget_others(local);
    });
    reset();
    registry::sites().for_each(|site| site.level.clear());
}

fn end_thread() {
    LOCAL.with(|local| {
        local.end(&ENGINE);
        estates::forget(local);
    });
}
