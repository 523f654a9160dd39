//! The signals that end a run which someone may want to read: Ctrl-C, a time limit, or an abort.

use core::ffi::c_int;
use core::{mem, ptr};

use super::signals::set_of;

const SIGNALS: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGXCPU, libc::SIGABRT];

/// Takes only those that would end the process. The first process of a container is ended by none.
pub fn take(handler: extern "C" fn(c_int)) {
    let is_fatal = |signal: &c_int| action_of(*signal) == libc::SIG_DFL && std::process::id() != 1;
    SIGNALS.into_iter().filter(is_fatal).for_each(|signal| set_action(signal, handler as usize));
}

pub fn give_back(handler: extern "C" fn(c_int)) {
    let ours = SIGNALS.into_iter().filter(|signal| is_handled_by(*signal, handler));
    ours.for_each(|signal| set_action(signal, libc::SIG_DFL));
}

pub fn is_handled_by(signal: c_int, handler: extern "C" fn(c_int)) -> bool {
    action_of(signal) == handler as usize
}

pub fn send_again(signal: c_int) {
    // SAFETY: they have no preconditions.
    unsafe { libc::kill(libc::getpid(), signal) };
}

/// Ends the process as the signal would have.
pub fn die_of(signal: c_int) {
    set_action(signal, libc::SIG_DFL);
    // SAFETY: the set is initialized.
    unsafe {
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set_of(&[signal]), ptr::null_mut());
        libc::raise(signal);
    }
}

fn action_of(signal: c_int) -> libc::sighandler_t {
    // SAFETY: zero is valid for every field, and `action` is a valid place for the result.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut action);
        action.sa_sigaction
    }
}

fn set_action(signal: c_int, handler: libc::sighandler_t) {
    // SAFETY: zero is valid for every field, and the handler is the default or takes one `c_int`.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (handler, libc::SA_RESTART as _);
        libc::sigfillset(&raw mut action.sa_mask);
        libc::sigaction(signal, &raw const action, ptr::null_mut());
    }
}
