//! Combines every piece of work and every number into one verdict.
//!
//! Each `match` here lists every variant, so a new `Fate` or `Outcome` does not compile until its effect on the verdict
//! has been decided.

use super::judgement::{Judgement, Outcome};
use super::lag::Lag;
use super::pairing::Sides;
use super::pairing::pieces::{Fate, Mismatch, Piece, Shortfall, losses};
use super::policy::Policy;
use crate::dataset::printable;

pub enum Verdict {
    Passed(Passed),
    Failed,
    /// Why the gate cannot tell.
    Undecided(String),
}

/// Proof that every piece and number was considered, and that none failed. Only [`settle`] can make one.
pub struct Passed(());

/// What one piece or number means for the verdict.
enum Contribution {
    /// It was judged, and is fine. A pass needs at least one of these.
    Holds,
    /// It neither helps nor prevents a pass.
    Neutral,
    Fails,
    /// Repeated runs could not tell. The gate then fails if anything else fails, and is otherwise undecided.
    Inconclusive(String),
    /// It makes the verdict undecided, even if something else fails.
    Doubt(String),
}

/// `has_work` says whether any work is left to compare. `idle_rules` describes each rule that should have matched something
/// and did not. `lag` is what the base would gain by being saved again. `reservation` is why the files may
/// show a failure, but cannot show a pass.
pub fn settle(
    policy: &Policy,
    pieces: &[Piece],
    judgements: &[Judgement<'_>],
    has_work: bool,
    idle_rules: &[String],
    lag: Lag,
    reservation: Option<String>,
) -> Verdict {
    let mut holds = false;
    let mut fails = false;
    let mut doubts = Vec::new();
    let mut inconclusive = Vec::from_iter(reservation);
    let of_pieces = pieces.iter().map(|piece| contribution_of_piece(policy, piece));
    let of_rules = idle_rules.iter().cloned().map(Contribution::Doubt);
    let of_base = (policy.needs_current_base && !lag.is_none()).then_some(Contribution::Fails);
    for entry in of_pieces.chain(of_rules).chain(of_base).chain(judgements.iter().map(contribution_of_number)) {
        match entry {
            Contribution::Holds => holds = true,
            Contribution::Neutral => {}
            Contribution::Fails => fails = true,
            Contribution::Inconclusive(why) => inconclusive.push(why),
            Contribution::Doubt(why) => doubts.push(why),
        }
    }
    if !fails {
        doubts.append(&mut inconclusive);
    }
    doubts.dedup();
    // If every input failed in the base, a change that fixes some has no numbers to be compared with.
    let is_only_fixed = !has_work
        && pieces.iter().any(|piece| matches!(piece.fate, Fate::Fixed(_)))
        && pieces.iter().all(|piece| piece.fate.is_newcomer());
    let is_watching = judgements.iter().any(|judgement| judgement.is_watched);
    match (&doubts[..], fails) {
        ([only], _) => Verdict::Undecided(printable(only).into()),
        ([first, rest @ ..], _) => Verdict::Undecided(format!("{} (and {} more)", printable(first), rest.len())),
        ([], true) => Verdict::Failed,
        ([], false) if is_only_fixed && !policy.allows_empty_base => Verdict::Undecided(NO_BASE.into()),
        ([], false) if has_work && holds || is_only_fixed && (holds || is_watching) => Verdict::Passed(Passed(())),
        ([], false) if !has_work && !is_only_fixed => Verdict::Undecided(NO_WORK.into()),
        ([], false) => Verdict::Undecided(NO_DIRECTION.into()),
    }
}

const NO_WORK: &str = "nothing to judge: no input finished on both sides. Mend those that fail, or raise --timeout";
const NO_BASE: &str = "nothing to judge: every input fails in the base, as after a change of the program's flags or \
    of its inputs' format. Save the base again. Or if it is a revision, pass --allow-empty-base to go on without a comparison";
const NO_DIRECTION: &str = "nothing to judge: no statistic on both sides has a direction, apart from noisy and ignored \
    ones. Declare `better = higher` or `better = lower`, or pass --higher, --lower, --exact or --rules";

fn contribution_of_number(judgement: &Judgement<'_>) -> Contribution {
    match &judgement.outcome {
        Outcome::Unjudged => Contribution::Neutral,
        Outcome::Holds | Outcome::Accepted(_) => Contribution::Holds,
        Outcome::Fails(_) => Contribution::Fails,
        Outcome::Inconclusive(why) => Contribution::Inconclusive(why.clone()),
        Outcome::Doubtful(why) => Contribution::Doubt(why.clone()),
    }
}

/// Whether a piece fails the gate by itself.
pub fn is_failure(policy: &Policy, piece: &Piece) -> bool {
    matches!(contribution_of_piece(policy, piece), Contribution::Fails)
}

pub fn doubt_about(policy: &Policy, piece: &Piece) -> Option<String> {
    if let Contribution::Doubt(why) = contribution_of_piece(policy, piece) {
        Some(printable(&why).into())
    } else {
        None
    }
}

fn contribution_of_piece(policy: &Policy, Piece { name, fate }: &Piece) -> Contribution {
    let place = || if name.is_empty() { String::new() } else { format!("in `{name}`, ") };
    match fate {
        // These are judged through their numbers.
        Fate::Compared | Fate::OnlyIn(_) => Contribution::Neutral,
        Fate::NewInput | Fate::Fixed(_) | Fate::GoneInput if policy.accepted.iter().any(|it| it.is_for_input(name)) => {
            Contribution::Neutral
        }
        Fate::NewInput | Fate::Fixed(_) if policy.is_exact => Contribution::Fails,
        Fate::NewInput | Fate::Fixed(_) | Fate::FailsAlike(_) | Fate::IdleTest => Contribution::Neutral,
        Fate::GoneInput => Contribution::Fails,
        Fate::Lost(_) | Fate::Uneven(_) if policy.allows_lost => Contribution::Neutral,
        Fate::Lost(lost) => Contribution::Doubt(format!(
            "{}{}. Let each exit normally, or pass --allow-lost to judge what is left",
            place(),
            losses(*lost)
        )),
        Fate::Uneven(Sides { base, new }) => Contribution::Doubt(format!(
            "{}the sides have different numbers of reports: {base} in the base, {new} in the new. One may be missing, \
             or be there twice. If the work has changed, save the base again. Or pass --by-file to pair them by name, or \
             --allow-lost to compare the sums all the same",
            place()
        )),
        Fate::Unexplained(gap) => Contribution::Doubt(match gap {
            Mismatch::FailsNow(how) => format!(
                "`{name}` fails only on the new side ({how}), so it cannot be judged. If it is meant to fail now, give its \
                 exit code to --ok-exit, or take it out of the inputs"
            ),
            Mismatch::FailsDifferently(Sides { base, new }) => {
                format!("`{name}` fails in another way ({new}) than in the base ({base}), so it cannot be judged")
            }
            Mismatch::NoRecord(side) => format!("`{name}` left no record on the {side}, so it cannot be judged"),
            Mismatch::InputsInside => {
                format!("`{name}` is a run with inputs of its own; read it without --by-file to judge each of those")
            }
        }),
        Fate::Incomplete(shortfall) => Contribution::Doubt(match shortfall {
            Shortfall::DroppedCounts(side) => format!(
                "the {side} is missing counts, as a process had no memory to keep them; raise its memory limit and run it again"
            ),
            Shortfall::DroppedCases(side) => format!(
                "a process of the {side} had more cases than it could keep; make fewer, or judge the totals alone \
                 with --case-tolerance off"
            ),
            Shortfall::UnknownInputs => {
                "the base does not name its inputs, and has another number of processes; save it \
                again, or judge the totals alone with --case-tolerance off"
                    .into()
            }
        }),
    }
}
