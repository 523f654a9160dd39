use stats_runtime::inline::attempt;

fn main() {
    let _ = attempt!(NUM_FOLDED, 2);
}
