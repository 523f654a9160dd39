#[derive(stats_runtime::Key)]
enum Reason {
    TooCostly(u32),
}

fn main() {}
