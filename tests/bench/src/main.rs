//! Measures stats-runtime against its peers, and prints Markdown. See `docs/benchmarks.md`.
//!
//! To add a section, write a file in `sections/` and list it in `sections::ALL`.

mod counters;
mod harness;
mod sections;

// The lexer section measures the example's own code.
#[path = "../../../examples/lexer/stats.rs"]
mod lexer_stats;
#[path = "../../../examples/lexer/sources.rs"]
mod sources;
#[expect(dead_code, reason = "only the example merges summaries")]
#[path = "../../../examples/lexer/summary.rs"]
mod summary;
#[path = "../../../examples/lexer/tokenizer.rs"]
mod tokenizer;

use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[String]) -> Result {
    if cfg!(debug_assertions) {
        return Err("a debug build measures nothing useful: add --release".into());
    }
    if let [flag, shape, name] = arguments
        && flag == sections::instructions::CHILD_FLAG
    {
        return sections::instructions::run_child(shape, name);
    }
    for section in sections::select(arguments)? {
        println!("## {}\n", section.title);
        (section.run)()?;
    }
    Ok(())
}
