//! Packages that are generated, to measure building and starting them.

use std::fs;
use std::path::{Path, PathBuf};

use super::program::{self, Run};
use crate::Result;

pub struct Package(PathBuf);

impl Package {
    /// Its dependencies are fetched now, so that no build waits for them.
    pub fn new(parent: &Path, name: &str, dependency: &str, source: &str) -> Result<Self> {
        let package = Self(parent.join(name));
        fs::create_dir_all(package.0.join("src"))?;
        let manifest = "[workspace]\n[profile.release]\nstrip = true\n[package]\nname = 'program'\nedition = '2024'";
        fs::write(package.0.join("Cargo.toml"), format!("{manifest}\n[dependencies]\n{dependency}\n"))?;
        fs::write(package.0.join("src/main.rs"), source)?;
        package.cargo(&["fetch"])?;
        Ok(package)
    }

    pub fn cargo(&self, arguments: &[&str]) -> Result<Run> {
        program::measure(|time| {
            time.arg(env!("CARGO")).args(arguments).arg("--quiet").current_dir(&self.0);
            time.env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", self.0.join("target"))
        })
    }

    /// Builds its dependencies too.
    pub fn build_cold(&self) -> Result<Run> {
        self.cargo(&["clean"])?;
        self.cargo(&["build", "--offline"])
    }

    /// Builds the program alone, once its dependencies are built.
    pub fn rebuild(&self, profile: &str) -> Result<Run> {
        self.cargo(&["clean", "--package=program", "--profile", profile])?;
        self.cargo(&["build", "--offline", "--profile", profile])
    }

    pub fn release_binary(&self) -> PathBuf {
        self.0.join("target/release/program")
    }
}
