//! Opening, entering and reading scopes. A *stay* is one thread's time in a scope, from entering to leaving.

use core::cell::Cell;
use core::panic::Location;
use core::ptr;

use super::engine::{self, Account, Case, Local, Position, Sums, Target};
use super::host::note_dropped_count;
use super::{ENGINE, paused, provide_tables, with_local};

std::thread_local! {
    /// How many handles to its scope this thread has taken during its present stay, and not dropped.
    static HANDED_OUT: Cell<u32> = const { Cell::new(0) };
}

/// A scope, the totals, or nowhere.
pub struct Scope(Target<engine::Handle>);

/// What a thread goes back to at the end of a stay.
pub struct Stay {
    position: Position,
    handed_out: u32,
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
        with_local(|local| {
            let beside = (HANDED_OUT.get() > 0).then(|| local.around(&ENGINE, place)).flatten();
            let beside = beside.as_ref().map(|target| target.map(|hold| &**hold));
            // It runs the program's code, which may enter scopes, so the target is not borrowed meanwhile.
            let case = find_case(beside.map_or_else(|| local.with_target(|parent| parent.case()), Target::case));
            local.with_target(|parent| Self::open(beside.unwrap_or(parent), case, Some(place)))
        })
    }

    /// Without memory for a scope, it stands for its parent, so the totals stay right.
    #[inline]
    fn open(parent: Target<&Account>, case: Option<&'static Case>, place: Option<&'static Location<'static>>) -> Self {
        let Some(handle) = engine::Handle::open(parent, case, place) else {
            note_dropped_count();
            return Self(parent.map(|scope| scope.share()));
        };
        Self(Target::Scope(handle))
    }

    #[inline(never)]
    pub fn current() -> Self {
        let current = with_local(|local| local.with_target(|target| target.map(|scope| scope.share())));
        HANDED_OUT.set(HANDED_OUT.get().saturating_add(matches!(current, Target::Scope(_)).into()));
        Self(current)
    }

    pub const fn nowhere() -> Self {
        Self(Target::Nowhere)
    }

    pub fn is_totals(&self) -> bool {
        matches!(self.0, Target::Totals)
    }

    #[inline]
    pub fn case(&self) -> Option<&'static Case> {
        self.target().case()
    }

    /// A job that enters its scope starts afresh. With `is_same_job`, what was handed out before still counts.
    #[inline(never)]
    pub fn enter(&self, is_same_job: bool) -> Stay {
        with_local(|local| {
            if matches!(self.0, Target::Scope(_)) {
                provide_tables(local);
            }
            let (position, handed_out) = (local.enter(&ENGINE, self.target()), HANDED_OUT.get());
            HANDED_OUT.set(if is_same_job { handed_out } else { 0 });
            publish_case(local);
            Stay { position, handed_out }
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
        self.0.map(|handle| &**handle)
    }

    /// Keeps `HANDED_OUT` in step with the clones and drops of what `current` returned.
    #[inline]
    fn count_handle(&self, change: i32) {
        let is_current = |target: Target<&Account>| match (target, self.target()) {
            (Target::Scope(current), Target::Scope(this)) => ptr::eq(current, this),
            _ => false,
        };
        if HANDED_OUT.get() > 0 && with_local(|local| local.with_target(is_current)) {
            HANDED_OUT.set(HANDED_OUT.get().saturating_add_signed(change));
        }
    }
}

impl Clone for Scope {
    #[inline(never)]
    fn clone(&self) -> Self {
        self.count_handle(1);
        Self(self.0.clone())
    }
}

impl Drop for Scope {
    #[inline(never)]
    fn drop(&mut self) {
        self.count_handle(-1);
    }
}

impl Stay {
    #[inline(never)]
    pub fn end(&self) {
        HANDED_OUT.set(self.handed_out);
        with_local(|local| {
            local.restore(&ENGINE, &self.position);
            publish_case(local);
        });
    }
}

#[inline]
pub(super) fn publish_case(local: &Local) {
    local.activity().inspect(|activity| activity.case.set(local.with_target(|target| target.case())));
}

#[inline(never)]
pub fn is_in_scope() -> bool {
    with_local(|local| local.with_target(|target| matches!(target, Target::Scope(_))))
}

#[inline(never)]
pub fn current_case() -> Option<&'static Case> {
    with_local(|local| local.with_target(|target| target.case()))
}
