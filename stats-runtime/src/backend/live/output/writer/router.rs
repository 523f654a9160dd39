//! Decides where each remark goes. A *route* is one destination, and a set of routes is a `u8` of the bits below.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering::Relaxed;
use std::path::Path;

use super::filter::RemarkFilter;
use super::stream::RemarkStream;
use crate::backend::live::cases::{self, Viewer};
use crate::backend::live::sys::variable;
use crate::data::remark::{RemarkKind, Sink};
use crate::format::exchange;

pub const PRINT: u8 = 1;
pub const FILE: u8 = 1 << 1;
pub const SINK: u8 = 1 << 2;
/// Some thread is capturing, though perhaps not the one that asks.
pub const CAPTURE: u8 = 1 << 3;
/// Not a route: it replaces a cached set of routes that may have changed.
pub const STALE: u8 = 1 << 6;

/// For each kind, the routes that want it from any pass.
pub static ROUTES_BY_KIND: [AtomicU8; 3] = [const { AtomicU8::new(STALE) }; 3];

pub struct Router {
    /// Which remarks are printed. If set, only those are saved in a file too.
    pub printed: Option<RemarkFilter>,
    pub sink: Option<(RemarkFilter, Arc<dyn Sink>)>,
    pub stream: RemarkStream,
    pub captures: usize,
    /// The routes that each `remark!` has cached, if it has run.
    pub call_sites: Vec<&'static AtomicU8>,
}

impl Router {
    pub const fn new() -> Self {
        Self { printed: None, sink: None, stream: RemarkStream::new(), captures: 0, call_sites: Vec::new() }
    }

    pub fn read_variables(&mut self) {
        self.printed =
            variable(exchange::REMARKS).map(|it| RemarkFilter::parse(exchange::REMARKS, &it.to_string_lossy()));
        if let Some(path) = variable(exchange::REMARKS_FILE) {
            self.stream.set_file(Path::new(&path));
        }
        if let Some(path) = variable(exchange::DIR) {
            self.stream.set_dir(Path::new(&path));
        }
        self.invalidate();
    }

    /// Call it after any change to who wants remarks.
    pub fn invalidate(&self) {
        for routes in &self.call_sites {
            routes.store(STALE, Relaxed);
        }
        for kind in [RemarkKind::Passed, RemarkKind::Missed, RemarkKind::Analysis] {
            ROUTES_BY_KIND[kind as usize].store(self.routes(kind, None), Relaxed);
        }
        cases::set_viewer(Viewer::Remarks, ROUTES_BY_KIND.iter().any(|routes| routes.load(Relaxed) != 0));
    }

    /// The routes of a remark. With no `pass`, the routes that a remark of this kind takes from any pass.
    pub fn routes(&self, kind: RemarkKind, pass: Option<&str>) -> u8 {
        let printed = self.printed.as_ref().map(|filter| filter.accepts(kind, pass));
        // `RUST_STATS_DIR` does not turn remarks on. The folder gets only those that the filter or a file asks for.
        let saved = printed.map_or(self.stream.has_file(), |printed| printed && self.stream.saves());
        let sunk = self.sink.as_ref().is_some_and(|(filter, _)| filter.accepts(kind, pass));
        let routes = [(printed == Some(true), PRINT), (saved, FILE), (sunk, SINK), (self.captures > 0, CAPTURE)];
        routes.into_iter().filter(|(taken, _)| *taken).map(|(_, route)| route).sum()
    }

    pub fn sink(&self) -> Option<Arc<dyn Sink>> {
        self.sink.as_ref().map(|(_, sink)| Arc::clone(sink))
    }
}
