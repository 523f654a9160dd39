//! The trace: a span for each call of a timer and each stay in a case, in Chrome's JSON format.
//!
//! Spans gather in one buffer of fixed size. Each write ends with the closing brackets, and the next one writes over
//! them, so the file is whole between writes. A timer's span is added without allocating.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt::{self, Display, Write as _};
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32};
use std::fs::{File, OpenOptions};
use std::io::{self, Cursor, Seek, SeekFrom, Write as _};
use std::path::{Path, PathBuf};

use super::atomic::AtomicU64;
use super::audience::{self, Viewer};
use super::fork::ForkHooks;
use super::sys::{self, Lock, Rank, warn};
use super::{Site, files};
use crate::data::snapshot::Snapshot;
use crate::format::json::{Json, Writer};

const BUFFER_BYTES: usize = 64 << 10;
/// Kept free in the buffer, for the closing brackets and what goes with them.
const END_BYTES: usize = 128;

static IS_ON: AtomicBool = AtomicBool::new(false);
static THRESHOLD_NS: AtomicU64 = AtomicU64::new(0);
static OMITTED: AtomicU64 = AtomicU64::new(0);
static PROCESS: AtomicU32 = AtomicU32::new(0);
static TRACE: Lock<Option<Trace>> = Lock::new(Rank::Trace, None);
static FORK_HOOKS: ForkHooks = ForkHooks::new(before_fork, after_fork, in_child);

struct Trace {
    /// The folder that was current when the path was given, and the path, which may have `%p` in it.
    path: [PathBuf; 2],
    /// The child of a fork opens its own, if it has a span to write.
    file: Option<File>,
    /// Where the closing brackets start.
    length: u64,
    /// Spans, each after a comma.
    buffer: Vec<u8>,
}

#[inline]
pub fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

pub fn start(path: &Path) {
    flush();
    FORK_HOOKS.install();
    let path = [files::absolute(Path::new(".")), path.into()];
    let trace = Trace { path, file: None, length: 0, buffer: Vec::with_capacity(BUFFER_BYTES) };
    let Some(mut current) = TRACE.lock() else { return };
    *current = Some(trace);
    PROCESS.store(files::process_id(), Relaxed);
    set_on(true);
    // Now, so that a bad path is reported before the work rather than after it.
    write(&mut current, Trace::write);
}

pub fn set_threshold(nanoseconds: u64) {
    THRESHOLD_NS.store(nanoseconds, Relaxed);
}

fn set_on(is_on: bool) {
    IS_ON.store(is_on, Relaxed);
    audience::set(Viewer::Trace, is_on);
}

pub fn flush() {
    if let Some(mut trace) = is_on().then(|| TRACE.lock()).flatten() {
        write(
            &mut trace,
            |trace| if trace.file.is_some() || !trace.buffer.is_empty() { trace.write() } else { Ok(()) },
        );
    }
}

#[cold]
pub fn timer(site: &Site, start_ns: u64, elapsed_ns: u64) {
    if is_long_enough(elapsed_ns) {
        let (group, name) = (Escaped(site.meta.group), Escaped(site.meta.name));
        add(format_args!(r#""cat":"timer","name":"{group}.{name}""#), start_ns, elapsed_ns);
    }
}

pub fn case(name: &str, start_ns: u64, counts: impl FnOnce() -> Snapshot) {
    let elapsed_ns = sys::nanoseconds().saturating_sub(start_ns);
    if is_long_enough(elapsed_ns) {
        let mut arguments = String::new();
        let counts = counts();
        for (position, value) in counts.touched() {
            let key = counts.at(position).key();
            for (part, number) in value.parts().iter().filter(|it| it.has_data).filter_map(|it| Some((it, it.number?)))
            {
                let (comma, dot) = (if arguments.is_empty() { "" } else { "," }, part.suffix.map_or("", |_| "."));
                let _ = write!(
                    arguments,
                    r#"{comma}"{}{dot}{}":{number}"#,
                    Escaped(&key),
                    Escaped(part.suffix.unwrap_or(""))
                );
            }
        }
        add(format_args!(r#""cat":"case","name":{},"args":{{{arguments}}}"#, Json::text(name)), start_ns, elapsed_ns);
    }
}

struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        struct Inside<'a, 'b>(&'a mut fmt::Formatter<'b>);
        impl fmt::Write for Inside<'_, '_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.write_str(text)
            }
            fn write_char(&mut self, character: char) -> fmt::Result {
                if character == '"' { Ok(()) } else { self.0.write_char(character) }
            }
        }
        Writer::new(&mut Inside(f)).text(self.0);
        Ok(())
    }
}

