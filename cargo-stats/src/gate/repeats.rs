//! Judges a number that varies by a confidence interval for its change, in the total and in each input.

use std::cmp::Ordering;

use foldhash::HashMap;
use num_traits::ToPrimitive;
use stats_runtime::Better;

use super::excess::{Advice, MOST_CASES};
use super::interval::{self, Interval};
use super::pairing::cases::{Cases, Spread};
use super::pairing::runs::Runs;
use super::pairing::{Change, Sides};
use super::{Acceptance, Fault, Judgement, Outcome, Tolerance};
use crate::dataset::number::Number;
use crate::dataset::{MOST_RUNS, printable};

/// A loss of this share is not passed over just because odd runs hide it.
const LARGE: f64 = 0.25;

/// What is known of a change, as shares of the base.
pub struct Estimate {
    pub runs: usize,
    pub total: Interval,
    /// The largest loss that the intervals allow in the total.
    pub unseen: f64,
    /// The input in which they allow the largest, if inputs are judged.
    pub unseen_in: Option<(usize, f64)>,
}

/// What one number is held to.
pub struct Demand<'a> {
    /// `None` if both ways are wrong.
    pub better: Option<Better>,
    pub tolerance: &'a Tolerance,
    pub case_tolerance: Option<&'a Tolerance>,
    pub lines: Vec<&'a Acceptance>,
}

pub struct Repeats {
    /// How many are judged in all.
    intervals: usize,
    /// By the number of runs on each side.
    trims: HashMap<(usize, usize), Option<usize>>,
}

/// The change in one input, or in the total.
struct Shift {
    pair: Option<usize>,
    base: f64,
    change: Interval,
    /// The same, turned so that a loss is positive.
    loss: Interval,
    /// The least loss, if odd runs are left out: one for an input, and for the total all but the middle.
    plain_loss: f64,
}

impl Shift {
    fn size_of(&self, amount: &Tolerance) -> f64 {
        amount.of(&Number::from_float(self.base).unwrap_or_default()).to_f64().unwrap_or(f64::INFINITY)
    }

    fn allowed_by<'a>(&self, lines: impl IntoIterator<Item = &'a Acceptance>) -> f64 {
        lines.into_iter().map(|line| line.amount.as_ref().map_or(f64::INFINITY, |it| self.size_of(it))).sum()
    }

    /// The far end of its interval, so that a line with this amount holds on the next run too.
    fn amount(&self) -> Option<Tolerance> {
        let (size, unit) =
            if self.base == 0.0 { (self.loss.most, "") } else { (self.share(self.loss.most) * 100.0, "%") };
        format!("{}{unit}", size.ceil()).parse().ok()
    }

    fn share(&self, size: f64) -> f64 {
        if size == 0.0 { 0.0 } else { size / self.base.abs() }
    }
}

impl Repeats {
    pub fn new(intervals: usize) -> Self {
        Self { intervals, trims: HashMap::default() }
    }

