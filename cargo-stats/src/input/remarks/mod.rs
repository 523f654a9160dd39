//! LLVM's optimization records. Files are split into records in order, and batches of those are parsed on every core.

mod parse;
mod split;

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use rayon::prelude::*;

use self::split::{Records, YamlDocument};
use super::fault::ReadError;
use super::{files, foreign, text};
use crate::console;
use crate::dataset::printable;
use crate::dataset::remark::{Accumulator, ParsedRemark};

const BATCH_BYTES: usize = 256 << 10;

/// The files among the paths, and the `*.opt.yaml` files in the folders.
pub fn find(paths: &[PathBuf], is_wanted_case: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    // Link-time optimization writes `a.opt.ld.yaml` and `a.opt.yaml.thin.1.yaml`.
    let is_remarks = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.contains(".opt.") && name.ends_with(".yaml")
    };
    let mut all = Vec::new();
    for path in paths {
        let found = files::walk(std::slice::from_ref(path), files::Links::Skip, &is_remarks)
            .map(|found| found.map(|it| (it.case_name(), it.path)));
        let found = found.collect::<Result<BTreeSet<_>>>()?;
        ensure!(!found.is_empty(), "{}: no *.opt.yaml file in this folder: name the files to read", files::name(path));
        all.extend(found.into_iter().filter(|(name, _)| is_wanted_case(name)).map(|(_, path)| path));
    }
    // A file counts once, even if its folder is named too.
    let mut seen = BTreeSet::new();
    all.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(all)
}

/// Merges the results of two files. The result must not depend on their order.
pub trait AcrossFiles: Accumulator {
    fn merge_files(self, other: Self) -> Self {
        self.merge(other)
    }
}

/// Fails with the first fault in the files' order, whichever thread meets it.
pub fn accumulate<T: AcrossFiles>(files: &[PathBuf], keep: impl Fn(&ParsedRemark<'_>) -> bool + Sync) -> Result<T> {
    let progress = console::progress("Reading remarks");
    // By the number of the file, and of the batch in it.
    let failures = Mutex::new(BTreeMap::<(usize, usize), Error>::new());
    let failures_so_far = || failures.lock().expect("no holder panics");
    let read_file = |(file, path): (usize, &PathBuf)| {
        let add = |mut kept: T, (index, batch): (usize, RemarkBatch<'_>)| {
            progress.inc(batch.records.len() as u64);
            if let Err(error) = batch.add_to(&mut kept, &keep) {
                failures_so_far().insert((file, index), error);
            }
            kept
        };
        let is_needed = || failures_so_far().keys().all(|(failed_file, _)| *failed_file > file);
        let batches = batches(path).enumerate().take_while(|_| is_needed());
        batches.par_bridge().fold(T::default, add).reduce_with(T::merge)
    };
    let kept = files.par_iter().enumerate().filter_map(read_file).reduce_with(T::merge_files);
    if let Some((_, error)) = failures_so_far().pop_first() {
        return Err(error);
    }
    let is_empty = progress.position() == 0;
    drop(progress);
    if let (true, [first, rest @ ..]) = (is_empty, files) {
        let others = if rest.is_empty() { "" } else { ", nor in the other files" };
        console::warn(format_args!("{}: no remarks in it{others}: were optimizations on?", files::name(first)));
    }
    Ok(kept.unwrap_or_default())
}

struct RemarkBatch<'a> {
    path: &'a Path,
    records: Vec<YamlDocument>,
    /// What stopped the reading, after these records.
    error: Option<Error>,
}

impl RemarkBatch<'_> {
    fn add_to(self, kept: &mut impl Accumulator, keep: impl Fn(&ParsedRemark<'_>) -> bool) -> Result<()> {
        for record in self.records {
            let remark = parse::remark(&record).map_err(|fault| locate(fault, self.path))?;
            if keep(&remark) {
                kept.add(remark);
            }
        }
        self.error.map_or(Ok(()), Err)
    }
}

fn batches(path: &Path) -> impl Iterator<Item = RemarkBatch<'_>> + Send {
    let opened = text::open(path).and_then(|mut input| {
        let start = input.fill_buf().with_context(|| files::name(path))?;
        foreign::why(path, &String::from_utf8_lossy(start))
            .map_or(Ok(input), |why| bail!("{}: {why}", files::name(path)))
    });
    let mut rest = Some(opened.map(Records::new));
    iter::from_fn(move || {
        let mut batch = RemarkBatch { path, records: Vec::new(), error: None };
        let mut records = match rest.take()? {
            Ok(records) => records,
            Err(error) => return Some(RemarkBatch { error: Some(error), ..batch }),
        };
        let mut bytes = 0;
        while bytes < BATCH_BYTES {
            match records.next() {
                Ok(Some(record)) => {
                    bytes += record.body.capacity();
                    batch.records.push(record);
                }
                Ok(None) => return Some(batch),
                Err(fault) => return Some(RemarkBatch { error: Some(locate(fault, path)), ..batch }),
            }
        }
        rest = Some(Ok(records));
        Some(batch)
    })
}

fn locate(fault: ReadError, path: &Path) -> Error {
    anyhow!("{}{}", files::name(path), printable(&fault.to_string()))
}
