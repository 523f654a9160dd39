//! The tree of scopes. Each node has a link to its parent, and those of the scope's counts that are in no table.

#![allow(unsafe_code)]

use core::alloc::Layout;
use core::mem::ManuallyDrop;
use core::ops::Deref;
use core::ptr::{self, NonNull};

use allocator_api2::alloc::Allocator;

use super::super::host::Ordering::{AcqRel, Acquire, Relaxed};
use super::super::host::{AggregateOwner, AtomicU64, Heap, ScopeAttachment};
use super::spin_lock::{Locked, SpinLock};
use super::sums::{SlotValue, Sums};

/// Where a thread's updates count. `S` is some kind of reference to a [`ScopeNode`].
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
    pub fn aggregate(self) -> Option<&'static AggregateOwner> {
        if let Self::Scope(scope) = self { scope.aggregate } else { None }
    }
}

pub struct ScopeNode {
    /// The pointer that the allocator returned. Only this may free the node: one made from a `&ScopeNode` may not.
    this: NonNull<ScopeNode>,
    /// The number of [`ReadHandle`]s in the low 32 bits, and of [`Hold`]s in the high 32 bits.
    references: AtomicU64,
    /// False for a scope that was made inside `uncounted`, and for its descendants.
    pub reaches_totals: bool,
    /// Also receives what is counted directly in this scope.
    pub aggregate: Option<&'static AggregateOwner>,
    pub has_parent: bool,
    pub attachment: ScopeAttachment,
    /// Locked only while the thread list or some thread's stack is locked too, so a fork never finds it held.
    own: SpinLock<ScopeSums>,
}

pub struct ScopeSums {
    pub sums: Sums,
    /// The parent, or a further ancestor if the nearer ones can no longer be read. See `each_in_lineage`.
    parent: Option<Hold>,
}

/// A reference through which the program can read the scope. Once the last one is dropped, the scope's own sums need no
/// more updates.
pub type ReadHandle = Reference<1>;
/// A reference that only keeps the node alive. A child scope has one, as do a layer and a saved `Position`.
pub type Hold = Reference<{ 1 << 32 }>;

/// Like an `Arc<ScopeNode>`, but it counts the two kinds of reference apart, and does not use the global allocator.
pub struct Reference<const WEIGHT: u64>(NonNull<ScopeNode>);

// SAFETY: a reference shares its node as an `Arc` would. A node has only atomics, constants and a lock, and the host's
// attachment and aggregate must be safe to share too.
unsafe impl<const WEIGHT: u64> Send for Reference<WEIGHT> {}
// SAFETY: as for `Send`. A shared reference gives only `&ScopeNode`.
unsafe impl<const WEIGHT: u64> Sync for Reference<WEIGHT> {}

impl ReadHandle {
    /// Makes a scope. With no aggregate of its own, it shares its parent's. `None` if the system is out of memory.
    #[inline]
    pub fn open(
        parent: Target<&ScopeNode>,
        aggregate: Option<&'static AggregateOwner>,
        attachment: ScopeAttachment,
    ) -> Option<Self> {
        let aggregate = aggregate.or(parent.aggregate());
        let (reaches_totals, parent) = match parent {
            Target::Scope(parent) => (parent.reaches_totals, Some(parent.share())),
            other => (matches!(other, Target::Totals), None),
        };
        // SAFETY: the new allocation has the size and alignment for the write.
        unsafe {
            let this = Heap.allocate(Layout::new::<ScopeNode>()).ok()?.cast();
            this.write(ScopeNode {
                this,
                references: AtomicU64::new(1),
                reaches_totals,
                aggregate,
                has_parent: parent.is_some(),
                attachment,
                own: SpinLock::new(ScopeSums { sums: Sums::new(), parent }, false),
            });
            Some(Self(this))
        }
    }
}

impl ScopeNode {
    /// Makes another reference: a [`ReadHandle`] or a [`Hold`], as the caller's type says.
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

    /// Adds values to this scope and to its ancestors.
    pub fn post(&self, items: &[SlotValue]) {
        self.each_in_lineage(&mut |_, own| own.sums.absorb(items));
    }

    /// Finds the nearest of this scope and its ancestors whose attachment `is_wanted`, and returns that scope's parent.
    pub fn parent_of_nearest(&self, is_wanted: &mut dyn FnMut(&ScopeAttachment) -> bool) -> Option<Target<Hold>> {
        let mut found = None;
        self.each_in_lineage(&mut |node, own| {
            if found.is_none() && is_wanted(&node.attachment) {
                let outermost = if node.reaches_totals { Target::Totals } else { Target::Nowhere };
                found = Some(own.parent.clone().map_or(outermost, Target::Scope));
            }
        });
        found
    }

    /// Visits this scope and its ancestors, except those that no one can read any more.
    ///
    /// It also unlinks the unreadable ancestors. Otherwise a loop that opens each scope inside the previous one would
    /// take quadratic time.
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

    /// Gives up a reference. If it was the last, frees the node and returns the node's hold on its parent.
    ///
    /// # Safety
    ///
    /// The caller must own a reference of this weight, and not use it again.
    #[inline]
    unsafe fn release(node: NonNull<Self>, weight: u64) -> Option<Hold> {
        // SAFETY: the caller's reference keeps the node alive until it is subtracted. The thread that subtracts the
        // last one is the node's only user, and `AcqRel` shows it all earlier writes. `share` gives every reference the
        // allocator's own pointer, so that pointer may be freed.
        unsafe {
            if node.as_ref().references.fetch_sub(weight, AcqRel) != weight {
                return None;
            }
            let own = node.read().own.into_inner();
            Heap.deallocate(node.cast(), Layout::new::<Self>());
            own.parent
        }
    }
}

impl<const WEIGHT: u64> Deref for Reference<WEIGHT> {
    type Target = ScopeNode;

    #[inline]
    fn deref(&self) -> &ScopeNode {
        // SAFETY: this reference is counted in `references`, so `release` cannot have freed the node.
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
    /// Frees the ancestors in a loop, since recursion through a long chain of them would overflow the stack.
    fn drop(&mut self) {
        // SAFETY: `self` owns a reference of weight `WEIGHT`, and is not used again. Each `hold` owns one of a `Hold`'s
        // weight, and `ManuallyDrop` keeps it from being released twice.
        unsafe {
            let mut parent = ScopeNode::release(self.0, WEIGHT);
            while let Some(hold) = parent {
                parent = ScopeNode::release(ManuallyDrop::new(hold).0, 1 << 32);
            }
        }
    }
}
