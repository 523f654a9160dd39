//! Opening, entering and reading scopes. A *stay* is one thread's time in a scope, from entering to leaving.

use core::cell::Cell;
use core::panic::Location;
use core::sync::atomic::Ordering::Relaxed;

use super::engine::{self, Account, Case, Position, Sums, Target};
use super::host::{Place, note_dropped_count};
use super::life::{provide_tables, publish_case};
use super::read::paused;
use super::statics::{ENGINE, with_local};

std::thread_local! {
    /// Whether this thread's present job has called `Scope::current`.
    static HAS_LENT: Cell<bool> = const { Cell::new(false) };
}

/// A scope, the totals, or nowhere.
pub struct Scope {
    target: Target<engine::Handle>,
    /// It is from `current`.
    is_lent: bool,
}

/// What a thread goes back to at the end of a stay.
pub struct Stay {
    position: Position,
    has_lent: bool,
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
        find_case: impl FnOnce(Option<&'static Case>) -> Option<&'static Case>,
    ) -> Self {
        let place = Place::of(place);
        with_local(|local| {
            let beside = HAS_LENT.get().then(|| local.around(&ENGINE, place)).flatten();
            let beside = beside.as_ref().map(|target| target.map(|hold| &**hold));
            // It runs the program's code, which may enter scopes, so the target is not borrowed meanwhile.
            let case = find_case(beside.map_or_else(|| local.with_target(|parent| parent.case()), Target::case));
            local.with_target(|parent| Self::open(beside.unwrap_or(parent), case, Some(place)))
        })
    }

    /// Without memory for a scope, it stands for its parent, so the totals stay right.
    #[inline]
    fn open(parent: Target<&Account>, case: Option<&'static Case>, place: Option<Place>) -> Self {
        let Some(handle) = engine::Handle::open(parent, case, place) else {
            note_dropped_count();
            return Self::own(parent.map(|scope| scope.share()));
        };
        Self::own(Target::Scope(handle))
    }

    #[inline(never)]
    pub fn current() -> Self {
        HAS_LENT.set(true);
        Self::lent(with_local(|local| local.with_target(|target| target.map(|scope| scope.share()))))
    }

    pub fn nowhere() -> Self {
        Self::own(Target::Nowhere)
    }

    pub fn is_totals(&self) -> bool {
        matches!(self.target, Target::Totals)
    }

    #[inline]
    pub fn case(&self) -> Option<&'static Case> {
        self.target().case()
    }

    /// A job that enters its scope starts afresh. With `is_same_job`, what it has lent still counts.
    #[inline(never)]
    pub fn enter(&self, is_same_job: bool) -> Stay {
        with_local(|local| {
            if matches!(self.target, Target::Scope(_)) {
                provide_tables(local);
            }
            let (position, has_lent) = (local.enter(&ENGINE, self.target()), HAS_LENT.get());
            HAS_LENT.set(is_same_job && has_lent);
            publish_case(local);
            Stay { position, has_lent }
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
    fn target(&self) -> Target<&Account> {
        self.target.map(|handle| &**handle)
    }

    fn own(target: Target<engine::Handle>) -> Self {
        Self { target, is_lent: false }
    }

    fn lent(target: Target<engine::Handle>) -> Self {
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

impl Stay {
    #[inline(never)]
    pub fn end(&self) {
        HAS_LENT.set(self.has_lent);
        with_local(|local| {
            local.restore(&ENGINE, &self.position);
            publish_case(local);
        });
    }
}

#[inline(never)]
pub fn is_in_scope() -> bool {
    with_local(|local| local.with_target(|target| matches!(target, Target::Scope(_))))
}

#[inline(never)]
pub fn current_case() -> Option<&'static Case> {
    with_local(|local| local.with_target(|target| target.case()))
}
