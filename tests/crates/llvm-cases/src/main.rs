//! `llvm-cases CASE FORMAT` replays one case, and renders its snapshot to standard output.

use stats_runtime::Format;

include!(concat!(env!("OUT_DIR"), "/replay.rs"));

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    replay(&arguments[1]);
    let format = if arguments[2] == "json" { Format::Json } else { Format::Text };
    print!("{}", stats_runtime::snapshot().render(format));
}
