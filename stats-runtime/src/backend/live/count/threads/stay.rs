//! Opening, entering and reading scopes. A *stay* is one thread's time in a scope, from entering to leaving.

use core::cell::Cell;
use core::panic::Location;
use core::sync::atomic::Ordering::Relaxed;

use super::engine::{self, LiveCase, Position, ScopeNode, Sums, Target};
use super::host::{OpeningLine, note_dropped_count};
use super::life::{provide_store, publish_case};
use super::read::paused;
use super::statics::{ENGINE, with_local};

std::thread_local! {
    /// Two flags and a number. They share a word, so that a stay saves and restores them all in one step.
    static STATE: Cell<usize> = const { Cell::new(0) };
}
/// The thread's present job has called `Scope::current`.
const HAS_LENT: usize = 1;
/// The innermost stay is one of those in `guards`.
const IS_UNDER_GUARD: usize = 2;
/// The rest of the word says how many stays `guards` has, in this unit.
const ONE_GUARD: usize = 4;

/// A scope, the totals, or nowhere.
pub struct Scope {
    target: Target<engine::ReadHandle>,
    /// It is from `current`.
    is_lent: bool,
}

/// What a thread goes back to at the end of a stay.
pub struct Stay {
    position: Position,
    state: usize,
}

impl Scope {
    #[inline(never)]
    pub fn new() -> Self {
        with_local(|local| local.with_target(|parent| Self::open(parent, None, None)))
    }

    /// `find_case` gives the case with its name, in the case around it. `place` is the line that opens it.
    ///
    /// A thread that has handed its scope to a pool may wait for the pool, and meanwhile steal a job that is a sibling
    /// of its own. That job's case is opened by the same line as one that the thread is in, and belongs beside it.
    #[inline(never)]
    pub fn named(
        place: &'static Location<'static>,
        find_case: impl FnOnce(Option<&'static LiveCase>) -> Option<&'static LiveCase>,
    ) -> Self {
        let place = OpeningLine::of(place);
        with_local(|local| {
            let beside = (STATE.get() & HAS_LENT != 0).then(|| local.around(&ENGINE, place)).flatten();
            let beside = beside.as_ref().map(|target| target.map(|hold| &**hold));
            // It runs the program's code, which may enter scopes, so the target is not borrowed meanwhile.
            let case = find_case(beside.map_or_else(|| local.with_target(|parent| parent.case()), Target::case));
            local.with_target(|parent| Self::open(beside.unwrap_or(parent), case, Some(place)))
        })
    }

    /// Without memory for a scope, it stands for its parent, so the totals stay right.
    #[inline]
    fn open(parent: Target<&ScopeNode>, case: Option<&'static LiveCase>, place: Option<OpeningLine>) -> Self {
        let Some(handle) = engine::ReadHandle::open(parent, case, place) else {
            note_dropped_count();
            return Self::own(parent.map(|scope| scope.share()));
        };
        Self::own(Target::Scope(handle))
    }

    #[inline(never)]
    pub fn current() -> Self {
        STATE.set(STATE.get() | HAS_LENT);
        Self::lent(with_local(|local| local.with_target(|target| target.map(|scope| scope.share()))))
    }

    pub fn nowhere() -> Self {
        Self::own(Target::Nowhere)
    }

    pub fn is_totals(&self) -> bool {
        matches!(self.target, Target::Totals)
    }

    #[inline]
    pub fn case(&self) -> Option<&'static LiveCase> {
        self.target().case()
    }

    /// A job that enters its scope starts afresh. With `is_same_job`, what it has lent still counts.
    #[inline]
    pub fn enter(&self, is_same_job: bool) -> Stay {
        self.enter_keeping(if is_same_job { !IS_UNDER_GUARD } else { !(IS_UNDER_GUARD | HAS_LENT) })
    }

    /// `guards` counts this one too.
    pub(super) fn enter_as_guard(&self, guards: usize) -> Stay {
        let stay = self.enter(false);
        STATE.set((guards * ONE_GUARD) | IS_UNDER_GUARD);
        stay
    }

    /// `mask` has the bits of the thread's state that still hold inside the stay.
    #[inline(never)]
    fn enter_keeping(&self, mask: usize) -> Stay {
        with_local(|local| {
            if matches!(self.target, Target::Scope(_)) {
                provide_store(local);
            }
            let (position, state) = (local.enter(&ENGINE, self.target()), STATE.get());
            STATE.set(state & mask);
            publish_case(local);
            Stay { position, state }
        })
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
        Self { target, is_lent: false }
    }

    fn lent(target: Target<engine::ReadHandle>) -> Self {
        target.map(|scope| scope.lent.fetch_add(1, Relaxed));
        Self { target, is_lent: true }
    }
}

impl Clone for Scope {
    fn clone(&self) -> Self {
        if self.is_lent { Self::lent(self.target.clone()) } else { Self::own(self.target.clone()) }
    }
}

impl Drop for Scope {
    #[inline]
    fn drop(&mut self) {
        if self.is_lent {
            self.target.map(|scope| scope.lent.fetch_sub(1, Relaxed));
        }
    }
}

/// `guards` has `end`, since ending a stay may end those of guards too.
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
        self.state & IS_UNDER_GUARD != 0
    }

    /// How many of the stays around this one are guards'.
    pub(super) fn guards_around(&self) -> usize {
        self.state / ONE_GUARD
    }
}

/// Whether any of this thread's stays is a guard's.
#[inline]
pub(super) fn has_guards() -> bool {
    STATE.get() >= ONE_GUARD
}

/// Whether this thread's innermost stay is a guard's.
pub(super) fn is_under_guard() -> bool {
    STATE.get() & IS_UNDER_GUARD != 0
}

#[inline(never)]
pub fn is_in_scope() -> bool {
    with_local(|local| local.with_target(|target| matches!(target, Target::Scope(_))))
}

#[inline(never)]
pub fn current_case() -> Option<&'static LiveCase> {
    with_local(|local| local.with_target(|target| target.case()))
}
