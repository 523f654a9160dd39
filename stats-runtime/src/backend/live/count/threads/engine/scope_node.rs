//! The counts of one scope, apart from those still in tables.

#![allow(unsafe_code)]

use core::alloc::{GlobalAlloc, Layout};
use core::mem::ManuallyDrop;
use core::ops::Deref;
use core::ptr::{self, NonNull};
use std::alloc::System;

use super::super::host::Ordering::{AcqRel, Acquire, Relaxed};
use super::super::host::{AtomicU32, AtomicU64, OpeningLine};
use super::case::LiveCase;
use super::spin_lock::{Locked, SpinLock};
use super::sums::{SlotValue, Sums};

/// Where updates count. `S` is a reference to an account.
#[derive(Clone, Copy)]
pub enum Target<S> {
    Totals,
    Nowhere,
    /// A scope, and through it its ancestors.
    Scope(S),
}

impl<S> Target<S> {
    #[inline]
    pub fn map<'a, T>(&'a self, map: impl FnOnce(&'a S) -> T) -> Target<T> {
        match self {
            Self::Totals => Target::Totals,
            Self::Nowhere => Target::Nowhere,
            Self::Scope(scope) => Target::Scope(map(scope)),
        }
    }
}

impl Target<&ScopeNode> {
    #[inline]
    pub fn case(self) -> Option<&'static LiveCase> {
        if let Self::Scope(scope) = self { scope.case } else { None }
    }
}

pub struct ScopeNode {
    /// The pointer that the allocator gave. One that is made from a reference may not be used to free the account.
    this: NonNull<ScopeNode>,
    /// The number of handles in the low half, and of holds in the high half.
    references: AtomicU64,
    /// False for a scope that was made inside `uncounted`, and for its descendants.
    pub reaches_totals: bool,
    /// The innermost case that the scope is in.
    pub case: Option<&'static LiveCase>,
    /// The line that opened it, if it has a name.
    place: Option<OpeningLine>,
    pub has_parent: bool,
    /// How many of its handles are from `Scope::current`, and so are likely to be with a thread pool.
    pub lent: AtomicU32,
    /// Locked only under the lock of the ledger or of a thread's tables, so a fork never finds it held.
    own: SpinLock<ScopeSums>,
}

pub struct ScopeSums {
    pub sums: Sums,
    /// The nearest ancestor that could still be read when it was last looked at.
    parent: Option<Hold>,
}

/// A `Scope`'s reference to its account. Once the last is gone, no one can read the account.
pub type ReadHandle = Reference<1>;
/// A reference that only keeps the account alive: that of a child, a layer, or a guard that will go back there.
pub type Hold = Reference<{ 1 << 32 }>;

/// Like an `Arc`, but it tells handles from holds, and does not use the global allocator.
pub struct Reference<const WEIGHT: u64>(NonNull<ScopeNode>);

// SAFETY: it shares an account as an `Arc` would, and an account has only atomics, constants and a lock.
unsafe impl<const WEIGHT: u64> Send for Reference<WEIGHT> {}
// SAFETY: as above.
unsafe impl<const WEIGHT: u64> Sync for Reference<WEIGHT> {}

impl ReadHandle {
    /// Without a case of its own, it is in its parent's. `None` if the system is out of memory.
    #[inline]
    pub fn open(
        parent: Target<&ScopeNode>,
        case: Option<&'static LiveCase>,
        place: Option<OpeningLine>,
    ) -> Option<Self> {
        let case = case.or(parent.case());
        let (reaches_totals, parent) = match parent {
            Target::Scope(parent) => (parent.reaches_totals, Some(parent.share())),
            other => (matches!(other, Target::Totals), None),
        };
        // SAFETY: the layout is not empty, and new memory of it has room for an account.
        unsafe {
            let node = NonNull::new(System.alloc(Layout::new::<ScopeNode>()))?.cast();
            let (has_parent, own) = (parent.is_some(), SpinLock::new(ScopeSums { sums: Sums::new(), parent }, false));
            let (references, lent) = (AtomicU64::new(1), AtomicU32::new(0));
            node.write(ScopeNode { this: node, references, lent, reaches_totals, case, place, has_parent, own });
            Some(Self(node))
        }
    }
}

