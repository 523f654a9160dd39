use stats_runtime::{Counter, remark, statistic};

#[statistic(group = "plugin")]
static CALLS: Counter;

#[unsafe(no_mangle)]
pub extern "C" fn work() {
    CALLS.inc();
    remark!(passed, pass: "plugin", name: "Called", function: "work", "called");
}
