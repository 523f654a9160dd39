use stats_runtime::inline::attempt;

fn main() {
    let _ = attempt!(group = "fold");
}
