#[stats_runtime::rewrite]
fn fold(number: u32) -> u32 {
    number / 2
}

fn main() {
    fold(2);
}
