//! Statistics of one unit of work.

use core::fmt;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::Deref;
use core::pin::Pin;
use core::task::{Context, Poll};

use crate::backend::statistics::scope as backend;
use crate::data::snapshot::Snapshot;

/// Runs `work`, and returns what it counted on this thread. Other threads, such as parallel tests, do not show.
///
/// The counts also go to the enclosing scopes and the totals. For work that spreads over threads, use a [`Scope`].
///
/// ```
/// # use stats_runtime::{Counter, ENABLED, statistic};
/// #[statistic]
/// static NUM_FOLDED: Counter;
///
/// NUM_FOLDED.add(40);
/// let ((), stats) = stats_runtime::capture(|| NUM_FOLDED.add(2));
/// assert_eq!(stats.value(&NUM_FOLDED), if ENABLED { 2 } else { 0 });
/// ```
#[inline]
pub fn capture<T>(work: impl FnOnce() -> T) -> (T, Snapshot) {
    let scope = Scope::new();
    (scope.run(work), scope.snapshot())
}

/// One unit of work, such as a function, a request or a test, on any number of threads.
///
/// An update counts once in its scope, in each ancestor, and in the totals. Clones are the same scope.
///
/// ```
/// # use stats_runtime::{Counter, ENABLED, Scope, statistic};
/// #[statistic]
/// static NUM_FOLDED: Counter;
///
/// let scope = Scope::new();
/// std::thread::scope(|threads| {
///     for _ in 0..4 {
///         threads.spawn(|| scope.run(|| NUM_FOLDED.inc()));
///     }
/// });
/// assert_eq!(scope.snapshot().value(&NUM_FOLDED), if ENABLED { 4 } else { 0 });
/// ```
#[derive(Clone)]
pub struct Scope(backend::Handle);

impl Scope {
    /// An empty scope, whose parent is the one that this thread is in.
    #[inline]
    #[must_use]
    pub fn new() -> Self {
        Self(backend::Handle::new())
    }

    /// A new scope that is also a [case](crate::case), inside the case that this thread is in.
    ///
    /// Its own snapshot has only what was counted in it, although scopes with the same path share one case.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn named(name: impl fmt::Display) -> Self {
        Self(backend::Handle::named(&name))
    }

    /// The scope that this thread is in, to hand to workers.
    ///
    /// Outside any scope it stands for the totals, and in [`uncounted`](crate::uncounted) for nowhere.
    #[inline]
    #[must_use]
    pub fn current() -> Self {
        Self(backend::Handle::current())
    }

    /// Runs `work` in this scope, and then returns the thread to where it was, after a panic too.
    ///
    /// It replaces the thread's scope rather than nesting in it, so a job that a thread pool runs in the middle of
    /// another counts in the right place.
    #[inline]
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let _guard = self.enter();
        work()
    }

    /// Puts this thread in the scope until the guard is dropped.
    ///
    /// Drop these guards in reverse order, each in the closure that made it, or else use [`entered`](Self::entered).
    /// Do not hold one across an `.await`: use [`wrap`](Self::wrap) there.
    #[inline]
    pub fn enter(&self) -> ScopeGuard<'_> {
        ScopeGuard::new(self.0.enter())
    }

    /// The same as [`enter`](Self::enter), with a guard that owns the scope, for a visitor that enters and leaves in
    /// separate calls.
    ///
    /// These guards may be dropped in any order. Dropping one also ends those that the same closure made after it. A
    /// closure of `run`, `capture` or `case` keeps its scope until it returns: an earlier guard that it drops ends then,
    /// and so does one that it makes and does not drop.
    ///
    /// ```
    /// let mut functions = Vec::new();
    /// functions.push(stats_runtime::Scope::named("main").entered()); // on entering a function
    /// functions.pop(); // on leaving it
    /// ```
    #[inline]
    pub fn entered(self) -> EnteredScope {
        EnteredScope { guard: self.0.guard(), scope: self, this_thread: PhantomData }
    }

    /// A future that is in this scope while it is being polled or dropped, on whichever thread.
    ///
    /// Its [timers](crate::Timer) are its own: those of other futures on the thread are not taken to be nested in them.
    #[inline]
    pub fn wrap<F: IntoFuture>(&self, future: F) -> Scoped<F::IntoFuture> {
        Scoped { scope: self.clone(), task: backend::Task::new(), future: ManuallyDrop::new(future.into_future()) }
    }

    /// What has been counted here and in descendants so far, by threads that are still inside too. It has no gauges.
    #[inline]
    #[must_use]
    pub fn snapshot(&self) -> Snapshot {
        self.0.snapshot()
    }

    /// Takes a snapshot and empties this scope in one step, so that each number of each update is in exactly one.
    ///
    /// A ratio, histogram or timer is several numbers. If another thread updates one just then, some may fall in this
    /// snapshot and the rest in the next, so merge the snapshots before you divide.
    /// Ancestors and descendants keep their counts.
    #[inline]
    #[must_use]
    pub fn take(&self) -> Snapshot {
        self.0.take()
    }
}

impl Default for Scope {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

/// Returns its thread to the scope that it was in, when dropped. See [`Scope::enter`].
#[must_use = "the thread leaves the scope when this is dropped: bind it, as in `let _guard = …`"]
pub struct ScopeGuard<'a> {
    previous: backend::Previous,
    this_thread: PhantomData<(&'a Scope, *const ())>,
}

impl ScopeGuard<'_> {
    #[inline]
    pub(super) fn new(previous: backend::Previous) -> Self {
        Self { previous, this_thread: PhantomData }
    }
}

impl Drop for ScopeGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        self.previous.restore();
    }
}

/// A scope that this thread is in, until this is dropped. See [`Scope::entered`].
#[must_use = "the thread leaves the scope when this is dropped: keep it"]
pub struct EnteredScope {
    guard: backend::Guard,
    scope: Scope,
    this_thread: PhantomData<*const ()>,
}

impl Deref for EnteredScope {
    type Target = Scope;

    #[inline]
    fn deref(&self) -> &Scope {
        &self.scope
    }
}

impl Drop for EnteredScope {
    #[inline]
    fn drop(&mut self) {
        self.guard.end();
    }
}

impl fmt::Debug for EnteredScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EnteredScope").finish_non_exhaustive()
    }
}

/// A future that counts in a scope. See [`Scope::wrap`].
#[must_use = "futures do nothing unless you `.await` or poll them"]
pub struct Scoped<F> {
    scope: Scope,
    task: backend::Task,
    future: ManuallyDrop<F>,
}

/// A future that is cancelled runs its destructors in its scope too.
impl<F> Drop for Scoped<F> {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        // SAFETY: it is dropped where it is pinned, and not used again.
        self.scope.run(|| self.task.run(|| unsafe { ManuallyDrop::drop(&mut self.future) }));
    }
}

impl<F: Future> Future for Scoped<F> {
    type Output = F::Output;

    #[allow(unsafe_code)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        // SAFETY: `future` is never moved: this type only drops it in place, and is `Unpin` only if `F` is.
        let (scope, task, future) = unsafe {
            let this = self.get_unchecked_mut();
            (&this.scope, &mut this.task, Pin::new_unchecked(&mut *this.future))
        };
        scope.run(|| task.run(|| future.poll(context)))
    }
}

impl<F: fmt::Debug> fmt::Debug for Scoped<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scoped").field("scope", &self.scope).field("future", &*self.future).finish()
    }
}

impl fmt::Debug for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}

impl fmt::Debug for ScopeGuard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScopeGuard").finish_non_exhaustive()
    }
}
