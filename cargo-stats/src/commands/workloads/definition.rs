//! One `[workload.NAME]`: a command line, as keys.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use toml::Value;

use crate::baseline::is_baseline;
use crate::collect::arguments::misspelt;
use crate::commands::run;
use crate::dataset::printable;
use crate::gate::rules_file::{Section, spelling};
use crate::input::files::identity;

/// The flags of `run` that a workload cannot set, since each subcommand decides them.
const NOT_FOR_FILES: [&str; 5] = ["against", "save", "workload", "accept-from", "no-instructions"];

#[derive(Clone)]
pub struct Definition {
    pub name: String,
    /// The file and the line.
    pub place: String,
    /// `run`, `test` or `exec`.
    pub command: &'static str,
    pub cargo: Vec<String>,
    pub args: Vec<String>,
    pub baseline: Option<Baseline>,
    /// By the name of each long flag that is given.
    pub flags: BTreeMap<String, WorkloadFlag>,
}

#[derive(Clone)]
pub struct Baseline {
    pub path: PathBuf,
    pub place: String,
}

#[derive(Clone)]
pub struct WorkloadFlag {
    /// One for each time that it is given. Empty if it takes none.
    pub values: Vec<String>,
    pub place: String,
}

impl Definition {
    pub fn new(Section { name, place, entries }: Section) -> Result<Self> {
        let mut definition = Self {
            name,
            place,
            command: "run",
            cargo: Vec::new(),
            args: Vec::new(),
            baseline: None,
            flags: BTreeMap::new(),
        };
        for (key, value, place) in entries {
            definition.set(&key, &value, &place).with_context(|| place.clone())?;
        }
        definition.check().with_context(|| definition.place.clone())?;
        Ok(definition)
    }

    fn set(&mut self, key: &str, value: &Value, place: &str) -> Result<()> {
        match key {
            "command" => {
                let command = ["run", "test", "exec"].into_iter().find(|it| Some(*it) == value.as_str());
                self.command = command.context(r#"`command` must be "run", "test" or "exec""#)?;
            }
            "cargo" | "args" => {
                let words = value.as_array().and_then(|words| words.iter().map(word).collect());
                let words =
                    words.with_context(|| format!(r#"`{key}` must be a list of words, such as ["--release"]"#))?;
                *(if key == "cargo" { &mut self.cargo } else { &mut self.args }) = words;
            }
            "baseline" => {
                let path = value.as_str().map(Path::new).filter(|path| is_baseline(path) && path.is_relative());
                let path =
                    path.context(r#"`baseline` must be a .toml file's path from the root, such as "stats.toml""#)?;
                self.baseline = Some(Baseline { path: tidy(path), place: place.into() });
            }
            _ => self.set_flag(key, value, place)?,
        }
        Ok(())
    }

    fn set_flag(&mut self, key: &str, value: &Value, place: &str) -> Result<()> {
        // Rules spell it `case_tolerance`, so a workload accepts `_` as well as `-`.
        let name = key.replace('_', "-");
        let command = run::Args::augment_args(clap::Command::new("run"));
        let flags = command.get_arguments().filter_map(clap::Arg::get_long).filter(|it| !NOT_FOR_FILES.contains(it));
        let known: Vec<_> = ["command", "cargo", "args", "baseline"].into_iter().chain(flags).collect();
        ensure!(name != "against" && name != "save", "a workload has no `{key}`: name its file with `baseline`");
        if !known.contains(&&*name) {
            let advice = match misspelt(&name, known.iter().copied()) {
                Some(meant) => format!("Did you mean `{meant}`?"),
                None => format!("Flags for Cargo go in `cargo`, and the keys are: {}", known.join(", ")),
            };
            bail!("a workload has no key `{}`. {advice}", printable(key));
        }
        let values = match value {
            Value::Boolean(false) => return Ok(()),
            Value::Boolean(true) => Some(Vec::new()),
            Value::Array(items) if items.is_empty() => return Ok(()),
            Value::Array(_) if name.ends_with("tolerance") => Some(vec![spelling(value)]),
            Value::Array(items) => items.iter().map(word).collect(),
            value => word(value).map(|word| vec![word]),
        };
        let values = values.with_context(|| format!("`{key}` must be true, a text, a number or a list of those"))?;
        let earlier = self.flags.insert(name, WorkloadFlag { values, place: place.into() });
        ensure!(earlier.is_none(), "`{key}` is given twice, in two spellings; remove one");
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let has = |flag| self.flags.contains_key(flag);
        match self.command {
            "exec" if self.args.is_empty() => bail!(r#"`exec` needs its command in `args`, such as ["make", "bench"]"#),
            "exec" if !self.cargo.is_empty() => bail!("`exec` does not call Cargo; put the whole command in `args`"),
            "exec" if self.baseline.is_none() => bail!("`exec` cannot build a revision, so give it a `baseline`"),
            "exec" | "test" if has("instructions") => bail!(r#"`instructions` needs `command = "run"`"#),
            "test" if has("each") => bail!("under `test`, each test is an input; remove `each`"),
            _ if has("each") && !self.args.iter().any(|word| word.contains("{}")) => {
                bail!(r#"`each` needs {{}} in `args`, to stand for each file, as in args = ["{{}}"]"#)
            }
            _ if self.cargo.iter().any(|word| word == "--") => bail!("move what follows `--` from `cargo` to `args`"),
            _ => Ok(()),
        }
    }

    pub fn has_baseline(&self, path: &Path) -> bool {
        // Before the first save, neither the file nor a link to it can be opened.
        let target = |file: &Path| identity(&file.read_link().map_or(file.into(), |to| file.with_file_name(to)));
        let is_same =
            |ours: &Path| target(ours) == target(path) || same_file::is_same_file(ours, path).unwrap_or(false);
        self.baseline.as_ref().is_some_and(|ours| is_same(&ours.path))
    }

    /// The values of a flag. `None` if it is not given.
    pub fn values(&self, flag: &str) -> Option<&[String]> {
        Some(&self.flags.get(flag)?.values)
    }
}

fn word(value: &Value) -> Option<String> {
    matches!(value, Value::String(_) | Value::Integer(_) | Value::Float(_)).then(|| spelling(value))
}

/// Without `./`, so that two spellings of one path are equal.
fn tidy(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}
