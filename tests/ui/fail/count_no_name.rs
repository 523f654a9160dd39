use stats_runtime::inline::count;

fn main() {
    count!();
}
