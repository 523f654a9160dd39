//! A string interner that keeps every kind of number beyond a plain counter.

use std::collections::HashSet;

use stats_runtime::{Key, statistic};

#[derive(Key)]
enum Class {
    Word,
    Number,
}

#[statistic(group = "intern")]
mod stats {
    use stats_runtime::{Gauge, Histogram, Keyed, Ratio, Timer, statistic};

    /// Strings already interned
    #[statistic(better = higher)]
    pub static HITS: Ratio;
    /// Length of a string
    pub static LENGTHS: Histogram;
    /// Bytes held
    #[statistic(unit = bytes)]
    pub static HELD: Gauge;
    /// Strings by class
    pub static CLASSES: Keyed<super::Class>;
    /// Strings seen again
    pub static REPEATS: Keyed<str>;
    /// Time to intern a line
    pub static TIME: Timer;
}

fn intern_line(line: &str) {
    let _timer = stats::TIME.start();
    let mut interned = HashSet::new();
    for text in line.split(' ') {
        let is_new = interned.insert(text);
        stats::HITS.record(!is_new);
        stats::LENGTHS.record(text.len());
        stats::CLASSES.inc(if text.parse::<i64>().is_ok() { Class::Number } else { Class::Word });
        if is_new {
            stats::HELD.add(text.len());
        } else {
            stats::REPEATS.inc(text);
        }
    }
    stats::HELD.set(0);
}

fn main() {
    intern_line("let total = total + 1 + step");
    intern_line("return total");
    println!("hits: {}, median length: {:?}", stats::HITS.get(), stats::LENGTHS.get().quantile(0.5));
}
