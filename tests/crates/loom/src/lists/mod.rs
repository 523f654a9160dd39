//! The lists that threads join without a lock: of statics, and of a `Keyed<str>`'s keys.
//!
//! Loom sees only atomics. That a key's text is written before it is shared is left to `.ci/tsan`.

mod atomic;
#[path = "../../../../../stats-runtime/src/backend/live/count/keys.rs"]
mod keys;
#[allow(dead_code, reason = "only a site asks whether it is claimed")]
#[path = "../../../../../stats-runtime/src/backend/live/count/list.rs"]
mod list;
#[allow(dead_code, reason = "listings are not modelled")]
#[path = "../../../../../stats-runtime/src/backend/live/count/static_ref.rs"]
mod static_ref;

use std::ptr;

use allocator_api2::alloc::Global as Heap;
use loom::thread;

use atomic::model;
use keys::Keys;
use list::{Link, Linked, List};

pub struct Site {
    link: Link<Site>,
}

impl Linked for Site {
    fn link(&self) -> &Link<Self> {
        &self.link
    }
}

static REGISTRY: List<Site> = List::new();

fn register(site: &'static Site) {
    REGISTRY.add(site);
}

fn sites() -> impl Iterator<Item = &'static Site> {
    REGISTRY.items()
}

static SITES: [Site; 3] = [const { Site { link: Link::new() } }; 3];
static KEYS: Keys = Keys::new();

/// The ordinals of the listed sites, which must count down to zero.
fn checked_length() -> usize {
    let ordinals: Vec<_> = sites().map(|site| site.link.ordinal()).collect();
    assert!(ordinals.iter().copied().eq((0..ordinals.len()).rev()), "the ordinals are {ordinals:?}");
    ordinals.len()
}

#[test]
fn each_site_is_listed_once() {
    model(|| {
        let worker = thread::spawn(|| [0, 1].into_iter().for_each(|index| register(&SITES[index])));
        [0, 2].into_iter().for_each(|index| register(&SITES[index]));
        worker.join().unwrap();
        assert_eq!(checked_length(), 3);
        assert!(SITES.iter().all(|site| sites().any(|listed| ptr::eq(listed, site))));
    });
}

#[test]
fn a_reader_misses_no_older_site() {
    model(|| {
        register(&SITES[0]);
        let reader = thread::spawn(checked_length);
        SITES[1..].iter().for_each(register);
        assert!(reader.join().unwrap() >= 1);
        assert_eq!(checked_length(), 3);
    });
}

#[test]
fn one_key_gets_one_number() {
    model(|| {
        let worker = thread::spawn(|| KEYS.insert("a"));
        assert_eq!([KEYS.insert("a"), worker.join().unwrap()], [Some(0); 2]);
        assert_eq!([KEYS.text(0), KEYS.text(1)], [Some("a"), None]);
    });
}

#[test]
fn two_keys_get_two_numbers() {
    model(|| {
        let worker = thread::spawn(|| KEYS.insert("a").unwrap());
        let numbers = [KEYS.insert("b").unwrap(), worker.join().unwrap()];
        assert_eq!(numbers.map(|number| KEYS.text(number)), [Some("b"), Some("a")]);
        assert_eq!(["b", "a"].map(|key| KEYS.insert(key)), numbers.map(Some));
    });
}

#[test]
fn the_last_key_to_fit_never_overflows() {
    model(|| {
        KEYS.insert("a");
        let worker = thread::spawn(|| KEYS.insert("b"));
        assert_eq!([KEYS.insert("b"), worker.join().unwrap()], [Some(1); 2]);
        assert_eq!(KEYS.insert("c"), None);
    });
}

#[test]
fn one_of_two_keys_gets_the_last_number() {
    model(|| {
        KEYS.insert("a");
        let worker = thread::spawn(|| KEYS.insert("b"));
        let numbers = [KEYS.insert("c"), worker.join().unwrap()];
        assert_eq!(numbers[0].xor(numbers[1]), Some(1));
        assert_eq!(["c", "b"].map(|key| KEYS.insert(key)), numbers);
    });
}

#[test]
fn a_key_is_found_while_the_table_grows() {
    model(|| {
        KEYS.insert("a");
        let worker = thread::spawn(|| KEYS.insert("b"));
        assert_eq!((KEYS.find("a"), KEYS.text(0)), (Some(0), Some("a")));
        assert_eq!([worker.join().unwrap(), KEYS.find("b"), KEYS.find("c")], [Some(1), Some(1), None]);
    });
}
