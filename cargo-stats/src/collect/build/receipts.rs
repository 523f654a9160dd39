//! What each step of the build read when it last ran.
//!
//! Cargo checks only whether a source is newer than its output. That misses a link that now leads elsewhere, and an old
//! file that was moved into place. So we keep a hash of each step's inputs, and compare that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::units::BuildUnit;
use crate::collect::cargo::Cargo;

/// Identifies one state of a revision's checkout. When `name` changes, the build scripts and macros in `tree` run
/// again.
pub struct CheckoutStamp {
    pub name: String,
    pub tree: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Receipts {
    #[serde(skip)]
    file: PathBuf,
    checkout: String,
    /// By output.
    units: BTreeMap<String, Receipt>,
}

#[derive(Serialize, Deserialize)]
struct Receipt {
    package: String,
    digest: u64,
    follows_checkout: bool,
}

impl Receipts {
    /// Receipts that are missing or damaged only cost a rebuild.
    pub fn open(cargo: &Cargo) -> Self {
        let file = cargo.folder.join("receipts");
        Self { file: file.clone(), ..serde_json::from_slice(&fs::read(file).unwrap_or_default()).unwrap_or_default() }
    }

    pub fn save(&self) -> Result<()> {
        fs::write(&self.file, serde_json::to_vec(self)?).with_context(|| self.file.display().to_string())
    }

    /// Notes which checkout is being built. If it has changed, returns the packages with a build script or macro in it.
    /// They must be built again, since nothing shows what they read.
    pub fn change_checkout(&mut self, checkout: &str) -> BTreeSet<String> {
        let has_changed = std::mem::replace(&mut self.checkout, checkout.into()) != checkout;
        let opaque = self.units.values().filter(|receipt| has_changed && receipt.follows_checkout);
        let packages: BTreeSet<_> = opaque.map(|receipt| receipt.package.clone()).collect();
        self.units.retain(|_, receipt| !packages.contains(&receipt.package));
        packages
    }

    /// Records the units that were just built. Returns the stale packages: those that Cargo reused although their
    /// inputs have changed.
    pub fn check(&mut self, units: &[BuildUnit], checkout: Option<&CheckoutStamp>) -> BTreeSet<String> {
        let mut stale = BTreeSet::new();
        for BuildUnit { package, manifest, output, inputs, is_reused, is_opaque, .. } in units {
            let contents: Vec<_> = inputs.iter().map(|input| (input, fs::read(input).ok().map(hash))).collect();
            let key = output.to_string_lossy().into_owned();
            let digest = hash((manifest, contents));
            if !is_reused {
                let is_in = |checkout: &CheckoutStamp| {
                    dunce::canonicalize(manifest).is_ok_and(|it| it.starts_with(&checkout.tree))
                };
                let follows_checkout = *is_opaque && checkout.is_some_and(is_in);
                self.units.insert(key, Receipt { package: package.clone(), digest, follows_checkout });
            } else if self.units.get(&key).is_none_or(|receipt| receipt.digest != digest) {
                stale.insert(package.clone());
            }
        }
        stale
    }
}

/// The same in every run.
pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
