use stats_runtime::inline::count;

fn main() {
    count!(stats::NUM_FOLDED);
}
