//! The trace: a span for each call of a timer and each stay in a case, in Chrome's JSON format.
//!
//! Spans gather in one buffer of fixed size, so a timer's span is added without allocating. Each write ends with a
//! *tail*: the spans that are still open, and the closing brackets. The next write starts over that tail. So the file
//! is valid JSON between writes.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32};
use core::time::Duration;
use std::fs::OpenOptions;
use std::io::{self, Cursor, Seek, SeekFrom, Write as _};
use std::path::Path;

use super::files::PathTemplate;
use crate::backend::live::atomic::AtomicU64;
use crate::backend::live::cases::{self, Viewer};
use crate::backend::live::count::{self, Muted, Site};
use crate::backend::live::sys::{self, Lock, LockGuard, OwnFile, Rank, warn};
use crate::backend::live::timers::{Interval, Unfinished};
use crate::data::snapshot::Snapshot;
use crate::format::json::JsonWriter;

/// The buffer is written once it holds this much. It has as much room again, so that it seldom has to grow.
const BATCH_BYTES: usize = 64 << 10;

static IS_ON: AtomicBool = AtomicBool::new(false);
static THRESHOLD_NS: AtomicU64 = AtomicU64::new(0);
static OMITTED: AtomicU64 = AtomicU64::new(0);
static PROCESS: AtomicU32 = AtomicU32::new(0);
static TRACE: Lock<Option<Trace>> = Lock::new(Rank::Trace, None);

pub type Held = LockGuard<'static, Option<Trace>>;

pub struct Trace {
    path: PathTemplate,
    /// The child of a fork opens its own, if it has a span to write.
    file: Option<OwnFile>,
    /// Where the tail starts.
    length: u64,
    /// Events, each after a comma.
    buffer: Vec<u8>,
}

/// Displays as the JSON events of one span, each after a comma.
struct SpanEvents<'a> {
    subject: SpanSubject<'a>,
    interval: &'a Interval,
}

/// What a span is of.
enum SpanSubject<'a> {
    Timer(&'a Site),
    /// A name, and what the case has counted as a JSON object.
    Case(&'a str, &'a str),
}

#[inline]
pub fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

pub fn start(path: &Path) {
    flush();
    let path = PathTemplate::new(path);
    let buffer = Vec::with_capacity(2 * BATCH_BYTES);
    let previous = TRACE.lock().and_then(|mut trace| trace.replace(Trace { path, file: None, length: 0, buffer }));
    // Freeing calls the allocator, so it happens after the lock is released.
    drop(previous);
    PROCESS.store(sys::process_id(), Relaxed);
    set_on(true);
    // Write the file now, so that a bad path is reported before the work rather than after it.
    with_trace(false, |trace| trace.write(0));
}

pub fn set_threshold(threshold: Duration) {
    THRESHOLD_NS.store(threshold.as_nanos().try_into().unwrap_or(u64::MAX), Relaxed);
}

fn set_on(is_on: bool) {
    IS_ON.store(is_on, Relaxed);
    cases::set_viewer(Viewer::Trace, is_on);
}

/// Writes the spans that have ended, and those that are open as far as they have got.
pub fn flush() {
    write_all(false);
}

/// As [`flush`], and ends the trace. A later write by another thread could be cut short by the end of the process.
pub fn finish() {
    write_all(true);
}

fn write_all(is_last: bool) {
    if is_on() {
        let open = Unfinished::now().spans;
        with_trace(is_last, |trace| {
            let ended = trace.buffer.len();
            for (span, _, interval) in open.iter().filter(|(.., it)| it.elapsed_ns >= THRESHOLD_NS.load(Relaxed)) {
                let case = SpanSubject::Case(span.case.map_or("", |case| case.name), "{}");
                write!(
                    trace.buffer,
                    "{}",
                    SpanEvents { subject: span.timer.map_or(case, SpanSubject::Timer), interval }
                )?;
            }
            if trace.file.is_some() || !trace.buffer.is_empty() { trace.write(ended) } else { Ok(()) }
        });
    }
}

#[cold]
pub fn timer(site: &Site, interval: &Interval) {
    if is_shown(interval) {
        let _muted = Muted::new();
        add(SpanSubject::Timer(site), interval);
    }
}

pub fn stay(case: &str, interval: &Interval, counts: impl FnOnce() -> Snapshot) {
    if is_shown(interval) {
        let _muted = Muted::new();
        let counts = counts();
        let mut arguments = String::new();
        JsonWriter::new(&mut arguments).object(|json| {
            for (position, value) in counts.touched() {
                let key = counts.at(position).key();
                let value = value.get();
                for (part, number) in
                    value.parts().iter().filter(|it| it.has_data).filter_map(|it| Some((it, it.number?)))
                {
                    let (dot, suffix) = part.suffix.map_or(("", ""), |suffix| (".", suffix));
                    json.key(format_args!("{key}{dot}{suffix}")).raw(number);
                }
            }
        });
        add(SpanSubject::Case(case, &arguments), interval);
    }
}

fn is_shown(interval: &Interval) -> bool {
    let is_ours = count::is_muted();
    let is_short = interval.elapsed_ns < THRESHOLD_NS.load(Relaxed);
    if is_short && !is_ours {
        OMITTED.fetch_add(1, Relaxed);
    }
    !is_short && !is_ours
}

