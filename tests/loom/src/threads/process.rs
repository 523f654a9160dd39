//! A process and its threads, for one run of a model. The methods mirror the runtime's `update.rs` and `scope.rs`.

use std::array::from_fn;
use std::cell::Cell;
use std::ptr;
use std::rc::Rc;

use loom::thread::JoinHandle;

use super::host::{self, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, Guard, HOT_WIDTH, Lock, WINDOW};
use super::tables::{Engine, HotRow, Ledger, Local, Page, Place, Sums, Target};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statistic {
    Count,
    Other,
    Peak,
    /// It fills a whole chunk, so its last word is beyond the hot path's reach.
    Wide,
}

impl Statistic {
    fn width(self) -> usize {
        if self == Self::Wide { WINDOW } else { 1 }
    }

    fn as_owner(self) -> &'static Self {
        &[Self::Count, Self::Other, Self::Peak, Self::Wide][self as usize]
    }
}

struct Process {
    engine: Engine<Statistic>,
    places: [Place; 4],
    no_slots: [AtomicU64; WINDOW],
}

/// A thread's view of the process. Dropping it is the thread's end.
pub struct Thread {
    process: Rc<Process>,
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
            ledger: Lock::new(Ledger::new()),
            newcomers: AtomicPtr::new(ptr::null_mut()),
            placed: AtomicUsize::new(0),
            owners: Page(AtomicPtr::new(ptr::null_mut())),
        };
        let no_slots = from_fn(|_| AtomicU64::new(0));
        let places = from_fn(|index| {
            let extremes = usize::from(index == Statistic::Peak as usize);
            Place { hot: AtomicU32::new(Place::parking(extremes)), first: AtomicUsize::new(0) }
        });
        let process = Rc::new(Process { engine, places, no_slots });
        main(&Thread::new(Rc::clone(&process)));

        let process = Rc::into_inner(process).expect("the model joins every thread");
        let owner_pages = process.engine.owners.get().map_or(0, |owners| owners.iter().count());
        // SAFETY: this is the last use of the process.
        assert_eq!(unsafe { host::free_all() }, owner_pages, "a table was leaked");
    });
}

impl Thread {
    fn new(process: Rc<Process>) -> Self {
        // SAFETY: `no_slots` has no other use, and the process outlives the thread.
        Self { local: unsafe { Local::new(process.no_slots.as_ptr()) }, process, has_ended: Cell::new(false) }
    }

    /// Joining the result waits for the new thread's end.
    pub fn spawn<T: 'static>(&self, work: impl FnOnce(&Self) -> T + 'static) -> JoinHandle<T> {
        let process = Rc::clone(&self.process);
        loom::thread::spawn(move || work(&Self::new(process)))
    }

    pub fn inc(&self, statistic: Statistic) {
        let word = statistic.width() - 1;
        if !self.hot_row(statistic).try_inc(word) {
            self.local.add(self.engine(), self.place(statistic) + word, 1);
        }
    }

    pub fn add(&self, statistic: Statistic, amount: u64) {
        if !self.hot_row(statistic).try_add(0, amount) {
            self.local.add(self.engine(), self.place(statistic), amount);
        }
    }

    pub fn raise(&self, rank: u64) {
        if !self.hot_row(Statistic::Peak).try_raise(0, rank) {
            self.local.raise(self.engine(), self.place(Statistic::Peak), rank);
        }
    }

    /// Gives a statistic its slots. Done before threads start, it spares a model the races of first use.
    pub fn place(&self, statistic: Statistic) -> usize {
        let first = self.engine().place(self.place_of(statistic), statistic.width(), statistic.as_owner());
        first.filter(|first| *first >= HOT_WIDTH).expect("a statistic has slots of its own")
    }

    /// As `Counter::get`.
    pub fn get(&self, statistic: Statistic) -> i128 {
        let Some(first) = self.place_of(statistic).first() else { return 0 };
        let sums = self.ledger().read_slots(first..first + statistic.width());
        self.values(&sums).of(statistic)
    }

    pub fn snapshot(&self, target: Target) -> Values {
        let sums = self.ledger().read(target);
        self.values(&sums)
    }

    /// For the totals, this is `reset`.
    pub fn take(&self, target: Target) -> Values {
        let sums = self.ledger().take(target);
        self.values(&sums)
    }

    pub fn run(&self, target: Target, work: impl FnOnce()) {
        let previous = self.local.switch(self.engine(), target);
        work();
        self.local.switch(self.engine(), previous);
    }

    /// The thread may still count afterwards, as a late destructor does.
    pub fn end(&self) {
        if !self.has_ended.replace(true) {
            self.local.end(self.engine());
        }
    }

    pub fn ledger(&self) -> Guard<'_, Ledger> {
        self.engine().lock().unwrap()
    }

    fn engine(&self) -> &Engine<Statistic> {
        &self.process.engine
    }

    fn place_of(&self, statistic: Statistic) -> &Place {
        &self.process.places[statistic as usize]
    }

    fn hot_row(&self, statistic: Statistic) -> HotRow {
        // SAFETY: each caller drops it at once.
        unsafe { self.local.hot_row(self.place_of(statistic)) }
    }

    fn values(&self, sums: &Sums) -> Values {
        let mut values = [0; 4];
        for entry in sums.iter() {
            let owner = *self.engine().owner(entry.slot).expect("a slot with a value has an owner");
            let first = self.place_of(owner).first().expect("its owner has slots");
            assert!((first..first + owner.width()).contains(&entry.slot), "{owner:?} counted outside its slots");
            values[owner as usize] += entry.value;
        }
        Values(values)
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        // After a failure, loom cannot be called.
        if !std::thread::panicking() {
            self.end();
        }
    }
}

pub struct Values([i128; 4]);

impl Values {
    pub fn of(&self, statistic: Statistic) -> i128 {
        self.0[statistic as usize]
    }

    pub fn peak(&self) -> Option<i128> {
        Some(self.of(Statistic::Peak) - 1).filter(|rank| *rank >= 0)
    }
}
