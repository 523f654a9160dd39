//! Opening, entering and reading scopes. A *stay* is one thread's time in a scope, from entering to leaving.

use core::cell::Cell;
use core::num::NonZeroUsize;
use core::panic::Location;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use super::case::LiveCase;
use super::engine::{self, Local, Muting, Position, ScopeNode, Sums, Target};
use super::host::note_dropped_count;
use super::life::{is_first_thread, provide_store, publish_case};
use super::origin::{OpeningLine, ScopeOrigin};
use super::read::paused;
use super::statics::{ENGINE, with_local};
use crate::backend::live::sys;

std::thread_local! {
    static STATE: Cell<StayState> = const { Cell::new(StayState { lent: 0, own_scopes: 0, guards: 0, is_under_guard: false }) };
}

/// What a stay saves, and restores at its end. It fits in one word, so that takes one step.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct StayState {
    /// How many handles from `Scope::current` the thread's present job has taken, and not dropped on this thread.
    lent: u16,
    /// How many of the innermost scopes belong to that job. The others belong to the jobs that handed work to it.
    own_scopes: u8,
    /// How many of the thread's stays are in `guards`.
    guards: u32,
    /// The innermost stay is one of those.
    is_under_guard: bool,
}

/// A scope, the totals, or nowhere.
pub struct Scope {
    target: Target<engine::ReadHandle>,
    /// The thread on which `Scope::current` made the handle, usually to be given to a thread pool.
    lender: Option<NonZeroUsize>,
}

/// What a thread goes back to at the end of a stay.
pub struct Stay {
    position: Position,
    state: StayState,
}

impl Scope {
    #[inline(never)]
    pub fn new() -> Self {
        with_local(|local| with_counted_target(local, |parent| Self::open(parent, None, None)))
    }

    /// Opens a scope with a name. `find_case` is given the enclosing case, and returns the new scope's. `place` is the
    /// line that opens the scope.
    ///
    /// A thread that waits for a pool may steal one of the pool's jobs:
    ///
    /// ```text
    /// functions.par_iter().for_each(|name| case(name, || {
    ///     let function = Scope::current();
    ///     blocks.par_iter().for_each(|block| function.run(|| optimize(block)));
    /// }));
    /// ```
    ///
    /// While it waits for the blocks of `f`, the thread may start on the function `g`. The same line opens both cases,
    /// which shows that `g` belongs beside `f`, and not inside it.
    #[inline(never)]
    pub fn named(
        place: &'static Location<'static>,
        find_case: impl FnOnce(Option<&'static LiveCase>) -> Option<&'static LiveCase>,
    ) -> Self {
        let place = OpeningLine::of(place);
        with_local(|local| {
            let beside = (STATE.get().lent > 0 && is_stolen_job(local, place)).then_some(Target::Totals);
            // It runs the program's code, which may enter scopes, so the target is not borrowed meanwhile.
            let case = find_case(beside.map_or_else(|| local.with_target(|parent| parent.case()), Target::case));
            with_counted_target(local, |parent| Self::open(beside.unwrap_or(parent), case, Some(place)))
        })
    }

    /// If there is no memory for a new scope, this returns the parent, so the totals stay right.
    #[inline]
    fn open(parent: Target<&ScopeNode>, case: Option<&'static LiveCase>, place: Option<OpeningLine>) -> Self {
        let Some(handle) = engine::ReadHandle::open(parent, case, ScopeOrigin { line: place, lent: AtomicU32::new(0) })
        else {
            note_dropped_count();
            return Self::own(parent.map(|scope| scope.share()));
        };
        Self::own(Target::Scope(handle))
    }

    #[inline(never)]
    pub fn current() -> Self {
        change_lent(|lent| lent.saturating_add(1));
        let target = with_local(|local| with_counted_target(local, |target| target.map(|scope| scope.share())));
        Self::lent(target, this_thread())
    }

    pub fn nowhere() -> Self {
        Self::own(Target::Nowhere)
    }

    pub fn is_totals(&self) -> bool {
        matches!(self.target, Target::Totals)
    }

    /// False for a scope that was made where nothing counts.
    pub fn reaches_totals(&self) -> bool {
        match self.target() {
            Target::Scope(scope) => scope.reaches_totals,
            other => matches!(other, Target::Totals),
        }
    }

    #[inline]
    pub fn case(&self) -> Option<&'static LiveCase> {
        self.target().case()
    }

    /// Entering a scope normally starts a new job, which has lent nothing yet. With `is_same_job`, it does not.
    #[inline(never)]
    pub fn enter(&self, is_same_job: bool) -> Stay {
        with_local(|local| {
            if matches!(self.target, Target::Scope(_)) {
                provide_store(local);
            }
            let position = local.enter(&ENGINE, self.target());
            let state = STATE.get();
            let (lent, own_scopes) = if is_same_job {
                (state.lent, state.own_scopes.saturating_add(1))
            } else {
                (0, u8::from(self.lender.is_none()))
            };
            STATE.set(StayState { lent, own_scopes, is_under_guard: false, ..state });
            publish_case(local);
            Stay { position, state }
        })
    }

