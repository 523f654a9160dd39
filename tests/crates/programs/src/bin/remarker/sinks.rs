use stats_runtime::remarks::Sink;
use stats_runtime::{Remark, RemarkKind, remark};

pub struct Notes;

impl Sink for Notes {
    fn emit(&self, remark: &Remark) {
        println!("note: {}", remark.name());
    }
}

pub fn remarking(remark: &Remark) {
    Notes.emit(remark);
    remark!(analysis, pass: "sink", name: "Echo", function: remark.function(), "heard");
}

pub fn panicking(remark: &Remark) {
    Notes.emit(remark);
    assert_eq!(remark.kind(), RemarkKind::Passed);
}
