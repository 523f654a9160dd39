//! Statistics of one analysis: a struct that the analysis fills in, prints, and may add to the program's totals.

mod number;
mod tally;

use core::fmt;

pub use number::Number;
pub use tally::Tally;

/// A struct of numbers about one run of an analysis. Derive it: see [the derive](derive@crate::Statistics).
///
/// It cannot be implemented by hand: it has a hidden method, which is not part of the API.
pub trait Statistics {
    /// In every build: a line `      Name: value` for each field, in order, with a `bool` as 0 or 1.
    fn display(&self) -> impl fmt::Display {
        Lines(self)
    }

    /// In every build: writes [`display`](Self::display) to standard error.
    #[cfg(feature = "std")]
    fn print(&self) {
        use std::io::Write;
        // In one write, so that threads' lines do not mix. A program must not fail because its standard error does.
        let _ = std::io::stderr().write_all(alloc::string::ToString::to_string(&self.display()).as_bytes());
    }

    /// Prints if statistics are on. Without `std`, it does nothing.
    #[inline]
    fn dump(&self) {
        #[cfg(feature = "std")]
        if crate::backend::ENABLED {
            self.print();
        }
    }

    /// Folds each field into a statistic of the program, if statistics are on.
    fn publish(&self);

    /// Folds in another run, each field by its `merge` rule. Sums saturate, and `print_only` fields stay as they are.
    fn merge(&mut self, other: &Self);

    #[doc(hidden)]
    fn __write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result;
}

struct Lines<'a, T: ?Sized>(&'a T);

impl<T: Statistics + ?Sized> fmt::Display for Lines<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.__write(f)
    }
}

#[doc(hidden)]
#[inline]
pub fn write_field(out: &mut fmt::Formatter<'_>, name: &str, number: Option<i128>) -> fmt::Result {
    number.map_or(Ok(()), |number| writeln!(out, "      {name}: {number}"))
}
