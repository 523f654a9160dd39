//! The program's own receiver of remarks.

use super::Remark;

/// Receives remarks, for a compiler that shows them among its own diagnostics. Closures are sinks.
pub trait Sink: Send + Sync + 'static {
    /// Called on the thread that made the remark, with no lock held. A panic here unwinds through `remark!`.
    ///
    /// A remark made during this call goes wherever else it was asked for, but not to the sink.
    fn emit(&self, remark: &Remark);
}

impl<F: Fn(&Remark) + Send + Sync + 'static> Sink for F {
    fn emit(&self, remark: &Remark) {
        self(remark);
    }
}
