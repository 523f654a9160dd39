//! Work is counted once. This finds the work that more than one source holds.
//!
//! The processes of one run add up to an input. What a saved run or a table says of an input is finished, and is never
//! added to what another source says.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::files;
use super::merges::Merges;
use crate::dataset::{Dataset, Notes, Statistic, composed, printable};

pub struct WorkSource {
    /// What messages call it.
    pub name: String,
    pub kind: SourceKind,
}

pub enum SourceKind {
    /// A folder with a record for each process. Those with the same name are one source.
    Processes,
    /// A record or a baseline, with its keys.
    SavedRun(BTreeSet<String>),
    /// A table, with its columns. Tables that share no column may describe the same input.
    Table(BTreeSet<String>),
}

impl WorkSource {
    fn is(self: &Arc<Self>, other: &Arc<Self>) -> bool {
        let are_folders = matches!((&self.kind, &other.kind), (SourceKind::Processes, SourceKind::Processes));
        Arc::ptr_eq(self, other) || are_folders && self.name == other.name
    }

    fn may_share_a_number_with(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (SourceKind::Table(ours), SourceKind::Table(theirs) | SourceKind::SavedRun(theirs))
            | (SourceKind::SavedRun(ours), SourceKind::Table(theirs)) => !ours.is_disjoint(theirs),
            (SourceKind::Table(_), _) | (_, SourceKind::Table(_)) => false,
            _ => true,
        }
    }
}

#[derive(Default)]
pub struct Claims {
    inputs: HashMap<String, Vec<Arc<WorkSource>>>,
    /// By input, the names of two sources that hold it.
    repeated: HashMap<String, [String; 2]>,
    /// The folders that the names of each saved run start from.
    roots: Vec<(PathBuf, Arc<WorkSource>)>,
    /// By key, the first two sources, in order of name, that give it a value outside any input.
    keys: HashMap<String, Vec<String>>,
    /// The keys that are columns of a table.
    columns: BTreeSet<String>,
    /// For each baseline that was saved from LLVM's reports, its name and its keys.
    llvm_baselines: Vec<(String, BTreeSet<String>)>,
}

impl Claims {
    /// Notes that a source holds an input. Returns false if an earlier source holds it too.
    pub fn claim_input(&mut self, input: String, source: &Arc<WorkSource>) -> bool {
        let Some(holders) = self.inputs.get_mut(&input) else {
            self.inputs.insert(input, vec![Arc::clone(source)]);
            return true;
        };
        if holders.iter().any(|holder| holder.is(source)) {
            return true;
        }
        match holders.iter().find(|holder| holder.may_share_a_number_with(source)) {
            Some(earlier) => {
                self.repeated.entry(input).or_insert_with(|| [earlier.name.clone(), source.name.clone()]);
                false
            }
            None => {
                holders.push(Arc::clone(source));
                true
            }
        }
    }

    pub fn claim_roots(&mut self, roots: &BTreeSet<PathBuf>, source: &Arc<WorkSource>) {
        self.roots.extend(roots.iter().map(|root| (files::identity(root), Arc::clone(source))));
    }

    /// Finds the files that two runs hold under different names, since one ran a folder within that of the other.
    fn repeat_nested_inputs(&mut self) {
        let folders: BTreeSet<_> = self.roots.iter().map(|(root, _)| root).collect();
        let holder = |input: &str, folder: &Path| {
            let has_root =
                |it: &&Arc<WorkSource>| self.roots.iter().any(|(root, source)| root == folder && source.is(it));
            self.inputs.get(input)?.iter().find(has_root)
        };
        for (outer, inner) in folders.iter().flat_map(|outer| folders.iter().map(move |inner| (outer, inner))) {
            let Some(prefix) = inner.strip_prefix(outer).ok().filter(|_| inner != outer) else { continue };
            let prefix = composed(&prefix.to_string_lossy().replace(path::MAIN_SEPARATOR, "/"));
            for name in self.inputs.keys() {
                let longer = format!("{prefix}/{name}");
                if let Some(first) = holder(&longer, outer)
                    && let Some(second) = holder(name, inner).filter(|second| !second.is(first))
                {
                    self.repeated.insert(longer, [first.name.clone(), second.name.clone()]);
                }
            }
        }
    }

    /// Notes a number that a saved run, or a file of plain numbers, has outside any input.
    pub fn claim_key(&mut self, key: String, source: &str) {
        let sources = self.keys.entry(key).or_default();
        sources.push(source.into());
        sources.sort();
        sources.truncate(2);
    }

    /// Notes a number that a table has in its rows.
    pub fn claim_column(&mut self, key: &str) {
        self.columns.insert(key.into());
    }

    /// Notes which of LLVM's statistics a baseline has. It lacks both those that were zero and those that were not judged.
    pub fn claim_baseline(&mut self, baseline: &Dataset, source: &str) {
        if baseline.totals.iter().any(Statistic::is_llvms) {
            self.llvm_baselines.push((source.into(), baseline.totals.iter().map(|it| it.key.clone()).collect()));
        }
    }

    pub fn has_repeated_input(&self) -> bool {
        !self.repeated.is_empty()
    }

    pub fn merge(&mut self, mut other: Self) {
        if self.inputs.len() < other.inputs.len() {
            std::mem::swap(self, &mut other);
        }
        self.repeated.extend(other.repeated);
        self.columns.extend(other.columns);
        self.roots.extend(other.roots);
        self.llvm_baselines.extend(other.llvm_baselines);
        for (input, holders) in other.inputs {
            for holder in &holders {
                self.claim_input(input.clone(), holder);
            }
        }
        for (key, sources) in other.keys {
            for source in &sources {
                self.claim_key(key.clone(), source);
            }
        }
    }

    /// `is_one_run` says that all the files are from one run of a workload, so that none can repeat another.
    pub fn into_notes(mut self, totals: &[Statistic], is_one_run: bool, merges: &Merges) -> Notes {
        self.repeat_nested_inputs();
        let mut notes = Notes::default();
        for Statistic { key, .. } in totals.iter().filter(|total| total.is_llvms()) {
            if let Some((file, _)) = self.llvm_baselines.iter().filter(|(_, keys)| !keys.contains(key)).min() {
                let why = format!(
                    "{file} lacks `{}`, which may have been zero there, or not saved; save each shard as NAME.json",
                    printable(key)
                );
                notes.guessed_sums.insert(key.clone(), why);
            }
        }
        for (input, [first, second]) in self.repeated {
            let sentence = format!(
                "the input `{}` is in both {first} and {second}, as after a job that was retried; remove one. If they are different files, give --each one folder that is above both",
                printable(&input)
            );
            notes.repeated_inputs.insert(input, sentence);
        }
        for (key, sources) in self.keys.into_iter().filter(|(key, _)| merges.stated(key).is_none()) {
            let name = printable(&key);
            let why = match &sources[..] {
                [file, ..] if self.columns.contains(&key) => format!(
                    "`{name}` is a column of a table, and is also in {file}, which may hold its total; remove one, or \
                     pass --sum REGEX to add them"
                ),
                [first, second] if !is_one_run => format!(
                    "`{name}` is in both {first} and {second}, outside any input, so one may repeat the other; remove \
                     one, pass --by-file to judge each file alone, or pass --sum REGEX to add them"
                ),
                _ => continue,
            };
            notes.guessed_sums.insert(key, why);
        }
        notes
    }
}
