//! Joins a workload's keys and the flags that were typed into one command line, and parses that.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, anyhow};
use clap::error::ContextKind;

use super::definition::Definition;
use crate::collect::arguments::{CargoArguments, ours_first};
use crate::commands::choice::Chosen;
use crate::commands::job::Job;
use crate::commands::{exec, outcome, run};
use crate::input::committed;

/// The flags whose values are paths. That of `--against` may be a revision.
const PATH_FLAGS: [&str; 9] =
    ["against", "save", "each", "pick", "may-read", "may-write", "rules", "accept-from", "from"];
/// The flags that clap takes only with `--against`.
const FOR_COMPARING: [&str; 2] = ["remarks", "allow-empty-base"];
/// The keys that choose what `run` prints, which a verdict has no use for.
const FOR_SHOWING: [&str; 5] = ["format", "filter", "unhit", "cases", "cover"];

/// What was typed after the subcommand.
#[derive(Clone, Default)]
pub struct Typed {
    pub workload: Option<String>,
    pub since: Option<String>,
    /// The other flags of ours.
    ours: Vec<OsString>,
    cargo: Vec<OsString>,
    /// What follows `--`, if that was typed.
    args: Option<Vec<OsString>>,
}

impl Typed {
    /// `A` knows which flags are ours.
    pub fn split<A: clap::Args>(words: &[OsString]) -> Self {
        let mut all = CargoArguments::new(words);
        let args = words.iter().any(|word| word == "--").then(|| all.workload.clone());
        let [workload, since] =
            ["--workload", "--since"].map(|flag| all.take(flag).pop().map(|it| it.to_string_lossy().into()));
        let CargoArguments { options: ours, workload: cargo } =
            CargoArguments::new(&ours_first(&command::<A>(), all.options));
        Self { workload, since, ours, cargo, args }
    }

    pub fn with(mut self, flag: &str, value: impl Into<OsString>) -> Self {
        self.ours.push([format!("--{flag}=").into(), value.into()].into_iter().collect());
        self
    }

    /// `flags` take no value.
    fn without(&self, flags: &[&str]) -> Self {
        let is_kept = |word: &&OsString| !flags.iter().any(|flag| **word == *format!("--{flag}"));
        Self { ours: self.ours.iter().filter(is_kept).cloned().collect(), ..self.clone() }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.ours.iter().any(|word| name_of(word).strip_prefix("--") == Some(flag))
    }

    /// The last value of one of our flags.
    pub fn value(&self, flag: &str) -> Option<OsString> {
        CargoArguments::new(&self.ours).take(&format!("--{flag}")).pop()
    }

    /// Whether clap should handle the line: it asks for help, or `--workload` or `--since` lacks its value.
    pub fn asks_for_help(&self) -> bool {
        self.ours
            .iter()
            .chain(&self.cargo)
            .any(|word| ["-h", "--help", "--workload", "--since"].iter().any(|it| word == it))
    }

    /// For `check`: whether some word is no flag, and no value of one of ours.
    pub fn may_name_files(&self) -> bool {
        let is_plain = |word: &OsString| word == "-" || !word.as_encoded_bytes().starts_with(b"-");
        self.cargo.iter().any(is_plain) || self.args.is_some() && self.workload.is_none()
    }

    /// Whether it may select fewer inputs than the workload has.
    pub fn narrows(&self, definition: &Definition) -> bool {
        let may_select_tests =
            |word: &OsString| !["-q", "--quiet", "--locked", "--offline", "--frozen"].iter().any(|it| word == it);
        self.has("each")
            || self.has("pick")
            || self.args.is_some()
            || definition.command == "test" && self.cargo.iter().any(may_select_tests)
    }

    /// Puts `folder` before each path that was typed. It leads from the workspace's root to where the command was
    /// started.
    pub fn start_paths_at(&mut self, folder: &Path) {
        for flag in PATH_FLAGS {
            let mut ours = CargoArguments::new(&self.ours);
            let values = ours.take(&format!("--{flag}"));
            self.ours = ours.options;
            for value in values {
                let path = Path::new(&value);
                let is_path = value != "-" && committed::split(path).is_none() && (flag != "against" || path.exists());
                *self = std::mem::take(self).with(flag, if is_path { folder.join(path).into() } else { value });
            }
        }
    }
}