    /// The error says why the gate cannot tell.
    pub fn judge<'a>(
        &mut self,
        change: &Change<'a>,
        demand: &Demand<'_>,
        cases: &Cases<'_>,
    ) -> Result<Judgement<'a>, String> {
        let Runs { total, inputs } = cases.runs(change).map_err(|input| {
            format!("`{}` has no data in some runs of `{input}`, so it cannot be judged", change.key())
        })?;
        let mut shift = |pair, samples: &Sides<Vec<f64>>| self.shift(pair, samples, change, demand.better);
        let (runs, total) = (total.base.len().min(total.new.len()), shift(None, &total)?);
        let inputs: Vec<_> = inputs.iter().map(|(pair, it)| shift(Some(*pair), it)).collect::<Result<_, _>>()?;

        let lines_of = |shift: &Shift| {
            let name = shift.pair.map(|pair| cases.name(pair));
            demand.lines.iter().copied().filter(move |line| line.case.as_deref() == name)
        };
        let is_beyond = |shift: &Shift, tolerance| shift.loss.least > shift.size_of(tolerance);
        let judged = || inputs.iter().filter(|_| demand.case_tolerance.is_some());
        let beyond: Vec<_> =
            judged().filter(|it| demand.case_tolerance.is_some_and(|limit| is_beyond(it, limit))).collect();
        let is_accepted = |it: &Shift| it.loss.least <= it.allowed_by(lines_of(it).chain(lines_of(&total)));
        let failing: Vec<_> = beyond.iter().copied().filter(|it| !is_accepted(it)).collect();
        let in_inputs: f64 = inputs.iter().map(|it| it.allowed_by(lines_of(it)).min(it.loss.most.max(0.0))).sum();
        let allowed_in_total = total.size_of(demand.tolerance).max(total.allowed_by(lines_of(&total)));
        let total_fails = total.loss.least - in_inputs > allowed_in_total;
        let is_hidden = |it: &&Shift| {
            let allowed = it.size_of(demand.case_tolerance.unwrap_or(demand.tolerance));
            it.plain_loss > (allowed + it.allowed_by(lines_of(it).chain(lines_of(&total)))).max(LARGE * it.base.abs())
        };
        let mut suspects =
            judged().chain((in_inputs == 0.0).then_some(&total)).filter(|_| !total_fails && failing.is_empty());
        if let Some(hidden) = suspects.find(is_hidden) {
            let (key, place) = (change.key(), hidden.pair.map_or("all", |pair| cases.name(pair)));
            return Err(format!(
                "`{key}` seems much worse in {place}, but odd runs leave that unsure; give --repeat {}",
                (2 * runs).min(MOST_RUNS)
            ));
        }

        let moved = || Fault::Moved(demand.better, demand.tolerance.clone());
        let in_cases = |count| Fault::Cases(count, demand.better, demand.case_tolerance.cloned().unwrap_or_default());
        let outcome = if total_fails {
            Outcome::Fails(moved())
        } else if !failing.is_empty() {
            Outcome::Fails(in_cases(failing.len()))
        } else if is_beyond(&total, demand.tolerance) {
            Outcome::Accepted(moved())
        } else if !beyond.is_empty() {
            Outcome::Accepted(in_cases(beyond.len()))
        } else {
            Outcome::Holds
        };

        let line =
            |case: Option<&str>, amount| Acceptance { key: Some(change.key()), case: case.map(Into::into), amount };
        let widest = (failing.iter().copied().chain(total_fails.then_some(&total)))
            .max_by(|a, b| a.share(a.loss.most).total_cmp(&b.share(b.loss.most)));
        let advice = widest.map(|widest| {
            let in_failing: f64 = failing.iter().map(|it| it.loss.most).sum();
            let explains = failing.len() <= MOST_CASES && total.loss.least - in_inputs - in_failing <= allowed_in_total;
            let by_case =
                failing.iter().filter(|_| explains).map(|it| line(it.pair.map(|it| cases.name(it)), it.amount()));
            Advice { by_case: by_case.collect(), at_once: line(None, widest.amount()) }
        });
        let spread = cases.spread(change).filter(|_| demand.case_tolerance.is_some()).map(|it| sure(it, &inputs));
        let is_failing = |pair| failing.binary_search_by_key(&Some(pair), |it| it.pair).is_ok();
        let unseen_in = judged().filter_map(|it| Some((it.pair?, it.share(it.loss.most))));
        let estimate = Estimate {
            runs,
            total: Interval { least: total.share(total.change.least), most: total.share(total.change.most) },
            unseen: total.share(total.loss.most),
            unseen_in: unseen_in.max_by(|a, b| a.1.total_cmp(&b.1)),
        };
        Ok(Judgement {
            is_watched: true,
            // A loss too small to see could otherwise add up, one new base at a time.
            has_slipped: total.loss.most > 0.0,
            failing: spread.iter().flat_map(|it| &it.touched).filter(|it| is_failing(it.pair)).copied().collect(),
            spread: spread.filter(|it| it.moves().next().is_some()),
            // Whether a line is needed may differ from run to run, so none is called idle.
            accepted_by: demand.lines.iter().map(ToString::to_string).collect(),
            advice,
            estimate: Some(estimate),
            ..Judgement::unwatched(change.clone(), outcome)
        })
    }

    fn shift(
        &mut self,
        pair: Option<usize>,
        samples: &Sides<Vec<f64>>,
        number: &Change<'_>,
        better: Option<Better>,
    ) -> Result<Shift, String> {
        let runs = samples.as_ref().map(Vec::len);
        let trim = *self.trims.entry((runs.base, runs.new)).or_insert_with(|| interval::trim(runs, self.intervals));
        let trim = trim.ok_or_else(|| {
            format!(
                "`{}` varies, and with {} of an input on the base and {} on the new side, chance could explain any \
                 change; give --repeat {} or more on both, and save a base as NAME.json",
                number.key(),
                if runs.base == 1 { "1 run".into() } else { format!("{} runs", runs.base) },
                runs.new,
                interval::runs_needed(self.intervals)
            )
        })?;
        let mut bases = samples.base.clone();
        bases.sort_unstable_by(f64::total_cmp);
        let base = bases[(bases.len() - 1) / 2];
        // One slow run of the base must not make a fall of over 100%.
        let floor = if samples.new.iter().all(|new| *new >= 0.0) { -base } else { f64::NEG_INFINITY };
        let middle = (runs.base * runs.new - 1) / 2;
        let [change, narrower] =
            [trim, pair.map_or(middle, |_| middle.min(trim + runs.base.max(runs.new)))].map(|trim| {
                let Interval { least, most } = interval::of_shift(samples, trim);
                Interval { least: least.max(floor), most: most.max(floor) }
            });
        let [loss, narrower] = [change, narrower].map(|change @ Interval { least, most }| match better {
            Some(Better::Higher) => Interval { least: -most, most: -least },
            Some(_) => change,
            None => Interval { least: least.max(-most), most: most.max(-least) },
        });
        Ok(Shift { pair, base, change, loss, plain_loss: narrower.least })
    }
}

/// Why a number that should be steady cannot be judged, if it differs between runs.
pub fn unsteady(change: &Change<'_>, cases: &Cases<'_>) -> Option<String> {
    let mut inputs = cases.varying(change).map(|pair| cases.name(pair));
    let (key, first) = (change.key(), printable(inputs.next()?).into_owned());
    let more =
        Some(inputs.count()).filter(|more| *more > 0).map(|more| format!(" and {more} more")).unwrap_or_default();
    Some(format!("`{key}` differs between runs of `{first}`{more}; make it steady, or declare it `noisy`"))
}

/// An input has moved only if its interval says so.
fn sure(mut spread: Spread, inputs: &[Shift]) -> Spread {
    for it in &mut spread.touched {
        let shift = inputs.binary_search_by_key(&Some(it.pair), |shift| shift.pair).map(|at| inputs[at].change);
        it.direction = Some(match shift {
            Ok(Interval { least, .. }) if least > 0.0 => Ordering::Greater,
            Ok(Interval { most, .. }) if most < 0.0 => Ordering::Less,
            Ok(_) | Err(_) => Ordering::Equal,
        });
    }
    spread
}
