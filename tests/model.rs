//! Seeded sequences of updates, threads, scopes, cases and resets give the numbers of a plain model.
//!
//! This file has one test, since `reset` reaches the whole process.

mod support;

use std::collections::BTreeMap;
use std::{iter, mem, thread};

use fastrand::Rng;
use stats_runtime::{Format, Key, Scope, Snapshot, reset, set_active, snapshot, statistic, uncounted};
use support::{Record, if_on, when_on};

#[derive(Key)]
enum Sign {
    Negative,
    Other,
}

#[statistic(group = "m")]
mod stats {
    use stats_runtime::{Counter, Gauge, Histogram, Keyed, Max, Min, Ratio, Timer};

    pub static COUNT: Counter;
    pub static MAX: Max;
    pub static MIN: Min;
    pub static LAST: Gauge;
    pub static EVEN: Ratio;
    pub static SIZES: Histogram;
    pub static TIME: Timer;
    pub static SIGNS: Keyed<super::Sign>;
    pub static RESIDUES: Keyed<str>;
}

const RESIDUES: [&str; 3] = ["zero", "o.n.e", "\"two\"\n"];

fn update(value: i64) {
    let _timer = stats::TIME.start();
    stats::COUNT.add(value);
    stats::MAX.update(value);
    stats::MIN.update(value);
    stats::LAST.set(value);
    stats::EVEN.record(value % 2 == 0);
    stats::SIZES.record(value);
    stats::SIGNS.inc(if value < 0 { Sign::Negative } else { Sign::Other });
    stats::RESIDUES.inc(RESIDUES[value.rem_euclid(3) as usize]);
}

/// `values` are those that `update` was given.
#[track_caller]
fn assert_holds(actual: &Snapshot, values: &[i64], seed: u64) {
    let values = || values.iter().map(|&value| i128::from(value));
    let count = |keep: &dyn Fn(&i128) -> bool| Some(values().filter(keep).count() as i128);
    let all = count(&|_| true);
    let expected = [
        ("m.COUNT", Some(values().filter(|value| *value > 0).sum::<i128>().min(u64::MAX.into()))),
        ("m.MAX", values().max()),
        ("m.MIN", values().min()),
        ("m.EVEN.part", count(&|value| value % 2 == 0)),
        ("m.EVEN.whole", all),
        ("m.SIZES.count", all),
        ("m.SIZES.sum", Some(values().sum())),
        ("m.SIZES.min", values().min()),
        ("m.SIZES.max", values().max()),
        ("m.TIME.calls", all),
        ("m.SIGNS.Negative", count(&|value| *value < 0)),
        ("m.SIGNS.Other", count(&|value| *value >= 0)),
    ];
    for (key, number) in expected {
        assert_eq!(actual.get(key), if_on(number).flatten(), "{key}, seed {seed}");
    }
    for (residue, key) in (0..).zip(RESIDUES) {
        let number = count(&|value| value.rem_euclid(3) == residue).filter(|count| *count != 0);
        assert_eq!(actual.get(&format!("m.RESIDUES.{key}")), if_on(number).flatten(), "{key}, seed {seed}");
    }
    for bucket in actual.value(&stats::SIZES).buckets() {
        let inside = count(&|value| (bucket.low.into()..=bucket.high.into()).contains(value));
        assert_eq!(Some(bucket.count.into()), inside, "{bucket:?}, seed {seed}");
    }
    let time = actual.value(&stats::TIME);
    assert_eq!((time.self_ns, all == Some(0) && time.total_ns != 0), (time.total_ns, false), "seed {seed}");
}

struct Node {
    /// `None` once it is dropped.
    scope: Option<Scope>,
    parent: Option<usize>,
    /// Of the innermost case that it is in.
    path: Vec<u8>,
    values: Vec<i64>,
}

struct Model {
    /// The first stands for the totals.
    nodes: Vec<Node>,
    /// The gauge's levels since the last reset.
    levels: Vec<i64>,
    /// The values since the last reset, by the path of each case that has some.
    cases: BTreeMap<Vec<u8>, Vec<i64>>,
    random: Rng,
    seed: u64,
}

impl Model {
    fn new(seed: u64) -> Self {
        stats::LAST.set(0);
        reset();
        let totals = Node { scope: Some(Scope::current()), parent: None, path: Vec::new(), values: Vec::new() };
        Self { nodes: vec![totals], levels: vec![0], cases: BTreeMap::new(), random: Rng::with_seed(seed), seed }
    }