fn is_long_enough(elapsed_ns: u64) -> bool {
    let is_long_enough = elapsed_ns >= THRESHOLD_NS.load(Relaxed);
    if !is_long_enough {
        OMITTED.fetch_add(1, Relaxed);
    }
    is_long_enough
}

fn add(fields: fmt::Arguments<'_>, start_ns: u64, elapsed_ns: u64) {
    let (process, thread, start, elapsed) =
        (PROCESS.load(Relaxed), thread_number(), Micros(start_ns), Micros(elapsed_ns));
    let add = |span: fmt::Arguments<'_>| {
        // It is formatted outside the lock, and on the stack if it fits.
        let mut short = Cursor::new([0; 256]);
        let long = short.write_fmt(span).is_err().then(|| format!("{span}"));
        let bytes = long.as_ref().map_or(&short.get_ref()[..short.position() as usize], |long| long.as_bytes());
        match TRACE.lock() {
            Some(mut trace) => write(&mut trace, |trace| trace.add(bytes)),
            // It is from a signal handler that has interrupted another span.
            None => _ = OMITTED.fetch_add(1, Relaxed),
        }
    };
    add(format_args!(
        ",\n{{\"ph\":\"X\",\"pid\":{process},\"tid\":{thread},\"ts\":{start},\"dur\":{elapsed},{fields}}}"
    ));
}

/// The first failure ends the trace, with one warning.
fn write(trace: &mut Option<Trace>, write: impl FnOnce(&mut Trace) -> io::Result<()>) {
    let Some(Err(error)) = trace.as_mut().map(write) else { return };
    set_on(false);
    if let Some(Trace { path: [_, path], .. }) = trace.take() {
        warn(format_args!("cannot write the trace to `{}`: {error}", files::with_process_id(&path).display()));
    }
}

impl Trace {
    fn add(&mut self, span: &[u8]) -> io::Result<()> {
        if self.buffer.len() + span.len() + END_BYTES > BUFFER_BYTES {
            sys::keeping_errno(|| self.write())?;
        }
        self.buffer.extend_from_slice(span);
        Ok(())
    }

    fn write(&mut self) -> io::Result<()> {
        let file = match self.file.take() {
            Some(file) => file,
            None => self.create()?,
        };
        let (mut file, spans) = (&*self.file.insert(file), self.buffer.len());
        write!(self.buffer, "\n],\"otherData\":{{\"omittedSpans\":{}}}}}\n", OMITTED.load(Relaxed))?;
        let mut write = |bytes| file.seek(SeekFrom::Start(self.length)).and_then(|_| sys::write_file(file, bytes));
        if let Err(error) = write(&self.buffer[..]) {
            // On a full disk, what was written before stays whole.
            let _ = write(&self.buffer[spans..])
                .and_then(|()| file.set_len(self.length + (self.buffer.len() - spans) as u64));
            return Err(error);
        }
        self.length += spans as u64;
        self.buffer.clear();
        Ok(())
    }

    fn create(&mut self) -> io::Result<File> {
        let file =
            sys::open(OpenOptions::new().write(true), &self.path[0].join(files::with_process_id(&self.path[1])))?;
        if !sys::claim(&file) {
            return Err(io::Error::other("another process is writing it; put %p in the path"));
        }
        let start = format!(
            "{{\"traceEvents\":[\n{{\"ph\":\"M\",\"pid\":{},\"tid\":0,\"ts\":0,\"cat\":\"\",\"name\":\"process_name\",\"args\":{{\"name\":{}}}}}",
            PROCESS.load(Relaxed),
            Json::text(&files::command_line())
        );
        file.set_len(0)?;
        self.length = start.len() as u64;
        sys::write_file(&file, start.as_bytes()).map(|()| file)
    }
}

/// Nanoseconds, displayed as the format's microseconds.
struct Micros(u64);

impl Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

/// From 1, in the order of their first spans.
fn thread_number() -> u32 {
    static THREADS: AtomicU32 = AtomicU32::new(0);
    std::thread_local!(static NUMBER: Cell<u32> = const { Cell::new(0) });
    if NUMBER.get() == 0 {
        NUMBER.set(THREADS.fetch_add(1, Relaxed) + 1);
    }
    NUMBER.get()
}

extern "C" fn before_fork() {
    TRACE.hold_for_fork();
}

extern "C" fn after_fork() {
    TRACE.release_after_fork();
}

extern "C" fn in_child() {
    if let Some(Some(trace)) = TRACE.release_after_fork().as_deref_mut() {
        trace.file = None;
        trace.buffer.clear();
        OMITTED.store(0, Relaxed);
        PROCESS.store(files::process_id(), Relaxed);
    }
}
