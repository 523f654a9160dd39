#[stats_runtime::rewrite(describe = numbers)]
fn fold(numbers: &[u32]) -> bool {
    numbers.is_empty()
}

fn main() {
    fold(&[]);
}
