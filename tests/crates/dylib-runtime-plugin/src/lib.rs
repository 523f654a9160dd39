use stats_runtime::{Counter, Gauge, Histogram, Key, Keyed, Max, Ratio, Remark, Scope, Timer};
use stats_runtime::{remark, remarks, rewrite, statistic};

#[derive(Key)]
enum Color {
    Red,
    Green,
}

/// Calls of the plugin.
#[statistic(group = "plugin")]
static CALLS: Counter;
#[statistic(group = "plugin")]
static UNTOUCHED: Counter;
#[statistic(group = "plugin")]
static LARGEST: Max;
#[cfg_attr(not(feature = "rebuilt"), statistic(group = "plugin"))]
#[cfg_attr(feature = "rebuilt", statistic(group = "plugin", better = lower))]
static LEVEL: Gauge;
#[statistic(group = "plugin")]
static HITS: Ratio;
#[statistic(group = "plugin")]
static SIZES: Histogram;
#[statistic(group = "plugin")]
static TIME: Timer;
#[statistic(group = "plugin")]
static COLORS: Keyed<Color>;
#[statistic(group = "plugin")]
static NAMES: Keyed<str>;

/// These share a name, so a report needs the paths of their types.
struct Fold;
struct Sink;

impl Fold {
    #[rewrite(group = "plugin")]
    fn apply() -> bool {
        true
    }
}

impl Sink {
    #[rewrite(group = "plugin")]
    fn apply() -> bool {
        true
    }
}

/// Returns what the statics themselves read: the calls, the level and the count of one key.
#[unsafe(no_mangle)]
pub fn work(load: u32) -> (u64, i64, u64) {
    Scope::named("in the plugin").run(|| {
        let _timer = TIME.start();
        CALLS.inc();
        LARGEST.update(load);
        LEVEL.add(2);
        HITS.record(load == 1);
        SIZES.record(load);
        COLORS.inc(if load == 1 { Color::Red } else { Color::Green });
        NAMES.inc("always");
        NAMES.inc(&format!("load {load}"));
        std::hint::black_box((Fold::apply(), Sink::apply()));
        remark!(passed, pass: "plugin", name: "Called", function: "work", "called in load {load}", load = load);
    });
    (CALLS.get(), LEVEL.get(), NAMES.get("always"))
}

#[unsafe(no_mangle)]
pub fn open_scope() -> Scope {
    Scope::named("left by the plugin")
}

#[unsafe(no_mangle)]
pub fn set_sink_through_a_helper() {
    dylib_runtime::set_sink(|remark| println!("the plugin's sink got {}", remark.name()));
}

#[unsafe(no_mangle)]
pub fn set_sink() {
    remarks::to_sink("passed", |remark: &Remark| println!("the plugin's sink got {}", remark.name()));
}
