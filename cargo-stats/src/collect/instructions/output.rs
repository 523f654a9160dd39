//! Reads what cachegrind left for one run: a log and a file of counts for each process, and the list of snapshots.
//!
//! Whatever is missing or cut short is an error, never a smaller count.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use crate::dataset::{printable, symbol};

/// The prefixes of the files' names. A process id follows.
pub const COUNTS: &str = "counts.";
pub const LOG: &str = "log.";
pub const SNAPSHOTS: &str = "snapshots";

/// What an entry of the list says. `preload.rs` has the same numbers.
const AFTER_FORK: i32 = 1;
const BEFORE_EXEC: i32 = 2;
const EXEC_FAILED: i32 = 3;
const LOADED: i32 = 4;
const SPAWNED: i32 = 5;
const LAUNCHED: i32 = 6;
const LAUNCHED_AGAIN: i32 = 7;
const UNACCOUNTED: i32 = 8;
const RENAMED: i32 = 9;

/// The function that `preload.rs` runs as it is loaded.
const AT_LOAD: &str = "cargo_stats_at_load";

/// The function with which the dynamic loader starts. A static program never runs it.
const LOADER: &str = "_dl_start";

/// The names that the C library's `fork` may have among the counts.
const FORK: [&str; 3] = ["fork", "__libc_fork", "_Fork"];

/// How many instructions a snapshot may execute after it was copied, on its way to ending.
const SNAPSHOTS_OWN: u64 = 1000;

const UNSEEN_FORK: &str = "one of its processes forks in a way that cannot be followed, so the child's instructions cannot \
    be separated from its parent's. Link it dynamically, keep `LD_PRELOAD`, and use the C library's `fork`";
pub const UNSEEN_PROCESS: &str = "one of its processes cannot be followed, so its count may be wrong. Either it was started \
    without our `LD_PRELOAD` and `__CARGO_STATS` variables, or a static program forked it. Pass those on, or link dynamically";
const NO_COUNTS: &str = "a process left no counts. It was killed, still runs after the program has ended, was started \
    as `/proc/self/exe`, or was started without our `LD_PRELOAD` and `__CARGO_STATS` variables";
const OTHER_NAME: &str = "it starts a program under another name, as `arg0` does. Valgrind cannot pass that name on, so the \
    program might do other work. Start it through a link of that name, or measure it by itself";
const UNSEEN_EXEC: &str = "one of its processes is linked statically and calls `exec`, or calls `execl`, as Perl and awk do to \
    start a shell. Valgrind threw away the instructions before that call. Link it dynamically, or measure the program that it starts";

/// Own instructions, by symbol.
type InstructionsBySymbol = HashMap<String, u64>;

/// The own instructions of each function, by its readable name, over all the processes.
pub fn read(folder: &Path) -> Result<BTreeMap<String, u64>> {
    let processes = processes(folder)?;
    ensure!(!processes.is_empty(), "Valgrind left no log, so it did not start the program");
    let snapshots = Snapshots::read(folder, &processes)?;
    let counts_of = |process: &i32| counts(&folder.join(format!("{COUNTS}{process}")));
    let mut sums = InstructionsBySymbol::default();
    let has_unlisted_child = processes.iter().any(|process| snapshots.is_unlisted_child(*process));
    for process in processes.difference(&snapshots.all) {
        if !snapshots.working.contains(process) {
            // A child that failed to start its program has only a copy of its parent's counts.
            let has_parents_library = counts_of(process)?.contains_key(AT_LOAD);
            ensure!(has_parents_library, UNSEEN_PROCESS);
            ensure!(snapshots.spawned.contains(process), UNSEEN_FORK);
            continue;
        }
        // A process has one file for each program that it ran. Only the first can have its parent's counts.
        let mut inherited = snapshots.after_fork.get(process).map(counts_of).transpose()?;
        for file in snapshots.before_exec.get(process).into_iter().flatten().chain([process]) {
            let mut own = counts_of(file)?;
            // A static program cannot load `preload.rs`, so its forks have no snapshots.
            let is_static = !own.contains_key(AT_LOAD);
            let has_lost_helper = own.contains_key(LOADER) || file == process && snapshots.helped.contains(process);
            ensure!(!(is_static && has_lost_helper), UNSEEN_PROCESS);
            ensure!(!(is_static && has_unlisted_child && may_have_forked(&own)), UNSEEN_FORK);
            if let Some(inherited) = inherited.take() {
                subtract(&mut own, &inherited)?;
            }
            for (symbol, count) in own {
                *sums.entry(symbol).or_default() += count;
            }
        }
    }
    let mut functions = BTreeMap::new();
    for (symbol, count) in sums.into_iter().filter(|(_, count)| *count > 0) {
        *functions.entry(readable(&symbol)).or_default() += count;
    }
    Ok(functions)
}

