//! A process and its threads, for one run of a model. The methods mirror the runtime's `update.rs` and `stay.rs`.

use std::array::from_fn;
use std::cell::Cell;
use std::ptr;
use std::rc::Rc;

use loom::thread::JoinHandle;

use super::engine::{
    Aggregate, Engine, HotRow, Local, Numbering, ReadHandle, ScopeNode, Slots, SpinLock, Sums, Target, ThreadList,
};
use super::engine::{Totals, annex_of, ordinary_slot};
use super::host::{self, AtomicPtr, AtomicU32, AtomicU64, HOT_SLOTS, HOT_WIDTH, Lock, Window};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statistic {
    Count,
    Other,
    Peak,
    /// Its last word is beyond the hot path's reach, and beyond the end of a table that was made before it.
    Wide,
}

impl Statistic {
    const ALL: [Self; 4] = [Self::Count, Self::Other, Self::Peak, Self::Wide];

    fn width(self) -> usize {
        if self == Self::Wide { HOT_SLOTS } else { 1 }
    }
}

struct Process {
    engine: Engine,
    slots: [Slots; 4],
    no_table: [AtomicU64; HOT_SLOTS],
    threads: Cell<usize>,
}

/// A thread's view of the process. Dropping it is the thread's end.
pub struct Thread {
    process: Rc<Process>,
    name: usize,
    local: Local,
    has_ended: Cell<bool>,
}

/// Runs `main` under every interleaving.
pub fn model(main: fn(&Thread)) {
    explore(None, main);
}

/// For three threads, which have too many interleavings: runs those with up to three preemptions.
pub fn bounded_model(main: fn(&Thread)) {
    explore(Some(3), main);
}

/// Also checks that each run leaves no table mapped.
fn explore(preemptions: Option<usize>, main: fn(&Thread)) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = preemptions;
    builder.check(move || {
        let engine = Engine {
            numbering: Numbering(AtomicU64::new(0)),
            threads: Lock::new(ThreadList::new()),
            newcomers: AtomicPtr::new(ptr::null_mut()),
            totals: Totals { sums: SpinLock::new(Sums::new(), false), round: AtomicU32::new(1) },
        };
        let no_table = from_fn(|_| AtomicU64::new(0));
        let slots = Statistic::ALL.map(|_| Slots { hot: AtomicU64::new(0), first: AtomicU32::new(0) });
        let process = Rc::new(Process { engine, slots, no_table, threads: Cell::new(0) });
        main(&Thread::new(Rc::clone(&process), 0));

        Rc::into_inner(process).expect("the model joins every thread");
        // SAFETY: the process is gone.
        assert_eq!(unsafe { host::free_all() }, 0, "tables were leaked");
    });
}

impl Thread {
    fn new(process: Rc<Process>, name: usize) -> Self {
        let window = Window { values: Cell::new(process.no_table.as_ptr()), no_table: process.no_table.as_ptr() };
        Self { local: Local::new(window), process, name, has_ended: Cell::new(false) }
    }

