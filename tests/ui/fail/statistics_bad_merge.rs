#[derive(stats_runtime::Statistics)]
struct Cost {
    #[stats(merge = mean)]
    cost: u32,
}

fn main() {}
