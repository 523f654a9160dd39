//! Learns how `cargo run` would start the program, by standing in for its runner.
//!
//! The build can then be checked before the program starts, and the program can run in another folder than Cargo.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{self, Path};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::collect::Workload;
use crate::collect::config::{self, Config};
use crate::collect::spelling::Speller;
use crate::console;

/// The first argument that makes this program a runner.
pub const FLAG: &str = "--prepare";

#[derive(Serialize, Deserialize)]
struct Launch {
    runner: usize,
    words: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
}

/// Runs in the process that Cargo starts as the runner. It prints how the program was to be started, for the
/// `cargo stats` that is reading Cargo's output. The arguments are those after [`FLAG`].
pub fn report(mut arguments: impl Iterator<Item = OsString>) -> Result<()> {
    let runner = arguments.next().and_then(|number| number.to_str()?.parse().ok()).context("this flag is Cargo's")?;
    let program = path::absolute(arguments.next().context("this flag is Cargo's")?)?.into_os_string();
    let launch =
        Launch { runner, words: [program].into_iter().chain(arguments).collect(), variables: env::vars_os().collect() };
    console::print(&format!("\n{}\n", serde_json::to_string(&launch)?))
}

/// The runners that the user has configured, which this program stands in for.
pub struct Runners {
    /// The first argument of their stand-in.
    pub flag: &'static str,
    pub words: Vec<Vec<OsString>>,
    /// The variables that named some of them, as they were.
    pub variables: Vec<(OsString, OsString)>,
}

impl Runners {
    /// Configures this program in the place of each runner, and for the targets that have none. Each stand-in has a
    /// number, so we learn which runner Cargo would have chosen.
    pub fn replace(cargo: &mut Workload, config: &Config, flag: &'static str) -> Result<Self> {
        let mut runners = Self { flag, words: Vec::new(), variables: Vec::new() };
        let own = env::current_exe().context("cannot find this program's file")?;
        let is_runner = |name: &str| name.starts_with("CARGO_TARGET_") && name.ends_with("_RUNNER");
        for (name, value) in cargo.variables.iter_mut().filter(|(name, _)| name.to_str().is_some_and(is_runner)) {
            runners.variables.push((name.clone(), value.clone()));
            let original = Value::from(&*value.to_string_lossy());
            *value = runners.stand_in(&own, &original, &env::current_dir()?).as_str().unwrap_or_default().into();
        }

        let mut set =
            |target: &str, runner: Value| cargo.push(["--config", &format!("target.{target:?}.runner={runner}")]);
        let mut targets = BTreeSet::new();
        for source in &config.sources {
            for (target, runner) in source.entries("target").filter_map(|(name, it)| Some((name, it.get("runner")?))) {
                let has_variable = env::var_os(config::variable(&["target", target, "runner"])).is_some();
                if targets.insert(target) && (source.is_override || !has_variable) {
                    set(target, runners.stand_in(&own, runner, &source.root));
                }
            }
        }
        let predicates: Vec<_> = targets.iter().filter_map(|it| it.strip_prefix("cfg(")?.strip_suffix(')')).collect();
        let none = runners.stand_in(&own, &Value::Array(Vec::new()), &own);
        set(&format!("cfg(not(any({})))", predicates.join(", ")), none);
        Ok(runners)
    }

    /// The setting that replaces one runner. It is a string or an array as the original is, since Cargo will not merge
    /// the two.
    fn stand_in(&mut self, own: &Path, runner: &Value, root: &Path) -> Value {
        let mut words: Vec<OsString> = config::words(runner).into_iter().map(Into::into).collect();
        if let Some(program) = words.first_mut().filter(|program| Path::new(program).components().count() > 1) {
            *program = root.join(&program).into();
        }
        let flag = self.flag;
        let number = self.words.len().to_string();
        let path = own.to_string_lossy();
        self.words.push(words);
        match runner {
            // Cargo splits a string at spaces, so such a path cannot be used. `cargo stats` finds this program too.
            Value::String(_) if path.contains(char::is_whitespace) => format!("cargo stats {flag} {number}").into(),
            Value::String(_) => format!("{path} {flag} {number}").into(),
            _ => vec![&*path, flag, &number].into(),
        }
    }

    /// What Cargo would have run.
    pub fn workload(&self, messages: &str, name: &str, folder: &Path) -> Result<Workload> {
        let launch = messages.lines().next_back().and_then(|line| serde_json::from_str::<Launch>(line).ok());
        let mut launch = launch.with_context(|| format!("`{name}` started no program"))?;
        if let Some(path) = of_steady_length(launch.words[0].as_ref(), folder) {
            launch.words[0] = path;
        }
        Ok(Workload {
            name: name.into(),
            words: self.words.get(launch.runner).into_iter().flatten().cloned().chain(launch.words).collect(),
            variables: launch.variables.into_iter().chain(self.variables.iter().cloned()).collect(),
            ..Workload::default()
        })
    }
}

/// Another spelling of the path of a program that was built in `folder`.
///
/// `env::args()` allocates the path, and the program may count allocations, so the length must not vary. The path is
/// relative if it is in the project, to be the same in every checkout. It is also padded with slashes, so that
/// `stats////////debug/app` is as long as `stats/2/base/debug/app`.
fn of_steady_length(program: &Path, folder: &Path) -> Option<OsString> {
    let program = dunce::canonicalize(program).ok()?;
    let folder = dunce::canonicalize(folder).ok()?;
    let stats = folder.ancestors().find(|it| it.ends_with("stats"))?;
    let side = folder.strip_prefix(stats).ok()?.to_str()?;
    let rest = program.strip_prefix(&folder).ok()?;
    let mut path = Path::new(".").join(Speller::new().ok()?.folder(stats)).into_os_string();
    path.push(format!("/{side:/<width$}/", width = "2/base".len()));
    path.push(rest);
    Some(path)
}

/// Rewrites the paths in Cargo's variables to go through the target folder, so that they are equally long on both
/// sides.
///
/// The loader and `env::vars()` take instructions for each byte of the environment.
pub fn even_out_variables(workload: &mut Workload, folder: &Path) -> Result<()> {
    let real = dunce::canonicalize(folder)?;
    #[cfg_attr(not(unix), allow(unused_mut, reason = "only Unix adds a link"))]
    let mut renamed = vec![(folder.to_owned(), real.clone())];
    #[cfg(unix)]
    if let Some(package) = workload.variables.get(std::ffi::OsStr::new("CARGO_MANIFEST_DIR")) {
        let link = real.join("package");
        let _ = std::fs::remove_file(&link);
        std::os::unix::fs::symlink(package, &link).with_context(|| link.display().to_string())?;
        renamed.push((package.into(), link));
    }
    let rename = |path: path::PathBuf| {
        let new = renamed.iter().find_map(|(old, new)| Some(new.join(path.strip_prefix(old).ok()?)));
        new.unwrap_or(path).components().collect::<path::PathBuf>()
    };
    for name in ["LD_LIBRARY_PATH", "OUT_DIR", "CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH"] {
        if let Some(value) = workload.variables.get_mut(std::ffi::OsStr::new(name)) {
            *value = env::join_paths(env::split_paths(value).map(rename))?;
        }
    }
    Ok(())
}