    fn pick(&mut self) -> (usize, Scope) {
        let open = self.nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.scope.clone()?)));
        self.random.choice(open.collect::<Vec<_>>()).unwrap()
    }

    fn count(&mut self, at: usize, value: i64, times: usize) {
        let path = &self.nodes[at].path;
        (1..=path.len())
            .for_each(|depth| self.cases.entry(path[..depth].into()).or_default().extend(iter::repeat_n(value, times)));
        let mut next = Some(at);
        while let Some(at) = next {
            self.nodes[at].values.extend(iter::repeat_n(value, times));
            next = self.nodes[at].parent;
        }
        self.levels.push(value);
    }

    /// The pool's threads outlive every scope and reset, while the others end at once.
    fn step(&mut self, pool: &rayon::ThreadPool) {
        let (at, scope) = self.pick();
        let value = self.random.i64(..) >> self.random.u32(..64);
        let work = || scope.run(|| update(value));
        match self.random.u8(..16) {
            0 | 1 => {
                let name = self.random.bool().then(|| self.random.u8(..3));
                let scope = Some(scope.run(|| name.map_or_else(Scope::new, Scope::named)));
                let path = self.nodes[at].path.iter().copied().chain(name).collect();
                self.nodes.push(Node { scope, parent: Some(at), path, values: Vec::new() });
            }
            2 if at != 0 => self.nodes[at].scope = None,
            3 if at != 0 => assert_holds(&scope.take(), &mem::take(&mut self.nodes[at].values), self.seed),
            4 => {
                scope.run(reset);
                self.nodes[0].values.clear();
                self.cases.clear();
                self.levels.drain(..self.levels.len() - 1);
            }
            5 => {
                scope.run(|| uncounted(|| update(value)));
                self.levels.push(value);
            }
            6 => {
                thread::scope(|threads| (0..2).for_each(|_| drop(threads.spawn(work))));
                self.count(at, value, 2);
            }
            7 | 8 => {
                let threads = pool.broadcast(|_| work()).len();
                self.count(at, value, threads);
            }
            _ => {
                self.pick().1.run(work);
                self.count(at, value, 1);
            }
        }
    }

    fn check(&mut self) {
        let (at, scope) = self.pick();
        assert_holds(&scope.snapshot(), &self.nodes[at].values, self.seed);
        let totals = snapshot();
        assert_holds(&totals, &self.nodes[0].values, self.seed);
        self.check_cases(&totals);
        let gauge = [self.levels.last(), self.levels.iter().max()].map(|level| if_on(i128::from(*level.unwrap())));
        assert_eq!([totals.get("m.LAST"), totals.get("m.LAST.peak")], gauge, "seed {}", self.seed);
    }

    fn check_cases(&self, totals: &Snapshot) {
        let record = Record::parse(&totals.render(Format::Record));
        let actual = record.0["cases"].as_array().into_iter().flatten().filter_map(|case| {
            let path = case["path"].as_array()?.iter().map(|name| name.as_str().unwrap().parse().unwrap()).collect();
            let values = &case["values"];
            Some((path, [values["m.EVEN"]["whole"].as_i64()?, values["m.MAX"].as_i64()?, values["m.MIN"].as_i64()?]))
        });
        let summary =
            |values: &[i64]| [values.len() as i64, *values.iter().max().unwrap(), *values.iter().min().unwrap()];
        let expected = self.cases.iter().map(|(path, values)| (path.clone(), summary(values))).collect();
        assert_eq!(actual.collect::<Vec<(Vec<u8>, _)>>(), when_on::<Vec<_>>(expected), "seed {}", self.seed);
    }

    fn check_merges(&mut self) {
        let picked = [(); 3].map(|()| self.pick());
        let values: Vec<i64> = picked.iter().flat_map(|(at, _)| self.nodes[*at].values.clone()).collect();
        let [a, b, c] = picked.map(|(_, scope)| scope.snapshot());
        assert_holds(&merged(&merged(&a, &b), &c), &values, self.seed);

        // Snapshots that were read back or filtered have different lists of statistics.
        let (b, c) = (round_trip(&b), c.filter(|_| self.random.bool()));
        assert_eq!(merged(&a, &c), merged(&c, &a), "seed {}", self.seed);
        assert_eq!(merged(&a, &b), merged(&b, &a), "seed {}", self.seed);
        let all = merged(&merged(&a, &b), &c);
        assert_eq!(all, merged(&a, &merged(&b, &c)), "seed {}", self.seed);
        assert_eq!(round_trip(&all), all, "seed {}", self.seed);
    }
}

fn merged(first: &Snapshot, second: &Snapshot) -> Snapshot {
    let mut sum = first.clone();
    sum.merge(second);
    sum
}

fn round_trip(stats: &Snapshot) -> Snapshot {
    serde_json::from_str(&stats.render(Format::Record)).unwrap()
}

#[test]
fn any_sequence_matches_the_model_and_merges_in_any_order() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    set_active(true);
    for seed in 0..40 {
        let mut model = Model::new(seed);
        for step in 1..=120 {
            model.step(&pool);
            // Reading only now and then also covers the counts that no reader has gathered yet.
            if model.random.u8(..3) == 0 {
                model.check();
            }
            if step % 30 == 0 {
                model.check_merges();
            }
        }
        model.check();
    }
}
