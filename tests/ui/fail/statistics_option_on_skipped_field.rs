#[derive(stats_runtime::Statistics)]
struct Cost {
    #[stats(skip, merge = max)]
    cost: u32,
}

fn main() {}
