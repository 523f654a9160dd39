//! Lasting copies of the statics that may be unloaded.
//!
//! If the runtime is in a Rust `dylib`, a static may be in a plugin that is unloaded before the report. So the registry
//! gets a copy of the static's site, with all its texts, and the static counts in the copy's slots. Its counts then
//! outlive the plugin. If the plugin is loaded again, its static finds the same copy and goes on counting there.

use core::{iter, ptr, str};

use super::engine::Slots;
use super::heap::heap_vec;
use crate::backend::live::count::static_ref::StaticRef;
use crate::backend::live::count::{Site, hash};
use crate::backend::live::sys::image;
use crate::backend::storage::{LazyText, Shape};
use crate::data::declaration::Meta;

/// A tree in which each bit of the hash of a statistic's key chooses a branch. It grows without a lock.
static ROOT: StaticRef<CopyNode> = StaticRef::empty();

struct CopyNode {
    site: Site,
    branches: [StaticRef<CopyNode>; 2],
}

/// The two copies that a static needs. They differ if its plugin was rebuilt, and its line or an option has changed.
pub struct Copies {
    /// The first copy of that statistic, which has all its counts.
    pub counting: &'static Site,
    /// The copy with exactly this declaration, which is listed so that reports have its options too.
    pub declaring: &'static Site,
}

/// `None` if the system is out of memory.
#[cold]
pub fn of(site: &Site) -> Option<Copies> {
    let mut branch = &ROOT;
    let mut bits = hash(hash(0, site.meta.group.as_bytes()), site.meta.name.as_bytes());
    let new =
        || lasting(iter::once(CopyNode { site: copy(site)?, branches: [const { StaticRef::empty() }; 2] }))?.first();
    let mut first = None;
    // Copies with one key all lie along one path, the oldest first.
    loop {
        let node = branch.get_or_fill(new)?;
        if is_same_statistic(&node.site, site) {
            let counting = *first.get_or_insert(&node.site);
            if (node.site.meta.description, node.site.meta.packed) == (site.meta.description, site.meta.packed) {
                return Some(Copies { counting, declaring: &node.site });
            }
        }
        branch = &node.branches[bits % 2];
        bits = bits.rotate_right(1);
    }
}

fn copy(Site { meta, shape, .. }: &Site) -> Option<Site> {
    // `interpret` is in the runtime, but on Windows the pointer to it may lead through a stub in the plugin.
    image::keep_loaded(shape.interpret as *const ());
    let mut variants = heap_vec();
    variants.try_reserve_exact(shape.variants.len()).ok()?;
    for variant in shape.variants {
        variants.push(lasting_text(variant)?);
    }
    let path = match shape.path {
        Some(path) => Some(LazyText::Known(lasting_text(path.get())?)),
        None => None,
    };
    let shape = lasting(iter::once(Shape { variants: variants.leak(), path, ..**shape }))?.first()?;
    let [group, name, description, packed] = [meta.group, meta.name, meta.description, meta.packed].map(lasting_text);
    let meta = Meta { group: group?, name: name?, description: description?, packed: packed? };
    Some(Site::new(Slots::unassigned(), shape, meta))
}

/// Copies items to memory that is never freed. It bypasses the global allocator, which may be what is counting.
fn lasting<T>(items: impl ExactSizeIterator<Item = T>) -> Option<&'static [T]> {
    let mut kept = heap_vec();
    kept.try_reserve_exact(items.len()).ok()?;
    kept.extend(items);
    Some(kept.leak())
}

#[inline(never)]
fn lasting_text(text: &str) -> Option<&'static str> {
    str::from_utf8(lasting(text.bytes())?).ok()
}

fn is_same_statistic(a: &Site, b: &Site) -> bool {
    let texts = |Site { meta, shape, .. }: &Site| {
        [meta.group, meta.name, meta.unpack().module, shape.path.map_or("", LazyText::get)]
    };
    texts(a) == texts(b)
        && a.shape.variants == b.shape.variants
        && ptr::fn_addr_eq(a.shape.interpret, b.shape.interpret)
}
