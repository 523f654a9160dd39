//! `hot-path CASE REPEATS [scoped]` calls a function that makes one update.

use std::hint::black_box;

use hot_path::case;
use stats_runtime::Scope;

fn main() {
    assert!(black_box(stats_runtime::ENABLED), "build with statistics on");
    let arguments: Vec<String> = std::env::args().collect();
    let (update, repeats) = (black_box(case(&arguments[1])), arguments[2].parse::<u32>().unwrap());
    let scope = Scope::new();
    let _entered = arguments.get(3).map(|_| scope.enter());
    for _ in 0..repeats {
        update(7, 1, 2, 3);
    }
}
