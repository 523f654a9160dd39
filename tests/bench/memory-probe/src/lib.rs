//! What the probes share: declaring thousands of counters, answering the benchmark, and reading resident memory.

mod captures;
mod scale;

use std::{fs, io};

use stats_runtime::Counter;

#[macro_export]
macro_rules! counters {
    ($($name:ident)*) => {
        $(
            /// Number of times that the probe counted here
            #[stats_runtime::statistic]
            static $name: stats_runtime::Counter;
        )*
        pub const ALL: $crate::Tree = $crate::Tree::Counters(&[$(&$name),*]);
    };
}

/// Repeats `$body` in each module, which gives every counter a key of its own.
#[macro_export]
macro_rules! modules {
    ($($name:ident)*, $body:tt) => {
        $(mod $name $body)*
        pub const ALL: $crate::Tree = $crate::Tree::Modules(&[$($name::ALL),*]);
    };
}

pub enum Tree {
    Counters(&'static [&'static Counter]),
    Modules(&'static [Tree]),
}

impl Tree {
    pub fn flatten(&self) -> Vec<&'static Counter> {
        match self {
            Self::Counters(counters) => counters.to_vec(),
            Self::Modules(modules) => modules.iter().flat_map(Self::flatten).collect(),
        }
    }
}

/// Touches every counter, then answers each line of standard input with one number: a time in nanoseconds, or a growth
/// of resident memory in bytes.
pub fn serve(declared: &[&'static Counter]) {
    captures::count(declared);
    let few = captures::pick(declared);
    for request in io::stdin().lines() {
        match request.expect("cannot read the request").as_str() {
            "time" => println!("{}", captures::time(&few)),
            "captures" => println!("{}", captures::growth_over(|| captures::checked_capture(&few))),
            "resets" => println!("{}", captures::growth_over(|| captures::checked_reset(&few))),
            "snapshot" => println!("{}", scale::time_snapshot(declared)),
            "read" => println!("{}", scale::time_read(few[0])),
            "crowd" => println!("{}", scale::growth_over_crowd(&few)),
            "threads" => println!("{}", scale::growth_over_short_threads(&few)),
            other => panic!("no request `{other}`: see `memory_probe::serve`"),
        }
    }
}

pub fn growth_during(work: impl FnOnce()) -> i64 {
    let before = resident_bytes();
    work();
    resident_bytes() - before
}

/// From `smaps_rollup`, which is exact; `status` and `statm` lag behind.
fn resident_bytes() -> i64 {
    let rollup = fs::read_to_string("/proc/self/smaps_rollup").expect("this needs Linux's /proc");
    let kibibytes = rollup.split_whitespace().skip_while(|&word| word != "Rss:").nth(1);
    kibibytes.and_then(|size| size.parse::<i64>().ok()).expect("smaps_rollup has an Rss line") * 1024
}
