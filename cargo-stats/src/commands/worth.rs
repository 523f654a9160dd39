//! `cargo stats worth`: runs the corpus without each rewrite in turn, and ranks them.

use std::ffi::OsString;
use std::fs;
use std::sync::Mutex;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use super::Exit;
use super::choice::Choice;
use crate::collect::cargo::Cargo;
use crate::collect::{self, Collector, Scratch, build, each};
use crate::dataset::attempts::Trial;
use crate::dataset::{exchange, printable};
use crate::render::PageOrCsv;
use crate::search::worth::Survey;
use crate::{console, input, render, view};

#[derive(clap::Args)]
#[command(override_usage = "cargo stats worth --of KEY --each GLOB|FOLDER [OPTIONS] [CARGO OPTIONS] -- ARGUMENTS")]
#[command(after_help = "Any other option goes to `cargo run`, and whatever follows `--` to the program.")]
pub struct Args {
    /// The number to watch, such as minify.BYTES
    #[arg(long, value_name = "KEY", requires = "each")]
    of: String,
    /// Measure only the rewrites whose key matches
    #[arg(long, value_name = "REGEX")]
    only: Option<Regex>,
    /// How to print
    #[arg(long, value_enum, default_value_t)]
    format: PageOrCsv,
    #[command(flatten)]
    _workload: Choice,
    #[command(flatten)]
    each: each::EachOptions,
    #[arg(last = true, hide = true)]
    cargo: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let cargo = Cargo::new("run", &args.cargo)?;
    ensure!(
        args.each.repeat.is_none(),
        "`worth` needs a number that is the same in every run, so it takes no --repeat"
    );
    let inputs = args.each.inputs(&cargo.arguments.workload, None)?;
    let options = input::ReadOptions::default();
    let collector = Collector::new(&cargo.folder, &options, &args.each, &inputs);
    let workload = build::build(&cargo, None)?.workload;
    // While this lives, Ctrl-C is only noted, so what has been found is still shown.
    let journals = Scratch::new(&cargo.folder, "journals-")?;
    let run = |input: &str, variables: &[(&str, OsString)]| {
        let mut workload = workload.clone();
        workload.variables.extend(variables.iter().map(|(name, value)| (name.into(), value.clone())));
        collector.run_on(&workload, input, &inputs.paths[input])
    };
    let survey = Mutex::new(Survey::new(&args.of));
    let lock = || survey.lock().expect("no job panics");

    collector.in_parallel("Running", inputs.paths.keys(), |input, progress| {
        let journal = tempfile::NamedTempFile::new_in(journals.path())?;
        let all = (exchange::ALLOW, OsString::from("*=all"));
        let (first, complaint) = run(input, &[all.clone(), (exchange::JOURNAL, journal.path().into())])?;
        if let Some(complaint) = complaint {
            progress.suspend(|| console::warn(complaint));
        }
        let trial = Trial::new(None, &fs::read(journal.path())?);
        let (second, _) = run(input, &[all])?;
        let mut survey = lock();
        let again = survey.value_in(&second)?;
        survey.add(input, &first, &trial, again, args.only.as_ref())
    })?;
    let jobs = jobs(&lock(), inputs.paths.len(), &cargo)?;
    let outcome = collector.in_parallel("Leaving each out", jobs.into_iter(), |(key, refusal, input), _| {
        let (without, _) = run(&input, &[(exchange::ALLOW, refusal.into())])?;
        let mut survey = lock();
        let value = survey.value_in(&without)?;
        survey.rewrites.entry(key).or_default().without.insert(input, value);
        Ok(())
    });
    if !collect::is_interrupted() {
        outcome?;
    }

    let survey = lock();
    console::print(&match args.format.for_page() {
        Some(format) => render::page(&view::worth::page(&survey), format),
        None => {
            if let Some(sentence) = view::worth::unasking(&survey) {
                console::note(printable(&sentence));
            }
            render::csv(view::worth::sheet(&survey))?
        }
    })?;
    ensure!(!collect::is_interrupted(), "interrupted, so some rewrites are not measured on all their inputs");
    Ok(Exit::Success)
}

/// Each rewrite, the setting that refuses it, and an input on which it fired.
fn jobs(survey: &Survey, inputs: usize, cargo: &Cargo) -> Result<Vec<(String, String, String)>> {
    if survey.values.is_empty() {
        let advice = cargo.advice_on_features().map(|advice| format!(", perhaps since {advice}"));
        bail!("no input finished with a value of `{}`{}", survey.key, advice.unwrap_or_default());
    } else if let left_out @ 1.. = inputs - survey.values.len() {
        console::warn(format_args!("leaving out {left_out} of the inputs, which fail even when no rewrite is refused"));
    }
    if !survey.has_seen_key {
        console::warn(format_args!(
            "no input counts `{}` when no rewrite is refused; is the key misspelled?",
            survey.key
        ));
    }
    ensure!(
        !survey.rewrites.is_empty(),
        "no rewrite fired{}. Mark one with `#[rewrite]`, or let its counter call `allow`; --only must match its key",
        view::worth::unasking(survey)
            .map(|sentence| format!(". {}", printable(sentence.trim_end_matches('.'))))
            .unwrap_or_default()
    );
    let pairs = survey
        .rewrites
        .iter()
        .flat_map(|(key, it)| it.inputs.iter().map(|input| (key.clone(), it.refusal.clone(), input.clone())));
    Ok(pairs.collect())
}
