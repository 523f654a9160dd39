//! Scopes in a build without statistics.

use crate::data::snapshot::Snapshot;

#[derive(Clone)]
pub struct Handle;

/// A live handle has a destructor, which the borrow checker and lints can see.
impl Drop for Handle {
    #[inline]
    fn drop(&mut self) {}
}

impl Handle {
    #[inline]
    pub fn new() -> Self {
        Self
    }

    #[inline]
    pub fn named(_: &dyn core::fmt::Display) -> Self {
        Self
    }

    #[inline]
    pub fn current() -> Self {
        Self
    }

    #[inline]
    pub fn enter(&self) -> Previous {
        Previous
    }

    #[inline]
    pub fn guard(&self) -> Guard {
        Guard
    }

    #[inline]
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::disabled()
    }

    #[inline]
    pub fn take(&self) -> Snapshot {
        Snapshot::disabled()
    }
}

pub struct Previous;

impl Previous {
    #[inline]
    pub fn restore(&self) {}
}

pub struct Guard;

impl Guard {
    #[inline]
    pub fn end(&self) {}
}

#[inline]
pub fn leave() -> Previous {
    Previous
}

pub struct Task;

impl Task {
    #[inline]
    pub const fn new() -> Self {
        Self
    }

    #[inline]
    pub fn run<T>(&mut self, poll: impl FnOnce() -> T) -> T {
        poll()
    }
}
