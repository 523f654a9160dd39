//! The arguments that are meant for Cargo. Only the few that change where and how it builds are understood.

use std::ffi::{OsStr, OsString};

use clap::Arg;

/// Cargo's options, and the workload's arguments, which follow `--`.
#[derive(Clone, Default)]
pub struct CargoArguments {
    pub options: Vec<OsString>,
    pub workload: Vec<OsString>,
}

impl CargoArguments {
    pub fn new(all: &[OsString]) -> Self {
        let (options, workload) = all.split_at(all.iter().position(|word| word == "--").unwrap_or(all.len()));
        Self { options: options.to_vec(), workload: workload.iter().skip(1).cloned().collect() }
    }

    /// Removes each `--name VALUE` and `--name=VALUE`, or `-n VALUE` and `-nVALUE`, and returns the values.
    pub fn take(&mut self, name: &str) -> Vec<OsString> {
        let attached = |word: &str| {
            let rest = word.strip_prefix(name)?;
            rest.strip_prefix('=').or((name.len() == 2 && !rest.is_empty()).then_some(rest)).map(OsString::from)
        };
        let mut values = Vec::new();
        let mut words = std::mem::take(&mut self.options).into_iter().peekable();
        while let Some(word) = words.next() {
            if word == name && words.peek().is_some() {
                values.extend(words.next());
            } else if let Some(value) = word.to_str().and_then(attached) {
                values.push(value);
            } else {
                self.options.push(word);
            }
        }
        values
    }

    pub fn has(&self, flag: &str) -> bool {
        self.options.iter().any(|word| word == flag)
    }

    pub fn is_quiet(&self) -> bool {
        self.has("-q") || self.has("--quiet")
    }

    /// The options that say which part of the target folder is used.
    pub fn layout(&self) -> Vec<OsString> {
        let mut rest = self.clone();
        let mut options = Vec::from_iter((self.has("--release") || self.has("-r")).then(|| "--release".into()));
        for name in ["--profile", "--target", "-Z"] {
            options.extend(rest.take(name).into_iter().flat_map(|value| [name.into(), value]));
        }
        options
    }

    /// The profile that `cargo run` builds with.
    pub fn profile(&self) -> String {
        let default = if self.has("--release") || self.has("-r") { "release" } else { "dev" };
        self.clone().take("--profile").pop().map_or(default.into(), |name| name.to_string_lossy().into())
    }

    /// Lets Cargo change the lock file.
    pub fn unlock(&mut self) {
        self.options.retain(|word| word != "--locked");
        for word in self.options.iter_mut().filter(|word| *word == "--frozen") {
            *word = "--offline".into();
        }
    }
}

/// Reorders words into those that `command` knows, `--`, and the rest. Clap cannot pass unknown flags through.
pub fn ours_first(command: &clap::Command, words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut ours = Vec::new();
    let mut cargos = vec![OsString::from("--")];
    let mut positionals = command.get_positionals().filter(|argument| !argument.is_last_set()).count();
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next_if(|word| word != "--") {
        let text = word.to_string_lossy().into_owned();
        let long = text.strip_prefix("--").and_then(|flag| flag.split('=').next());
        match command.get_arguments().find(|known| long.is_some() && known.get_long() == long) {
            Some(known) => {
                ours.push(word);
                ours.extend(words.next_if(|value| {
                    known.get_action().takes_values()
                        && !known.is_require_equals_set()
                        && !text.contains('=')
                        && value != "--"
                }));
            }
            None if text == "-h" || text == "--help" => ours.push(word),
            // Cargo would refuse this too, but only clap can say which flag was meant.
            None if long
                .is_some_and(|long| misspelt(long, command.get_arguments().filter_map(Arg::get_long)).is_some()) =>
            {
                ours.push(word);
            }
            // Our positional arguments must come before all of Cargo's words. A later word could be the value of one of
            // Cargo's flags.
            None if cargos.len() == 1 && !text.starts_with('-') && positionals > 0 => {
                positionals -= 1;
                ours.push(word);
            }
            None => cargos.push(word),
        }
    }
    ours.into_iter().chain(cargos).chain(words).collect()
}

/// The name that `word` misses by one slip of the fingers. A very short word is never taken for a slip, since Cargo's
/// `--bin` is that close to our `--min`.
pub fn misspelt<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    names.into_iter().find(|name| word.len() > 3 && strsim::osa_distance(word, name) == 1)
}

/// A command line that a POSIX shell splits into these words.
pub fn quote(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let words: Vec<_> = words.into_iter().map(|word| word.as_ref().to_string_lossy().into_owned()).collect();
    shlex::try_join(words.iter().map(String::as_str)).expect("no argument has a NUL")
}
