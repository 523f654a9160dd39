//! The lists that threads join without a lock: of statics, and of a `Keyed<str>`'s keys.
//!
//! Loom sees only atomics. That a key's text is written before it is shared is left to `.ci/tsan`.

mod atomic;
#[path = "../../../../../stats-runtime/src/backend/live/count/keys.rs"]
mod keys;
#[allow(dead_code, reason = "only a site asks whether it is claimed")]
#[path = "../../../../../stats-runtime/src/backend/live/count/registry.rs"]
mod registry;
#[allow(dead_code, reason = "listings are not modelled")]
#[path = "../../../../../stats-runtime/src/backend/live/count/static_ref.rs"]
mod static_ref;

use std::ptr;

use loom::thread;

use atomic::model;
use keys::Keys;
use registry::{Link, register, sites};

pub struct Site {
    link: Link,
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
fn one_key_gets_one_word() {
    model(|| {
        let worker = thread::spawn(|| KEYS.word_of("a"));
        assert_eq!([KEYS.word_of("a"), worker.join().unwrap()], [Some(0); 2]);
        assert_eq!([KEYS.key(0), KEYS.key(1)], [Some("a"), None]);
    });
}

#[test]
fn two_keys_get_two_words() {
    model(|| {
        let worker = thread::spawn(|| KEYS.word_of("a").unwrap());
        let words = [KEYS.word_of("b").unwrap(), worker.join().unwrap()];
        assert_eq!(words.map(|word| KEYS.key(word)), [Some("b"), Some("a")]);
        assert_eq!(["b", "a"].map(|key| KEYS.word_of(key)), words.map(Some));
    });
}

#[test]
fn the_last_key_to_fit_never_overflows() {
    model(|| {
        KEYS.word_of("a");
        let worker = thread::spawn(|| KEYS.word_of("b"));
        assert_eq!([KEYS.word_of("b"), worker.join().unwrap()], [Some(1); 2]);
        assert_eq!(KEYS.word_of("c"), None);
    });
}

#[test]
fn one_of_two_keys_gets_the_last_word() {
    model(|| {
        KEYS.word_of("a");
        let worker = thread::spawn(|| KEYS.word_of("b"));
        let words = [KEYS.word_of("c"), worker.join().unwrap()];
        assert_eq!(words[0].xor(words[1]), Some(1));
        assert_eq!(["c", "b"].map(|key| KEYS.word_of(key)), words);
    });
}
