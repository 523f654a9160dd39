//! A library that is loaded into each process under cachegrind. It is no part of the command: `cachegrind.rs` has rustc
//! build it on the user's machine, so it uses only what old compilers have.
//!
//! It has five jobs:
//!
//! - std asks for the keys of a `HashMap` with `GRND_INSECURE`, and the keys change a count by about 1%. That request
//!   gets fixed bytes. Any other may be for a secret, and is left alone.
//! - Cachegrind writes a process's counts only when it ends. The child of a `fork` starts with its parent's counts, and
//!   `exec` throws them away. So at both moments, this library makes a copy of the process that ends at once. The copy's
//!   file is a *snapshot*, which `output.rs` subtracts or adds. The child of `posix_spawn` needs none, as it
//!   does nothing before its `exec`. If that fails, its file is only a copy of its parent's, so we list such children.
//! - Some calls of `exec` cannot be caught: those of a static program, and `execl`. But Valgrind starts again at each
//!   `exec`, and its launcher loads this library too. It notes that in the list, and `output.rs` refuses
//!   an `exec` that has no snapshot.
//! - Valgrind replaces a program's first argument with its path. A program that is given another name there may then do
//!   other work, so this library notes that too.
//! - `files.rs` learns from Valgrind's logs which files a process used. So this library makes each log show the working
//!   directory, and keeps the log that an `exec` would empty.

#![no_std]

use core::ffi::{c_char, c_int, c_uint, c_void};
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr};
use core::{mem, ptr};

const GRND_INSECURE: c_uint = 4;
const RTLD_NEXT: *mut c_void = -1_isize as *mut c_void;
const WRITE_AND_APPEND: c_int = 0o2001;
/// `__WALL`, for a child that sends no signal when it ends.
const WAIT_FOR_ANY_KIND: c_int = 0x4000_0000;
const EINTR: c_int = 4;

/// What an entry of the list says. `output.rs` has the same numbers.
const AFTER_FORK: c_int = 1;
const BEFORE_EXEC: c_int = 2;
const EXEC_FAILED: c_int = 3;
const LOADED: c_int = 4;
const SPAWNED: c_int = 5;
const LAUNCHED: c_int = 6;
const LAUNCHED_AGAIN: c_int = 7;
const UNACCOUNTED: c_int = 8;
const RENAMED: c_int = 9;

/// The file that lists the snapshots.
static LIST: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());
/// The process whose inherited counts have a snapshot, or that inherited none. The child of a raw system call is neither.
static ACCOUNTED: AtomicI32 = AtomicI32::new(0);

/// False in Valgrind's own launcher, which starts its tool under another name.
static IS_MEASURED: AtomicBool = AtomicBool::new(false);

#[link(name = "c")]
extern "C" {
    fn __errno_location() -> *mut c_int;
    fn abort() -> !;
    fn access(path: *const c_char, mode: c_int) -> c_int;
    fn chdir(path: *const c_char) -> c_int;
    fn clone(
        start: extern "C" fn(*mut c_void) -> c_int,
        stack: *mut c_void,
        flags: c_int,
        data: *mut c_void,
        ...
    ) -> c_int;
    fn close(file: c_int) -> c_int;
    fn creat(path: *const c_char, mode: c_uint) -> c_int;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn fork() -> c_int;
    fn getcwd(path: *mut c_char, room: usize) -> *mut c_char;
    fn getenv(name: *const c_char) -> *mut c_char;
    fn getpid() -> c_int;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn pthread_atfork(
        before: Option<extern "C" fn()>,
        parent: Option<extern "C" fn()>,
        child: Option<extern "C" fn()>,
    ) -> c_int;
    fn rename(old: *const c_char, new: *const c_char) -> c_int;
    fn snprintf(text: *mut c_char, room: usize, format: *const c_char, ...) -> c_int;
    fn strcmp(one: *const c_char, other: *const c_char) -> c_int;
    fn strrchr(text: *const c_char, character: c_int) -> *mut c_char;
    fn strstr(text: *const c_char, part: *const c_char) -> *mut c_char;
    fn waitpid(process: c_int, status: *mut c_int, options: c_int) -> c_int;
    fn write(file: c_int, bytes: *const c_void, length: usize) -> isize;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: `abort` has no preconditions.
    unsafe { abort() }
}