/// Whether a static program called `fork`, or has no symbols to show that it did not.
fn may_have_forked(counts: &InstructionsBySymbol) -> bool {
    counts.keys().all(|symbol| symbol == "???") || FORK.iter().any(|symbol| counts.contains_key(*symbol))
}

/// Why Valgrind could not follow the program, if a log says. The program may have caught the signal, and gone on.
pub fn complaint(folder: &Path) -> Option<String> {
    processes(folder).ok()?.iter().find_map(|process| {
        // The list of system calls may be very long.
        let lines = BufReader::new(File::open(folder.join(format!("{LOG}{process}"))).ok()?).split(b'\n');
        let lines = lines.map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).into_owned());
        let log: Vec<_> = lines.filter(|line| !line.starts_with("SYSCALL[") && !line.starts_with(" --> ")).collect();
        let line_with = |sign: &str| log.iter().find(|line| line.contains(sign)).map(|line| printable(line.trim()));
        if let Some(line) = line_with("unhandled instruction").or_else(|| line_with("Unrecognised instruction")) {
            return Some(format!(
                "it has an instruction that Valgrind does not know ({line}). Build it without `-C target-cpu=native` or \
                 AVX-512, or install a later Valgrind"
            ));
        }
        if line_with("number of threads is too low").is_some() {
            return Some("it has more than 500 threads at once, which is Valgrind's limit".into());
        }
        line_with("valgrind: ").map(|line| format!("Valgrind gave up ({line})"))
    })
}

/// Each process opens its log as it starts.
fn processes(folder: &Path) -> Result<BTreeSet<i32>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
    Ok(names.iter().filter_map(|name| name.to_str()?.strip_prefix(LOG)?.parse().ok()).collect())
}

/// The ids of the copies that `preload.rs` made, by the process that they are of.
#[derive(Default)]
struct Snapshots {
    all: BTreeSet<i32>,
    after_fork: HashMap<i32, i32>,
    before_exec: HashMap<i32, Vec<i32>>,
    /// The process that we started.
    first: Option<i32>,
    /// The processes that are known to have done work since their last `exec`. Another `exec` would throw it away.
    working: BTreeSet<i32>,
    /// The processes whose latest known program has `preload.rs`. If their counts lack it, they ran yet another program.
    helped: BTreeSet<i32>,
    /// The processes that were made only to start a program, which they may have failed to.
    spawned: BTreeSet<i32>,
}

impl Snapshots {
    /// Whether a process is a child that `preload.rs` did not see being made, such as the child of a static program or
    /// of the C library's `system`.
    fn is_unlisted_child(&self, process: i32) -> bool {
        let is_listed = self.all.contains(&process) || self.spawned.contains(&process);
        !is_listed && !self.after_fork.contains_key(&process) && self.first != Some(process)
    }

