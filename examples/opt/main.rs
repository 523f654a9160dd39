//! A small optimizer whose five passes show the five ways in which LLVM uses statistics. Start in `passes/`.
//!
//! ```text
//! cargo run --example opt --features enable-stats -- examples/opt/samples/coro-elide.ir --stats
//! ```
//!
//! Without the feature it prints the same program, and no report.

mod interpreter;
mod ir;
mod options;
mod passes;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use ir::Module;
use options::Options;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            _ = writeln!(io::stderr(), "error: {message}"); // `eprintln!` would panic on a closed pipe
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    let options = Options::parse(env::args_os().skip(1))?;
    if options.help {
        return print(options::HELP);
    }
    let modules: Vec<Module> = options.files.iter().map(|path| read(path)).collect::<Result<_, _>>()?;
    ask_for_reports(&options);

    for mut module in modules {
        let file = module.file.clone();
        let mut optimize = || options.passes.iter().for_each(|pass| pass.run(&mut module, options.print_inline_cost));
        // Several files may each have a `main`, so each is then a case around its functions.
        if options.files.len() > 1 {
            stats_runtime::case(file, optimize)
        } else {
            optimize()
        }
        if options.run {
            let outcome = interpreter::run(&module);
            print(&outcome.output)?;
            outcome.result.map_err(|error| format!("{}:{error}", module.file))?;
        } else {
            print(&module.to_string())?;
        }
    }
    Ok(())
}

/// Each flag does what an environment variable would. The report itself is written at exit.
fn ask_for_reports(options: &Options) {
    if let Some(format) = options.stats {
        stats_runtime::report::print(format);
    }
    if let Some(filter) = &options.remarks {
        stats_runtime::remarks::print(filter);
    }
    if let Some(path) = &options.remarks_file {
        stats_runtime::remarks::to_file(path);
    }
}

fn read(path: &Path) -> Result<Module, String> {
    let file = path.display().to_string();
    let source = fs::read(path).map_err(|cause| format!("cannot read {file}: {cause}"))?;
    ir::parse(&file, &String::from_utf8_lossy(&source)).map_err(|error| format!("{file}:{error}"))
}

fn print(text: &str) -> Result<(), String> {
    io::stdout().write_all(text.as_bytes()).map_err(|cause| format!("cannot write the output: {cause}"))
}