/// # Safety
///
/// As the C library's: `buffer` has room for `length` bytes.
#[no_mangle]
pub unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, flags: c_uint) -> isize {
    if flags & GRND_INSECURE == 0 {
        let real: unsafe extern "C" fn(*mut u8, usize, c_uint) -> isize =
            mem::transmute(dlsym(RTLD_NEXT, b"getrandom\0".as_ptr().cast()));
        return real(buffer, length, flags);
    }
    for at in 0..length {
        buffer.add(at).write((at as u8).wrapping_mul(167).wrapping_add(13));
    }
    length as isize
}

#[used]
#[link_section = ".init_array"]
static AT_LOAD: extern "C" fn() = cargo_stats_at_load;

/// `output.rs` looks for this name among the counts.
#[no_mangle]
extern "C" fn cargo_stats_at_load() {
    // SAFETY: the name ends in a NUL, and the handler lives as long as the process.
    unsafe {
        LIST.store(getenv(b"__CARGO_STATS_SNAPSHOTS\0".as_ptr().cast()), Relaxed);
        ACCOUNTED.store(getpid(), Relaxed);
        pthread_atfork(None, None, Some(in_forked_child));
        let what = what_is_starting();
        IS_MEASURED.store(what == LOADED, Relaxed);
        note(what, getpid());
    }
    show_working_directory();
}

/// Changes to the directory that the process is in. That does nothing, but the call is in the log.
fn show_working_directory() {
    let mut path = mem::MaybeUninit::<[c_char; 4096]>::uninit();
    // SAFETY: `getcwd` stays within `path`, and ends it in a NUL unless it returns null.
    unsafe {
        let errno = *__errno_location();
        if !getcwd(path.as_mut_ptr().cast(), mem::size_of_val(&path)).is_null() {
            chdir(path.as_ptr().cast());
        }
        *__errno_location() = errno;
    }
}

fn what_is_starting() -> c_int {
    // SAFETY: each string ends in a NUL, the format's arguments have its types, and `snprintf` stays within its buffer.
    unsafe {
        let preloads = getenv(b"LD_PRELOAD\0".as_ptr().cast());
        let logs = getenv(b"__CARGO_STATS_LOGS\0".as_ptr().cast());
        // Valgrind adds a library of its own to the programs that it runs.
        if preloads.is_null() || logs.is_null() || !strstr(preloads, b"vgpreload_\0".as_ptr().cast()).is_null() {
            return LOADED;
        }
        let mut log = [0; 4096];
        snprintf(log.as_mut_ptr(), log.len(), b"%s%d\0".as_ptr().cast(), logs, getpid());
        // If this process has a log, Valgrind has run in it before.
        if access(log.as_ptr(), 0) != 0 {
            return LAUNCHED;
        }
        let mut earlier = [0; 4096];
        for number in 0_i32.. {
            snprintf(earlier.as_mut_ptr(), earlier.len(), b"%s.%d\0".as_ptr().cast(), log.as_ptr(), number);
            if access(earlier.as_ptr(), 0) != 0 {
                break;
            }
        }
        rename(log.as_ptr(), earlier.as_ptr());
        close(creat(log.as_ptr(), 0o600));
        LAUNCHED_AGAIN
    }
}

extern "C" fn in_forked_child() {
    // SAFETY: `getpid` has no preconditions.
    ACCOUNTED.store(unsafe { getpid() }, Relaxed);
    show_working_directory();
    snapshot(AFTER_FORK);
}

/// Valgrind copies the process for `vfork` anyway, and `fork` gives the child its snapshot.
///
/// # Safety
///
/// As the C library's.
#[no_mangle]
pub unsafe extern "C" fn vfork() -> c_int {
    fork()
}

