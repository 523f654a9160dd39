//! Gives a static its slots and its place in the registry, at start-up or at its first use.

use core::ptr;
use core::sync::atomic::AtomicU32;

use super::copies;
use super::engine::Slots;
use super::host::AtomicU64;
use super::statics::{ENGINE, with_local};
use crate::backend::live::count::{Site, registry};
use crate::backend::live::sys::{self, cpu, image};

#[doc(hidden)]
#[macro_export]
macro_rules! __stats_slots {
    ($kind:ty) => {
        $crate::__private::Slots::unassigned()
    };
}

impl Slots {
    pub const fn unassigned() -> Self {
        const { Self { hot: AtomicU64::new(0), first: AtomicU32::new(0) } }
    }
}

/// Enlists a static if need be, and returns the site that the registry has for it. That is a copy if the static may be
/// unloaded, and otherwise the static's own.
#[inline]
pub fn enlisted(site: &Site) -> &'static Site {
    if site.link.is_claimed() { site.as_static() } else { site.copy.get().unwrap_or_else(|| enlist(site)) }
}

#[cold]
fn enlist(site: &Site) -> &'static Site {
    if !image::has(site) {
        if let Some(copies) = sys::keeping_errno(|| copies::of(site)) {
            list(copies.counting);
            list(copies.declaring);
            site.slots.share(&copies.counting.slots);
            site.copy.set(Some(copies.counting));
            return copies.counting;
        }
        // There is no memory for a copy, so the static itself must last.
        sys::keeping_errno(|| image::keep_loaded(ptr::from_ref(site).cast()));
    }
    list(site.as_static());
    site.as_static()
}

/// Slots come first, so that a listed site always has them.
#[inline(never)]
fn list(site: &'static Site) {
    let offset = with_local(|local| cpu::fixed_offset(local.window.expose()));
    ENGINE.numbering.assign(&site.slots, site.shape.width, offset.unwrap_or(0));
    registry::register(site);
}
