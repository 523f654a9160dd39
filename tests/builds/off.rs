//! Off is nothing. Run with statistics on, the same checks must find them, which shows that they can tell.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::{Package, Program, Run, in_tests, read, when_on};
use object::{Object, ObjectSection};
use stats_runtime::{Counter, ENABLED, Gauge, Histogram, Key, Keyed, Max, Min, Ratio, Timer};
use stats_runtime::{Scope, ScopeGuard, TimerGuard};

fn section_sizes(program: &Program) -> BTreeMap<String, u64> {
    let bytes = std::fs::read(program.path()).unwrap();
    let mut sizes = BTreeMap::new();
    for section in object::File::parse(&*bytes).unwrap().sections() {
        *sizes.entry(section.name().unwrap().to_owned()).or_default() += section.size();
    }
    sizes
}

fn strings_found<'a>(program: &Program, strings: &BTreeSet<&'a str>) -> BTreeSet<&'a str> {
    let bytes = std::fs::read(program.path()).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    strings.iter().copied().filter(|string| text.contains(string)).collect()
}

#[test]
fn a_marked_program_equals_its_unmarked_twin() {
    let twin = Package::new("twin").release();
    let unmarked = twin.clone().enable_stats(false).build();
    let marked = twin.feature("marked").build();

    let result = |program: &Program| program.command().args(["two", "words"]).succeeds().stdout;
    assert_eq!(result(&marked), result(&unmarked));

    if ENABLED {
        assert_ne!(section_sizes(&marked), section_sizes(&unmarked));
    } else {
        assert_eq!(section_sizes(&marked), section_sizes(&unmarked));
    }

    let source = read(in_tests("crates/twin/src/stats.rs"));
    let words = source.split(|c: char| !c.is_alphanumeric() && c != '_');
    let mut strings: BTreeSet<_> = words.filter(|word| word.starts_with("canary_")).collect();
    assert!(!strings.is_empty());
    strings.extend(["RUST_STATS", "RUST_REMARKS", "Statistics Collected", "twin/src/stats.rs"]);
    assert_eq!(strings_found(&unmarked, &strings), BTreeSet::new());
    assert_eq!(strings_found(&marked, &strings), when_on(strings));
}

#[test]
fn the_runtime_depends_on_the_macros_alone() {
    let mut tree = Package::new("strict-2024").cargo("tree");
    tree.args(["--edges=normal,build", "--depth=2", "--prefix=none"]);
    let tree = tree.succeeds().stdout;
    let packages: Vec<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    let only_macros = packages == ["strict-2024", "stats-runtime", "stats-macros"];
    assert_eq!(only_macros, !ENABLED, "{tree}");
}

#[test]
fn statistics_are_zero_sized_and_keep_their_auto_traits() {
    #[derive(Key)]
    enum Reason {}

    fn is_zero_sized<T: Send + Sync + Unpin + std::panic::RefUnwindSafe>() -> bool {
        size_of::<T>() == 0
    }
    assert_eq!(is_zero_sized::<Counter>(), !ENABLED);
    assert_eq!(is_zero_sized::<Max>(), !ENABLED);
    assert_eq!(is_zero_sized::<Min>(), !ENABLED);
    assert_eq!(is_zero_sized::<Gauge>(), !ENABLED);
    assert_eq!(is_zero_sized::<Ratio>(), !ENABLED);
    assert_eq!(is_zero_sized::<Histogram>(), !ENABLED);
    assert_eq!(is_zero_sized::<Timer>(), !ENABLED);
    assert_eq!(is_zero_sized::<Keyed<Reason>>(), !ENABLED);
    assert_eq!(is_zero_sized::<Keyed<str>>(), !ENABLED);
    assert_eq!(is_zero_sized::<Scope>(), !ENABLED);
}

#[test]
fn guards_are_zero_sized_and_keep_their_drop() {
    assert_eq!([size_of::<TimerGuard>() == 0, size_of::<ScopeGuard<'_>>() == 0], [!ENABLED; 2]);
    assert!(std::mem::needs_drop::<TimerGuard>() && std::mem::needs_drop::<ScopeGuard<'_>>());
}