/// Defines functions of the C library that take a snapshot, and then call the real one.
macro_rules! with_snapshot {
    ($($name:ident($($argument:ident: $type:ty),*) $(checks $path:ident, $arguments:ident)?;)*) => {$(
        /// # Safety
        ///
        /// As the C library's.
        #[no_mangle]
        pub unsafe extern "C" fn $name($($argument: $type),*) -> c_int {
            let real: unsafe extern "C" fn($($type),*) -> c_int =
                mem::transmute(dlsym(RTLD_NEXT, concat!(stringify!($name), "\0").as_ptr().cast()));
            $(check_name($path, $arguments);)?
            let copy = snapshot(BEFORE_EXEC);
            let result = real($($argument),*);
            // The process goes on, and its own file will have these counts.
            note(EXEC_FAILED, copy);
            result
        }
    )*};
}

type Text = *const c_char;

with_snapshot! {
    execv(path: Text, arguments: *const Text) checks path, arguments;
    execvp(name: Text, arguments: *const Text) checks name, arguments;
    execve(path: Text, arguments: *const Text, variables: *const Text) checks path, arguments;
    execvpe(name: Text, arguments: *const Text, variables: *const Text) checks name, arguments;
    fexecve(file: c_int, arguments: *const Text, variables: *const Text);
}

/// Defines functions of the C library that call the real one, and then list its child.
macro_rules! with_listed_child {
    ($($name:ident),*) => {$(
        /// # Safety
        ///
        /// As the C library's.
        #[no_mangle]
        pub unsafe extern "C" fn $name(
            child: *mut c_int,
            program: Text,
            actions: *const c_void,
            attributes: *const c_void,
            arguments: *const Text,
            variables: *const Text,
        ) -> c_int {
            let real: unsafe extern "C" fn(*mut c_int, Text, *const c_void, *const c_void, *const Text, *const Text) -> c_int =
                mem::transmute(dlsym(RTLD_NEXT, concat!(stringify!($name), "\0").as_ptr().cast()));
            check_name(program, arguments);
            let mut id = 0;
            let result = real(&mut id, program, actions, attributes, arguments, variables);
            if result == 0 && !child.is_null() {
                *child = id;
            }
            note(SPAWNED, id);
            result
        }
    )*};
}

with_listed_child!(posix_spawn, posix_spawnp);

/// Notes a first argument that does not end in the name of the program's file.
///
/// # Safety
///
/// They must be null, or as `execv` needs them.
unsafe fn check_name(path: Text, arguments: *const Text) {
    let file_name = |text: Text| match strrchr(text, b'/'.into()) {
        slash if slash.is_null() => text,
        slash => slash.add(1).cast_const(),
    };
    let first = if arguments.is_null() { ptr::null() } else { *arguments };
    if IS_MEASURED.load(Relaxed)
        && !path.is_null()
        && !first.is_null()
        && strcmp(file_name(path), file_name(first)) != 0
    {
        note(RENAMED, getpid());
    }
}

/// Returns the id of the copy, or 0 if there is none.
fn snapshot(why: c_int) -> c_int {
    extern "C" fn end_at_once(_: *mut c_void) -> c_int {
        0
    }
    let mut stack = [0_u128; 32];
    // SAFETY: with no flags, `clone` copies the process, so the copy has a stack of its own at this address. It runs no
    // handler of the program's, and sends it no signal.
    unsafe {
        if LIST.load(Relaxed).is_null() {
            return 0;
        }
        if ACCOUNTED.load(Relaxed) != getpid() {
            note(UNACCOUNTED, getpid());
            return 0;
        }
        let errno = *__errno_location();
        let copy = clone(end_at_once, stack.as_mut_ptr_range().end.cast(), 0, ptr::null_mut());
        while copy > 0 && waitpid(copy, ptr::null_mut(), WAIT_FOR_ANY_KIND) < 0 && *__errno_location() == EINTR {}
        *__errno_location() = errno;
        note(why, copy);
        copy
    }
}

/// Appends three integers to the list. As text, a longer process id would take more instructions.
fn note(what: c_int, process: c_int) {
    if process == 0 || LIST.load(Relaxed).is_null() {
        return;
    }
    // SAFETY: the list's path is a string of the environment, which ends in a NUL.
    unsafe {
        let errno = *__errno_location();
        let entry = [what, getpid(), process];
        let file = open(LIST.load(Relaxed), WRITE_AND_APPEND);
        write(file, entry.as_ptr().cast(), mem::size_of_val(&entry));
        close(file);
        *__errno_location() = errno;
    }
}
