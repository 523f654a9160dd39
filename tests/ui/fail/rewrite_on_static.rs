#[stats_runtime::rewrite]
static FOLD: fn() = main;

fn main() {
    let _ = FOLD;
}
