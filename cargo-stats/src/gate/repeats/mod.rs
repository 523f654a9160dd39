//! Judges a number that varies by a confidence interval for its change, in the total and in each input.
//!
//! Undecided is not passed. The number holds if every interval is wholly within what is allowed, fails if one is wholly
//! beyond, and is otherwise inconclusive.

mod interval;
mod shift;

use std::cmp::Ordering;

use foldhash::HashMap;

use self::interval::ConfidenceInterval;
use self::shift::{Shift, ShiftVerdict, Trims};
use super::acceptance::Acceptance;
use super::demand::Demand;
use super::judgement::{Advice, Estimate, Fault, Judgement, Outcome};
use super::pairing::cases::PairedCases;
use super::pairing::moves::Spread;
use super::pairing::runs::{self, Samples};
use super::pairing::{Change, Sides};
use crate::dataset::MOST_RUNS;

#[derive(Default)]
pub struct Repeats {
    /// How many intervals the whole gate looks at. Any one of them could fail the gate by chance, so the more there
    /// are, the surer each must be to fail it. A pass needs no such correction, since it needs every interval to pass.
    intervals: usize,
    /// A cache, by the number of runs on each side.
    trims: HashMap<(usize, usize), Option<Trims>>,
}

impl Repeats {
    /// Whether this number varies under `--repeat`, and so is judged here. Either it is declared `noisy`, or it has no
    /// declaration and its runs differ.
    pub fn samples(&self, change: &Change<'_>, demand: &Demand<'_>, cases: &PairedCases<'_>) -> bool {
        let is_declared_noisy = change.declarations.into_iter().flatten().any(|it| it.noisy);
        cases.is_repeated()
            && demand.watch.is_some()
            && demand.redeclaration.is_none()
            && change.difference().is_some()
            && change.may_vary()
            && (is_declared_noisy || runs::varies(change, cases).into_iter().any(|varies| varies))
    }

    /// Counts the intervals of one number. Every number comes here before any is judged.
    pub fn expect(&mut self, change: &Change<'_>, demand: &Demand<'_>, cases: &PairedCases<'_>) {
        if self.samples(change, demand, cases) {
            // With only one input, that input is the total and needs no interval of its own.
            let has_inputs = demand.case_tolerance.is_some() && cases.pairs.len() > 1;
            self.intervals += 1 + if has_inputs { cases.pairs.len() } else { 0 };
        }
    }

    pub fn judge<'a>(&mut self, change: Change<'a>, demand: &Demand<'_>, cases: &PairedCases<'_>) -> Judgement<'a> {
        let (runs, total, inputs) = match self.shifts(&change, demand, cases) {
            Ok(shifts) => shifts,
            Err(why) => return Judgement::unwatched(change, Outcome::Inconclusive(why)),
        };
        let trial = SampledNumber { change: &change, demand, cases, total: &total, inputs: &inputs };
        let findings = trial.findings();
        let failing: Vec<_> = findings.iter().filter(|it| it.standing == ShiftVerdict::Beyond).collect();
        let is_failing = |pair| failing.binary_search_by_key(&Some(pair), |it| it.shift.pair).is_ok();
        let spread = demand.case_tolerance.and_then(|_| cases.spread(&change)).map(|it| only_sure(it, &findings));
        let judged_inputs = findings.iter().filter_map(|it| Some((it.shift.pair?, it.largest_share())));
        let estimate = Estimate {
            runs,
            // One slow run of the base must not make a fall of over 100%.
            least: total.share(total.change.least).max(-1.0),
            most: total.share(total.change.most).max(-1.0),
            unseen: total.share(total.largest_loss()),
            unseen_in: judged_inputs.max_by(|a, b| a.1.total_cmp(&b.1)),
        };
        let outcome = trial.outcome(&findings, runs, self.intervals);
        let advice = trial.advice(&failing);
        Judgement {
            is_watched: true,
            // Any possible loss counts. Otherwise losses too small to prove could add up, as each run is saved as the
            // next base.
            has_slipped: findings.iter().any(|it| it.shift.largest_loss() > 0.0),
            failing: spread.iter().flat_map(|it| &it.touched).filter(|it| is_failing(it.pair)).copied().collect(),
            spread: spread.filter(|it| it.moves().next().is_some()),
            // Whether a line is needed may differ from run to run, so every line counts as used.
            accepted_by: demand.lines.iter().map(ToString::to_string).collect(),
            advice,
            estimate: Some(estimate),
            ..Judgement::unwatched(change, outcome)
        }
    }

    /// The number of runs, and the shifts of the total and of each input. The error says why there are none.
    fn shifts(
        &mut self,
        change: &Change<'_>,
        demand: &Demand<'_>,
        cases: &PairedCases<'_>,
    ) -> Result<(usize, Shift, Vec<Shift>), String> {
        let Samples { total, inputs } = runs::of(change, cases).map_err(|input| {
            format!("`{}` has no data in some runs of `{input}`, so it cannot be judged", change.key())
        })?;
        let runs = total.base.len().min(total.new.len());
        let mut shift = |pair, samples: Sides<Vec<f64>>| {
            let runs = samples.as_ref().map(Vec::len);
            let trims = self.trims(runs).ok_or_else(|| too_few_runs(change, runs, self.intervals))?;
            Ok::<_, String>(Shift::new(pair, samples, trims, demand.better()))
        };
        let total = shift(None, total)?;
        let inputs = inputs.into_iter().map(|(pair, samples)| shift(Some(pair), samples)).collect::<Result<_, _>>()?;
        Ok((runs, total, inputs))
    }

    fn trims(&mut self, runs: Sides<usize>) -> Option<Trims> {
        let trims = || Some(Trims { to_pass: interval::trim(runs, 1)?, to_fail: interval::trim(runs, self.intervals) });
        *self.trims.entry((runs.base, runs.new)).or_insert_with(trims)
    }
}

