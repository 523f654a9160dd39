trait Pass {
    #[stats_runtime::rewrite]
    fn apply(&self) -> bool;
}

fn main() {}
