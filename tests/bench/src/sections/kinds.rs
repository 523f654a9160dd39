//! The other kinds' updates, against `Counter::inc`.

use std::hint::black_box;

use stats_runtime::{Key, statistic};

use crate::Result;
use crate::harness::Entrant;
use crate::harness::operation::{counted, print_race, repeat};

const UPDATES: u64 = 20_000;

#[derive(Clone, Copy, Key)]
pub enum Opcode {
    Add,
    Load,
    Store,
    Call,
}

const OPCODES: [Opcode; 4] = [Opcode::Add, Opcode::Load, Opcode::Store, Opcode::Call];
const NAMES: [&str; 4] = ["add", "load", "store", "call"];

#[statistic(group = "kinds")]
mod stats {
    use stats_runtime::{Counter, Gauge, Keyed, Max, Ratio};

    pub static COUNTER: Counter;
    pub static LARGEST: Max;
    pub static BY_OPCODE: Keyed<super::Opcode>;
    pub static BY_NAME: Keyed<str>;
    pub static HITS: Ratio;
    pub static LEVEL: Gauge;
}
use stats::{BY_NAME, BY_OPCODE, COUNTER, HITS, LARGEST, LEVEL};

/// `Max::update` with `input` of each step, starting from no data.
fn maximum(name: &'static str, input: impl Fn(u64) -> i64 + Copy + Sync + 'static) -> Entrant<'static> {
    let expected = (0..UPDATES).map(input).max();
    Entrant::new(name, move |workers, _| {
        stats_runtime::reset();
        let nanos = workers.time(|| repeat(UPDATES, move |step| LARGEST.update(input(step))));
        assert_eq!(LARGEST.get(), expected, "{name} kept the wrong value");
        Some(nanos? / UPDATES as f64)
    })
}

pub fn run() -> Result {
    // Opaque, so that the inputs are known only at run time.
    let (opcodes, names, hits) = black_box((OPCODES, NAMES, [true, false, true, true]));
    let sizes = black_box([3, 9, 1, 4]);
    let turn = |step: u64| step as usize % 4;
    let by_opcode = || OPCODES.into_iter().map(|opcode| BY_OPCODE.get(opcode)).sum();
    let by_name = || NAMES.into_iter().map(|name| BY_NAME.get(name)).sum();
    let attempts = || {
        let fraction = HITS.get();
        assert_eq!(fraction.part * 4, fraction.whole * 3, "the ratio is wrong");
        fraction.whole
    };
    let entrants = [
        counted("`Counter::inc`", UPDATES, |_| COUNTER.inc(), || COUNTER.get()),
        maximum("`Max::update`, steady", move |step| sizes[turn(step)]),
        maximum("`Max::update`, always rising", |step| step as i64),
        counted("`Keyed<E>::inc`", UPDATES, move |step| BY_OPCODE.inc(opcodes[turn(step)]), by_opcode),
        counted("`Keyed<str>::inc`", UPDATES, move |step| BY_NAME.inc(names[turn(step)]), by_name),
        counted("`Ratio::record`", UPDATES, move |step| HITS.record(hits[turn(step)]), attempts),
        counted("`Gauge::add`, always rising", UPDATES, |_| LEVEL.add(1), || LEVEL.get().unsigned_abs()),
    ];
    print_race("Update", &entrants)
}