    fn read(folder: &Path, processes: &BTreeSet<i32>) -> Result<Self> {
        let mut snapshots = Self::default();
        for entry in fs::read(folder.join(SNAPSHOTS))?.as_chunks::<4>().0.as_chunks::<3>().0 {
            let [why, process, copy] = entry.map(i32::from_ne_bytes);
            ensure!(copy > 0, "the limit on processes was reached while counting instructions; raise `ulimit -u`");
            // A script that wraps Valgrind loads the library too, and has no log.
            if !processes.contains(&copy) {
                continue;
            }
            snapshots.all.extend(matches!(why, AFTER_FORK | BEFORE_EXEC).then_some(copy));
            match why {
                LAUNCHED | LOADED | AFTER_FORK | EXEC_FAILED => _ = snapshots.working.insert(process),
                BEFORE_EXEC => _ = snapshots.working.remove(&process),
                LAUNCHED_AGAIN => ensure!(snapshots.working.insert(process), UNSEEN_EXEC),
                _ => {}
            }
            match why {
                LOADED | AFTER_FORK | EXEC_FAILED => _ = snapshots.helped.insert(process),
                BEFORE_EXEC | LAUNCHED | LAUNCHED_AGAIN => _ = snapshots.helped.remove(&process),
                _ => {}
            }
            match why {
                LOADED | LAUNCHED | LAUNCHED_AGAIN => _ = snapshots.first.get_or_insert(process),
                SPAWNED => _ = snapshots.spawned.insert(copy),
                AFTER_FORK => _ = snapshots.after_fork.insert(process, copy),
                BEFORE_EXEC => snapshots.before_exec.entry(process).or_default().push(copy),
                EXEC_FAILED => snapshots.before_exec.entry(process).or_default().retain(|earlier| *earlier != copy),
                UNACCOUNTED => bail!(UNSEEN_FORK),
                RENAMED => bail!(OTHER_NAME),
                _ => bail!("the list of snapshots is damaged"),
            }
        }
        Ok(snapshots)
    }
}

/// Subtracts the counts that a process inherited. If it no longer has them, an `exec` that was not seen has reset it.
fn subtract(counts: &mut InstructionsBySymbol, inherited: &InstructionsBySymbol) -> Result<()> {
    let lacking =
        inherited.iter().map(|(symbol, count)| count.saturating_sub(counts.get(symbol).copied().unwrap_or(0)));
    ensure!(lacking.sum::<u64>() <= SNAPSHOTS_OWN, UNSEEN_PROCESS);
    for (symbol, count) in counts {
        *count = count.saturating_sub(inherited.get(symbol).copied().unwrap_or(0));
    }
    Ok(())
}

fn counts(file: &Path) -> Result<InstructionsBySymbol> {
    let bytes = fs::read(file).context(NO_COUNTS)?;
    parse(&String::from_utf8_lossy(&bytes))
        .context("the counts of a process are cut short or damaged; is the disk full?")
}

/// "Cachegrind Output File Format" in Valgrind's manual. The first event is the instructions.
fn parse(text: &str) -> Option<InstructionsBySymbol> {
    // The command line comes before this, and may have line breaks of its own.
    let (_, data) = text.rsplit_once("\nevents: Ir")?;
    let (data, summary) = data.strip_suffix('\n')?.rsplit_once("\nsummary:")?;
    let first_count =
        |counts: &str| counts.split_whitespace().next().map_or(Some(0), |it| it.replace('.', "0").parse().ok());
    let mut counts = InstructionsBySymbol::default();
    let mut function = None;
    for line in data.lines().skip(1).filter(|line| !line.starts_with("fl=")) {
        match line.strip_prefix("fn=") {
            Some(symbol) => function = Some(counts.entry(symbol.into()).or_default()),
            None => **function.as_mut()? += first_count(line.trim_start_matches(|it: char| it.is_ascii_digit()))?,
        }
    }
    (Some(counts.values().sum()) == first_count(summary)).then_some(counts)
}

/// A function's name without hashes or the version of a shared library, so that it is the same in every build.
fn readable(name: &str) -> String {
    match name {
        "???" => "(no name)".into(),
        name => symbol::readable(name.split('@').next().unwrap_or(name)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "desc: I1 cache: 32768 B\ncmd: sh -c a\nfn=b\nevents: Ir\nfl=a.rs\nfn=main\n1 20\n2 .\n3 22\n\
        fl=???\nfn=???\n0 7\nfn=main\n9 1\nsummary: 50\n";

    #[test]
    fn the_lines_of_a_function_add_up() {
        assert_eq!(parse(FILE).unwrap(), [("main".into(), 43), ("???".into(), 7)].into_iter().collect());
    }

    #[test]
    fn a_file_that_is_cut_anywhere_or_lacks_a_line_is_refused() {
        for length in 0..FILE.len() {
            assert_eq!(parse(&FILE[..length]), None, "{length}");
        }
        assert_eq!(parse(&FILE.replace("3 22\n", "")), None);
    }
}
