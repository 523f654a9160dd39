//! The remarks of one thread, kept for a test.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use crate::backend::live::count::Muted;
use crate::backend::live::output::writer;
use crate::data::remark::Remark;

std::thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// Since the outermost capture began.
    static CAPTURED: RefCell<Vec<Remark>> = const { RefCell::new(Vec::new()) };
}

pub fn capture<T>(work: impl FnOnce() -> T) -> (T, Vec<Remark>) {
    let capture = Capture::begin();
    (work(), capture.remarks())
}

pub fn is_capturing() -> bool {
    DEPTH.get() > 0
}

pub fn offer(remark: &Remark) {
    if is_capturing() {
        with_captured(|captured| captured.push(remark.clone()));
    }
}

struct Capture {
    start: usize,
}

impl Capture {
    fn begin() -> Self {
        DEPTH.set(DEPTH.get() + 1);
        count(|captures| captures + 1);
        Self { start: with_captured(|captured| captured.len()) }
    }

    fn remarks(&self) -> Vec<Remark> {
        let is_outermost = DEPTH.get() == 1;
        with_captured(|captured| if is_outermost { core::mem::take(captured) } else { captured[self.start..].to_vec() })
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
        count(|captures| captures.saturating_sub(1));
        if !is_capturing() {
            with_captured(core::mem::take);
        }
    }
}

fn count(change: fn(usize) -> usize) {
    let _muted = Muted::new();
    let Some(mut writer) = writer::lock() else { return };
    let router = &mut writer.router;
    let before = router.captures;
    router.captures = change(before);
    if before == 0 || router.captures == 0 {
        router.invalidate();
    }
}

/// A thread that is ending may have destroyed its list already.
fn with_captured<T: Default>(access: impl FnOnce(&mut Vec<Remark>) -> T) -> T {
    CAPTURED.try_with(|captured| access(&mut captured.borrow_mut())).unwrap_or_default()
}