/// A workload, as the command that runs it.
pub enum Parsed {
    Cargo(&'static str, run::Args),
    Exec(exec::Args),
}

impl Parsed {
    pub fn new(definition: &Definition, typed: &Typed, chosen: Chosen) -> Result<Self> {
        let is_judged = typed.has("against") || typed.has("save");
        let skipped =
            [if typed.has("against") { &[][..] } else { &FOR_COMPARING }, if is_judged { &FOR_SHOWING } else { &[] }]
                .concat();
        let mut parsed = match definition.command {
            "exec" => Self::Exec(parse(definition, &typed.without(&FOR_COMPARING), &skipped)?),
            subcommand => Self::Cargo(subcommand, parse(definition, typed, &skipped)?),
        };
        let (Self::Cargo(_, run::Args { outcome, .. }) | Self::Exec(exec::Args { outcome, .. })) = &mut parsed;
        outcome.check.workload = Some(chosen);
        Ok(parsed)
    }

    pub fn options(&self) -> &outcome::OutcomeOptions {
        let (Self::Cargo(_, run::Args { outcome, .. }) | Self::Exec(exec::Args { outcome, .. })) = self;
        outcome
    }

    pub fn job(&self) -> Result<Job> {
        match self {
            Self::Cargo(subcommand, args) => args.job(subcommand),
            Self::Exec(args) => Job::command(&args.command),
        }
    }
}

/// Parses a workload's keys and the typed flags as the arguments `A`. It leaves out a key that is in `skipped`, that
/// was typed too, or that `A` does not have.
pub fn parse<A: clap::Args>(definition: &Definition, typed: &Typed, skipped: &[&str]) -> Result<A> {
    let command = command::<A>();
    let has = |id: &str| {
        command.get_arguments().any(|argument| argument.get_long().unwrap_or(argument.get_id().as_str()) == id)
    };
    let mut words: Vec<OsString> = Vec::new();
    for (name, flag) in
        definition.flags.iter().filter(|(name, _)| has(name) && !typed.has(name) && !skipped.contains(&&***name))
    {
        words.extend(flag.values.is_empty().then(|| format!("--{name}").into()));
        words.extend(flag.values.iter().map(|value| format!("--{name}={value}").into()));
    }
    words.extend(typed.ours.iter().cloned().chain(["--".into()]));
    // Cargo's flags mean nothing to `exec`, and may have been typed for another workload.
    if has("cargo") {
        words.extend(cargo_words(definition, typed).chain(["--".into()]));
    }
    words.extend(typed.args.clone().unwrap_or_else(|| definition.args.iter().map(Into::into).collect()));

    let parsed = command.clone().try_get_matches_from(words).and_then(|matches| A::from_arg_matches(&matches));
    parsed.map_err(|error| {
        let guilty = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        let name = guilty.trim_start_matches('-').split([' ', '=', '[']).next().unwrap_or_default();
        let message = error.render().to_string();
        let message = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ").replace("\n ", "");
        let tip = error.get(ContextKind::SuggestedArg).map(|meant| format!("; did you mean '{meant}'?"));
        match definition.flags.get(name) {
            _ if typed.has(name) => anyhow!("{message}{}", tip.unwrap_or_default()),
            Some(flag) => anyhow!("{}: {message}", flag.place),
            None => anyhow!("{}: {message}", definition.place),
        }
    })
}

/// Cargo refuses a flag that is given twice, so one that was typed replaces the file's, with its value.
fn cargo_words(definition: &Definition, typed: &Typed) -> impl Iterator<Item = OsString> {
    let long = |word: &OsString| match &*name_of(word) {
        "-q" => "--quiet".into(),
        "-r" => "--release".into(),
        "-p" => "--package".into(),
        "-F" => "--features".into(),
        name => name.to_owned(),
    };
    let mut is_replaced = false;
    let kept = definition.cargo.iter().map(OsString::from).filter(move |word| {
        if word.as_encoded_bytes().starts_with(b"-") {
            is_replaced = typed.cargo.iter().any(|typed| long(typed) == long(word));
        }
        !is_replaced
    });
    kept.chain(typed.cargo.iter().cloned())
}

fn name_of(flag: &OsString) -> String {
    flag.to_string_lossy().split('=').next().unwrap_or_default().into()
}

fn command<A: clap::Args>() -> clap::Command {
    A::augment_args(clap::Command::new("cargo stats").no_binary_name(true))
}
