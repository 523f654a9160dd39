//! One running call of a timer.

use super::{provide_tables, with_local};
use crate::backend::live::{Site, sys, trace};
use crate::backend::storage::Lap;

pub struct Stopwatch {
    pub site: &'static Site,
    serial: u64,
    start: u64,
}

// Neither is inlined, so that each finds the thread that it runs on.
impl Stopwatch {
    #[inline(never)]
    pub fn start(site: &'static Site) -> Self {
        let serial = with_local(|local| {
            if local.calls().is_none() {
                provide_tables(local);
            }
            local.calls()?.with(|calls| calls.start(address(site)))
        });
        Self { site, serial: serial.unwrap_or(0), start: sys::nanoseconds() }
    }

    #[inline(never)]
    pub fn stop(&self) -> Lap {
        let elapsed = sys::nanoseconds().saturating_sub(self.start);
        if trace::is_on() {
            trace::timer(self.site, self.start, elapsed);
        }
        let lap = with_local(|local| {
            local.calls()?.with(|calls| calls.stop(address(self.site), self.serial, elapsed, local.counts()))?
        });
        lap.unwrap_or(Lap { total_ns: elapsed, self_ns: elapsed })
    }
}

fn address(site: &Site) -> usize {
    core::ptr::from_ref(site).addr()
}
