//! What the kinds ask of a live static.

use super::count::{self, OuterMark, Site};
use crate::backend::key_words;
use crate::backend::storage::{Description, Lap, Question, Readout, Storage, WordRow};
use crate::data::declaration::Meta;

impl Storage for Site {
    const LIVE: bool = true;

    type Marks = OuterMark;
    #[cfg(feature = "std")]
    type Stopwatch = (&'static Site, super::timers::Stopwatch);
    /// Without `std` there is no clock.
    #[cfg(not(feature = "std"))]
    type Stopwatch = (&'static Site, ());

    #[inline(always)]
    fn row(&self) -> impl WordRow {
        count::row(self)
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    fn attempt(&self, word: usize, question: Question<'_>, describe: impl FnOnce(&mut Description<'_>)) -> bool {
        let is_counted = !super::bisection::is_on() && count::try_inc_inline(self, word);
        is_counted || super::output::attempt(self, word, question, describe)
    }

    #[inline(always)]
    fn open_rewrite(&self, _question: Question<'_>, _describe: impl FnOnce(&mut Description<'_>)) -> Option<OuterMark> {
        #[cfg(feature = "std")]
        return match OuterMark::save_inline() {
            None => super::output::ask(self, _question, _describe).then(|| OuterMark::save()),
            saved => saved,
        };
        #[cfg(not(feature = "std"))]
        return Some(OuterMark::save());
    }

    #[inline]
    fn move_level(&self, change: impl Fn(i64) -> i64) {
        if count::prepare_gauge() {
            count::enlisted(self).level.change(change);
        }
    }

    fn word_of(&self, key: &str) -> usize {
        match self.keys.find(key) {
            Some(number) => key_words::of_key(number),
            None => word_of_new_key(self, key),
        }
    }

    fn total_of(&self, key: &str) -> u64 {
        self.or_copy().keys.find(key).map_or(0, |number| count::read_sum(self, key_words::of_key(number)))
    }

    #[inline]
    fn start(&self) -> Self::Stopwatch {
        let site = count::enlisted(self);
        #[cfg(feature = "std")]
        return (site, super::timers::Stopwatch::start(site));
        #[cfg(not(feature = "std"))]
        return (site, ());
    }

    #[inline]
    fn stop((site, _stopwatch): &Self::Stopwatch, record: impl FnOnce(&Self, Lap)) {
        #[cfg(feature = "std")]
        record(site, stop(site, _stopwatch));
        #[cfg(not(feature = "std"))]
        record(site, Lap::default());
    }

    fn read<T>(&self, interpret: impl FnOnce(&dyn Readout) -> T) -> T {
        interpret(&self.or_copy().reading(&count::read(self)))
    }

    #[inline(never)]
    fn register(&self) {
        super::constructor::register(self);
    }

    fn meta(&self) -> Option<&Meta> {
        Some(&self.meta)
    }
}

/// A plugin's static keeps all its keys in its copy, so every lookup of such a static comes here.
#[cold]
#[inline(never)]
fn word_of_new_key(site: &Site, key: &str) -> usize {
    let keys = &count::enlisted(site).keys;
    let insert = || {
        // A new key calls `malloc`, which the program may have replaced with one that counts by key.
        #[cfg(feature = "std")]
        let _muted = (!count::is_in_own_work()).then(count::Muted::new)?;
        keys.insert(key)
    };
    keys.find(key).or_else(insert).map_or(key_words::OVERFLOW, key_words::of_key)
}

/// It is not inlined, so that it finds the thread that it runs on.
#[cfg(feature = "std")]
#[inline(never)]
fn stop(site: &Site, stopwatch: &super::timers::Stopwatch) -> Lap {
    let (lap, interval) = stopwatch.stop();
    if super::output::trace::is_on() {
        super::output::trace::timer(site, &interval);
    }
    lap
}
