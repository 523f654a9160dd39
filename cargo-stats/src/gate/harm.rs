//! Ranks failures, so that the gravest can be shown first.

use num_traits::{Signed, ToPrimitive};

use super::judgement::{Judgement, Outcome};
use super::pairing::moves::Move;

/// One number that fails in one case.
#[derive(Clone, Copy)]
pub struct Harm<'a> {
    pub judgement: &'a Judgement<'a>,
    pub of: &'a Move,
    /// The move as a share of the case's base, or of the average case's if that is larger. So a rise from 1 to 3 ranks
    /// low when most cases have thousands.
    pub size: f64,
}

impl<'a> Judgement<'a> {
    /// Its failing cases, the gravest first.
    pub fn harms(&'a self) -> Vec<Harm<'a>> {
        self.harms_among(self.failing.iter().filter(|_| matches!(self.outcome, Outcome::Fails(_))))
    }

    /// Some of its moves, the gravest first.
    pub fn harms_among(&'a self, moves: impl Iterator<Item = &'a Move>) -> Vec<Harm<'a>> {
        let Some(spread) = &self.spread else { return Vec::new() };
        let bases = spread.touched.iter().filter_map(|it| it.sizes.base);
        let average = bases.map(f64::abs).sum::<f64>() / spread.touched.len() as f64;
        let size = |it: &Move| {
            it.sizes.both().map_or(f64::INFINITY, |sizes| it.difference().abs() / sizes.base.abs().max(average))
        };
        let mut harms: Vec<_> = moves.map(|of| Harm { judgement: self, of, size: size(of) }).collect();
        harms.sort_by(|a, b| b.size.total_cmp(&a.size));
        harms
    }

    /// The size of its gravest harm, or else the share by which its total moved. A fault with no size is infinite.
    pub fn gravity(&self) -> f64 {
        let of_total = || self.change.relative().and_then(|it| it.abs().to_f64()).unwrap_or(f64::INFINITY);
        self.harms().first().map_or_else(of_total, |harm| harm.size)
    }
}

/// The harms of each failing case. The cases are sorted, as are the harms of each, the gravest first.
pub fn by_case<'a>(judgements: impl IntoIterator<Item = &'a Judgement<'a>>) -> Vec<Vec<Harm<'a>>> {
    let mut harms: Vec<_> = judgements.into_iter().flat_map(Judgement::harms).collect();
    harms.sort_by(|a, b| a.of.pair.cmp(&b.of.pair).then(b.size.total_cmp(&a.size)));
    let mut cases: Vec<_> = harms.chunk_by(|a, b| a.of.pair == b.of.pair).map(<[_]>::to_vec).collect();
    cases.sort_by(|a, b| b[0].size.total_cmp(&a[0].size));
    cases
}
