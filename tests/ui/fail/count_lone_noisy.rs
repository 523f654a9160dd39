use stats_runtime::inline::count;

fn main() {
    count!(RETRIES, noisy);
}
