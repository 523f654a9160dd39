//! Calls the program's sink, but never from inside itself: one that makes a remark would recurse without end.

use core::cell::Cell;

use crate::data::remark::Remark;
use crate::data::remark::Sink;

std::thread_local! {
    static RUNNING: Cell<bool> = const { Cell::new(false) };
}

pub fn is_running() -> bool {
    RUNNING.get()
}

pub fn deliver(sink: &dyn Sink, remark: &Remark) {
    struct ClearOnDrop;

    impl Drop for ClearOnDrop {
        fn drop(&mut self) {
            RUNNING.set(false);
        }
    }

    if !RUNNING.replace(true) {
        let _running = ClearOnDrop;
        sink.emit(remark);
    }
}
