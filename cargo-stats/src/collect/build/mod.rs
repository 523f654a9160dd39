//! Builds from the sources as they are now, and says what the build read.

pub mod launch;
mod products;
mod receipts;
mod sharing;
mod units;

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};

use self::launch::Runners;
use self::products::Products;
use self::receipts::Receipts;
pub use self::receipts::{CheckoutStamp, hash};
pub use self::units::BuildUnit;
use super::cargo::{self, Cargo};
use super::process::Supervisor;
use super::{Workload, switch, test_inputs};
use crate::console;

pub struct Built {
    pub workload: Workload,
    /// All but those that Cargo downloaded.
    pub units: Vec<BuildUnit>,
    /// How it was built.
    pub cargo: Cargo,
    /// The top of the copy that it was built in. `None` for the working tree.
    pub checkout: Option<PathBuf>,
    products: Products,
    depends_on_its_path: OnceLock<bool>,
}

impl Built {
    /// Whether what is measured may depend on the length of the workspace's path. Instructions may if the program has
    /// that path compiled in, or asks for it. Allocations may in any case, since a test runs in its package's folder.
    pub fn depends_on_its_path(&self) -> bool {
        *self.depends_on_its_path.get_or_init(|| self.shows_signs_of_using_its_path())
    }

    fn shows_signs_of_using_its_path(&self) -> bool {
        if self.cargo.has_statistics {
            self.products.count_allocations()
        } else {
            // The optimizer may split a string, and generated code may have the path without any variable.
            let path = self.cargo.workspace.to_string_lossy();
            self.units.iter().any(|unit| unit.has_read_variable_with(&path))
                || self.products.contain_any(&[&path, "CARGO_MANIFEST_DIR"])
        }
    }
}

/// `checkout` is `None` for the working tree.
pub fn build(cargo: &Cargo, checkout: Option<&CheckoutStamp>) -> Result<Built> {
    // `cargo clean` requires this file, and Cargo writes it only in a folder that it has made itself.
    fs::write(cargo.folder.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")?;
    sharing::receive(cargo)?;
    let mut receipts = Receipts::open(cargo);
    clean(cargo, &receipts.change_checkout(checkout.map_or("", |checkout| &checkout.name)));
    receipts.save()?;

    let mut call = only_building(cargo);
    let name = &cargo.program.name;
    let runners =
        (cargo.subcommand == "run").then(|| Runners::replace(&mut call, &cargo.config(), launch::FLAG)).transpose()?;
    let mut cleaned = BTreeSet::new();
    loop {
        let mut file = tempfile::tempfile_in(&cargo.folder)?;
        let mut messages = String::new();
        let start = file.metadata()?.modified()?;
        let mut command = call.command();
        command.stdin(Stdio::null()).stdout(file.try_clone()?);
        let status =
            Supervisor { name, ..Supervisor::default() }.status(command)?.context("a build has no time limit")?;
        file.rewind()?;
        encoding_rs_io::DecodeReaderBytes::new(file).read_to_string(&mut messages)?;

        // Look for stale units even if the build failed, since one of them may be the cause.
        let (units, downloads) = units::read(&messages, cargo, start)?;
        sharing::offer(cargo, &downloads)?;
        let stale = receipts.check(&units, checkout);
        receipts.save()?;
        if let Some(package) = stale.intersection(&cleaned).next() {
            bail!("the build of `{package}` is out of date even after rebuilding; remove {}", cargo.folder.display());
        }
        if stale.is_empty() {
            if !status.success() && units.is_empty() && cargo.config().keeps_host_apart() {
                console::note(
                    "if Cargo panicked, the cause is the setting `target-applies-to-host = false`; pass `--target host-tuple`",
                );
            }
            ensure!(status.success(), "`{name}` failed ({status}), so nothing was saved or judged");
            let mut workload = runners
                .map_or_else(|| running_tests(cargo, &messages), |it| it.workload(&messages, name, &cargo.folder))?;
            workload.arguments = cargo.arguments.workload.clone();
            if !cargo.has_statistics {
                launch::even_out_variables(&mut workload, &cargo.folder)?;
            }
            let products = Products(units::artifacts(&messages));
            products.remove_leftovers()?;
            return Ok(Built {
                workload,
                units,
                cargo: cargo.clone(),
                checkout: checkout.map(|it| it.tree.clone()),
                products,
                depends_on_its_path: OnceLock::new(),
            });
        }
        clean(cargo, &stale);
        cleaned.extend(stale);
    }
}

fn call(cargo: &Cargo) -> Workload {
    let mut call = cargo.call(cargo.subcommand);
    if cargo.has_statistics {
        switch::for_cargo(&mut call, &cargo.config());
    }
    call
}

fn only_building(cargo: &Cargo) -> Workload {
    let mut call = call(cargo);
    let mut arguments = cargo.arguments.clone();
    let is_short = arguments.take("--message-format").iter().any(|it| it.to_string_lossy().contains("short"));
    call.push([format!(
        "--message-format=json-render-diagnostics{}",
        if is_short { ",json-diagnostic-short" } else { "" }
    )]);
    call.arguments = arguments.options.clone();
    if arguments.has("--doc") {
        // Doctests have no `--no-run`.
        call.arguments.extend(["--".into(), "--list".into()]);
    } else if cargo.subcommand == "test" && !arguments.has("--no-run") {
        call.push(["--no-run"]);
    }
    call
}

/// `messages` are those of the build.
fn running_tests(cargo: &Cargo, messages: &str) -> Result<Workload> {
    let mut call = call(cargo);
    let Runners { words: runners, variables, .. } =
        Runners::replace(&mut call, &cargo.config(), test_inputs::runner::FLAG)?;
    let plan = test_inputs::TestPlan {
        runners,
        variables,
        binaries: units::test_binaries(messages),
        unselected: cargo.folder.join("tests-unselected"),
    };
    plan.hand_to(&mut call, cargo)?;
    call.push(cargo.arguments.options.iter().cloned().chain(["--".into()]));
    Ok(call)
}

fn clean(cargo: &Cargo, packages: &BTreeSet<String>) {
    // One at a time, as Cargo refuses them all if the sources no longer have one.
    for package in packages {
        let mut call = cargo.call("clean");
        call.push(["--package", package]);
        call.push(cargo.arguments.layout());
        call.push(["--locked", "--frozen", "--offline"].into_iter().filter(|flag| cargo.arguments.has(flag)));
        // If it fails, so does the build, or the package is found to be stale.
        let _ = cargo::output(&call);
    }
}
