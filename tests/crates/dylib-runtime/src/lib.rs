pub use stats_runtime;

pub fn set_sink(sink: fn(&stats_runtime::Remark)) {
    stats_runtime::remarks::to_sink("passed", sink);
}
