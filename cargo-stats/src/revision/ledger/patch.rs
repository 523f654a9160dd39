//! What a commit changes, in a form that recognizes the same change, or its reverse, in another commit.
//!
//! `git patch-id` only tells whether two whole patches are equal. A squash, or a revert that also changes something
//! else, holds one patch among others, so we compare file by file.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};

use crate::revision::git::{Repository, git, with_input};

/// With renames off, a file has the same heading in every patch. With `--text`, no attribute hides its lines.
const OPTIONS: [&str; 6] =
    ["--patch", "--text", "--unified=3", "--full-index", "--no-renames", "--ignore-submodules=dirty"];

/// The edit of each file, by its heading in the diff.
#[derive(Default)]
pub struct Patch(HashMap<Vec<u8>, Edit>);

#[derive(Default)]
struct Edit {
    /// The names of the file's contents, before and after.
    blobs: Option<[String; 2]>,
    /// For each line, how often it is added less how often it is removed. The key is a hash of its text without spaces.
    lines: HashMap<u64, i64>,
    /// The same lines, each with 1 or -1, in runs that no unchanged line interrupts.
    blocks: Vec<Block>,
    /// The hash of the hunks with their context, but not their line numbers.
    hunks: Option<DefaultHasher>,
    /// The file is created or deleted. That may be one half of a rename.
    is_whole_file: bool,
}

type Block = Vec<(u64, i64)>;

impl Patch {
    /// The patch of each commit against the given parent, by the commit's name. Empty ones are left out.
    pub fn of_commits(repository: &Repository, pairs: &[[&str; 2]]) -> Result<HashMap<String, Self>> {
        let input: String = pairs.iter().map(|[commit, parent]| format!("{commit} {parent}\n")).collect();
        read(with_input(git(&repository.root).args(["diff-tree", "--stdin"]).args(OPTIONS), &input)?)
    }

    /// From one commit to another, or else to the working tree.
    pub fn between(repository: &Repository, from: &str, to: Option<&str>) -> Result<Self> {
        let subcommand = if to.is_some() { "diff-tree" } else { "diff-index" };
        let mut patches = read(git(&repository.root).arg(subcommand).args(OPTIONS).arg(from).args(to).arg("--"))?;
        Ok(patches.remove("").unwrap_or_default())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn shares_a_file_with(&self, other: &Self) -> bool {
        other.0.keys().any(|file| self.0.contains_key(file))
    }

    /// Whether both add, or both remove, some line of a file. Two copies of a change do, even after a conflict.
    pub fn overlaps(&self, other: &Self) -> bool {
        other.0.iter().any(|(file, theirs)| self.0.get(file).is_some_and(|ours| ours.overlaps(theirs)))
    }

    /// Whether this patch makes all of the other's change. A yes can put a line in force, so the context must match
    /// too.
    pub fn repeats(&self, other: &Self) -> bool {
        self.covers(other, Edit::repeats)
    }

    /// Whether this patch undoes all of the other's change. A yes can only make the gate stricter, so the context may
    /// differ.
    pub fn undoes(&self, other: &Self) -> bool {
        self.covers(other, Edit::undoes)
    }

    /// Whether this has all the lines that the other changes in some file, in whatever context.
    pub fn includes_a_file_of(&self, other: &Self) -> bool {
        other.0.iter().any(|(file, theirs)| self.0.get(file).is_some_and(|ours| ours.includes(theirs)))
    }

    /// Whether every block of lines that this patch changed still shows in `difference`, either as it was or as the
    /// `later` patches have rewritten it.
    pub fn lives_on_in<'a>(&self, difference: &Self, later: impl Iterator<Item = &'a Self> + Clone) -> bool {
        let [own, left] = [self, difference].map(NetLines::of);
        self.0.iter().all(|(file, edit)| {
            let later = later.clone().filter_map(|patch| patch.0.get(file)).filter(|next| !next.is_whole_file);
            let later_blocks = later.flat_map(|next| &next.blocks);
            let shows = |block: &[(u64, i64)]| {
                let mut lines: HashSet<_> = block.iter().copied().collect();
                for next in later_blocks.clone() {
                    if next.iter().any(|(line, sign)| lines.contains(&(*line, -sign))) {
                        lines.extend(next);
                    }
                }
                lines.iter().any(|line| left.has(file, *line))
            };
            // A file that was renamed is one block. Its changed lines may have been several, so each must show.
            let is_renamed = edit.is_whole_file && edit.net_lines().any(|line| !own.has(file, line));
            let blocks = edit.blocks.iter().flat_map(|it| it.chunks(if is_renamed { 1 } else { it.len().max(1) }));
            // A block whose lines were only moved or indented leaves no trace to look for.
            let mut blocks = blocks.filter(|block| block.iter().any(|line| own.has(file, *line)));
            difference.0.contains_key(file) && blocks.all(shows)
        })
    }

    fn covers(&self, other: &Self, test: impl Fn(&Edit, &Edit) -> bool) -> bool {
        !other.is_empty() && other.0.iter().all(|(file, theirs)| self.0.get(file).is_some_and(|it| test(it, theirs)))
    }
}

