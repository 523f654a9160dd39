//! The hooks that run around a fork.
//!
//! glibc drops an image's hooks when that image's destructors run, even while another thread is between the two halves
//! of one. The locks that the first half took would then never be released. So an executable's hooks are never dropped,
//! and a shared library waits for such a thread before its own are.

use core::cell::Cell;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::OnceLock;

#[derive(Clone, Copy)]
struct Hooks {
    before: fn(),
    in_parent: fn(),
    in_child: fn(),
}

/// What the C library calls for one hook.
type Caller = Option<unsafe extern "C" fn()>;

/// Those of the engine, and two sets of the writer's.
static HOOKS: [OnceLock<Hooks>; 3] = [const { OnceLock::new() }; 3];
/// The library may be unloading, so its hooks do nothing any more.
static IS_RETIRED: AtomicBool = AtomicBool::new(false);
/// How many hooks are between their two halves, on all threads.
static PENDING: AtomicUsize = AtomicUsize::new(0);

std::thread_local! {
    /// How many of those are this thread's, for each of `HOOKS`.
    static OWN_PENDING: Cell<[u8; 3]> = const { Cell::new([0; 3]) };
}

/// The newest `before` runs first, and the oldest of the other two.
pub fn at_fork(before: fn(), in_parent: fn(), in_child: fn()) {
    let callers = [callers::<0>(), callers::<1>(), callers::<2>()];
    let place = HOOKS.iter().position(|place| place.set(Hooks { before, in_parent, in_child }).is_ok());
    // After the destructors, the C library would keep a new hook beyond the unloading.
    if let Some(place) = place.filter(|_| !IS_RETIRED.load(SeqCst)) {
        register(callers[place]);
    }
}

/// Runs before the C library drops the hooks of a shared library.
#[cfg(target_os = "linux")]
pub extern "C" fn retire() {
    /// A few seconds. A fork may be waiting for a lock that this very thread holds.
    const MOST_WAITS: u32 = 40_000;
    if !crate::backend::live::sys::image::is_the_executable() {
        IS_RETIRED.store(true, SeqCst);
        crate::backend::live::sys::wait_for(MOST_WAITS, || (PENDING.load(SeqCst) == 0).then_some(()));
        // glibc 2.36 aborts a fork if its list of hooks shrinks by more than one meanwhile. Empty hooks prevent that.
        #[cfg(all(target_env = "gnu", not(miri)))]
        for _ in HOOKS.iter().skip(1).filter_map(OnceLock::get) {
            register_for_good([None; 3]);
        }
    }
}

fn callers<const PLACE: usize>() -> [Caller; 3] {
    extern "C" fn before<const PLACE: usize>() {
        begin(PLACE);
    }
    extern "C" fn in_parent<const PLACE: usize>() {
        end(PLACE, |hooks| hooks.in_parent);
    }
    extern "C" fn in_child<const PLACE: usize>() {
        // The other threads are gone, and so are their forks.
        PENDING.store(OWN_PENDING.get().into_iter().map(usize::from).sum(), SeqCst);
        end(PLACE, |hooks| hooks.in_child);
    }
    [Some(before::<PLACE>), Some(in_parent::<PLACE>), Some(in_child::<PLACE>)]
}

#[inline(never)]
fn begin(place: usize) {
    // This is counted first, so that `retire` either sees it or is seen.
    PENDING.fetch_add(1, SeqCst);
    match HOOKS[place].get().filter(|_| !IS_RETIRED.load(SeqCst)) {
        Some(hooks) => {
            let mut own = OWN_PENDING.get();
            own[place] += 1;
            OWN_PENDING.set(own);
            (hooks.before)();
        }
        None => _ = PENDING.fetch_sub(1, SeqCst),
    }
}

#[inline(never)]
fn end(place: usize, half: fn(&Hooks) -> fn()) {
    let mut own = OWN_PENDING.get();
    if let Some(hooks) = HOOKS[place].get().filter(|_| own[place] > 0) {
        own[place] -= 1;
        OWN_PENDING.set(own);
        half(hooks)();
        PENDING.fetch_sub(1, SeqCst);
    }
}

fn register(_callers: [Caller; 3]) {
    #[cfg(all(target_os = "linux", target_env = "gnu", not(miri)))]
    if crate::backend::live::sys::image::is_the_executable() {
        return register_for_good(_callers);
    }
    #[cfg(not(target_os = "emscripten"))]
    // SAFETY: it only stores the pointers.
    unsafe {
        libc::pthread_atfork(_callers[0], _callers[1], _callers[2])
    };
}

/// For functions that are never unloaded.
#[cfg(all(target_os = "linux", target_env = "gnu", not(miri)))]
fn register_for_good([before, in_parent, in_child]: [Caller; 3]) {
    unsafe extern "C" {
        /// What `pthread_atfork` calls, with its caller's image as the last argument. The LSB specifies it.
        fn __register_atfork(before: Caller, in_parent: Caller, in_child: Caller, image: *const u8) -> libc::c_int;
    }
    // SAFETY: it only stores the pointers. They are null, or in the executable, so they stay valid.
    unsafe { __register_atfork(before, in_parent, in_child, core::ptr::null()) };
}
