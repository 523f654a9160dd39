//! Guards of `entered` that are dropped out of order, inside a later closure, or after their own.

use stats_runtime::{EnteredScope, Scope, capture, uncounted};

use crate::support::when_on;
use crate::{WORK, panic_message, work_in};

#[test]
fn a_guard_that_is_dropped_in_a_later_capture_is_left_when_that_returns() {
    let (outer, guarded) = (Scope::new(), Scope::new());
    let captured = outer.run(|| {
        let guard = guarded.clone().entered();
        let ((), captured) = capture(|| {
            WORK.add(1);
            drop(guard);
            WORK.add(10);
        });
        WORK.add(100);
        captured
    });
    assert_eq!([captured.value(&WORK), work_in(&guarded), work_in(&outer)], when_on([11, 11, 100]));
}

#[test]
fn a_guard_that_a_panic_drops_in_uncounted_work_is_left_too() {
    let (outer, guarded) = (Scope::new(), Scope::new());
    outer.run(|| {
        let guard = guarded.clone().entered();
        let fail = || {
            let _guard = guard;
            panic!("failed");
        };
        panic_message(|| uncounted(fail)).unwrap();
        WORK.add(1);
    });
    assert_eq!([&outer, &guarded].map(work_in), when_on([1, 0]));
}

#[test]
fn guards_that_outlive_their_capture_do_not_hold_up_an_earlier_one() {
    let (outer, guarded, leaked) = (Scope::new(), Scope::new(), Scope::new());
    outer.run(|| {
        let guard = guarded.clone().entered();
        let ((escaped, borrowing), _) = capture(|| (Scope::new().entered(), leaked.enter()));
        drop(guard);
        WORK.add(1);
        drop(escaped);
        WORK.add(10);
        drop(borrowing);
    });
    assert_eq!([&outer, &guarded, &leaked].map(work_in), when_on([11, 0, 0]));
}

#[derive(Clone, Copy, Debug)]
enum Step {
    MakeGuard,
    /// Drops the guard that the step with this index made.
    DropGuard(usize),
    Call,
    Return,
}

/// The step whose scope the thread should be in after `steps`, by the rules of the manual.
fn innermost(steps: &[Step]) -> Option<usize> {
    // For each closure that is running: the step that called it, and then those that made its guards.
    let mut closures = vec![vec![None]];
    for (index, step) in steps.iter().enumerate() {
        match *step {
            Step::MakeGuard => closures.last_mut().unwrap().push(Some(index)),
            Step::Call => closures.push(vec![Some(index)]),
            Step::Return => drop(closures.pop()),
            Step::DropGuard(made) => {
                for stays in &mut closures {
                    stays.truncate(stays.iter().position(|it| *it == Some(made)).unwrap_or(usize::MAX));
                }
            }
        }
    }
    *closures.last().unwrap().last().unwrap()
}

struct Player<'a> {
    steps: &'a [Step],
    done: usize,
    outermost: &'a Scope,
    /// One for each step. None is inside another.
    scopes: &'a [Scope],
    guards: Vec<Option<EnteredScope>>,
}

impl Player<'_> {
    /// Plays steps until the running closure is to return.
    fn play(&mut self) {
        loop {
            let index = self.done;
            WORK.inc();
            let expected = innermost(&self.steps[..index]).map_or(self.outermost, |step| &self.scopes[step]);
            assert_eq!(expected.take().value(&WORK), when_on(1), "after {:?}", &self.steps[..index]);
            let Some(step) = self.steps.get(index) else { return };
            self.done += 1;
            match *step {
                Step::MakeGuard => self.guards[index] = Some(self.scopes[index].clone().entered()),
                Step::DropGuard(made) => self.guards[made] = None,
                Step::Call => self.scopes[index].clone().run(|| self.play()),
                Step::Return => return,
            }
        }
    }
}

/// Calls `visit` with every way to go on from `steps` for `more` steps, and then return from all closures.
fn each_order(steps: &[Step], depth: usize, more: usize, visit: &mut dyn FnMut(&[Step])) {
    if more == 0 {
        return visit(&[steps, &vec![Step::Return; depth]].concat());
    }
    let is_dropped = |made| steps.iter().any(|step| matches!(step, Step::DropGuard(it) if *it == made));
    let alive = (0..steps.len()).filter(|&made| matches!(steps[made], Step::MakeGuard) && !is_dropped(made));
    let mut choices = vec![(Step::MakeGuard, depth), (Step::Call, depth + 1)];
    choices.extend(depth.checked_sub(1).map(|depth| (Step::Return, depth)));
    choices.extend(alive.map(|made| (Step::DropGuard(made), depth)));
    for (step, depth) in choices {
        each_order(&[steps, &[step]].concat(), depth, more - 1, visit);
    }
}

#[test]
fn guards_and_closures_may_end_in_any_order() {
    const STEPS: usize = if cfg!(miri) { 4 } else { 7 };
    let (outermost, scopes) = (Scope::new(), [(); STEPS].map(|()| Scope::new()));
    each_order(&[], 0, STEPS, &mut |steps| {
        let guards = (0..STEPS).map(|_| None).collect();
        let mut player = Player { steps, done: 0, outermost: &outermost, scopes: &scopes, guards };
        outermost.run(|| player.play());
    });
}
