//! Gets the counts out of a workload that has run out of time, without a signal. `exchange` describes the protocol.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use super::clock::ClockTime;
use crate::dataset::exchange;
use crate::input::files::promised_record;

const POLL: Duration = Duration::from_millis(10);
/// A process that was killed or is stopped never removes its marker, so a folder that stays the same ends the wait.
const LONGEST_SILENCE: Duration = Duration::from_secs(2);
/// A workload may keep the folder changing for ever, by starting processes. A million cases take only seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub struct TimeIsUp<'a> {
    records: &'a Path,
    file: PathBuf,
}

impl<'a> TimeIsUp<'a> {
    /// Tells the workload which file to look for. `records` is the folder of its records.
    pub fn new(records: &'a Path, workload: &mut Command) -> Self {
        let file = records.join(".time-is-up");
        workload.env(exchange::TIME_IS_UP, &file);
        Self { records, file }
    }

    /// Creates the file, and waits while the workload's processes write their records.
    pub fn announce(&self, mut should_stop_waiting: impl FnMut() -> bool) {
        // This fails if the workload has removed the folder, and then there are no markers to wait for either.
        let _ = File::create(&self.file);
        let start = ClockTime::now();
        let mut sizes = self.sizes();
        let mut changed = start;
        while sizes.keys().any(|path| promised_record(path).is_some())
            && changed.elapsed() < LONGEST_SILENCE
            && start.elapsed() < LONGEST_WAIT
            && !should_stop_waiting()
        {
            thread::sleep(POLL);
            let now = self.sizes();
            if now != sizes {
                sizes = now;
                changed = ClockTime::now();
            }
        }
    }

    /// The size of each file in the folder, unless it has just been renamed.
    fn sizes(&self) -> BTreeMap<PathBuf, Option<u64>> {
        let paths = fs::read_dir(self.records).into_iter().flatten().flatten().map(|entry| entry.path());
        // On Windows, the size in a folder's listing lags while the file is open.
        paths.map(|path| (path.clone(), fs::metadata(path).ok().map(|file| file.len()))).collect()
    }
}
