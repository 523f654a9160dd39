//! A value that is shared without being copied.

#[cfg(not(target_has_atomic = "ptr"))]
use alloc::rc::Rc as Counted;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc as Counted;
use core::ops::Deref;

pub enum Shared<T: 'static> {
    /// The value is never freed, so threads clone this without contending for a count of references.
    Static(&'static T),
    Counted(Counted<T>),
}

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self::Counted(Counted::new(value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Static(value) => Self::Static(value),
            Self::Counted(value) => Self::Counted(value.clone()),
        }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Static(value) => value,
            Self::Counted(value) => value,
        }
    }
}
