#[derive(stats_runtime::Statistics)]
struct Cost(u32);

fn main() {}
