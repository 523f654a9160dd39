fn main() {
    stats_runtime::assert_stats!(stats_runtime::snapshot());
}
