//! Turns the registry and the engine's words into a snapshot.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ptr;

use super::{Site, constructor, engine, registry};
use crate::backend::storage::Untouched;
use crate::data::declaration::{Better, Flag, Unit};
use crate::data::snapshot::{Catalog, Declaration, Direction, Entry, Origin, Shared, Snapshot};
use crate::data::value::Value;

/// What a snapshot is of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Program,
    /// It has no gauges, and is less than a process.
    Scope,
}

impl Extent {
    fn sites(self) -> impl Iterator<Item = &'static Site> + Clone {
        registry::sites().filter(move |site| self == Self::Program || !matches!(blank(site), Value::Gauge(_)))
    }
}

pub fn snapshot() -> Snapshot {
    assemble(Extent::Program, engine::totals())
}

/// Lists every declared statistic, with the values of those whose words were touched.
pub fn assemble(extent: Extent, mut touched: Vec<(&'static Site, Value)>) -> Snapshot {
    if extent == Extent::Program {
        let gauges = registry::sites().filter(|site| site.level.read().is_some());
        touched.extend(gauges.map(|site| (site, site.value(&Untouched))));
    }
    let listing = Listing::current(extent);
    let mut snapshot = if touched.iter().all(|(site, _)| listing.position(site).is_some()) {
        let values = touched.into_iter().filter_map(|(site, value)| Some((listing.position(site)?, value)));
        Snapshot::from_catalog(Shared::clone(&listing.catalog), values.collect())
    } else {
        // One thread has counted in a static that another is still registering.
        let touched = touched.into_iter().map(|(site, value)| (declaration(site), value));
        Snapshot::from_entries(extent.sites().map(untouched).chain(touched).collect())
    };
    snapshot.coverage.processes = u64::from(extent == Extent::Program);
    snapshot.coverage.is_complete = constructor::RUN_AT_START;
    snapshot
}

/// The registry as a catalog.
pub struct Listing {
    catalog: Shared<Catalog>,
    /// Each site and its position in the catalog, by ordinal.
    positions: Vec<Option<(&'static Site, usize)>>,
}

impl Listing {
    fn current(extent: Extent) -> Shared<Self> {
        let count = registry::sites().next().map_or(0, |newest| newest.link.ordinal() + 1);
        engine::cached_listing(extent, |listing| listing.positions.len() >= count, || Self::new(extent, count))
    }

    /// Of the first `count` sites.
    fn new(extent: Extent, count: usize) -> Self {
        let mut sites = Vec::with_capacity(count);
        sites.extend(extent.sites().filter(|site| site.link.ordinal() < count));
        // References are much quicker to sort than declarations, and their order gives each site its position.
        sites.sort_by(|a, b| by_identity(a, b));

        let mut positions = alloc::vec![None; count];
        let mut distinct = Vec::with_capacity(sites.len());
        for same in sites.chunk_by(|a, b| by_identity(a, b).is_eq()) {
            let (mut declaration, mut blank) = untouched(same[0]);
            for (other_declaration, other_blank) in same[1..].iter().copied().map(untouched) {
                declaration.merge(&other_declaration);
                blank.merge(&other_blank);
            }
            same.iter().for_each(|site| positions[site.link.ordinal()] = Some((*site, distinct.len())));
            distinct.push(Entry { declaration, blank, qualified: false });
        }
        Self { catalog: Shared::new(Catalog::from_distinct(distinct)), positions }
    }

    fn position(&self, site: &Site) -> Option<usize> {
        let (listed, position) = (*self.positions.get(site.link.ordinal())?)?;
        ptr::eq(listed, site).then_some(position)
    }
}

/// The order of a catalog.
fn by_identity(a: &Site, b: &Site) -> Ordering {
    // The statistics of one module usually share their group's text.
    let groups = if ptr::eq(a.meta.group, b.meta.group) { Ordering::Equal } else { a.meta.group.cmp(b.meta.group) };
    groups.then_with(|| a.meta.name.cmp(b.meta.name)).then_with(|| blank(a).kind().cmp(blank(b).kind()))
}

fn blank(site: &Site) -> Value {
    (site.shape.value)(&Untouched)
}

fn untouched(site: &Site) -> (Declaration<'static>, Value) {
    (declaration(site), blank(site))
}

fn declaration(site: &Site) -> Declaration<'static> {
    let (meta, packed) = (&site.meta, site.meta.unpack());
    Declaration {
        group: meta.group.into(),
        name: meta.name.into(),
        description: if packed.has(Flag::Described) {
            meta.description.into()
        } else {
            first_paragraph(meta.description).unwrap_or(meta.name.into())
        },
        direction: match (packed.has(Flag::Higher), packed.has(Flag::Lower)) {
            (true, _) => Direction::Stated(Better::Higher),
            (_, true) => Direction::Stated(Better::Lower),
            _ => Direction::Unstated,
        },
        noisy: packed.has(Flag::Noisy) || matches!(blank(site), Value::Timer(_)),
        unit: if packed.has(Flag::Bytes) { Unit::Bytes } else { Unit::Count },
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
    paragraph.for_each(|line| text.to_mut().extend([" ", line]));
    Some(text)
}
