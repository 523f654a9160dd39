//! Updates each kind that is always live, and one that is not. With an argument, it asks for the environment's report.

use stats_runtime::{ENABLED, Key, assert_stats, capture, statistic, uncounted};

#[derive(Key)]
enum Reason {
    Conflict,
}

#[statistic(group = "always")]
mod stats {
    use stats_runtime::{always, statistic};

    pub static COUNT: always::Counter;
    pub static MOST: always::Max;
    pub static LEAST: always::Min;
    pub static HELD: always::Gauge;
    pub static HITS: always::Ratio;
    pub static REASONS: always::Keyed<super::Reason>;
    pub static RULES: always::Keyed<str>;
    pub static SIZES: always::Histogram;
    #[statistic(group = "noisy")]
    pub static TIME: always::Timer;
    pub static SWITCHED: stats_runtime::Counter;
}

fn main() {
    if std::env::args().len() > 1 {
        stats_runtime::report::from_env();
    }
    stats::COUNT.add(100);
    stats_runtime::reset();
    uncounted(|| stats::COUNT.add(100));
    stats::COUNT.inc();

    let ((), scoped) = capture(|| {
        let _timer = stats::TIME.start();
        stats::COUNT.add_with(|| 2);
        stats::MOST.update(4);
        stats::LEAST.update(5);
        stats::HELD.set(6);
        stats::HITS.add(1, 7);
        stats::REASONS.add(Reason::Conflict, 8);
        stats::RULES.add("fold", 9);
        stats::SIZES.record(10);
        stats::SWITCHED.inc();
    });
    assert_stats!(scoped, stats::MOST == 4, stats::REASONS[Reason::Conflict] == 8, "always.SIZES.sum" == 10);

    let (switched, total) = (stats::SWITCHED.get(), stats::COUNT.get());
    let (in_scope, timed) = (scoped.value(&stats::COUNT), scoped.value(&stats::TIME).calls);
    println!("enabled {ENABLED}, switched {switched}, total {total}, in scope {in_scope}, timed {timed}");
}
