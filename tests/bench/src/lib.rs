//! Measures stats-runtime against its peers, and prints Markdown. See `docs/benchmarks.md`.
//!
//! It is a library crate, as the passes of a compiler are: the compiler reaches thread-locals differently there.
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

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Runs the sections that are named, or all.
pub fn run(arguments: &[String]) -> Result {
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
