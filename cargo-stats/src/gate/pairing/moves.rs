//! How one number moved in one case, and over all the cases.

use std::cmp::Ordering;

use stats_runtime::Better;

use super::sides::Sides;

/// One number in one case, on both sides.
#[derive(Clone, Copy)]
pub struct Move {
    /// An index into `PairedCases::pairs`.
    pub pair: usize,
    /// Rounded, for ranking and plots. `None` is no data.
    pub sizes: Sides<Option<f64>>,
    /// The exact comparison of the new side with the base. `None` if a ratio gained or lost its data.
    pub direction: Option<Ordering>,
}

impl Move {
    pub fn has_moved(&self) -> bool {
        self.direction != Some(Ordering::Equal)
    }

    /// With no direction, a rise counts as worse, so that rises are listed first.
    pub fn is_worse(&self, better: Option<Better>) -> bool {
        let wrong = if better == Some(Better::Higher) { Ordering::Less } else { Ordering::Greater };
        self.direction.map_or(self.sizes.new.is_none(), |direction| direction == wrong)
    }

    pub fn difference(&self) -> f64 {
        self.sizes.new.unwrap_or(0.0) - self.sizes.base.unwrap_or(0.0)
    }

    /// The size of the move as a share of the base. It is infinite if the base is zero or has no data.
    pub fn share(&self) -> f64 {
        (self.difference() / self.sizes.base.unwrap_or(0.0)).abs()
    }
}

/// How one number moved over the outermost cases.
pub struct Spread {
    /// The cases that touched the number on either side, whether or not it moved.
    pub touched: Vec<Move>,
    pub cases: usize,
    /// With `--repeat`, how many cases are not proven to have moved, but may still have moved too far.
    pub undecided: Option<usize>,
}

impl Spread {
    pub fn moves(&self) -> impl Iterator<Item = &Move> {
        self.touched.iter().filter(|it| it.has_moved())
    }

    /// The geometric mean of new over base, and how many cases it leaves out because they are not positive on both
    /// sides.
    ///
    /// There is no mean if it would leave out over a tenth of the cases that moved, since it would then mislead.
    pub fn mean(&self) -> (Option<f64>, usize) {
        let ratio = |it: &Move| it.sizes.both().filter(|it| it.base > 0.0 && it.new > 0.0).map(|it| it.new / it.base);
        let ratios = self.touched.iter().filter_map(ratio);
        let (count, sum) = ratios.fold((0, 0.0), |(count, sum), ratio| (count + 1, sum + ratio.ln()));
        let is_telling = 10 * self.moves().filter(|it| ratio(it).is_none()).count() <= self.moves().count();
        ((count > 0 && is_telling).then(|| (sum / count as f64).exp()), self.cases - count)
    }
}
