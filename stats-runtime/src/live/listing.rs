//! Turns the registry and the engine's words into a snapshot.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ptr;

use super::{Site, constructor, engine, registry};
use crate::meta::Description;
use crate::snapshot::{Catalog, Declaration, Direction, Shared, Snapshot, Value};
use crate::storage::Untouched;

pub fn snapshot() -> Snapshot {
    let mut snapshot = assemble(engine::totals());
    snapshot.processes = 1;
    snapshot
}

/// Lists every declared statistic, with the values of those that were touched.
pub fn assemble(touched: Vec<(&'static Site, Value)>) -> Snapshot {
    let listing = Listing::current();
    let mut snapshot = if touched.iter().all(|(site, _)| listing.position(site).is_some()) {
        let values = touched.into_iter().filter_map(|(site, value)| Some((listing.position(site)?, value)));
        Snapshot::from_catalog(Shared::clone(&listing.catalog), values.collect())
    } else {
        // One thread has counted in a static that another is still registering.
        let touched = touched.into_iter().map(|(site, value)| (declaration(site), value));
        Snapshot::from_entries(registry::sites().map(untouched).chain(touched).collect())
    };
    snapshot.complete = constructor::RUN_AT_START;
    snapshot
}

/// The registry as a catalog.
pub struct Listing {
    catalog: Shared<Catalog>,
    /// Each site and its position in the catalog, by ordinal.
    positions: Vec<(&'static Site, Option<usize>)>,
}

impl Listing {
    fn current() -> Shared<Self> {
        let count = registry::sites().next().map_or(0, |newest| newest.link.ordinal() + 1);
        engine::cached_listing(|listing| listing.positions.len() >= count, Self::new)
    }

    fn new() -> Self {
        let sites = registry::sites();
        let (catalog, _) = Catalog::new(sites.clone().map(untouched).collect());
        let position =
            |site: &Site| catalog.position(site.meta.group, site.meta.name, (site.shape.value)(&Untouched).kind());
        let mut positions: Vec<_> = sites.map(|site| (site, position(site))).collect();
        positions.reverse();
        Self { catalog: Shared::new(catalog), positions }
    }

    fn position(&self, site: &Site) -> Option<usize> {
        self.positions.get(site.link.ordinal()).filter(|(listed, _)| ptr::eq(*listed, site))?.1
    }
}

fn untouched(site: &Site) -> (Declaration, Value) {
    (declaration(site), (site.shape.value)(&Untouched))
}

fn declaration(site: &Site) -> Declaration {
    let meta = &site.meta;
    Declaration {
        group: meta.group.into(),
        name: meta.name.into(),
        description: match meta.description {
            Description::Given(text) => text.into(),
            Description::Doc(doc) => first_paragraph(doc).unwrap_or(meta.name.into()),
        },
        direction: meta.better.map_or(Direction::Unstated, Direction::Stated),
        noisy: meta.noisy,
        unit: meta.unit,
        crate_name: meta.module.split("::").next().unwrap_or(meta.module).into(),
        file: meta.file.into(),
        line: meta.line,
    }
}

fn first_paragraph(doc: &'static str) -> Option<Cow<'static, str>> {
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
