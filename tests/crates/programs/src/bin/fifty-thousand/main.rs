//! Gives each of 50,000 counters a total of its own, and finds it again in every way that it can be read.

use std::thread;

use stats_runtime::{Counter, Format, Snapshot, capture, reset, snapshot};

/// A module's path, and its counters in the order of `NAMES`.
type Group = (&'static str, &'static [&'static Counter]);

const NAMES: &str = "ABCDEFGHIJKLMNOPQRSTUVWXY";

macro_rules! counters {
    ($($name:ident)*) => {
        $(#[stats_runtime::statistic] static $name: stats_runtime::Counter;)*
        pub static GROUP: crate::Group = (module_path!(), &[$(&$name),*]);
        pub fn list(groups: &mut Vec<crate::Group>) {
            groups.push(GROUP);
        }
    };
}

/// Repeats `$body` in each module, which gives every counter a key of its own.
macro_rules! modules {
    ($($name:ident)*, $body:tt) => {
        $(mod $name $body)*
        pub fn list(groups: &mut Vec<crate::Group>) {
            $($name::list(groups);)*
        }
    };
}

modules!(a b c d e f g h i j k l m n o p q r s t, {
    modules!(a b c d e f g h i j, {
        modules!(a b c d e f g h i j, {
            counters!(A B C D E F G H I J K L M N O P Q R S T U V W X Y);
        });
    });
});

fn main() {
    let mut groups = Vec::new();
    list(&mut groups);
    let keyed = |&(path, counters): &Group| NAMES.chars().map(move |name| format!("{path}.{name}")).zip(counters);
    let all: Vec<_> = groups.iter().flat_map(keyed).zip(1_u64..).collect();
    let count = || all.iter().for_each(|((_, counter), amount)| counter.add(*amount));
    let assert_counted = |snapshot: &Snapshot, times: u64| {
        assert_eq!(snapshot.iter().len(), all.len());
        for ((key, _), amount) in &all {
            assert_eq!(snapshot.get(key), Some((amount * times).into()), "{key}");
        }
    };

    assert_counted(&snapshot(), 0);
    thread::scope(|threads| {
        threads.spawn(count);
        threads.spawn(count);
        assert_counted(&capture(count).1, 1);
    });
    let totals = snapshot();
    assert_counted(&totals, 3);
    assert_eq!(totals.render(Format::Json).matches("fifty_thousand::").count(), all.len());

    reset();
    count();
    assert!(all.iter().all(|((_, counter), amount)| counter.get() == *amount));
    println!("{} totals are exact", all.len());
}