    /// `guards` is the number of guarded stays on this thread, including the new one.
    pub(super) fn enter_as_guard(&self, guards: usize) -> Stay {
        let stay = self.enter(false);
        STATE.set(StayState { guards: guards as u32, is_under_guard: true, ..STATE.get() });
        stay
    }

    #[inline(never)]
    pub fn read(&self) -> Sums {
        with_local(|local| local.read(&ENGINE, self.target()))
    }

    pub fn take(&self) -> Sums {
        paused(|paused| paused.take(self.target())).unwrap_or(Sums::new())
    }

    #[inline]
    fn target(&self) -> Target<&ScopeNode> {
        self.target.map(|handle| &**handle)
    }

    fn own(target: Target<engine::ReadHandle>) -> Self {
        Self { target, lender: None }
    }

    fn lent(target: Target<engine::ReadHandle>, lender: NonZeroUsize) -> Self {
        if let Target::Scope(scope) = &target {
            scope.attachment.lent.fetch_add(1, Relaxed);
        }
        Self { target, lender: Some(lender) }
    }
}

/// Where the thread counts. That is nowhere in the library's own work, such as a remark's arguments, so the jobs that
/// such code hands out do not count either.
#[inline]
fn with_counted_target<T>(local: &Local, inspect: impl FnOnce(Target<&ScopeNode>) -> T) -> T {
    local.with_target(|target| inspect(if local.muting() == Muting::All { Target::Nowhere } else { target }))
}

/// Whether the thread's job began with a scope that `place` opened, and has lent that scope or one inside it.
///
/// A job that was started without `run` begins in the totals, on a thread of the pool. Anywhere else, or if nothing is
/// lent, the line is being run recursively, and the new scope belongs inside the old one. `run` and `capture` start a new
/// job, so nothing that is opened inside one of those ever leaves it.
#[inline(never)]
fn is_stolen_job(local: &Local, place: OpeningLine) -> bool {
    let mut is_lent = false;
    let mut own_scopes = 0..STATE.get().own_scopes;
    let parent = local.parent_of_nearest(&ENGINE, &mut |origin| {
        is_lent |= origin.lent.load(Relaxed) > 0;
        own_scopes.next().is_some() && origin.line == Some(place)
    });
    is_lent && matches!(parent, Some(Target::Totals)) && !is_first_thread()
}

impl Clone for Scope {
    fn clone(&self) -> Self {
        let Some(lender) = self.lender else { return Self::own(self.target.clone()) };
        if lender == this_thread() {
            // A job that has lent nothing is only using another job's handle.
            change_lent(|lent| if lent > 0 { lent.saturating_add(1) } else { 0 });
        }
        Self::lent(self.target.clone(), lender)
    }
}

impl Drop for Scope {
    #[inline]
    fn drop(&mut self) {
        let Some(lender) = self.lender else { return };
        if let Target::Scope(scope) = &self.target {
            scope.attachment.lent.fetch_sub(1, Relaxed);
        }
        if lender == this_thread() {
            change_lent(|lent| lent.saturating_sub(1));
        }
    }
}

#[inline(never)]
fn change_lent(change: fn(u16) -> u16) {
    STATE.set(StayState { lent: change(STATE.get().lent), ..STATE.get() });
}

#[inline(never)]
fn this_thread() -> NonZeroUsize {
    NonZeroUsize::new(sys::thread_name()).unwrap_or(NonZeroUsize::MIN)
}

/// `Stay::end` is in `guards.rs`, since ending a stay may also end the stays of guards.
impl Stay {
    #[inline(always)]
    pub(super) fn go_back(&self) {
        STATE.set(self.state);
        with_local(|local| {
            local.restore(&ENGINE, &self.position);
            publish_case(local);
        });
    }

    /// Whether the stay directly around this one is a guard's.
    pub(super) fn began_under_guard(&self) -> bool {
        self.state.is_under_guard
    }

    /// How many of the stays around this one are guards'.
    pub(super) fn guards_around(&self) -> usize {
        self.state.guards as usize
    }
}

/// Whether any of this thread's stays is a guard's.
#[inline]
pub(super) fn has_guards() -> bool {
    STATE.get().guards > 0
}

/// Whether this thread's innermost stay is a guard's.
pub(super) fn is_under_guard() -> bool {
    STATE.get().is_under_guard
}

#[inline(never)]
pub fn is_in_scope() -> bool {
    with_local(|local| local.with_target(|target| matches!(target, Target::Scope(_))))
}

#[inline(never)]
pub fn current_case() -> Option<&'static LiveCase> {
    with_local(|local| local.with_target(|target| target.case()))
}
