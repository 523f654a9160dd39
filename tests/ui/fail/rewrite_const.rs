#[stats_runtime::rewrite]
const fn fold() -> bool {
    true
}

fn main() {
    let _ = const { fold() };
}
