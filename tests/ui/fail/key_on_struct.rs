#[derive(stats_runtime::Key)]
struct Reason;

fn main() {}
