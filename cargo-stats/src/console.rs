//! Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Writes a result as it is, less its colours if they are unwanted. A closed pipe is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// The end of a list that leaves out `count` items, such as " and 3 more".
pub fn and_more(count: usize) -> String {
    if count == 0 { String::new() } else { format!(" and {count} more") }
}

pub fn error(message: impl Display) {
    say("error", AnsiColor::Red, message);
}

pub fn warn(message: impl Display) {
    say("warning", AnsiColor::Yellow, message);
}

pub fn note(message: impl Display) {
    say("note", AnsiColor::Cyan, message);
}

fn say(label: &str, colour: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    // There is nowhere left to report a failure.
    let _ = writeln!(anstream::stderr().lock(), "{style}{label}:{style:#} {message}");
}

/// A bar that counts up to `length` with `inc`, and is erased when dropped. It shows only on a terminal.
pub fn bar(message: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{bar:30}] {pos}/{len} {msg}").expect("the template is valid");
    ProgressBar::new(length as u64)
        .with_style(style.progress_chars("=> "))
        .with_prefix(message)
        .with_finish(ProgressFinish::AndClear)
}

/// A spinner, which counts with `inc` and is erased when dropped. It shows only on a terminal, once work is long.
pub fn progress(message: impl Into<String>) -> ProgressBar {
    // Only the main thread draws one, or those of workers would spoil its bar.
    if !std::io::stderr().is_terminal() || std::thread::current().name() != Some("main") {
        return ProgressBar::hidden();
    }
    let message = message.into();
    let line = move |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = match (state.elapsed().as_millis(), state.pos()) {
            (..300, _) => Ok(()),
            (_, 0) => write!(out, "{message} ({} s)", state.elapsed().as_secs()),
            (_, done) => write!(out, "{message}: {} ({} s)", indicatif::HumanCount(done), state.elapsed().as_secs()),
        };
    };
    let style = ProgressStyle::with_template("{line}").expect("the template is valid").with_key("line", line);
    let bar = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
