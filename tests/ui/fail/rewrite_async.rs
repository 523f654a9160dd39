#[stats_runtime::rewrite]
async fn fold() -> bool {
    true
}

fn main() {
    let _ = fold();
}
