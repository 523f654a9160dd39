//! Valgrind's cachegrind: finding it, and running a program under it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};

use super::files_at_start::FilesAtStart;
use super::known_caches::KnownCaches;
use super::output;
use crate::collect::Workload;
use crate::collect::scratch::Scratch;

const PRELOAD: &str = include_str!("preload.rs");
/// The variable that has the path of each log, without its process id.
pub const LOGS: &str = "__CARGO_STATS_LOGS";
const INSTALL: &str = "install it with the system's packages, as in `sudo apt-get install valgrind`";

/// Every option is spelled out, since the defaults differ between versions, and a `.valgrindrc` may change them.
const OPTIONS: [&str; 11] = [
    "--command-line-only=yes",
    "--tool=cachegrind",
    "--quiet",
    "--sigill-diagnostics=yes",
    // On by default before 3.21, and several times slower. The manual of 3.19 says that one of these two must be on,
    // but with neither it counts instructions, as later versions do.
    "--cache-sim=no",
    "--branch-sim=no",
    "--trace-children=yes",
    // This lists the files that the program uses, and changes no count.
    "--trace-syscalls=yes",
    // It knows only some of Rust's manglings, and keeps their hashes.
    "--demangle=no",
    "--show-below-main=yes",
    "--vgdb=no",
];

pub struct Cachegrind {
    /// Holds the library that is preloaded.
    folder: Scratch,
    /// What counts depend on, apart from the program and its compiler. Each is `NAME: VALUE`.
    pub conditions: BTreeSet<String>,
    pub(super) allowed: AllowedPaths,
    pub(super) files_at_start: &'static FilesAtStart,
    pub(super) known_caches: KnownCaches,
}

/// The absolute paths of `--may-read` and of `--may-write`.
pub struct AllowedPaths {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
}

impl Cachegrind {
    /// The error says what to do, and comes before anything is built.
    pub(super) fn find(allowed: AllowedPaths) -> Result<Self> {
        ensure!(
            cfg!(target_os = "linux"),
            "--instructions needs Valgrind on Linux; run it in a Linux container, or judge time with --repeat"
        );
        let version = match run(Command::new("valgrind").args(["--command-line-only=yes", "--version"])) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => bail!("--instructions needs Valgrind: {INSTALL}"),
            version => first_line(&version.context("cannot start Valgrind")?),
        };
        let folder = Scratch::new(&env::temp_dir(), "cachegrind-")?;
        let ((processor, files_at_start), built) =
            rayon::join(|| (processor(), FilesAtStart::of_project()), || build_preload(folder.path()));
        built?;
        let libc = run(Command::new("ldd").arg("--version")).map_or("unknown".into(), |it| first_line(&it));
        let conditions = [("Valgrind", version), ("C library", libc), ("processor", processor?)];
        let conditions = conditions.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        Ok(Self { folder, conditions, allowed, files_at_start, known_caches: KnownCaches::read() })
    }

    pub fn helper_folder(&self) -> &Path {
        self.folder.path()
    }

    /// The workload under cachegrind, which will write to `folder`.
    pub fn command(&self, workload: &Workload, folder: &Path) -> Result<Command> {
        let snapshots = folder.join(output::SNAPSHOTS);
        fs::write(&snapshots, "")?;
        let counts = folder.join(output::COUNTS).display().to_string().replace('%', "%%");
        // Valgrind refuses to start without a variable that a name refers to. So a static program that clears its
        // environment and calls `exec` leaves no counts, rather than too few.
        let files = [format!("--cachegrind-out-file={counts}%p"), format!("--log-file=%q{{{LOGS}}}%p")];
        let stack_size = stack_size();
        let others = files.iter().chain(&stack_size).map(|it| &**it);
        let valgrind = ["valgrind"].into_iter().chain(OPTIONS).chain(others).chain(["--"]);

        let mut measured = workload.clone();
        measured.words.splice(..0, valgrind.map(OsString::from));
        let preloads = measured.variables.entry("LD_PRELOAD".into()).or_default();
        preloads.push(if preloads.is_empty() { "" } else { ":" });
        preloads.push(self.folder.path().join("preload.so"));
        measured.variables.insert("__CARGO_STATS_SNAPSHOTS".into(), snapshots.into());
        measured.variables.insert(LOGS.into(), folder.join(output::LOG).into());
        let mut command = measured.command();
        // Bash checks this folder as it starts, which would look like a use of it.
        command.env_remove("OLDPWD");
        Ok(command)
    }
}

/// Valgrind shows a program a processor of its own, with some of the real one's features. Only those change a count.
fn processor() -> Result<String> {
    let output =
        run(Command::new("valgrind").args(["--command-line-only=yes", "--tool=none", "--vgdb=no", "-v", "true"]))?;
    let log = String::from_utf8_lossy(&output.stderr);
    let features = log.lines().find_map(|line| Some(line.split_once("Arch and hwcaps: ")?.1.trim().to_owned()));
    features
        .filter(|_| output.status.success())
        .with_context(|| format!("Valgrind does not work; {INSTALL}:\n{}", log.trim()))
}

/// The option that gives the main thread the stack of `ulimit -s`. Without it, Valgrind gives at most 16 MB.
#[cfg(target_os = "linux")]
fn stack_size() -> Option<String> {
    use nix::sys::resource::{Resource, getrlimit};
    // Valgrind reserves the whole stack as it starts, so there must be a limit.
    const LARGEST: libc::rlim_t = 1 << 30;
    let (limit, _) = getrlimit(Resource::RLIMIT_STACK).ok()?;
    (limit > 16 << 20).then(|| format!("--main-stacksize={}", limit.min(LARGEST)))
}

#[cfg(not(target_os = "linux"))]
fn stack_size() -> Option<String> {
    None
}

fn build_preload(folder: &Path) -> Result<()> {
    let has_separator = folder.to_string_lossy().contains([' ', ':']);
    ensure!(!has_separator, "{}: LD_PRELOAD cannot name a path with a space or a colon; set TMPDIR", folder.display());
    fs::write(folder.join("preload.rs"), PRELOAD)?;
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2021", "--crate-type=cdylib", "-Cpanic=abort", "-Copt-level=2", "-Cstrip=debuginfo"]);
    let output = run(rustc.arg(folder.join("preload.rs")).arg("-o").arg(folder.join("preload.so")));
    let output = output.context("--instructions needs rustc, to build a small library that steadies the counts")?;
    ensure!(
        output.status.success(),
        "rustc cannot build the small library that steadies the counts:\n{}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}

fn run(command: &mut Command) -> io::Result<Output> {
    command.env("LC_ALL", "C").stdin(Stdio::null()).output()
}

fn first_line(output: &Output) -> String {
    String::from_utf8_lossy(&[&*output.stdout, &output.stderr].concat()).lines().next().unwrap_or_default().into()
}
