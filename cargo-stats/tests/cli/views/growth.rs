use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Declare, counter, record};
use crate::support::{Outcome, Sandbox};

type Shape<'a> = (&'a str, &'a dyn Fn(f64) -> f64);

/// A case for each size. A statistic whose name starts with `noisy` is.
fn growth(sizes: &[f64], shapes: &[Shape<'_>], flags: &[&str]) -> Outcome {
    let shapes = [&[("N", &(|n| n) as &dyn Fn(f64) -> f64)], shapes].concat();
    let cases = sizes.iter().enumerate().map(|(index, n)| {
        let values: BTreeMap<_, _> =
            shapes.iter().map(|(name, shape)| (format!("p.{name}"), shape(*n) as u64)).collect();
        json!({"path": [format!("case{index}")], "values": values})
    });
    let totals: Vec<_> =
        shapes.iter().map(|(name, _)| counter(name, 1).with("noisy", name.starts_with("noisy"))).collect();
    let record = record(&totals).with("cases", cases.collect::<Value>()).to_string();
    Sandbox::new().run_with_input(&[&["growth", "-", "--size", "p.N"], flags].concat(), record)
}

/// The exponent, which is NaN if there is no clear one, and the outliers.
fn fit(sizes: &[f64], shape: &dyn Fn(f64) -> f64) -> (f64, String) {
    let csv = growth(sizes, &[("X", shape)], &["--format", "csv"]).exits(0).stdout;
    let row: Vec<_> = csv.lines().nth(1).unwrap().splitn(6, ',').collect();
    (row[1].parse().unwrap_or(f64::NAN), row[5].into())
}

fn doubling() -> Vec<f64> {
    (4..=13).map(|power| f64::from(1 << power)).collect()
}

#[test]
fn a_series_of_doubling_sizes_gives_the_exponent() {
    let shapes: [(&dyn Fn(f64) -> f64, _); 10] = [
        (&|n| 3.0 * n + 1000.0, 0.99..=1.01),
        (&|n| n * n.log2(), 1.05..=1.24),
        (&|n| n * n, 2.0..=2.0),
        (&|n| n * n + 300.0 * n, 1.7..=2.0),
        (&|n| n * n + 1000.0 * n, 1.6..=2.0),
        (&|n| n.powi(4) + 1e12, 3.9..=4.1),
        (&|n| n.log2(), 0.0..=0.1),
        (&|_| 7.0, 0.0..=0.0),
        (&|n| (n / 512.0).exp2(), f64::INFINITY..=f64::INFINITY),
        (&|n| n.exp2(), f64::INFINITY..=f64::INFINITY),
    ];
    for (index, (shape, expected)) in shapes.into_iter().enumerate() {
        let (exponent, outliers) = fit(&doubling(), shape);
        assert!(expected.contains(&exponent) && outliers.is_empty(), "shape {index}: {exponent} {outliers}");
    }
    let many: Vec<_> = (10..200).map(f64::from).collect();
    assert_eq!(fit(&many, &|n| (n / 8.0).exp2() * (1.1 + (n * n).sin() / 10.0)).0, f64::INFINITY);
    let small: Vec<_> = (2..=24).map(f64::from).collect();
    assert_eq!([fit(&small, &|n| n.exp2()).0, fit(&small, &|n| n.powi(5)).0], [f64::INFINITY, 5.0]);
}

#[test]
fn a_step_is_no_alarm_unless_it_may_be_the_start_of_a_bend() {
    growth(&doubling(), &[("X", &|n| if n < 8192.0 { n } else { 9.0 * n })], &["--max-exponent", "1.3"]).exits(2);
    for (edge, low) in doubling().into_iter().take(9).flat_map(|edge| [(edge, 0.0), (edge, 5.0)]) {
        let step = |n| if n < edge { low } else { 900.0 };
        assert_eq!(fit(&doubling(), &step), (0.0, String::new()), "at {edge}");
        let code = growth(&doubling(), &[("X", &|n| n + step(n) * 100.0)], &["--max-exponent", "1.3"]).code;
        assert!(code == Some(0) || code == Some(2) && edge > 1024.0, "at {edge}: {code:?}");
    }
}

#[test]
fn a_mixed_corpus_gives_the_exponent_and_its_odd_inputs() {
    for seed in 0..10 {
        let random = std::cell::RefCell::new(fastrand::Rng::with_seed(seed));
        let mut sizes: Vec<_> =
            (0..150).map(|_| (4.0 + 9.0 * random.borrow_mut().f64().powi(2)).exp2().round()).collect();
        sizes[7] = 700.5;
        for power in [0.0, 1.0, 2.0] {
            let noise = || (random.borrow_mut().f64() - 0.5).exp2();
            let (exponent, outliers) =
                fit(&sizes, &|n| (200.0 + 3.0 * n.powf(power)) * noise() * if n == 700.5 { 30.0 } else { 1.0 });
            assert!((exponent - power).abs() < 0.25, "seed {seed}: {exponent} for {power}");
            assert!(outliers.starts_with("case7 (") && !outliers.contains(','), "seed {seed}: {outliers}");
        }
    }
}

#[test]
fn a_limit_gates_what_is_steady_or_named_and_nothing_is_guessed() {
    let shapes: [Shape<'_>; 3] = [("LINEAR", &|n| n), ("SQUARE", &|n| n * n), ("noisyCube", &|n| n * n * n)];
    let table = growth(&doubling(), &shapes, &["--max-exponent", "1.5"])
        .exits(1)
        .prints("p.SQUARE grows faster than n^1.5.")
        .stdout;
    assert!(["n^3.0", "n^2.0", "n^1.0"].map(|it| table.find(it).unwrap()).is_sorted(), "{table}");
    growth(&doubling(), &shapes, &["--max-exponent", "2"]).exits(0).prints("Passed: 2 statistics");
    growth(&doubling(), &shapes, &["--max-exponent", "2", "--filter", "Cube"]).exits(1);
    growth(&doubling(), &shapes[2..], &["--max-exponent", "2"]).exits(2).says("every statistic is noisy");
    growth(&doubling(), &shapes, &["--format", "html"]).exits(0).prints(r#"["growth","#);

    let wild = |n: f64| 10_f64.powf((n * n).sin() * 3.0 + 4.0);
    growth(&doubling(), &[("X", &wild)], &["--max-exponent", "1"]).exits(2).prints("no clear curve").says("add inputs");
    for sizes in [&[10.0, 100.0, 1000.0][..], &[100.0, 110.0, 120.0, 130.0, 140.0, 150.0]] {
        growth(sizes, &shapes, &[]).exits(2).says("too few or too alike");
    }
}

#[test]
fn files_are_cases_when_there_are_no_others() {
    let sandbox = Sandbox::new();
    for n in doubling() {
        sandbox.write(
            &format!("out/{n}.stats"),
            json!({"a.NumInsts": n as u64, "a.NumSteps": (n * n) as u64}).to_string(),
        );
    }
    sandbox.run(&["growth", "out", "--size", "a.NumInsts"]).exits(0).prints("a.NumSteps  n^2.0");
    sandbox.run(&["growth", "out", "--size", "a.Insts"]).exits(2).says("no statistic has that key");
}

#[test]
fn a_steep_but_scattered_count_is_ranked_by_its_range_and_a_rare_one_is_flat() {
    let sizes: Vec<_> = (20..140).map(f64::from).collect();
    let shapes: [Shape<'_>; 3] = [
        ("LINEAR", &|n| n),
        ("SEARCH", &|n| n.powi(5) * ((n * n).sin() * 2.0).exp()),
        ("RARE", &|n| f64::from(n < 90.0)),
    ];
    let table = growth(&sizes, &shapes, &["--max-exponent", "2"]).exits(1).stdout;
    let rows: Vec<_> = table.lines().filter(|line| line.starts_with("p.")).collect();
    assert!(rows[0].starts_with("p.SEARCH") && rows[0].contains(" to n^") && rows[2].contains("n^0.0"), "{table}");
}

#[test]
fn the_keys_of_a_keyed_statistic_are_fitted_when_they_are_named() {
    let rules = |n: u64| json!({"keys": {"assoc": n * n, "fold": n}, "overflow": 0});
    let cases = (4..12)
        .map(|power| json!({"path": [power.to_string()], "values": {"p.N": 1 << power, "p.RULES": rules(1 << power)}}));
    let record = record(&[counter("N", 1), super::statistic("RULES", "keyed", rules(1))])
        .with("cases", cases.collect::<Value>());
    let outcome =
        Sandbox::new().run_with_input(&["growth", "-", "--size", "p.N", "--filter", r"RULES\."], record.to_string());
    outcome.exits(0).prints("p.RULES.assoc  n^2.0").prints("p.RULES.fold   n^1.0");
}

#[test]
fn a_fit_claims_no_more_than_its_points_show() {
    let gate = |sizes: &[f64], shape: &dyn Fn(f64) -> f64| growth(sizes, &[("X", shape)], &["--max-exponent", "1.3"]);
    let dented = gate(&[100.0, 200.0, 400.0, 800.0, 1600.0], &|n| if n == 800.0 { 3800.0 } else { n * n / 100.0 });
    assert!(dented.code != Some(0) && !dented.stdout.contains("±0%"), "{dented:?}");
    assert_ne!(gate(&doubling()[..9], &|n| if n <= 1024.0 { n } else { n * n / 2.0 }).code, Some(0));
    let up_to_16: Vec<_> = (1..=16).map(f64::from).collect();
    assert_ne!(gate(&up_to_16, &|n| 1000.0 * n + n.exp2()).code, Some(0));
    assert_ne!(gate(&[10.0, 20.0, 30.0, 40.0, 50.0], &|n| (20.0 * n).max(380.0)).code, Some(1));
}

#[test]
fn cases_that_count_nothing_or_scatter_widely_hide_no_steep_curve() {
    let gate = |sizes: &[f64], shape: &dyn Fn(f64) -> f64| growth(sizes, &[("X", shape)], &["--max-exponent", "1.3"]);
    gate(&[10.0, 20.0, 40.0, 80.0], &|n| if n < 80.0 { n * n } else { 0.0 }).exits(2);
    gate(&doubling(), &|n| if n < 8192.0 { n * n } else { 0.0 }).exits(1);
    let many: Vec<_> = (1..=60).map(|step| f64::from(step * 10)).collect();
    gate(&many, &|n| if n % 20.0 == 0.0 { 0.0 } else { n * n }).exits(1);
    gate(&many, &|n| if n % 20.0 == 0.0 { 0.0 } else { n }).exits(0);
    gate(&[5.0, 10.0, 15.0, 20.0, 25.0, 30.0, 35.0], &f64::exp2).exits(1);
    let sizes = [17.0, 19.0, 74.0, 100.0, 115.0, 148.0, 194.0, 325.0];
    let values = [5256, 3510, 33_905, 91_324, 107_958, 98_299, 1_971_387, 154_326];
    gate(&sizes, &|n| values[sizes.partition_point(|size| *size < n)].into()).exits(2);
}

#[test]
fn a_smooth_bend_is_not_taken_for_noise() {
    let sizes = [8e3, 16e3, 32e3, 64e3, 128e3, 200e3];
    growth(&sizes, &[("X", &|n| 300e3 + 40.0 * n + n * n / 1300.0)], &["--max-exponent", "1.3"]).exits(1);
    growth(&sizes, &[("X", &|n| 3e6 + 40.0 * n)], &["--max-exponent", "1.3"]).exits(0);
}
