//! Counting while a thread ends.

use std::ffi::c_void;
use std::sync::OnceLock;
use std::{fs, thread};

use crate::stats::{count, remark};

pub struct CountsOnDrop;

impl Drop for CountsOnDrop {
    fn drop(&mut self) {
        count();
        remark();
    }
}

pub fn count_at_thread_end() {
    thread_local!(static COUNTS: CountsOnDrop = const { CountsOnDrop });
    COUNTS.with(|_| ());
}

pub fn of_thread_locals(counts_before: i32) {
    in_many_threads(move || {
        count_at_thread_end();
        (0..counts_before).for_each(|_| count());
    });
}

/// A destructor that sets its key again is called in another round, up to the fourth.
pub fn of_keys(round: i32, counts_before: i32) {
    static KEY: OnceLock<libc::pthread_key_t> = OnceLock::new();
    unsafe extern "C" fn destroy(rounds_left: *mut c_void) {
        if rounds_left as usize > 1 {
            unsafe { libc::pthread_setspecific(*KEY.get().unwrap(), rounds_left.wrapping_byte_sub(1)) };
        } else {
            stats_runtime::Scope::new().run(|| drop(CountsOnDrop));
            count();
        }
    }
    let mut key = 0;
    assert_eq!(unsafe { libc::pthread_key_create(&mut key, Some(destroy)) }, 0);
    KEY.set(key).unwrap();
    in_many_threads(move || {
        unsafe { libc::pthread_setspecific(key, round as usize as _) };
        (0..counts_before).for_each(|_| count());
    });
}

/// Runs 200 threads in turn, and fails if the later half leave memory behind.
pub fn in_many_threads(work: impl Fn() + Copy + Send + 'static) {
    let run_half = || {
        (0..100).for_each(|_| thread::spawn(work).join().unwrap());
        let sizes = fs::read_to_string("/proc/self/statm").unwrap();
        sizes.split(' ').next().unwrap().parse::<u64>().unwrap()
    };
    let (before, after) = (run_half(), run_half());
    assert!(after < before + 100, "100 threads leaked {} pages", after - before);
}
