//! Keeps a pending `pthread_cancel` from acting inside the library.
//!
//! It would unwind out of our first write or sleep, and that aborts the process. It acts at the program's own next
//! cancellation point instead.

use core::ffi::c_int;

/// Whether a thread may be cancelled, as the C library writes it.
#[derive(Clone, Copy)]
pub struct CancelState(#[allow(dead_code, reason = "only Linux reads it")] c_int);

impl CancelState {
    pub const DISABLED: Self = Self(1);

    /// Gives this thread the state, and returns the one that it had.
    #[cfg_attr(not(all(target_os = "linux", not(miri))), allow(unused_mut, reason = "only Linux unwinds to cancel"))]
    pub fn set(mut self) -> Self {
        #[cfg(all(target_os = "linux", not(miri)))]
        {
            unsafe extern "C" {
                fn pthread_setcancelstate(state: c_int, earlier: *mut c_int) -> c_int;
            }
            // SAFETY: the state is `DISABLED` or came from an earlier call, and the place for the earlier one is valid.
            unsafe { pthread_setcancelstate(self.0, &raw mut self.0) };
        }
        self
    }
}

pub fn without_cancellation<T>(work: impl FnOnce() -> T) -> T {
    let earlier = CancelState::DISABLED.set();
    let result = work();
    earlier.set();
    result
}
