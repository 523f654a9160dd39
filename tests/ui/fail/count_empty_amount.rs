use stats_runtime::inline::count;

fn main() {
    count!(NUM_FOLDED, , group = "fold");
}
