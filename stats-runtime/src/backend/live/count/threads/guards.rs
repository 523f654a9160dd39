//! The stays of `Scope::entered`, whose guards may be dropped in any order.
//!
//! The stay of a closure, as in `Scope::run`, always ends in order. A guard does not: it can be moved into a later
//! closure, or out of the one that made it. So a guard does not own its stay. The thread keeps guarded stays in a
//! stack, and dropping a guard only marks its stay as ready to end:
//!
//! ```text
//!   let guard = scope.entered();   // stack: [guard]
//!   capture(|| {
//!       drop(guard);               // stack: [guard, marked]. The thread is still in the capture.
//!   });                            // stack: []. The marked stay was the innermost, so it has ended too.
//! ```

use core::cell::Cell;
use core::mem::ManuallyDrop;

use super::heap::{HeapVec, heap_vec};
use super::host::note_dropped_count;
use super::stay::{self, Scope, Stay};

std::thread_local! {
    /// The stack has no destructor, since another thread-local's destructor may still drop a guard. Its memory is freed
    /// whenever it is empty.
    static STACK: ManuallyDrop<Cell<HeapVec<GuardedStay>>> = const { ManuallyDrop::new(Cell::new(heap_vec())) };
    static NEXT_SERIAL: Cell<u64> = const { Cell::new(0) };
}

struct GuardedStay {
    stay: Stay,
    serial: u64,
    /// Its guard has been dropped, so it ends as soon as it is the innermost stay.
    is_marked: bool,
}

/// Where a guard's stay is in the stack.
pub struct StayGuard {
    index: usize,
    /// A guard may outlive its stay, and another stay may then take the same index.
    serial: u64,
}

impl StayGuard {
    /// If there is no memory, the thread does not enter the scope. The totals stay right.
    #[inline(never)]
    pub fn enter(scope: &Scope) -> Self {
        with_stack(|stack| {
            let guard = Self { index: stack.len(), serial: NEXT_SERIAL.replace(NEXT_SERIAL.get() + 1) };
            match stack.try_reserve(1) {
                Ok(()) => {
                    let stay = scope.enter_as_guard(stack.len() + 1);
                    stack.push(GuardedStay { stay, serial: guard.serial, is_marked: false });
                }
                Err(_) => note_dropped_count(),
            }
            guard
        })
    }

    /// Ends the stay, and those of later guards in the same closure. A `Vec` of guards drops the outermost first, and
    /// should leave them all.
    #[inline(never)]
    pub fn end(&self) {
        with_stack(|stack| {
            let Some([own, later @ ..]) = stack.get_mut(self.index..) else { return };
            if own.serial == self.serial {
                own.is_marked = true;
                for guarded in later.iter_mut().take_while(|it| it.stay.began_under_guard() && !it.is_marked) {
                    guarded.is_marked = true;
                }
                end_marked_stays(stack);
            }
        });
    }
}

impl Stay {
    #[inline(never)]
    pub fn end(&self) {
        if stay::has_guards() { end_among_guards(self) } else { self.go_back() }
    }
}

/// Ends the stay of a closure that has guards inside it or around it.
#[cold]
#[inline(never)]
fn end_among_guards(closure: &Stay) {
    with_stack(|stack| {
        // A guard that the closure made and did not drop must not bring the thread back here later.
        stack.truncate(closure.guards_around());
        closure.go_back();
        end_marked_stays(stack);
    });
}

fn end_marked_stays(stack: &mut HeapVec<GuardedStay>) {
    while stay::is_under_guard() && stack.last().is_some_and(|guarded| guarded.is_marked) {
        if let Some(guarded) = stack.pop() {
            guarded.stay.go_back();
        }
    }
}

fn with_stack<T>(work: impl FnOnce(&mut HeapVec<GuardedStay>) -> T) -> T {
    let mut stack = STACK.with(|stack| stack.replace(heap_vec()));
    let result = work(&mut stack);
    if !stack.is_empty() {
        STACK.with(|empty| empty.set(stack));
    }
    result
}
