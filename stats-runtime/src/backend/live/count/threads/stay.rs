//! Opening, entering and reading scopes. A *stay* is one thread's time in a scope, from entering to leaving.

use core::cell::Cell;
use core::panic::Location;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use super::case::LiveCase;
use super::engine::{self, Hold, Local, Position, ScopeNode, Sums, Target};
use super::host::note_dropped_count;
use super::life::{provide_store, publish_case};
use super::origin::{OpeningLine, ScopeOrigin};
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
    /// The handle came from `Scope::current`, usually to be given to a thread pool.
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
            let stolen = (STATE.get() & HAS_LENT != 0).then(|| StolenJob::recognize(local, place)).flatten();
            let beside = stolen.as_ref().map(|job| job.parent.map(|hold| &**hold));
            // It runs the program's code, which may enter scopes, so the target is not borrowed meanwhile.
            let case = find_case(beside.map_or_else(|| local.with_target(|parent| parent.case()), Target::case));
            let beside = beside.filter(|_| stolen.as_ref().is_some_and(|job| !job.is_captured));
            local.with_target(|parent| Self::open(beside.unwrap_or(parent), case, Some(place)))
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

    /// Entering a scope normally starts a new job, which has lent nothing yet. With `is_same_job`, `HAS_LENT` is kept.
    #[inline]
    pub fn enter(&self, is_same_job: bool) -> Stay {
        self.enter_keeping(if is_same_job { !IS_UNDER_GUARD } else { !(IS_UNDER_GUARD | HAS_LENT) })
    }

    /// `guards` is the number of guarded stays on this thread, including the new one.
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
            let position = local.enter(&ENGINE, self.target());
            let state = STATE.get();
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
        if let Target::Scope(scope) = &target {
            scope.attachment.lent.fetch_add(1, Relaxed);
        }
        Self { target, is_lent: true }
    }
}

/// A named scope that belongs beside one that the thread is in, and not inside it.
struct StolenJob {
    /// The parent of that other scope.
    parent: Target<Hold>,
    /// The thread has since entered a scope with no name, as `capture` does. That scope must see all that its thread
    /// counts, whether or not cases are kept. So only the new case goes beside, and its scope stays inside.
    is_captured: bool,
}

impl StolenJob {
    /// The thread must already be in a scope that `place` opened, and that scope or one inside it must be lent.
    /// Otherwise the line is being run recursively, and the new scope belongs inside the old one.
    #[inline(never)]
    fn recognize(local: &Local, place: OpeningLine) -> Option<Self> {
        let mut is_lent = false;
        let mut is_captured = false;
        let parent = local.parent_of_nearest(&ENGINE, &mut |origin| {
            is_lent |= origin.lent.load(Relaxed) > 0;
            is_captured |= origin.line.is_none();
            origin.line == Some(place)
        })?;
        is_lent.then_some(Self { parent, is_captured })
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
        if let (true, Target::Scope(scope)) = (self.is_lent, &self.target) {
            scope.attachment.lent.fetch_sub(1, Relaxed);
        }
    }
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
