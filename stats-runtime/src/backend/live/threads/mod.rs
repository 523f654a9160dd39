//! Counting with `std`: binds the [`engine`] to this process's statics, threads and forks.

#[macro_use]
mod cpu;

pub mod attempts;
mod calls;
pub mod cases;
mod engine;
mod host;
pub mod scope;
mod stopwatch;
mod update;

use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

pub use self::engine::Slots;
use self::engine::{Engine, Entry, Ledger, Local, Numbering, Sums, Target};
use self::host::Window;
pub use self::host::has_dropped_a_count;
pub use self::stopwatch::Stopwatch;
pub use self::update::{attempt, row};
use super::atomic::AtomicU64;
use super::listing::{Extent, Listing};
use super::sys::{self, Lock, Rank};
use super::{Site, registry};
use crate::backend::blueprint::Blueprint;
use crate::backend::storage::Reading;
use crate::data::snapshot::Snapshot;

static ENGINE: Engine = Engine {
    numbering: Numbering(AtomicU64::new(0)),
    ledger: Lock::new(Rank::Ledger, Ledger::new()),
    newcomers: AtomicPtr::new(core::ptr::null_mut()),
};

std::thread_local! {
    static LOCAL: Local = const { Local::new(Window) };
}

/// As `LOCAL.with`, which the compiler does not inline once `work` is large.
#[inline(always)]
#[allow(unsafe_code)]
fn with_local<T>(work: impl FnOnce(&Local) -> T) -> T {
    // SAFETY: it has no destructor, so it lasts as long as this thread.
    work(unsafe { &*LOCAL.with(core::ptr::from_ref) })
}

#[doc(hidden)]
#[macro_export]
macro_rules! __stats_slots {
    ($kind:ty) => {
        $crate::__private::Slots::parked(&<$kind as $crate::__private::Declare>::BLUEPRINT)
    };
}

impl Slots {
    pub const fn parked<K>(blueprint: &Blueprint<K>) -> Self {
        Self { hot: AtomicU32::new(Self::parking(blueprint.shape.extremes)), first: const { AtomicU32::new(0) } }
    }
}

/// Returns the first.
pub fn assign_slots(site: &Site) -> usize {
    let first = ENGINE.numbering.assign(&site.slots, site.shape.width);
    attempts::watch(site);
    first
}

/// The entries of one site.
struct Entries<E> {
    first: usize,
    entries: E,
}

impl<E: core::ops::Deref<Target = [Entry]>> Reading for Entries<E> {
    fn each(&self, visit: &mut dyn FnMut(usize, u128)) {
        for entry in self.entries.iter().filter(|entry| entry.value > 0) {
            visit(entry.slot - self.first, entry.value.unsigned_abs());
        }
    }
}

#[inline(never)]
pub fn read(site: &Site) -> impl Reading + use<> {
    let first = site.slots.first();
    let read = |first| with_local(|local| Some(local.pause(&ENGINE)?.read_slots(first..first + site.shape.width)));
    Entries { first: first.unwrap_or(0), entries: first.and_then(read).unwrap_or(Sums::new()) }
}

/// False if a lock is out of this thread's reach, so that a snapshot would have only zeros.
pub fn is_readable() -> bool {
    with_local(|local| local.pause(&ENGINE).is_some())
}

/// Whether a reader would have to wait for this thread.
#[cfg(unix)]
pub fn is_busy() -> bool {
    with_local(Local::is_busy)
}

pub fn snapshot() -> Snapshot {
    let mut snapshot = totals();
    snapshot.cases = cases::all(&snapshot).collect();
    snapshot
}

/// A snapshot without its cases.
#[inline(never)]
pub fn totals() -> Snapshot {
    assemble(Extent::Program, &with_local(|local| local.read(&ENGINE, Target::Totals)))
}

fn assemble(extent: Extent, entries: &[Entry]) -> Snapshot {
    /// For a thread that has given a static its slots, and is about to list it.
    const MOST_WAITS: u32 = 1000;
    for waits in 0.. {
        let (listing, mut rest) = (Listing::current(extent), entries);
        let mut values = alloc::vec::Vec::with_capacity(entries.len().min(16));
        while let Some(entry) = rest.first() {
            match listing.owner(entry.slot).and_then(|(site, position)| Some((site, position, site.slots.first()?))) {
                Some((site, position, first)) => {
                    let (own, others) =
                        rest.split_at(rest.iter().take_while(|it| it.slot < first + site.shape.width).count());
                    values.push((position, site.value(&Entries { first, entries: own })));
                    rest = others;
                }
                None if waits < MOST_WAITS && host::keep_waiting(waits) => break,
                None => {
                    host::note_dropped_count();
                    rest = &rest[1..];
                }
            }
        }
        if rest.is_empty() {
            return listing.snapshot(extent, values);
        }
    }
    Snapshot::default()
}

#[inline(never)]
pub fn reset() {
    with_local(|local| local.pause(&ENGINE).map(|mut paused| paused.take(Target::Totals)));
}

#[inline]
fn provide_tables(local: &Local) {
    #[cold]
    fn find(local: &Local) {
        // A signal handler that counted meanwhile would make a second pair.
        sys::keeping_errno(|| {
            sys::uninterrupted(|| {
                start();
                sys::at_thread_end(|| with_local(|local| local.end(&ENGINE, sys::thread_name())));
                if local.lacks_tables() {
                    local.find_tables(&ENGINE, sys::thread_name());
                }
            });
        });
    }
    if local.lacks_tables() {
        find(local);
    }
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
    // A fork in a signal handler may have interrupted this thread's own drain.
    if !with_local(Local::is_busy) {
        ENGINE.ledger.hold_for_fork_if(|ledger| {
            ENGINE.admit_newcomers(ledger);
            ledger.pause()
        });
    }
}

extern "C" fn after_fork() {
    if let Some(mut ledger) = ENGINE.ledger.release_after_fork() {
        #[allow(unsafe_code)]
        // SAFETY: the lock was held only if the pause succeeded.
        unsafe {
            ledger.resume();
        }
    }
}

/// The parent reports what was counted before the fork, so the child must not.
extern "C" fn in_child() {
    after_fork();
    with_local(|local| local.restart_alone(&ENGINE));
    registry::sites().for_each(|site| site.level.clear());
}