fn add(subject: SpanSubject<'_>, interval: &Interval) {
    // It is formatted outside the lock, and on the stack if it fits.
    let events = SpanEvents { subject, interval };
    let mut short = Cursor::new([0; 512]);
    let long = write!(short, "{events}").is_err().then(|| events.to_string());
    let bytes = long.as_ref().map_or(&short.get_ref()[..short.position() as usize], String::as_bytes);
    let is_added = with_trace(false, |trace| {
        trace.buffer.extend_from_slice(bytes);
        if trace.buffer.len() < BATCH_BYTES { Ok(()) } else { sys::keeping_errno(|| trace.write(trace.buffer.len())) }
    });
    // This is a signal handler, which has interrupted the adding of another span.
    if !is_added {
        OMITTED.fetch_add(1, Relaxed);
    }
}

/// Runs `write` under the trace's lock. The first error ends the trace, with one warning. Returns false if this thread
/// holds the lock already.
fn with_trace(is_last: bool, write: impl FnOnce(&mut Trace) -> io::Result<()>) -> bool {
    let Some(mut held) = TRACE.lock() else { return false };
    let error = held.as_mut().and_then(|trace| write(trace).err());
    if let Some(trace) = held.take_if(|_| is_last || error.is_some()) {
        drop(held);
        set_on(false);
        if let Some(error) = error {
            warn(format_args!("cannot write the trace to `{}`: {error}", trace.path.as_given().display()));
        }
    }
    true
}

pub fn hold() -> Option<Held> {
    TRACE.lock()
}

/// Empties the trace in the child of a fork, which will open a file of its own.
pub fn restart(mut held: Held) {
    if let Some(trace) = held.as_mut() {
        trace.file = None;
        PROCESS.store(sys::process_id(), Relaxed);
        trace.buffer.clear();
        OMITTED.store(0, Relaxed);
    }
}

impl Trace {
    /// Writes the buffer. Its first `ended` bytes are spans that have ended, which stay in the file. The rest is part
    /// of the tail.
    fn write(&mut self, ended: usize) -> io::Result<()> {
        let file = match self.file.take() {
            Some(file) if file.get().is_ok() => file,
            closed => self.open(closed)?,
        };
        let mut file = self.file.insert(file).get()?;
        let brackets = self.buffer.len();
        let _ = write!(self.buffer, "\n], \"otherData\": {{\"omittedSpans\": {}}}}}\n", OMITTED.load(Relaxed));
        let mut write = |text: &[u8]| {
            file.seek(SeekFrom::Start(self.length))?;
            sys::write_file(file, text)?;
            file.set_len(self.length + text.len() as u64)
        };
        // If the disk is full, write only the closing brackets, so that the file stays valid.
        write(&self.buffer).inspect_err(|_| _ = write(&self.buffer[brackets..]))?;
        self.length += ended as u64;
        self.buffer.clear();
        Ok(())
    }

    /// Creates the file, or reopens it if the program has closed our descriptor.
    fn open(&mut self, closed: Option<OwnFile>) -> io::Result<OwnFile> {
        let file = OwnFile::open(OpenOptions::new().write(true).create(closed.is_none()), &self.path.resolve())?;
        let was_closed = closed.map(|closed| {
            let is_same = closed.is_same_file(&file);
            // The new descriptor may have the old one's number.
            core::mem::forget(closed);
            is_same
        });
        if !sys::claim(file.get()?) {
            return Err(io::Error::other("another process or plugin is writing it; put %p in the path"));
        }
        if let Some(is_same) = was_closed {
            return if is_same { Ok(file) } else { Err(io::Error::other("the program has closed and replaced it")) };
        }
        let mut start = String::from("{\"traceEvents\": [\n");
        JsonWriter::new(&mut start).object(|json| {
            json.key("ph").str("M").key("cat").str("").key("name").str("process_name");
            for (key, it) in [("pid", PROCESS.load(Relaxed)), ("tid", 0), ("ts", 0)] {
                json.key(key).integer(it);
            }
            json.key("args").object(|json| json.key("name").text(sys::command_line()));
        });
        self.length = start.len() as u64;
        sys::write_file(file.get()?, start.as_bytes()).map(|()| file)
    }
}

impl Display for SpanEvents<'_> {
    /// Viewers drop complete events that cross, so such a span becomes a pair of asynchronous ones.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        static PAIRS: AtomicU64 = AtomicU64::new(0);
        let &Interval { start_ns, elapsed_ns, track, may_cross } = self.interval;
        let process = PROCESS.load(Relaxed);
        let pair = may_cross.then(|| PAIRS.fetch_add(1, Relaxed));
        let phases = [("X", start_ns), ("b", start_ns), ("e", start_ns + elapsed_ns)];
        for &(phase, time_ns) in if may_cross { &phases[1..] } else { &phases[..1] } {
            // Keys and numbers are spelled out, since testing them for escapes would double the cost of a span.
            write!(f, ",\n{{\"ph\": \"{phase}\", \"pid\": {process}, \"tid\": {track}, \"ts\": {}, ", Micros(time_ns))?;
            match pair {
                Some(pair) => write!(f, r#""id": "{process}.{pair}", "#)?,
                None => write!(f, r#""dur": {}, "#, Micros(elapsed_ns))?,
            }
            let mut json = JsonWriter::new(f);
            match self.subject {
                SpanSubject::Timer(Site { meta, .. }) => {
                    json.verbatim(r#""cat": "timer", "name": "#);
                    json.text(format_args!("{}.{}", meta.group, meta.name));
                }
                SpanSubject::Case(name, counts) => {
                    json.key("cat").str("case").key("name").str(name).key("args").raw(counts)
                }
            }
            json.verbatim("}");
            json.finish()?;
        }
        Ok(())
    }
}

/// Nanoseconds, displayed as the format's microseconds.
struct Micros(u64);

impl Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}
