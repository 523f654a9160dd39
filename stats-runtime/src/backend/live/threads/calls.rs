//! The calls of timers that are running on one thread, in the order in which they started.
//!
//! When a call ends, its time is taken from the *self* time of the call that started last before it and is still
//! running, and from the *total* time of the nearest such call of the same timer. A call that started later is not
//! around it, so timers that merely overlap take nothing from each other.

#![allow(unsafe_code)]

use core::alloc::Layout;
use core::cell::RefCell;
use core::ptr::NonNull;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::compiler_fence;

use allocator_api2::alloc::{AllocError, Allocator};

use crate::backend::live::sys;
use crate::backend::storage::Lap;

pub struct Calls(RefCell<Stack>);

pub struct Stack {
    running: allocator_api2::vec::Vec<Call, Pages>,
    /// How many have ever started.
    started: u64,
}

#[derive(Clone, Copy)]
pub struct Call {
    serial: u64,
    /// The address of its static.
    timer: usize,
    /// A bit for each timer among this call and those before it, by a hash. It spares most searches.
    timers_so_far: u64,
    /// The time of the calls directly in it, and of the nearest ones of the same timer.
    nested_ns: u64,
    recursive_ns: u64,
    /// It is the outermost of a task that has been suspended, so the calls before it are not around it.
    is_root: bool,
}

impl Call {
    #[inline]
    fn lap(&self, elapsed_ns: u64) -> Lap {
        Lap {
            total_ns: elapsed_ns.saturating_sub(self.recursive_ns),
            self_ns: elapsed_ns.saturating_sub(self.nested_ns),
        }
    }
}

impl Default for Calls {
    fn default() -> Self {
        Self(RefCell::new(Stack { running: allocator_api2::vec::Vec::new_in(Pages), started: 0 }))
    }
}

impl Calls {
    /// `None` in a signal handler that has interrupted another use.
    #[inline(always)]
    pub fn with<T>(&self, access: impl FnOnce(&mut Stack) -> T) -> Option<T> {
        let mut stack = self.0.try_borrow_mut().ok()?;
        compiler_fence(SeqCst);
        let result = access(&mut stack);
        compiler_fence(SeqCst);
        Some(result)
    }
}

impl Stack {
    /// Returns the call's serial number, which is never 0.
    #[inline(always)]
    pub fn start(&mut self, timer: usize) -> u64 {
        self.started += 1;
        self.push(Call {
            serial: self.started,
            timer,
            timers_so_far: 0,
            nested_ns: 0,
            recursive_ns: 0,
            is_root: false,
        });
        self.started
    }

    /// A call that counts nowhere leaves its time to the one around it. `None` if the call is not here.
    #[inline(always)]
    pub fn stop(&mut self, timer: usize, serial: u64, elapsed_ns: u64, counts: bool) -> Option<Lap> {
        // Nearly always, the latest call ends first, and its timer is not running twice.
        let (call, around) = self.running.split_last_mut()?;
        let is_plain = (call.serial, call.timer) == (serial, timer) && counts && !call.is_root;
        if !is_plain || around.last().is_some_and(|last| last.timers_so_far & bit(timer) != 0) {
            return self.stop_any(timer, serial, elapsed_ns, counts);
        }
        around.last_mut().into_iter().for_each(|last| last.nested_ns += elapsed_ns);
        Some(self.running.pop()?.lap(elapsed_ns))
    }

    #[inline(never)]
    fn stop_any(&mut self, timer: usize, serial: u64, elapsed_ns: u64, counts: bool) -> Option<Lap> {
        let index = self.running.iter().rposition(|call| call.serial == serial && call.timer == timer)?;
        let call = self.running[index];
        let (around, later) = self.running.split_at_mut(index);
        if call.is_root {
            later.iter_mut().take(2).for_each(|next| next.is_root = true);
        } else if let Some(last) = around.last_mut() {
            last.nested_ns += if counts { elapsed_ns } else { call.nested_ns };
            let nearest = (last.timers_so_far & bit(timer) != 0)
                .then(|| around.iter_mut().rfind(|it| it.timer == timer || it.is_root));
            if let Some(same) = nearest.flatten().filter(|it| it.timer == timer) {
                same.recursive_ns += if counts { elapsed_ns } else { call.recursive_ns };
            }
        }
        Some(self.running.remove(index).lap(elapsed_ns))
    }

    /// Puts a task's calls back. Returns what to give to `suspend`.
    pub fn resume(&mut self, calls: &mut impl Iterator<Item = Call>) -> Option<(usize, u64)> {
        let before = self.running.last().map(|last| (self.running.len(), last.serial));
        calls.enumerate().for_each(|(index, call)| self.push(Call { is_root: call.is_root || index == 0, ..call }));
        before
    }

    /// Takes away the calls that were resumed or started since `resume`.
    pub fn suspend(&mut self, before: Option<(usize, u64)>) -> impl Iterator<Item = Call> {
        // The task may have ended calls from before it.
        let last =
            before.and_then(|(length, serial)| self.running.iter().take(length).rposition(|it| it.serial <= serial));
        self.running.drain(last.map_or(0, |last| last + 1)..)
    }

    /// Without memory for it, the call is timed as if it were alone.
    #[inline(always)]
    fn push(&mut self, call: Call) {
        if self.running.len() == self.running.capacity() {
            self.grow();
        }
        let timers_so_far = self.running.last().map_or(0, |last| last.timers_so_far) | bit(call.timer);
        let _ = self.running.push_within_capacity(Call { timers_so_far, ..call });
    }

    #[cold]
    fn grow(&mut self) {
        let _ = self.running.try_reserve(64);
    }
}

#[inline]
fn bit(timer: usize) -> u64 {
    1 << ((timer as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58)
}

/// Memory straight from the system, since a timer may start in a signal handler.
struct Pages;

// SAFETY: each block is a mapping of its own, which stays until it is deallocated, and is aligned for any `Call`.
unsafe impl Allocator for Pages {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        Ok(NonNull::slice_from_raw_parts(
            NonNull::new(sys::map_zeroed(layout.size())).ok_or(AllocError)?,
            layout.size(),
        ))
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: as the caller promises, it is from `allocate` with this layout.
        unsafe { sys::unmap(block.as_ptr(), layout.size()) };
    }
}
