//! The way into the writer. The first use installs the hooks and reads the variables.

use core::sync::atomic::AtomicBool;

use super::reporter::Occasion;
use super::state::{WRITER, Writer};
use super::{exit, fork, tick, write};
use crate::backend::live::count::{self, Muted};
use crate::backend::live::sys::{self, LockGuard, is_first_time};
use crate::backend::on::{ENABLED, REMARKS};

/// Reads the variables before `main`, while a relative path still means what the user meant.
pub fn start() {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if REMARKS && is_first_time(&HAS_STARTED) {
        let _muted = Muted::new();
        drop(set_up_and_lock());
    }
}

pub fn from_env() {
    configure(Writer::read_variables);
}

/// Changes the writer's settings. `None` if this thread holds the lock already.
pub fn configure<T>(change: impl FnOnce(&mut Writer) -> T) -> Option<T> {
    let _muted = Muted::new();
    let mut writer = lock()?;
    let result = change(&mut writer);
    writer.publish();
    Some(result)
}

/// Writes every output now, for a program that goes on running.
pub fn flush() {
    exit::give_way();
    let _muted = Muted::new();
    drop(set_up_and_lock());
    write::everything(Occasion::Flush);
}

/// Locks the writer. The caller must be muted. `None` if this thread holds the lock already.
pub fn lock() -> Option<LockGuard<'static, Writer>> {
    install_hooks();
    fork::install_late_hooks();
    set_up_and_lock()
}

/// As [`lock`], but it does not call the global allocator unless a variable asks for some output.
fn set_up_and_lock() -> Option<LockGuard<'static, Writer>> {
    static IS_SET_UP: AtomicBool = AtomicBool::new(false);
    install_hooks();
    let mut writer = WRITER.lock()?;
    // This cannot be left to `start`: another constructor may ask for a report, or make a remark, before ours has run.
    if is_first_time(&IS_SET_UP) {
        writer.background.tick = Some(tick::run);
        if ENABLED {
            writer.read_variables();
        }
        if REMARKS {
            writer.router.read_variables();
        }
    }
    Some(writer)
}

fn install_hooks() {
    static HAS_HOOKS: AtomicBool = AtomicBool::new(false);
    if is_first_time(&HAS_HOOKS) {
        // Before a fork, the oldest hook runs last. The engine's lock must be taken last, so its hooks come first.
        count::start();
        fork::install_hooks();
        sys::at_exit(exit::run);
    }
}
