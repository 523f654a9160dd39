//! `--repeat`: numbers that vary, on seeded samples and with real processes.

use serde_json::{Value, json};

use crate::collect::project::Project;
use crate::support::{Outcome, Sandbox};

/// Each input has these runs of `t.TIME`.
fn record(inputs: &[Vec<u64>], is_noisy: bool) -> String {
    let median = |runs: &Vec<u64>| {
        let mut runs = runs.clone();
        runs.sort_unstable();
        runs[(runs.len() - 1) / 2]
    };
    let cases = inputs.iter().enumerate().map(|(index, runs)| {
        let each: Value = runs.iter().map(|run| json!({"t.TIME": run})).collect();
        let input = json!({"processes": 1, "lost": 0});
        json!({"path": [format!("in{index}")], "values": {"t.TIME": median(runs)}, "runs": each, "input": input})
    });
    let statistic = json!({
        "group": "t", "name": "TIME", "kind": "counter", "value": inputs.iter().map(median).sum::<u64>(), "description": "",
        "better": null, "noisy": is_noisy, "unit": "count", "crate": "t", "file": "t.rs", "line": 1,
    });
    let record = json!({
        "format": "stats-record", "version": 1, "processes": inputs.len(), "complete": true, "marks_inputs": true,
        "statistics": [statistic], "cases": cases.collect::<Value>(),
    });
    record.to_string()
}

/// Times with a long tail: most are within 6% of the least, and one in ten is up to twice it.
fn times(seed: u64, runs: usize, least: &[u64]) -> Vec<Vec<u64>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut time =
        |least: u64| least + random.u64(..least * 6 / 100) + u64::from(random.u8(..10) == 0) * random.u64(..least);
    least.iter().map(|least| (0..runs).map(|_| time(*least)).collect()).collect()
}

fn check(base: &[Vec<u64>], new: &[Vec<u64>], is_noisy: bool, flags: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("base.json", record(base, is_noisy));
    sandbox.write("new.json", record(new, is_noisy));
    sandbox.line(&format!("check base.json new.json {flags}"))
}

#[test]
fn chance_seldom_fails_however_many_inputs_there_are() {
    let fails = |seed: &u64| {
        let [base, new] = [*seed, seed + 1000].map(|seed| times(seed, 10, &[1000; 40]));
        check(&base, &new, true, "--lower TIME").code == Some(1)
    };
    assert!((0..60).filter(fails).count() <= 1);
}

#[test]
fn a_sure_loss_fails_in_the_total_or_in_one_input_and_can_be_accepted() {
    let (base, flags) = (times(1, 20, &[1000, 9000, 9000]), "--lower TIME --tolerance 2%");
    let slower = times(2, 20, &[1300, 11_700, 11_700]);
    check(&base, &slower, true, flags).exits(1).prints("Over 20 runs, t.TIME changed by +");
    check(&slower, &base, true, flags).exits(0);
    check(&slower, &base, true, "--higher TIME --tolerance 2%").exits(1);
    check(&base, &slower, true, "--lower TIME --tolerance 40%").exits(0);

    let hidden = times(3, 20, &[1500, 8000, 8000]);
    let advice = check(&base, &hidden, true, &format!("{flags} --full")).exits(1).prints("\nin0 ").stdout;
    let line = advice.lines().find_map(|line| line.strip_prefix("Stats-Accept: ")).unwrap();
    assert!(line.starts_with("t.TIME@in0=") && line.ends_with('%'), "{line}");
    for (accepted, code) in [(line, 0), ("t.TIME@in0=60%", 0), ("t.TIME@in0=20%", 1), ("t.TIME@in1", 1)] {
        check(&base, &hidden, true, &format!("{flags} --accept {accepted}")).exits(code);
    }
    check(&base, &hidden, true, &format!("{flags} --case-tolerance off")).exits(0);
}

#[test]
fn one_odd_run_does_not_let_a_large_loss_pass() {
    let (mut base, mut new) = (vec![vec![1000; 10]; 40], vec![vec![1000; 10]; 40]);
    (base[7][3], new[7]) = (4000, vec![3000; 10]);
    check(&base, &new, true, "--lower TIME")
        .exits(2)
        .says("may be worse in `in7`")
        .says("--repeat 20")
        .prints("Undecided: cannot tell whether 1 statistic got worse.");
}

