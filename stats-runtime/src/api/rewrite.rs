//! What `#[rewrite]` expands to.

use core::marker::PhantomData;
use core::ops::ControlFlow;
use core::panic::Location;

use crate::api::kinds::Counter;
use crate::backend::Switched;
use crate::backend::blueprint::{Blueprint, Declare};
use crate::backend::storage::{Description, Marks, Mode, Question, Shape, Storage, WordRow};

type Site = <Switched as Mode>::Storage;

/// Marks the innermost [`#[rewrite]`](crate::rewrite) that this thread is in as having fired. Outside any, it does nothing.
///
/// Only a rewrite that returns `()` or `Ok(())` needs it. One call in a helper that makes every change serves a whole pass.
#[inline]
pub fn fired() {
    <Site as Storage>::Marks::set();
}

/// The counter of a function. `Here` is a type that is declared in it, or `()` if the counter was given a name.
#[doc(hidden)]
#[repr(transparent)]
pub struct Rewrite<Here>(Site, PhantomData<fn() -> Here>);

impl<Here> Declare for Rewrite<Here> {
    const BLUEPRINT: Blueprint<Self> = Blueprint {
        shape: &Shape {
            #[cfg(feature = "alloc")]
            path: Some(crate::backend::storage::LazyText::From(core::any::type_name::<Here>)),
            ..*<Counter as Declare>::BLUEPRINT.shape
        },
        kind: PhantomData,
    };

    #[inline(never)]
    extern "C" fn register(&self) {
        self.0.register();
    }
}

#[diagnostic::on_unimplemented(
    message = "a rewrite cannot return `{Self}`",
    label = "return `bool`, an `Option` or `()`, or a `Result` of one of those",
    note = "it fires if it returns `true` or `Some`, or else if it calls `stats_runtime::fired()`"
)]
#[doc(hidden)]
pub trait Outcome {
    /// Whether it takes `fired` to tell.
    const NEEDS_MARK: bool = false;
    const REFUSED: Self;

    fn may_have_fired(&self) -> bool;
}

#[diagnostic::do_not_recommend]
impl Outcome for bool {
    const REFUSED: Self = false;

    #[inline]
    fn may_have_fired(&self) -> bool {
        *self
    }
}

#[diagnostic::do_not_recommend]
impl<T> Outcome for Option<T> {
    const REFUSED: Self = None;

    #[inline]
    fn may_have_fired(&self) -> bool {
        self.is_some()
    }
}

#[diagnostic::do_not_recommend]
impl Outcome for () {
    const NEEDS_MARK: bool = true;
    const REFUSED: Self = ();

    #[inline]
    fn may_have_fired(&self) -> bool {
        true
    }
}

#[diagnostic::do_not_recommend]
impl<T: Outcome, E> Outcome for Result<T, E> {
    const NEEDS_MARK: bool = T::NEEDS_MARK;
    const REFUSED: Self = Ok(T::REFUSED);

    #[inline]
    fn may_have_fired(&self) -> bool {
        self.as_ref().is_ok_and(T::may_have_fired)
    }
}

/// A call that may go ahead. It has what it needs of `Outcome`, so that another return type is one error.
#[doc(hidden)]
pub struct Attempt<R> {
    site: &'static Site,
    marks: <Site as Storage>::Marks,
    needs_mark: bool,
    may_have_fired: fn(&R) -> bool,
}

#[doc(hidden)]
impl<Here> Rewrite<Here> {
    #[inline(always)]
    #[track_caller]
    pub fn attempt<R: Outcome>(
        &'static self,
        describe: impl FnOnce(&mut Description<'_>),
    ) -> ControlFlow<R, Attempt<R>> {
        match self.0.open_rewrite(Question { place: Location::caller(), key: None }, describe) {
            Some(marks) => {
                let (site, needs_mark) = (&self.0, R::NEEDS_MARK);
                ControlFlow::Continue(Attempt { site, marks, needs_mark, may_have_fired: R::may_have_fired })
            }
            None => ControlFlow::Break(R::REFUSED),
        }
    }
}

#[doc(hidden)]
impl<R> Attempt<R> {
    /// The body takes the function's arguments, so that it drops them in the order that the function would.
    #[inline(always)]
    pub fn run<A>(self, arguments: A, body: impl FnOnce(A) -> R) -> R {
        // Apart, so that a panic needs only the marks, and the rest can stay constants.
        let Self { site, marks, needs_mark, may_have_fired } = self;
        let result = body(arguments);
        Self { site, marks, needs_mark, may_have_fired }.finish(result)
    }

    #[inline(always)]
    pub fn finish(self, result: R) -> R {
        let Self { site, marks, needs_mark, may_have_fired } = self;
        let is_marked = marks.close();
        if may_have_fired(&result) && (is_marked || !needs_mark) {
            site.row().inc(0);
        }
        result
    }
}
