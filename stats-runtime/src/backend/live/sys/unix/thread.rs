//! A thread of our own.

use core::ffi::c_void;
use core::{mem, ptr};

use super::uninterrupted;

pub struct Thread(libc::pthread_t);

// SAFETY: any thread may join another.
unsafe impl Send for Thread {}

impl Thread {
    /// It takes none of the program's signals, and starts without the global allocator, which may be the caller.
    pub fn spawn(work: fn()) -> Option<Self> {
        /// What `std` gives a thread. Some C libraries give far less.
        const STACK_BYTES: usize = 2 << 20;
        extern "C" fn run(work: *mut c_void) -> *mut c_void {
            // SAFETY: `spawn` passes a `fn()`.
            let _ = std::panic::catch_unwind(unsafe { mem::transmute::<*mut c_void, fn()>(work) });
            ptr::null_mut()
        }
        // SAFETY: both are plain data, which the calls initialize before use.
        uninterrupted(|| unsafe {
            let (mut thread, mut attributes) = mem::zeroed();
            libc::pthread_attr_init(&raw mut attributes);
            libc::pthread_attr_setstacksize(&raw mut attributes, STACK_BYTES);
            let error = libc::pthread_create(&raw mut thread, &raw const attributes, run, work as *mut c_void);
            libc::pthread_attr_destroy(&raw mut attributes);
            (error == 0).then_some(Self(thread))
        })
    }

    /// It must be this process's.
    pub fn join(self) {
        // SAFETY: it has been neither joined nor detached.
        unsafe { libc::pthread_join(self.0, ptr::null_mut()) };
    }
}
