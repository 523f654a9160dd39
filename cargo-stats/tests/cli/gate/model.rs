//! What a program did, and what the gate should say of it. This shares no code with the gate.

use std::cmp::Ordering;
use std::collections::BTreeMap;

pub const KINDS: [&str; 8] = ["counter", "max", "min", "gauge", "ratio", "histogram", "timer", "keyed"];
pub const KEYED: usize = 7;
pub const KEYS: usize = 3;
/// Each update of a ratio adds this to its whole.
pub const WHOLE: i64 = 100;

/// One run. It has a statistic of each kind.
#[derive(Clone, Debug)]
pub struct Run {
    pub declared: [Declared; 8],
    /// Inputs, or else the outermost cases of one process.
    pub has_inputs: bool,
    pub pieces: BTreeMap<String, Piece>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Declared {
    /// The way that a worse number goes.
    pub worse: Option<Ordering>,
    pub is_noisy: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub updates: Vec<Update>,
    pub failure: Option<&'static str>,
    pub has_no_record: bool,
    pub lost: u64,
}

#[derive(Clone, Debug)]
pub struct Update {
    pub kind: usize,
    pub key: usize,
    pub amount: i64,
    /// The cases inside the piece that it was made in.
    pub path: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    pub tolerance: i64,
    pub ignores_cases: bool,
    pub allows_lost: bool,
    /// A limit on the statistic of the kind `max`.
    pub max: Option<i64>,
}

impl Run {
    pub fn is_judged(&self, kind: usize) -> bool {
        self.declared[kind].worse.is_some() && !self.declared[kind].is_noisy
    }
}

/// The exit code.
pub fn verdict(base: &Run, new: &Run, flags: Flags) -> i32 {
    let (mut compared, mut fails) = (Vec::new(), false);
    let names: std::collections::BTreeSet<_> = base.pieces.keys().chain(new.pieces.keys()).collect();
    for (before, after) in names.into_iter().map(|name| (base.pieces.get(name), new.pieces.get(name))) {
        let [was, is] = [before, after].map(|piece| piece.and_then(|piece| piece.failure));
        let [was_silent, is_silent] = [before, after].map(|piece| piece.is_some_and(|piece| piece.has_no_record));
        let [lost_before, lost_now] = [before, after].map(|piece| piece.map_or(0, |piece| piece.lost));
        if base.has_inputs && after.is_none() {
            fails = true;
        } else if is.is_some() && is != was
            || is.is_none() && (was_silent != is_silent || lost_before != lost_now && !flags.allows_lost)
        {
            return 2;
        } else if !base.has_inputs || before.is_some() && was.is_none() {
            compared.push([before, after]);
        }
    }
    for (kind, name) in KINDS.into_iter().enumerate() {
        fails |= base.is_judged(kind) && base.declared[kind] != new.declared[kind];
        let Some(worse) = new.declared[kind].worse.filter(|_| new.is_judged(kind) && !base.declared[kind].is_noisy)
        else {
            continue;
        };
        // A process has one gauge, which is in none of its cases.
        let sees_cases = !flags.ignores_cases && (base.has_inputs || name != "gauge");
        let alone = compared.chunks(1).filter(|pair| sees_cases && pair[0].iter().all(Option::is_some));
        for (pairs, key) in alone.chain([&compared[..]]).flat_map(|pairs| (0..KEYS).map(move |key| (pairs, key))) {
            let [before, after] = [0, 1].map(|side| number(pairs, side, kind, key));
            fails |= match (before, after) {
                (Some(before), Some(after)) => (after - before) * f64::from(worse as i8) > flags.tolerance as f64,
                (before, _) => before.is_some(),
            };
        }
    }
    let finished = new.pieces.values().filter(|piece| piece.failure.is_none());
    let largest =
        finished.flat_map(|piece| &piece.updates).filter(|it| KINDS[it.kind] == "max").map(|it| it.amount).max();
    match () {
        () if fails || flags.max.is_some_and(|max| largest > Some(max)) => 1,
        () if compared.is_empty() => 2,
        () => 0,
    }
}

/// The judged number of one side of some pairs.
fn number(pairs: &[[Option<&Piece>; 2]], side: usize, kind: usize, key: usize) -> Option<f64> {
    /// An extreme with no data, which is beyond any tolerance.
    const FAR: i64 = 1 << 40;
    let amounts = pairs.iter().flat_map(|pair| {
        let has_key = move |it: &&Update| kind != KEYED || key == it.key;
        pair[side]
            .into_iter()
            .flat_map(|piece| &piece.updates)
            .filter(move |it| it.kind == kind)
            .filter(has_key)
            .map(|it| it.amount)
    });
    Some(match KINDS[kind] {
        "max" | "gauge" => amounts.max().unwrap_or(-FAR) as f64,
        "min" => amounts.min().unwrap_or(FAR) as f64,
        "ratio" => amounts.clone().reduce(|a, b| a + b)? as f64 / (WHOLE * amounts.count() as i64) as f64,
        _ => amounts.sum::<i64>() as f64,
    })
}
