//! Without statistics or without `std`, no process is known to be libtest's.

#[inline]
pub fn is_present() -> bool {
    false
}

#[inline]
pub fn is_this_thread() -> bool {
    false
}

#[inline]
pub fn remember(_address: usize) -> bool {
    false
}

#[inline]
pub fn forget(_address: usize) -> bool {
    false
}