#[test]
fn odd_runs_neither_hide_a_doubled_total_nor_make_a_fall_of_over_all() {
    let (base, new) = (vec![100, 100, 100, 100, 900, 900], vec![200; 6]);
    let outcome = check(&[base], &[new], true, "--lower TIME --format markdown --accept t.TIME=5%").exits(2);
    let outcome = outcome.says("a tolerance of 100%").prints("a tolerance of 100%");
    assert!(!outcome.stderr.contains("matches nothing"), "{outcome:?}");
    check(&[vec![100, 100, 100, 100, 900]], &[vec![100; 5]], true, "--lower TIME").exits(0).prints("by -100.0% to");
}

#[test]
#[cfg(unix)]
fn a_baseline_leaves_out_a_plain_number_that_varies() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus/a", "");
    sandbox
        .write("tool", r#"echo >> runs; echo "{\"size\": 7, \"time\": $(wc -l < runs)}" > "$RUST_STATS_DIR/n.json""#);
    let line = "exec --each corpus --repeat 2 --lower . --save stats.toml -- sh tool {}";
    sandbox.line(line).exits(0).says("`time` is noisy, so a baseline leaves it out");
    let saved = sandbox.read("stats.toml");
    assert!(saved.contains("\"size\" = 7") && !saved.contains("time"), "{saved}");

    for file in ["exact.toml", "exact.json"] {
        for step in ["--save", "--against"] {
            sandbox.line(&format!("exec --each corpus --repeat 5 --exact {step} {file} -- sh tool {{}}")).exits(0);
        }
    }
    // A number cannot excuse itself by starting to vary.
    sandbox.write("tool", sandbox.read("tool").replace("7,", "$(wc -l < runs),"));
    for (file, code) in [("exact.toml", 2), ("exact.json", 1)] {
        sandbox.line(&format!("exec --each corpus --repeat 5 --exact --against {file} -- sh tool {{}}")).exits(code);
    }
}

#[test]
fn a_pass_says_what_it_could_have_missed() {
    let (base, new) = ([vec![100, 101, 101, 102, 110]], [vec![99, 103, 103, 104, 120]]);
    check(&base, &new, true, "--lower TIME --tolerance 2%").exits(2).says("enough only for a tolerance of 19.9%");
    let outcome = check(&base, &new, true, "--lower TIME --tolerance 19.9%").exits(0);
    outcome.prints("changed by -10.9% to +19.8% (99% confidence). It could be worse by up to 19.8% in all.");
}

#[test]
fn a_loss_that_noise_could_hide_is_undecided() {
    for seed in 0..10 {
        let mut random = fastrand::Rng::with_seed(seed);
        let [base, new] = [20_000, 21_000].map(|least| [(0..12).map(|_| least + random.u64(..4000)).collect()]);
        assert_ne!(check(&base, &new, true, "--lower TIME --tolerance 2%").code, Some(0));
    }
}

#[test]
fn new_runs_that_are_far_slower_than_every_base_run_are_no_pass() {
    let runs = |every: u64| [(1..=40).map(|run| (1000 + run % 7) * if run % every == 0 { 10 } else { 1 }).collect()];
    let gate = |every| check(&runs(99), &runs(every), true, "--lower TIME --tolerance 2%");
    gate(4).exits(2).says("10 of 40 new runs are far worse");
    gate(39).exits(0);
    check(&runs(4), &runs(4), true, "--lower TIME --tolerance 2%").exits(0);
}

#[test]
fn an_undecided_input_is_not_called_the_same_and_does_not_hide_a_failure() {
    let (steady, wild) = (vec![1000; 10], vec![1000, 1000, 1000, 1000, 1000, 1000, 1000, 1500, 1500, 1500]);
    let (base, new) = ([steady.clone(), steady.clone(), steady.clone()], [vec![2000; 10], wild, steady]);
    let outcome = check(&base, &new, true, "--lower TIME --tolerance 2%").exits(1);
    outcome.prints("1 worse, 1 undecided, of 3");
}

