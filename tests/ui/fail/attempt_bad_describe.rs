use stats_runtime::inline::attempt;

fn main() {
    let _ = attempt!(NUM_FOLDED, describe = [1_u8]);
}