impl ScopeNode {
    #[inline]
    pub fn share<const WEIGHT: u64>(&self) -> Reference<WEIGHT> {
        // As with `Arc`, only a program that leaks billions of references gets here.
        if self.references.fetch_add(WEIGHT, Relaxed) & WEIGHT << 31 != 0 {
            std::process::abort();
        }
        Reference(self.this)
    }

    /// How many handles there are, and how many holds.
    #[inline]
    pub fn references(&self) -> (u32, u32) {
        let references = self.references.load(Acquire);
        (references as u32, (references >> 32) as u32)
    }

    #[inline]
    pub fn own(&self) -> Locked<'_, ScopeSums> {
        self.own.lock()
    }

    #[inline]
    pub fn can_be_read(&self) -> bool {
        self.references().0 > 0
    }

    #[inline]
    pub fn is_child_of(&self, other: &Self) -> bool {
        self.own().parent.as_deref().is_some_and(|parent| ptr::eq(parent, other))
    }

    /// Counts entries here and in its ancestors.
    pub fn post(&self, items: &[SlotValue]) {
        self.each_in_lineage(&mut |_, own| own.sums.absorb(items));
    }

    /// Of this account and its ancestors, finds the nearest that a line opened, and returns what that one is in.
    /// `None` unless it, or one on the way to it, is lent.
    pub fn around(&self, place: OpeningLine) -> Option<Target<Hold>> {
        let (mut found, mut is_lent) = (None, false);
        self.each_in_lineage(&mut |node, own| {
            is_lent |= found.is_none() && node.lent.load(Relaxed) > 0;
            if found.is_none() && node.place == Some(place) {
                let outermost = if node.reaches_totals { Target::Totals } else { Target::Nowhere };
                found = Some(own.parent.clone().map_or(outermost, Target::Scope));
            }
        });
        found.filter(|_| is_lent)
    }

    /// Visits this account and its ancestors, except those that no one can read any more.
    ///
    /// It unlinks those, or a chain of scopes that are each made inside the last would take quadratic time.
    fn each_in_lineage(&self, visit: &mut dyn FnMut(&Self, &mut ScopeSums)) {
        let mut step = |node: &Self| {
            let mut own = node.own();
            if node.can_be_read() {
                visit(node, &mut own);
            }
            while let Some(unread) = own.parent.take_if(|parent| !parent.can_be_read()) {
                own.parent.clone_from(&unread.own().parent);
            }
            own.parent.clone()
        };
        let mut next = step(self);
        while let Some(ancestor) = next {
            next = step(&ancestor);
        }
    }

    pub fn is_within(&self, other: &Self) -> bool {
        let mut is_found = ptr::eq(self, other);
        if !is_found && self.has_parent {
            self.each_in_lineage(&mut |ancestor, _| is_found |= ptr::eq(ancestor, other));
        }
        is_found
    }

    /// Gives up a reference. If it was the last, frees the account and returns its hold on its parent.
    ///
    /// # Safety
    ///
    /// The caller must own a reference of this weight, and not use it again.
    #[inline]
    unsafe fn release(node: NonNull<Self>, weight: u64) -> Option<Hold> {
        // SAFETY: the caller's reference keeps the account until it is subtracted. Whoever subtracts the last is alone
        // with it, and `AcqRel` shows them all earlier writes. Every reference has the allocator's own pointer.
        unsafe {
            if node.as_ref().references.fetch_sub(weight, AcqRel) != weight {
                return None;
            }
            let own = node.read().own.into_inner();
            System.dealloc(node.as_ptr().cast(), Layout::new::<Self>());
            own.parent
        }
    }
}

impl<const WEIGHT: u64> Deref for Reference<WEIGHT> {
    type Target = ScopeNode;

    #[inline]
    fn deref(&self) -> &ScopeNode {
        // SAFETY: this reference keeps it.
        unsafe { self.0.as_ref() }
    }
}

impl<const WEIGHT: u64> Clone for Reference<WEIGHT> {
    #[inline]
    fn clone(&self) -> Self {
        self.share()
    }
}

impl<const WEIGHT: u64> Drop for Reference<WEIGHT> {
    /// In a loop, since a long chain of ancestors would overflow the stack.
    fn drop(&mut self) {
        // SAFETY: each reference is released once, here.
        unsafe {
            let mut parent = ScopeNode::release(self.0, WEIGHT);
            while let Some(hold) = parent {
                parent = ScopeNode::release(ManuallyDrop::new(hold).0, 1 << 32);
            }
        }
    }
}
