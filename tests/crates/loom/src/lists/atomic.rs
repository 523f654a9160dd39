//! Atomics that may be constants or zero bytes, as loom's cannot: each borrows one of loom's when it is first used.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ptr;
use std::rc::Rc;

use loom::sync::atomic::AtomicUsize;
pub use loom::sync::atomic::Ordering;

const PER_RUN: usize = 32;

/// One of loom's atomics, and the address that it stands for.
type Loan = (Option<usize>, Rc<AtomicUsize>);

thread_local! {
    // Loom runs all the threads of a model on one real thread, so they share this without its knowing.
    static LOANS: RefCell<Vec<Loan>> = const { RefCell::new(Vec::new()) };
}

/// Runs `main` under every interleaving. Every atomic, in a static too, starts each run as zero.
pub fn model(main: fn()) {
    loom::model(move || {
        LOANS.set((0..PER_RUN).map(|_| (None, Rc::new(AtomicUsize::new(0)))).collect());
        main();
    });
}

pub trait Word: Copy {
    fn to_word(self) -> usize;
    fn from_word(word: usize) -> Self;
}

macro_rules! words {
    ($($type:ty: $from_word:expr),*) => {$(
        impl Word for $type {
            fn to_word(self) -> usize {
                self as usize
            }

            fn from_word(word: usize) -> Self {
                $from_word(word)
            }
        }
    )*};
}
words!(bool: |word| word != 0, u32: |word| word as u32);

impl<T> Word for *mut T {
    fn to_word(self) -> usize {
        self.expose_provenance()
    }

    fn from_word(word: usize) -> Self {
        ptr::with_exposed_provenance_mut(word)
    }
}

pub type AtomicBool = Atomic<bool>;
pub type AtomicU32 = Atomic<u32>;
pub type AtomicPtr<T> = Atomic<*mut T>;

pub struct Atomic<T> {
    _address: u8,
    value: PhantomData<fn() -> T>,
}

impl<T: Word> Atomic<T> {
    pub const fn new(_zero: T) -> Self {
        Self { _address: 0, value: PhantomData }
    }

    pub fn load(&self, order: Ordering) -> T {
        T::from_word(self.loan().load(order))
    }

    pub fn store(&self, value: T, order: Ordering) {
        self.loan().store(value.to_word(), order);
    }

    pub fn swap(&self, value: T, order: Ordering) -> T {
        T::from_word(self.loan().swap(value.to_word(), order))
    }

    pub fn compare_exchange(&self, old: T, new: T, success: Ordering, failure: Ordering) -> Result<T, T> {
        let result = self.loan().compare_exchange(old.to_word(), new.to_word(), success, failure);
        result.map(T::from_word).map_err(T::from_word)
    }

    fn loan(&self) -> Rc<AtomicUsize> {
        let address = ptr::from_ref(self).addr();
        LOANS.with_borrow_mut(|loans| {
            let loan = loans.iter_mut().find(|(user, _)| user.is_none_or(|user| user == address));
            let (user, atomic) = loan.expect("the model has more atomics than `PER_RUN`");
            *user = Some(address);
            Rc::clone(atomic)
        })
    }
}
