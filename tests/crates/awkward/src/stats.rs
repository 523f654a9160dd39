//! Every kind, twice: for the program, and for its signal handler.

use stats_runtime::{Key, remark};

#[derive(Key)]
pub enum Class {
    Only,
}

macro_rules! every_kind {
    ($module:ident) => {
        #[stats_runtime::statistic(group = stringify!($module))]
        pub mod $module {
            use stats_runtime::{Counter, Gauge, Histogram, Keyed, Max, Min, Ratio, Timer};

            pub static COUNTER: Counter;
            static MAX: Max;
            static MIN: Min;
            pub static GAUGE: Gauge;
            static RATIO: Ratio;
            static HISTOGRAM: Histogram;
            pub static TIMER: Timer;
            static CLASSES: Keyed<super::Class>;
            pub static NAMES: Keyed<str>;

            pub fn count() {
                COUNTER.inc();
                let _timer = TIMER.start();
                MAX.update(7);
                MIN.update(-7);
                GAUGE.add(1);
                RATIO.add(1, 2);
                HISTOGRAM.record(3);
                CLASSES.inc(super::Class::Only);
                NAMES.inc("name");
            }
        }
    };
}

every_kind!(main);
every_kind!(handler);
pub use main::count;

pub fn remark() {
    remark!(passed, pass: "awkward", name: "Done", function: "main", "done");
}

/// All of it allocates, but only if someone has asked for what it makes.
pub fn work_on_request() {
    fn text() -> String {
        "text".into()
    }
    struct Name;
    impl std::fmt::Display for Name {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str(&text())
        }
    }
    stats_runtime::case(Name, || remark!(missed, pass: "awkward", name: "Text", "with {text}", text = text()));
    let _ = handler::COUNTER.allow_with(text);
}
