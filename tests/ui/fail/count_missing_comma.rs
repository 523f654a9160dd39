use stats_runtime::inline::count;

fn main() {
    count!(NUM_FOLDED, 2 group = "fold");
}
