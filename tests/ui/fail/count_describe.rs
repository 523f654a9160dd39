use stats_runtime::inline::count;

fn main() {
    count!(NUM_FOLDED, describe = "x + 0");
}
