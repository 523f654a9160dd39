//! Turns the registry and the counted words into a snapshot.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ptr;

use super::section::RUN_AT_START;
use super::{Site, namesakes, registry};
use crate::backend::storage::Untouched;
use crate::data::declaration::{Better, Flag, Unit};
use crate::data::snapshot::{Catalog, CatalogEntry, Declaration, Direction, Origin, Shared, Snapshot};
use crate::data::sort_by;
use crate::data::value::Value;

/// What a snapshot is of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Program,
    /// A scope has no gauges, and is less than a process.
    Scope,
    /// A case has no gauges either, but its keys are the program's.
    Case,
}

/// The registry as a catalog.
pub struct Listing {
    /// How many sites the registry had.
    length: usize,
    catalog: Shared<Catalog>,
    /// Each site, and its position in the catalog.
    sites: Vec<(&'static Site, usize)>,
    /// For each slot, an index into `sites`. It is out of range for a slot that no site has.
    #[cfg(feature = "std")]
    owners: Vec<u32>,
}

impl Listing {
    pub fn current(extent: Extent) -> Shared<Self> {
        let length = registry::sites().next().map_or(0, |newest| newest.link.ordinal() + 1);
        #[cfg(feature = "std")]
        if let Some(kept) = Self::kept(extent, length) {
            return Shared::Static(kept);
        }
        Shared::new(Self::new(extent, length))
    }

    /// A cached listing with at least `length` sites. Cached listings are never freed, so threads share them with no
    /// lock and no reference count. Start-up lists every site, so one is usually enough. `None` once eight are cached,
    /// and each snapshot then makes its own.
    #[cfg(feature = "std")]
    fn kept(extent: Extent, length: usize) -> Option<&'static Self> {
        use super::static_ref::StaticRef;

        static KEPT: [[StaticRef<Listing>; 8]; 2] = [const { [const { StaticRef::empty() }; 8] }; 2];
        let keep = |place: &StaticRef<Self>| {
            let _muted = super::Muted::new();
            place.fill_from(Self::new(extent, length).into())
        };
        let places = &KEPT[usize::from(extent == Extent::Scope)];
        places.iter().find_map(|place| place.get().or_else(|| keep(place)).filter(|listing| listing.length >= length))
    }

    /// Lists the first `length` sites of the registry.
    #[cold]
    fn new(extent: Extent, length: usize) -> Self {
        let is_wanted = |site: &&Site| extent != Extent::Scope || !matches!(blank(site), Value::Gauge(_));
        let listed = registry::sites().filter(|site| site.link.ordinal() < length).filter(is_wanted);
        // References are much quicker to sort than declarations, and their order gives each site its position.
        let mut named: Vec<Named> = listed.map(|site| (site, site.meta.name.into())).collect();
        sort_by(&mut named, by_identity);
        for same in named.chunk_by_mut(|a, b| by_identity(a, b).is_eq()).filter(|same| same.len() > 1) {
            let sites: Vec<_> = same.iter().map(|(site, _)| *site).collect();
            for (site, name) in same.iter_mut() {
                *name = namesakes::name(site, sites.iter().copied());
            }
        }
        if named.iter().any(|(_, name)| matches!(name, Cow::Owned(_))) {
            sort_by(&mut named, by_identity);
        }

        let mut sites = Vec::with_capacity(named.len());
        let mut distinct = Vec::with_capacity(named.len());
        for same in named.chunk_by(|a, b| by_identity(a, b).is_eq()) {
            let (mut declaration, mut blank) = untouched(&same[0]);
            for (other_declaration, other_blank) in same[1..].iter().map(untouched) {
                declaration.merge(&other_declaration);
                blank.merge(&other_blank);
            }
            sites.extend(same.iter().map(|(site, _)| (*site, distinct.len())));
            distinct.push(CatalogEntry { declaration, blank, qualified: false });
        }
        Self {
            length,
            catalog: Shared::new(Catalog::from_distinct(distinct)),
            #[cfg(feature = "std")]
            owners: owners(&sites),
            sites,
        }
    }

    pub fn sites(&self) -> impl Iterator<Item = (&'static Site, usize)> {
        self.sites.iter().copied()
    }

    /// The site that has a slot, and its position.
    #[cfg(feature = "std")]
    #[inline]
    pub fn owner(&self, slot: usize) -> Option<(&'static Site, usize)> {
        self.sites.get(*self.owners.get(slot)? as usize).copied()
    }
}