fn too_few_runs(change: &Change<'_>, runs: Sides<usize>, intervals: usize) -> String {
    format!(
        "`{}` varies, and with {} of an input on the base and {} on the new side, chance could explain any change; give \
         --repeat {} or more on both, and save a base as NAME.json",
        change.key(),
        if runs.base == 1 { "1 run".into() } else { format!("{} runs", runs.base) },
        runs.new,
        interval::runs_needed(intervals)
    )
}

/// The shifts of one number, and what is asked of it.
struct SampledNumber<'a> {
    change: &'a Change<'a>,
    demand: &'a Demand<'a>,
    cases: &'a PairedCases<'a>,
    total: &'a Shift,
    inputs: &'a [Shift],
}

/// The verdict on the total's shift, or on one input's.
struct JudgedShift<'a> {
    shift: &'a Shift,
    /// It takes the accepted lines into account.
    standing: ShiftVerdict,
    /// It would be beyond the tolerance without those lines.
    is_accepted: bool,
}

impl JudgedShift<'_> {
    fn largest_share(&self) -> f64 {
        self.shift.share(self.shift.largest_loss())
    }
}

impl<'a> SampledNumber<'a> {
    /// Judges the total, and then each input that is judged alone.
    fn findings(&self) -> Vec<JudgedShift<'a>> {
        let find = |shift: &'a Shift, tolerated: f64, allowed: f64| {
            let standing = shift.standing(allowed);
            JudgedShift {
                shift,
                standing,
                is_accepted: standing == ShiftVerdict::Within && shift.largest_loss() > tolerated,
            }
        };
        let tolerated = self.total.size_of(self.demand.tolerance);
        let total = find(self.total, tolerated, self.allowed_in_total());
        let inputs = self.inputs.iter().filter_map(|input| {
            let tolerated = input.size_of(self.demand.tolerance_in(input.pair?, self.cases)?);
            let accepted = input.allowed_by(self.lines_for(input.pair).chain(self.lines_for(None)));
            Some(find(input, tolerated, tolerated.max(accepted)))
        });
        [total].into_iter().chain(inputs).collect()
    }

    /// A line for an input excuses as much of the total as that input has lost, and no more.
    fn allowed_in_total(&self) -> f64 {
        let in_total = self.inputs.iter().filter(|input| input.pair.is_some_and(|pair| !self.cases.is_summary(pair)));
        let excused = in_total.map(|input| {
            let accepted = input.allowed_by(self.lines_for(input.pair));
            accepted.min(input.typical_loss().max(0.0))
        });
        self.total.size_of(self.demand.tolerance).max(self.total.allowed_by(self.lines_for(None)))
            + excused.sum::<f64>()
    }

    fn lines_for(&self, pair: Option<usize>) -> impl Iterator<Item = &'a Acceptance> + use<'a> {
        let name = pair.map(|pair| self.cases.name(pair));
        self.demand.lines.iter().copied().filter(move |line| line.case.as_deref() == name)
    }

    fn outcome(&self, findings: &[JudgedShift<'_>], runs: usize, intervals: usize) -> Outcome {
        let Demand { tolerance, case_tolerance, .. } = *self.demand;
        let fault_where = |is_wanted: fn(&JudgedShift<'_>) -> bool| {
            if is_wanted(&findings[0]) {
                return Some(Fault::Moved(self.demand.better(), tolerance.clone()));
            }
            let count = findings[1..].iter().filter(|it| is_wanted(it)).count();
            (count > 0).then(|| Fault::Cases(count, self.demand.better(), case_tolerance.unwrap_or(tolerance).clone()))
        };
        let undecided = findings.iter().filter(|it| it.standing != ShiftVerdict::Within);
        if let Some(fault) = fault_where(|it| it.standing == ShiftVerdict::Beyond) {
            Outcome::Fails(fault)
        } else if let Some(widest) = undecided.max_by(|a, b| a.largest_share().total_cmp(&b.largest_share())) {
            Outcome::Inconclusive(self.why_undecided(widest, runs, intervals))
        } else {
            fault_where(|it| it.is_accepted).map_or(Outcome::Holds, Outcome::Accepted)
        }
    }

    fn why_undecided(
        &self,
        JudgedShift { shift, standing, .. }: &JudgedShift<'_>,
        runs: usize,
        intervals: usize,
    ) -> String {
        let key = self.change.key();
        let place = shift.pair.map_or("in all".into(), |pair| format!("in `{}`", self.cases.name(pair)));
        if let ShiftVerdict::HasTail(count) = standing {
            return format!(
                "`{key}` passes {place} in a typical run, but {count} of {runs} new runs are far worse than every run of \
                 the base. Find out why, or run it again on a quiet machine"
            );
        }
        let decidable = shift.tolerance_for(shift.largest_loss()).unwrap_or_default();
        let more = if shift.sure_change.is_none() { interval::runs_needed(intervals) } else { 0 };
        format!(
            "`{key}` may be worse {place} by more than the tolerance, and {runs} runs cannot tell. They are enough only for a tolerance of {decidable}. For a smaller one, try --repeat {} with --parallel 1, or count --instructions \
             in place of time",
            more.max(2 * runs).min(MOST_RUNS)
        )
    }

    fn advice(&self, failing: &[&JudgedShift<'_>]) -> Option<Advice> {
        let line = |shift: &Shift, pair: Option<usize>| Acceptance {
            workload: None,
            key: Some(self.change.key()),
            case: pair.map(|pair| self.cases.name(pair).into()),
            amount: shift.tolerance_for(shift.loss_to_accept()),
        };
        let shifts = || failing.iter().map(|it| it.shift);
        let widest = shifts().max_by(|a, b| a.share(a.loss_to_accept()).total_cmp(&b.share(b.loss_to_accept())))?;
        let inputs: Vec<_> = shifts().filter(|shift| shift.pair.is_some()).collect();
        let in_inputs: f64 = inputs.iter().map(|input| input.typical_loss()).sum();
        let explains_total = self.total.largest_loss() - in_inputs <= self.allowed_in_total();
        let listed = inputs.iter().filter(|_| explains_total && inputs.len() <= Advice::MOST_CASES);
        Some(Advice { by_case: listed.map(|input| line(input, input.pair)).collect(), at_once: line(widest, None) })
    }
}

/// An input has moved only if its interval proves that. Of the others, some may be undecided.
fn only_sure(mut spread: Spread, findings: &[JudgedShift<'_>]) -> Spread {
    let direction = |finding: &JudgedShift<'_>| match finding.shift.sure_change {
        Some(ConfidenceInterval { least, .. }) if least > 0.0 => Ordering::Greater,
        Some(ConfidenceInterval { most, .. }) if most < 0.0 => Ordering::Less,
        Some(_) | None => Ordering::Equal,
    };
    for it in &mut spread.touched {
        let finding = findings.binary_search_by_key(&Some(it.pair), |finding| finding.shift.pair);
        it.direction = Some(finding.map_or(Ordering::Equal, |at| direction(&findings[at])));
    }
    let unmoved = findings[1..].iter().filter(|finding| direction(finding).is_eq());
    Spread { undecided: Some(unmoved.filter(|finding| finding.standing != ShiftVerdict::Within).count()), ..spread }
}
