#[derive(stats_runtime::Statistics)]
struct Cost {
    ratio: f64,
}

fn main() {}
