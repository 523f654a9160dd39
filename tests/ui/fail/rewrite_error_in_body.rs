#[stats_runtime::rewrite]
fn fold(number: u32) -> bool {
    let half: bool = number / 2;
    half
}

fn main() {
    fold(2);
}
