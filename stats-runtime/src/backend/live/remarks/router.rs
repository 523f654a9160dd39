//! Who wants which remarks.

use alloc::sync::Arc;
use alloc::vec::Vec;
use std::path::Path;

use super::CallSite;
use super::filter::Filter;
use super::stream::Stream;
use crate::backend::live::sys::variable;
use crate::data::remark::RemarkKind;
use crate::data::remark::Sink;

// A set of routes.
pub const PRINT: u8 = 1;
pub const FILE: u8 = 1 << 1;
pub const SINK: u8 = 1 << 2;
/// Some thread is capturing, though perhaps not the one that asks.
pub const CAPTURE: u8 = 1 << 3;

pub struct Router {
    /// It narrows the files too.
    pub printed: Option<Filter>,
    pub sink: Option<(Filter, Arc<dyn Sink>)>,
    pub stream: Stream,
    pub captures: usize,
    pub call_sites: Vec<&'static CallSite>,
    has_read_environment: bool,
}

impl Router {
    pub const fn new() -> Self {
        Self {
            printed: None,
            sink: None,
            stream: Stream::new(),
            captures: 0,
            call_sites: Vec::new(),
            has_read_environment: false,
        }
    }

    /// False if it has been read before.
    pub fn read_environment(&mut self) -> bool {
        if core::mem::replace(&mut self.has_read_environment, true) {
            return false;
        }
        self.printed = variable("RUST_REMARKS").map(|filter| Filter::parse("RUST_REMARKS", &filter.to_string_lossy()));
        if let Some(path) = variable("RUST_REMARKS_FILE") {
            self.stream.set_file(Path::new(&path));
        }
        if let Some(path) = variable("RUST_STATS_DIR") {
            self.stream.set_dir(Path::new(&path));
        }
        true
    }

    /// With no pass, the routes that some pass might take.
    pub fn routes(&self, kind: RemarkKind, pass: Option<&str>) -> u8 {
        let printed = self.printed.as_ref().map(|filter| filter.accepts(kind, pass));
        // A folder only receives what was asked for in another way.
        let saved = printed.map_or(self.stream.has_file(), |printed| printed && self.stream.saves());
        let sunk = self.sink.as_ref().is_some_and(|(filter, _)| filter.accepts(kind, pass));
        let routes = [(printed == Some(true), PRINT), (saved, FILE), (sunk, SINK), (self.captures > 0, CAPTURE)];
        routes.into_iter().filter(|(taken, _)| *taken).map(|(_, route)| route).sum()
    }

    pub fn sink(&self) -> Option<Arc<dyn Sink>> {
        self.sink.as_ref().map(|(_, sink)| Arc::clone(sink))
    }
}
