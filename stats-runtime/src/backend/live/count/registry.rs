//! The list of all statistics.

use super::list::List;
use super::site::Site;

static SITES: List<Site> = List::new();

/// The site must have its slots, and must last as long as the runtime.
pub fn register(site: &'static Site) {
    SITES.add(site);
}

/// Newest first.
pub fn sites() -> impl Iterator<Item = &'static Site> + Clone {
    SITES.items()
}
