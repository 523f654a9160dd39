#[stats_runtime::rewrite]
fn fold(text: &str) -> Result<u32, std::num::ParseIntError> {
    Ok(text.parse::<u32>()? / 2)
}

fn main() {
    let _ = fold("2");
}
