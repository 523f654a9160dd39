use stats_runtime as _;

fn main() {}
