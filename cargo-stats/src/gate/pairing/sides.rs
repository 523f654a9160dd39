//! The two sides of a comparison.

use std::cmp::Ordering;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Base,
    New,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Base => "base",
            Self::New => "new side",
        })
    }
}

/// One of something for each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sides<T> {
    pub base: T,
    pub new: T,
}

impl Sides<Side> {
    pub const BOTH: Self = Self { base: Side::Base, new: Side::New };
}

impl<T> Sides<T> {
    pub fn map<U>(self, mut map: impl FnMut(T) -> U) -> Sides<U> {
        Sides { base: map(self.base), new: map(self.new) }
    }

    pub fn zip<U>(self, other: Sides<U>) -> Sides<(T, U)> {
        Sides { base: (self.base, other.base), new: (self.new, other.new) }
    }

    pub fn as_ref(&self) -> Sides<&T> {
        Sides { base: &self.base, new: &self.new }
    }

    pub fn as_mut(&mut self) -> Sides<&mut T> {
        Sides { base: &mut self.base, new: &mut self.new }
    }

    /// The first side of which `test` holds.
    pub fn find(self, test: impl Fn(T) -> bool) -> Option<Side> {
        Sides::BOTH.zip(self).into_iter().find_map(|(side, it)| test(it).then_some(side))
    }
}

impl<I: Iterator> Sides<I> {
    /// Walks two sorted lists in step. Each item comes with its equal on the other side, if there is one.
    pub fn in_step(
        self,
        order: impl Fn(&I::Item, &I::Item) -> Ordering,
    ) -> impl Iterator<Item = Sides<Option<I::Item>>> {
        let Sides { mut base, mut new } = self.map(Iterator::peekable);
        std::iter::from_fn(move || {
            let order = match (base.peek(), new.peek()) {
                (Some(base), Some(new)) => order(base, new),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => return None,
            };
            Some(Sides { base: base.next_if(|_| order.is_le()), new: new.next_if(|_| order.is_ge()) })
        })
    }
}

impl<T> Sides<Option<T>> {
    pub fn either(self) -> Option<T> {
        self.new.or(self.base)
    }

    pub fn both(self) -> Option<Sides<T>> {
        Some(Sides { base: self.base?, new: self.new? })
    }
}

impl<T> IntoIterator for Sides<T> {
    type Item = T;
    type IntoIter = std::array::IntoIter<T, 2>;

    fn into_iter(self) -> Self::IntoIter {
        [self.base, self.new].into_iter()
    }
}
