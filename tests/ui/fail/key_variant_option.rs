#[derive(stats_runtime::Key)]
enum Reason {
    #[stats(name = "recursive")]
    Recursive,
}

fn main() {}
