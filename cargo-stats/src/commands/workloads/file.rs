//! Finds and reads `.config/stats.toml`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::definition::Definition;
use super::line::{Parsed, Typed};
use crate::collect::arguments::quote;
use crate::commands::choice::Chosen;
use crate::dataset::printable;
use crate::gate::rules::Rule;
use crate::gate::rules_file;
use crate::input::committed;
use crate::view::spell;

pub const PATH: &str = ".config/stats.toml";

const TO_START_FROM: &str = r#"    [workload.corpus]
    cargo = ["--release"]     # for `cargo run`
    each = ["corpus"]         # one run for each file in this folder
    args = ["{}"]             # for the program; {} is the file
    baseline = "stats.toml"   # `cargo stats save` writes it; commit it
    # instructions = true     # is it slower than HEAD? Needs Valgrind"#;

pub struct WorkloadsFile {
    pub rules: Vec<Rule>,
    /// By name.
    pub workloads: Vec<Definition>,
}

impl WorkloadsFile {
    /// Reads the nearest file, and changes directory to the folder that its paths start from. The paths in `typed` are
    /// adjusted to mean what they did.
    pub fn enter(typed: &mut Typed) -> Result<Self> {
        let here = env::current_dir().context("cannot find the working directory")?;
        let mut folders = here.ancestors();
        let root =
            folders.find(|it| it.join(PATH).exists() || it.join(".git").exists()).filter(|it| it.join(PATH).exists());
        let root = root.with_context(|| {
            format!(
                "found no {PATH} here or above, to say what to run. Put one like this in the workspace's root:\n\n\
                 {TO_START_FROM}\n\nOr, to compare two files, run `cargo stats check BASE NEW`"
            )
        })?;
        typed.start_paths_at(here.strip_prefix(root)?);
        env::set_current_dir(root).with_context(|| root.display().to_string())?;
        let file = Self::read(Path::new(PATH))?;
        ensure!(
            !file.workloads.is_empty(),
            "{PATH}: it has no workload, so nothing says what to run. Add one:\n\n{TO_START_FROM}"
        );
        for flag in file.workloads.iter().flat_map(|it| ["rules", "pick"].map(|name| it.flags.get(name))).flatten() {
            if let Some(missing) =
                flag.values.iter().find(|it| !Path::new(it).exists() && committed::split(Path::new(it)).is_none())
            {
                bail!("{}: {missing} does not exist; write its path from the folder that has .config", flag.place);
            }
        }
        Ok(file)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let contents = rules_file::read(path)?;
        let rules = contents.rules.into_iter().map(|rule| Rule { is_shared: true, ..rule }).collect();
        let file =
            Self { rules, workloads: contents.workloads.into_iter().map(Definition::new).collect::<Result<_>>()? };
        // A mistake in one workload is found before another takes its time.
        for (index, definition) in file.workloads.iter().enumerate() {
            let typed = Typed::default().with("against", "HEAD");
            Parsed::new(definition, &typed, file.chosen(definition, &typed))?;
            if let Some(baseline) = &definition.baseline
                && let Some(other) = file.workloads[..index].iter().find(|it| it.has_baseline(&baseline.path))
            {
                bail!(
                    "{}: the workloads `{}` and `{}` share {}, and each would save over the other; give each its own",
                    baseline.place,
                    printable(&other.name),
                    printable(&definition.name),
                    baseline.path.display()
                );
            }
        }
        Ok(file)
    }

    /// The workload of this name, or else all.
    pub fn pick(&self, name: Option<&str>) -> Result<Vec<&Definition>> {
        let picked: Vec<_> = self.workloads.iter().filter(|it| name.is_none_or(|name| it.name == name)).collect();
        let known = self.workloads.iter().map(|it| format!("`{}` ({})", printable(&it.name), it.place));
        ensure!(
            !picked.is_empty(),
            "{PATH} has no workload `{}`; choose from {}",
            printable(name.unwrap_or_default()),
            spell::list(known, 10)
        );
        Ok(picked)
    }

    pub fn chosen(&self, definition: &Definition, typed: &Typed) -> Chosen {
        let only = typed.workload.as_ref().map(|name| format!(" --workload {}", quote([name])));
        Chosen {
            name: definition.name.clone(),
            has_others: self.workloads.len() > 1,
            rules: self.rules.clone(),
            baseline: definition.baseline.as_ref().map(|it| PathBuf::from(&it.path)),
            is_whole: !typed.narrows(definition),
            saving: format!("cargo stats save{}", only.unwrap_or_default()),
        }
    }
}