    /// Joining the result waits for the new thread's end.
    pub fn spawn<T: 'static>(&self, work: impl FnOnce(&Self) -> T + 'static) -> JoinHandle<T> {
        self.process.threads.set(self.process.threads.get() + 1);
        self.spawn_named(self.process.threads.get(), work)
    }

    /// The system gives a new thread the name of one that has ended.
    pub fn spawn_named<T: 'static>(&self, name: usize, work: impl FnOnce(&Self) -> T + 'static) -> JoinHandle<T> {
        let process = Rc::clone(&self.process);
        loom::thread::spawn(move || work(&Self::new(process, name)))
    }

    pub fn inc(&self, statistic: Statistic) {
        let word = statistic.width() - 1;
        if !self.hot_row(statistic).is_some_and(|hot| hot.try_inc(word)) {
            self.local.add(self.engine(), self.slot(statistic) + word, 1);
        }
    }

    pub fn add(&self, statistic: Statistic, amount: u64) {
        if !self.hot_row(statistic).is_some_and(|hot| hot.try_add(0, amount)) {
            self.local.add(self.engine(), self.slot(statistic), amount);
        }
    }

    /// Adds to a word of the annex of `Count`.
    pub fn add_in_annex(&self, word: usize, amount: u64) {
        self.local.add(self.engine(), annex_of(self.slot(Statistic::Count), 1).unwrap() + word, amount);
    }

    /// As `Keyed::<str>::get`.
    pub fn get_in_annex(&self, word: usize) -> i128 {
        let slot = annex_of(self.place(Statistic::Count), 1).unwrap() + word;
        self.local.pause(self.engine()).unwrap().read_sum(slot)
    }

    pub fn raise(&self, rank: u64) {
        if !self.hot_row(Statistic::Peak).is_some_and(|hot| hot.try_raise(0, rank)) {
            self.local.raise(self.engine(), self.slot(Statistic::Peak), rank);
        }
    }

    /// Gives a statistic its slots, as start-up does. That spares a model the races of first use.
    pub fn place(&self, statistic: Statistic) -> usize {
        let first = self.engine().numbering.assign(self.slots_of(statistic), statistic.width(), 0);
        assert!(first >= HOT_WIDTH, "a statistic has slots of its own");
        first
    }

    /// As `Counter::get`.
    pub fn get(&self, statistic: Statistic) -> i128 {
        let Some(first) = self.slots_of(statistic).first() else { return 0 };
        let sums = self.local.pause(self.engine()).unwrap().read_slots(first..first + statistic.width());
        self.values(sums).of(statistic)
    }

    pub fn snapshot(&self, target: Target<&ScopeNode>) -> Values {
        self.values(self.local.read(self.engine(), target))
    }

    /// For the totals, this is `reset`.
    pub fn take(&self, target: Target<&ScopeNode>) -> Values {
        let sums = self.local.pause(self.engine()).unwrap().take(target);
        self.values(sums)
    }

    pub fn run(&self, target: Target<&ScopeNode>, work: impl FnOnce()) {
        self.provide_store();
        let previous = self.local.enter(self.engine(), target);
        work();
        self.local.restore(self.engine(), &previous);
    }

    /// What was counted directly in a case.
    pub fn case(&self, case: &Aggregate) -> Values {
        let mut sums = Sums::new();
        self.local.pause(self.engine()).unwrap().add_aggregates([case].into_iter(), &mut sums);
        self.values(sums)
    }

    /// The thread may still count afterwards, as a late destructor does.
    pub fn end(&self) {
        if !self.has_ended.replace(true) {
            self.local.end(self.engine(), self.engine().lock().unwrap(), self.name);
        }
    }

    /// As for a thread whose first count came in its last round of destructors.
    pub fn end_unseen(&self) {
        self.has_ended.set(true);
    }

    /// Goes on as the child. The other threads must have ended, unseen or not.
    pub fn fork(&self) {
        drop(self.local.pause(self.engine()).unwrap());
        self.local.restart_alone(self.engine());
    }

    fn slot(&self, statistic: Statistic) -> usize {
        let first = self.place(statistic);
        self.provide_store();
        first
    }

    fn provide_store(&self) {
        if self.local.lacks_store() {
            self.local.find_store(self.engine(), self.name);
        }
    }

    fn engine(&self) -> &Engine {
        &self.process.engine
    }

    fn slots_of(&self, statistic: Statistic) -> &Slots {
        &self.process.slots[statistic as usize]
    }

    fn hot_row(&self, statistic: Statistic) -> Option<HotRow> {
        let (window, hot) = (self.local.window.values.get(), self.slots_of(statistic).hot().0);
        assert!(window == self.local.window.no_table || host::reaches(window, hot), "a table is too short");
        // SAFETY: that was just checked, and each caller drops it at once.
        (hot != 0).then(|| unsafe { HotRow::new(window, hot) })
    }

    fn values(&self, mut sums: Sums) -> Values {
        sums.settle();
        let (mut values, mut in_annex) = ([0; 4], 0);
        for item in sums.iter() {
            if ordinary_slot(item.slot()).is_some() {
                in_annex += item.value;
                continue;
            }
            let has = |it: &Statistic| {
                self.slots_of(*it).first().is_some_and(|at| (at..at + it.width()).contains(&item.slot()))
            };
            values[Statistic::ALL.into_iter().find(has).expect("a slot with a value has an owner") as usize] +=
                item.value;
        }
        Values { values, in_annex }
    }
}

pub fn open(parent: Target<&ScopeNode>) -> ReadHandle {
    ReadHandle::open(parent, None, ()).unwrap()
}

pub fn open_case(parent: Target<&ScopeNode>) -> (ReadHandle, &'static Aggregate) {
    let case = &*Box::leak(Box::new(Aggregate::new()));
    (ReadHandle::open(parent, Some(case), ()).unwrap(), case)
}

impl Drop for Thread {
    fn drop(&mut self) {
        // After a failure, loom cannot be called.
        if !std::thread::panicking() {
            self.end();
        }
    }
}

pub struct Values {
    values: [i128; 4],
    in_annex: i128,
}

impl Values {
    pub fn of(&self, statistic: Statistic) -> i128 {
        self.values[statistic as usize]
    }

    /// The sum of all the words of the annex of `Count`.
    pub fn in_annex(&self) -> i128 {
        self.in_annex
    }

    pub fn peak(&self) -> Option<i128> {
        Some(self.of(Statistic::Peak) - 1).filter(|rank| *rank >= 0)
    }
}
