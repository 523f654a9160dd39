use stats_runtime::inline::count;

fn main() {
    count!(NUM_FOLDED, 1.5_f64);
}
