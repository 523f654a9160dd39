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
    let lasting = if image::has(site) { site.as_static() } else { sys::keeping_errno(|| copy_or_keep(site)) };
    // Slots come first, so that a listed site always has them.
    let offset = with_local(|local| cpu::fixed_offset(local.window.expose()));
    ENGINE.numbering.assign(&lasting.slots, lasting.shape.width, offset.unwrap_or(0));
    registry::register(lasting);
    if !ptr::eq(lasting, site) {
        site.slots.share(&lasting.slots);
        site.copy.set(Some(lasting));
    }
    lasting
}

/// Copies a plugin's site. If there is no memory for that, keeps the plugin loaded instead.
fn copy_or_keep(site: &Site) -> &'static Site {
    copies::of(site).unwrap_or_else(|| {
        image::keep_loaded(ptr::from_ref(site).cast());
        site.as_static()
    })
}
