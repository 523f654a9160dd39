//! Turns the call of Cargo on the working tree into the call that a fresh clone of the revision would get.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use super::checkout::Checkout;
use super::git::{HOOK_VARIABLES, Repository};
use super::mirror::Mirror;
use crate::collect::Workload;
use crate::collect::cargo::{Cargo, names_runtime};

/// These variables say where tools keep their own files. They are left as they are, even if they point into the working
/// tree.
const HOMES: [&str; 4] = ["HOME", "CARGO_HOME", "RUSTUP_HOME", "CARGO_TARGET_DIR"];

/// `None` if the revision lacks the package, or the runtime. `folder` is where to build.
pub fn for_base(
    ours: &Cargo,
    checkout: &mut Checkout,
    repository: &Repository,
    folder: &Path,
) -> Result<Option<Cargo>> {
    let mirror = &checkout.mirror;
    let inside = |path: &Path| {
        mirror.relative(path).map(|relative| mirror.tree.join(relative)).with_context(|| {
            let path = path.display();
            let top = mirror.original.display();
            format!("{path}: the workspace is not inside the repository {top}; use --save and --against FILE")
        })
    };
    inside(&ours.workspace)?;
    let manifest = inside(ours.package_folder())?.join("Cargo.toml");
    if !manifest.exists() {
        return Ok(None);
    }
    let mut base = Cargo {
        here: mirror.reflect(&ours.here),
        manifest,
        folder: folder.into(),
        other_side: ours.folder.clone(),
        ..ours.clone()
    };
    fs::create_dir_all(&base.here)?;
    for value in base.overrides.iter_mut().filter(|value| Path::new(value).is_file()) {
        let file = ours.here.join(&value);
        *value = counterpart(mirror, &file).unwrap_or(file).into();
    }
    base.program.variables.retain(|name, _| !HOOK_VARIABLES.iter().any(|hook| name == hook));
    for (name, value) in base.program.variables.iter_mut().filter(|(name, _)| !HOMES.iter().any(|home| *name == home)) {
        let mapped = map_paths(value, |path| counterpart(mirror, path));
        // Shells and CI systems put the checkout's path in variables such as `PWD`. No dependency reads those.
        let is_only_a_place = *name == "OLDPWD"
            || *name == "_"
            || [&mirror.original, &ours.here].iter().any(|it| *it == Path::new(value));
        base.has_own_variables |= mapped != *value && !is_only_a_place;
        *value = mapped;
    }
    choose_toolchain(ours, &mut base);

    // A build script may look for the workspace above its output folder.
    let like_ours = mirror.relative(&ours.folder).map(|relative| mirror.tree.join(relative));
    let ignored =
        ours.config().files.into_iter().filter(|file| file.starts_with(&mirror.original) && repository.ignores(file));
    let ignored: Vec<_> =
        ignored.map(|file| (mirror.reflect(&file), file)).filter(|(copy, _)| !copy.exists()).collect();
    if let Some(like_ours) = like_ours {
        checkout.add_link(folder, &like_ours)?;
        base.folder = like_ours;
    }
    // A configuration that Git ignores belongs to this machine, not to the change, so the base gets it too.
    for (copy, file) in ignored {
        checkout.add_file(&copy, &fs::read(file)?)?;
    }
    base.workspace = base.metadata()?.workspace_root;
    Ok(choose_lock(ours, &mut base, checkout)?.then_some(base))
}

/// Points the workload's variables back at the working tree. The base is built from its own files, but runs on the same
/// inputs as the new side.
pub fn restore_inputs(workload: &mut Workload, base: &Cargo, mirror: &Mirror) {
    let config = base.config();
    let is_configured = |name: &OsStr| config.sources.iter().any(|it| it.get("env", &name.to_string_lossy()).is_some());
    for (name, value) in &mut workload.variables {
        if base.program.variables.get(name) == Some(value) {
            *value = env::var_os(name).unwrap_or_default();
        } else if is_configured(name) {
            *value = map_paths(value, |path| Some(mirror.original.join(path.strip_prefix(&mirror.tree).ok()?)));
        }
    }
    workload.variables.extend(HOOK_VARIABLES.iter().filter_map(|name| Some((name.into(), env::var_os(name)?))));
}

/// The revision's copy of something in the working tree, if it has one.
fn counterpart(mirror: &Mirror, path: &Path) -> Option<PathBuf> {
    let copy = mirror.tree.join(mirror.relative(Some(path).filter(|path| path.is_absolute())?)?);
    copy.exists().then(|| copy.components().collect())
}

fn map_paths(list: &OsStr, map: impl Fn(&Path) -> Option<PathBuf>) -> OsString {
    let changes = env::split_paths(list).any(|path| map(&path).is_some());
    let mapped = env::join_paths(env::split_paths(list).map(|path| map(&path).unwrap_or(path)));
    mapped.ok().filter(|_| changes).unwrap_or_else(|| list.into())
}

/// rustup has chosen a toolchain by the working tree's `rust-toolchain` file. If the base's differs, make it choose
/// again, unless the user named a toolchain.
fn choose_toolchain(ours: &Cargo, base: &mut Cargo) {
    let pinned = |cargo: &Cargo| {
        let files =
            cargo.here.ancestors().flat_map(|it| ["rust-toolchain", "rust-toolchain.toml"].map(|name| it.join(name)));
        files.into_iter().find_map(|file| fs::read(file).ok())
    };
    let was_named = env::var("RUSTUP_TOOLCHAIN_SOURCE").is_ok_and(|source| source == "cli" || source == "env");
    if !was_named
        && pinned(ours) != pinned(base)
        && base.program.variables.remove(OsStr::new("RUSTUP_TOOLCHAIN")).is_some()
    {
        base.program.variables.remove(OsStr::new("CARGO"));
        base.program.words = vec!["cargo".into()];
    }
}

/// False if the revision's lock file shows that it does not use the runtime.
fn choose_lock(ours: &Cargo, base: &mut Cargo, checkout: &mut Checkout) -> Result<bool> {
    let configured = |cargo: &Cargo| cargo.config().path("resolver", "lockfile-path");
    let our_locks = configured(ours).into_iter().chain([ours.workspace.join("Cargo.lock")]);
    let our_lock = our_locks.into_iter().find_map(|file| fs::read_to_string(file).ok()).unwrap_or_default();

    let mirror = &checkout.mirror;
    let is_own = |file: &PathBuf| dunce::canonicalize(file).is_ok_and(|file| file.starts_with(&mirror.tree));
    let moved = configured(base).map(|file| counterpart(mirror, &file).unwrap_or(file));
    let lock = moved.clone().filter(is_own).unwrap_or_else(|| base.workspace.join("Cargo.lock"));
    if moved.is_some() {
        base.overrides.push(format!("resolver.lockfile-path={}", toml::Value::from(&*lock.to_string_lossy())).into());
    }
    match fs::read_to_string(&lock) {
        // A base without the runtime is not built. It may lack the feature that was asked for, and that error would
        // mislead.
        Ok(text) => Ok(names_runtime(&text) || !names_runtime(&our_lock) || !base.has_statistics),
        Err(_) => {
            // The same versions of dependencies, as far as the base's manifests allow.
            checkout.add_file(&lock, our_lock.as_bytes())?;
            base.arguments.unlock();
            Ok(true)
        }
    }
}