#[test]
fn two_records_of_the_same_inputs_are_not_added() {
    let sandbox = Sandbox::new();
    for (name, seed) in [("base.json", 1), ("new/1.json", 2), ("new/2.json", 3)] {
        sandbox.write(name, record(&times(seed, 8, &[1000; 2]), true));
    }
    sandbox.line("check base.json new --lower TIME").exits(2).says("the input `in0` is in both");
}

#[test]
fn too_few_runs_say_how_many_are_needed() {
    let with = |base, new| check(&times(1, base, &[1000; 6]), &times(2, new, &[2000; 6]), true, "--lower TIME");
    with(4, 4).exits(2).says("give --repeat 7 or more");
    with(6, 6).exits(2).says("6 runs cannot tell");
    with(1, 10).exits(2).says("1 run of an input on the base");
    with(7, 7).exits(1);
    with(101, 6).exits(2).says("more than 100 `runs`");
}

#[test]
fn what_should_be_steady_cannot_be_judged_if_it_is_not() {
    let (steady, unsteady) = ([vec![5, 5], vec![7, 7]], [vec![5, 5], vec![7, 8]]);
    check(&steady, &unsteady, false, "--lower TIME").exits(2).says("`t.TIME` differs between runs of `in1`");
    check(&steady, &steady, false, "--lower TIME").exits(0);
    check(&steady, &[vec![5, 5], vec![8, 8]], false, "--lower TIME").exits(1);
}

/// Each run adds its side's letter to the file `runs`, and counts how many came before it.
fn program(letter: char, extra: u64) -> String {
    format!(
        r#"#[stats_runtime::statistic(group = "t", noisy)] static TIME: stats_runtime::Counter;
        #[stats_runtime::statistic(group = "t")] static ORDER: stats_runtime::Counter;
        let before = std::fs::read_to_string(std::env::args().nth(2).unwrap()).unwrap();
        std::fs::write(std::env::args().nth(2).unwrap(), format!("{{before}}{letter}")).unwrap();
        assert!(!before.ends_with("!nn"));
        stats_runtime::case("f", || TIME.add(100 + {extra} + before.len() as u64));
        ORDER.add(before.len());
        HITS.inc();"#
    )
}

#[test]
fn the_sides_take_turns_and_a_record_keeps_each_run_of_what_varies() {
    let project = Project::new(&program('b', 0));
    project.write("corpus/a", "");
    project.commit();
    project.main(&program('n', 50));
    let run = |start: &str, flags: &str| {
        project.write("runs", start);
        let mut command = project.command(&format!("run --each corpus {flags} -- {{}}"));
        Outcome::of(command.arg(project.path("runs")))
    };
    let outcome = run("", "--against HEAD --repeat 5 --lower TIME --save new.json").exits(1);
    outcome.prints("Over 5 runs").says("`t.ORDER` is not declared noisy, but differs between runs of a");
    assert_eq!(project.read("runs"), "bnnbbnnbbn");

    let saved: Value = serde_json::from_str(&project.read("new.json")).unwrap();
    let runs = json!([1, 2, 5, 6, 9].map(|order| json!({"t.ORDER": order, "t.TIME": 150 + order})));
    assert_eq!(saved["cases"][0]["values"], json!({"t.HITS": 1, "t.ORDER": 5, "t.TIME": 155}));
    assert_eq!((&saved["cases"][0]["runs"], &saved["processes"]), (&runs, &json!(1)));
    assert_eq!(saved["cases"][1], json!({"path": ["a", "f"], "values": {"t.TIME": 155}}));
    assert_eq!(project.run("show new.json --format record").exits(0).stdout, project.read("new.json"));
    project.run("check new.json new.json --case ^f$").exits(2).says("runs of whole inputs only");

    run("", "--against HEAD --lower TIME").exits(1).prints("On a second run, a gave 152 for t.TIME, not 151.");
    run("!", "--repeat 4").exits(2).says("1 input failed");
}