impl Shared<Listing> {
    /// Lists every declared statistic. `values` are those of the sites whose words were touched, by position.
    pub fn snapshot(&self, extent: Extent, mut values: Vec<(usize, Value)>) -> Snapshot {
        if extent == Extent::Program {
            let gauges = self.sites().filter(|(site, _)| site.level.read().is_some());
            values.extend(gauges.map(|(site, position)| (position, site.value(&Untouched))));
        }
        let catalog =
            if let Self::Static(kept) = *self { Shared::Static(&*kept.catalog) } else { self.catalog.clone() };
        let mut snapshot = Snapshot::from_catalog(catalog, values);
        snapshot.coverage.processes = u64::from(extent == Extent::Program);
        snapshot.coverage.is_complete = RUN_AT_START;
        #[cfg(feature = "std")]
        {
            snapshot.coverage.has_dropped = super::has_dropped_a_count();
        }
        snapshot
    }
}

#[cfg(feature = "std")]
fn owners(sites: &[(&Site, usize)]) -> Vec<u32> {
    let slots = |site: &Site| site.slots.first().map_or(0..0, |first| first..first + site.shape.width);
    let mut owners = alloc::vec![u32::MAX; sites.iter().map(|(site, _)| slots(site).end).max().unwrap_or(0)];
    for ((site, _), index) in sites.iter().zip(0..) {
        owners[slots(site)].fill(index);
    }
    owners
}

/// A site, and its name in reports.
type Named = (&'static Site, Cow<'static, str>);

/// The order of a catalog.
fn by_identity((a, ours): &Named, (b, theirs): &Named) -> Ordering {
    // The statistics of one module usually share their group's text.
    let groups = if ptr::eq(a.meta.group, b.meta.group) { Ordering::Equal } else { a.meta.group.cmp(b.meta.group) };
    groups.then_with(|| ours.cmp(theirs)).then_with(|| blank(a).kind().cmp(blank(b).kind()))
}

fn blank(site: &Site) -> Value {
    site.shape.value(&Untouched)
}

fn untouched(named: &Named) -> (Declaration<'static>, Value) {
    (declaration(named), blank(named.0))
}

fn declaration((site, name): &Named) -> Declaration<'static> {
    let meta = &site.meta;
    let packed = site.meta.unpack();
    Declaration {
        group: meta.group.into(),
        name: name.clone(),
        description: if packed.has(Flag::Described) {
            meta.description.into()
        } else {
            first_paragraph(meta.description).unwrap_or_else(|| name.clone())
        },
        direction: match (packed.has(Flag::Higher), packed.has(Flag::Lower)) {
            (true, _) => Direction::Stated(Better::Higher),
            (_, true) => Direction::Stated(Better::Lower),
            _ => Direction::Unstated,
        },
        noisy: packed.has(Flag::Noisy) || matches!(blank(site), Value::Timer(_)),
        unit: match (packed.has(Flag::Bytes), packed.has(Flag::Nanoseconds)) {
            (true, _) => Unit::Bytes,
            (_, true) => Unit::Nanoseconds,
            _ => Unit::Count,
        },
        crate_name: packed.crate_name.into(),
        file: packed.file.into(),
        line: packed.line,
        origin: Origin::Declared,
    }
}

fn first_paragraph(doc: &'static str) -> Option<Cow<'static, str>> {
    // Most are one line, and the first snapshot reads them all.
    if !doc.strip_suffix('\n').unwrap_or(doc).contains('\n') {
        return Some(doc.trim()).filter(|line| !line.is_empty()).map(Cow::Borrowed);
    }
    // A block comment may have a column of stars down its left side.
    let mut later_lines = doc.lines().skip(1).map(str::trim).filter(|line| !line.is_empty());
    let starred = !doc.ends_with('\n') && later_lines.all(|line| line.starts_with('*'));
    let lines = doc.lines().map(str::trim).enumerate().map(|(index, line)| match line.strip_prefix('*') {
        Some(rest) if starred && index > 0 => rest.trim_start(),
        _ => line,
    });
    let mut paragraph = lines.skip_while(|line| line.is_empty()).take_while(|line| !line.is_empty());
    let mut text = Cow::Borrowed(paragraph.next()?);
    for line in paragraph {
        text.to_mut().extend([" ", line]);
    }
    Some(text)
}