/// The lines that a patch adds or removes, apart from those that it only moves to another file.
struct NetLines<'a> {
    patch: &'a Patch,
    /// Summed over the files that are created or deleted, so that a rename cancels out.
    in_whole_files: HashMap<u64, i64>,
    in_all_files: HashMap<u64, i64>,
}

impl<'a> NetLines<'a> {
    fn of(patch: &'a Patch) -> Self {
        let sum = |is_wanted: fn(&&Edit) -> bool| {
            let mut sums = HashMap::default();
            for (line, count) in patch.0.values().filter(is_wanted).flat_map(Edit::net_lines) {
                *sums.entry(line).or_default() += count;
            }
            sums
        };
        Self { patch, in_whole_files: sum(|edit| edit.is_whole_file), in_all_files: sum(|_| true) }
    }

    /// Whether the file gains the line, or for a negative sign loses it, under whichever name the file has.
    fn has(&self, file: &[u8], (line, sign): (u64, i64)) -> bool {
        let count = |sums: &HashMap<u64, i64>| sums.get(&line).copied().unwrap_or(0);
        let Some(edit) = self.patch.0.get(file) else { return false };
        let in_file = if edit.is_whole_file { count(&self.in_whole_files) } else { edit.count(line) };
        in_file * sign > 0 && count(&self.in_all_files) * sign > 0
    }
}

impl Edit {
    fn overlaps(&self, other: &Self) -> bool {
        self.repeats(other) || other.net_lines().any(|(line, count)| self.count(line) * count > 0)
    }

    fn repeats(&self, other: &Self) -> bool {
        let hunks = |edit: &Self| edit.hunks.as_ref().map(Hasher::finish);
        self.blobs == other.blobs || hunks(self).is_some() && hunks(self) == hunks(other)
    }

    fn includes(&self, other: &Self) -> bool {
        let has_lines = other.net_lines().next().is_some();
        self.repeats(other) || has_lines && other.net_lines().all(|(line, count)| self.count(line) * count > 0)
    }

    fn undoes(&self, other: &Self) -> bool {
        if other.net_lines().next().is_some() {
            other.net_lines().all(|(line, count)| self.count(line) * count < 0)
        } else {
            // The file has no words, or its lines were only moved.
            self.blobs == other.blobs.clone().map(|[before, after]| [after, before])
        }
    }

    fn net_lines(&self) -> impl Iterator<Item = (u64, i64)> {
        self.lines.iter().map(|(line, count)| (*line, *count)).filter(|(_, count)| *count != 0)
    }

    fn count(&self, line: u64) -> i64 {
        self.lines.get(&line).copied().unwrap_or(0)
    }

    /// Takes in one line of the file's diff, after its heading.
    fn read(&mut self, line: &[u8]) {
        if line.starts_with(b"@@") {
            self.hunks.get_or_insert_default();
            self.end_block();
        } else if let Some(hunks) = &mut self.hunks {
            line.hash(hunks);
            match line {
                [b'+', text @ ..] => self.add(text, 1),
                [b'-', text @ ..] => self.add(text, -1),
                [b' ', ..] => self.end_block(),
                _ => {}
            }
        } else if line.starts_with(b"new file ") || line.starts_with(b"deleted file ") {
            self.is_whole_file = true;
        } else if let Some(names) = line.strip_prefix(b"index ") {
            let names = String::from_utf8_lossy(names);
            let blobs = names.split(' ').next().and_then(|blobs| blobs.split_once(".."));
            self.blobs = blobs.map(|(before, after)| [before.into(), after.into()]);
        }
    }

    fn add(&mut self, text: &[u8], sign: i64) {
        // A line such as `}` says nothing about which change this is.
        if text.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()) {
            let mut hasher = DefaultHasher::new();
            for word in text.split(u8::is_ascii_whitespace) {
                hasher.write(word);
            }
            *self.lines.entry(hasher.finish()).or_default() += sign;
            self.blocks.last_mut().expect("each hunk starts a block").push((hasher.finish(), sign));
        }
    }

    fn end_block(&mut self) {
        if self.blocks.last().is_none_or(|block| !block.is_empty()) {
            self.blocks.push(Block::new());
        }
    }
}

/// Runs a diff, and keeps only hashes of it, since a range may add whole libraries. A patch with no commit is under "".
fn read(diff: &mut Command) -> Result<HashMap<String, Patch>> {
    let mut child = diff.stdout(Stdio::piped()).spawn().context("cannot start git")?;
    let mut lines = BufReader::new(child.stdout.take().expect("it is piped")).split(b'\n');
    let mut patches = HashMap::<String, Patch>::default();
    let mut commit = String::new();
    let mut heading = Vec::new();
    let reading = lines.try_for_each(|line| {
        let line = line?;
        if line.len() >= 40 && line.iter().all(u8::is_ascii_hexdigit) {
            commit = String::from_utf8_lossy(&line).into_owned();
        } else if line.starts_with(b"diff --git ") {
            heading = line;
            patches.entry(commit.clone()).or_default().0.entry(heading.clone()).or_default();
        } else if let Some(edit) = patches.get_mut(&commit).and_then(|patch| patch.0.get_mut(&heading)) {
            edit.read(&line);
        }
        anyhow::Ok(())
    });
    drop(lines);
    ensure!(child.wait()?.success(), "git cannot tell what the commits change");
    reading.map(|()| patches)
}
