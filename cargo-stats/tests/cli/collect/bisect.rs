//! `cargo stats bisect`, on a program whose culprits are planted by its arguments.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::project::{Project, RUNTIME};
use crate::support::{Outcome, seeds};

/// Takes `name=value`. Attempt `i` of function `f` is `f.i`, and the program fails if it makes all of `bad`.
const PROGRAM: &str = r#"
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
#[stats_runtime::statistic(group = "t")]
static FOLD: stats_runtime::Counter;
#[stats_runtime::statistic(group = "t")]
static DCE: stats_runtime::Counter;

fn main() {
    let get = |name: &str| std::env::args().find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.to_owned()));
    let number = |name, default| get(name).map_or(default, |it| it.parse().unwrap());
    let (bad, how) = (get("bad").unwrap_or_default(), get("how").unwrap_or_default());
    let bad: Vec<(usize, usize)> =
        bad.split('+').filter_map(|it| it.split_once('.')).map(|(f, i)| (f.parse().unwrap(), i.parse().unwrap())).collect();
    let (next, made) = (AtomicUsize::new(number("first", 0)), AtomicUsize::new(0));
    let (end, size) = (number("first", 0) + number("functions", 1), number("size", 100));
    let optimize = |function| {
        let (mut at, mut was_made) = (0, false);
        while at < size {
            let is_made = [&FOLD, &DCE][at % 2].allow_with(|| format!("{function}.{at}"));
            if is_made && bad.contains(&(function, at)) && made.fetch_add(1, Relaxed) + 1 == bad.len() {
                match &*how {
                    "abort" => std::process::abort(),
                    "hang" => loop { std::thread::park() },
                    _ => {}
                }
            }
            // It must be made, always or once the one before it has been.
            if get("needs") == Some(format!("{function}.{at}")) && !is_made && (was_made || how == "always") {
                std::process::abort();
            }
            was_made = is_made;
            // A rewrite may make the next needless.
            at += if how == "cascade" && is_made && at % 10 == 0 { 2 } else { 1 };
        }
    };
    let work = || while let Some(function) = Some(next.fetch_add(1, Relaxed)).filter(|it| *it < end) {
        if get("cases").is_some() { optimize(function) } else { stats_runtime::case(format_args!("..f{function}, é=#"), || optimize(function)) }
    };
    std::thread::scope(|threads| {
        (1..number("threads", 1)).for_each(|_| _ = threads.spawn(|| { work(); }));
        if how == "race" { threads.spawn(|| optimize(0)); }
        work();
    });
    std::process::exit((!bad.is_empty() && made.load(Relaxed) >= bad.len()).into());
}"#;

/// `PROGRAM`, built once for all the tests.
static APP: LazyLock<PathBuf> = LazyLock::new(|| build_app(0));

fn build_app(opt_level: u8) -> PathBuf {
    let project = Project::new("");
    project.write("src/main.rs", PROGRAM);
    project.run(&format!("run --config profile.dev.opt-level={opt_level}")).exits(0);
    let app = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("bisect/{opt_level}/app"));
    fs::create_dir_all(app.parent().unwrap()).unwrap();
    fs::rename(project.target().join("stats/debug/app"), &app).unwrap();
    app
}

/// A folder that has `./app`.
fn project() -> Project {
    // The build comes before this test takes a target folder, since it needs one.
    project_with(&APP)
}

fn project_with(app: &Path) -> Project {
    let project = Project::empty();
    symlink(app, project.path("app")).unwrap();
    project
}

/// The fields of each culprit.
fn culprits(outcome: &Outcome) -> Vec<BTreeMap<&str, &str>> {
    let blocks = outcome.stdout.split("\n\n").skip(1);
    blocks.map(|block| block.lines().map(|line| (line[..15].trim(), &line[15..])).collect()).collect()
}

/// The descriptions of the culprits, and the number of runs.
#[track_caller]
fn find(project: &Project, line: &str) -> (String, usize) {
    let outcome = project.run_around_cargo(&format!("bisect {line}")).exits(0);
    let runs = outcome.stdout.split_once("confirmed in ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    let mut found: Vec<_> = culprits(&outcome).iter().map(|it| it["description"]).collect();
    found.sort();
    (found.join("+"), runs)
}

#[test]
fn culprits_in_random_places_are_found_alone_and_in_pairs() {
    let project = project();
    for seed in seeds(12) {
        let mut random = fastrand::Rng::with_seed(seed);
        let functions = [1, 10, 100, 1000][seed as usize % 4];
        let (size, threads) = (10_000 / functions, random.usize(1..5));
        let mut bad: Vec<_> = (0..functions).map(|function| format!("{function}.{}", random.usize(..size))).collect();
        random.shuffle(&mut bad);
        bad.truncate(if seed < 8 { 1 } else { 2 });
        bad.sort();
        let bad = bad.join("+");
        let (found, runs) =
            find(&project, &format!("-- ./app functions={functions} size={size} threads={threads} bad={bad}"));
        assert!(found == bad && (runs <= 44 || seed >= 8), "seed {seed}: {found} for {bad}, in {runs} runs");
    }
}

#[test]
#[ignore = "it takes a minute"]
fn one_in_a_million_is_found_in_sixty_runs() {
    let (found, runs) = find(&project_with(&build_app(1)), "-- ./app functions=1000 size=1000 threads=2 bad=617.401");
    assert!(found == "617.401" && runs <= 60, "{found} in {runs} runs");
}

#[test]
fn the_answer_says_where_and_its_settings_flip_the_result() {
    let project = project();
    let outcome = project.run("bisect -- ./app functions=3 bad=1.7").exits(0);
    let [culprit] = &culprits(&outcome)[..] else { panic!("{outcome:?}") };
    assert_eq!(
        ["key", "case", "number", "place"].map(|it| culprit[it]),
        ["t.DCE", "..f1, é=#", "3", "src/main.rs:19:49"]
    );
    for (side, code) in [("passes with", 0), ("fails with", 1)] {
        let line = format!("{} ./app functions=3 bad=1.7", culprit[side]);
        Outcome::of(Command::new("sh").args(["-c", &line]).current_dir(project.path(""))).exits(code);
    }
}

#[test]
fn any_kind_of_failure_and_of_build_will_do() {
    let project = project();
    let each = "for first in 0 1 2 3; do ./app first=$first bad=2.31 $1 2> /dev/null & jobs=\"$jobs $!\"; done";
    project.write("solver", "./app functions=3 bad=2.31 && exit 10; exit 20");
    project.write("build", &format!("{each}\nfor job in $jobs; do wait $job || failed=1; done; exit $failed"));
    for line in [
        "-- ./app functions=9 threads=3 bad=2.31 how=abort",
        "--timeout 0.5 -- ./app functions=3 bad=2.31 how=hang",
        "-- ./app functions=3 bad=2.31 cases=none",
        "--only DCE -- ./app functions=3 bad=2.31",
        "--ok-exit 10 -- sh solver",
        "-- sh build",
        "-- sh build cases=none",
    ] {
        assert_eq!(find(&project, line).0, "2.31", "{line}");
    }
    assert_eq!(find(&project, "-- ./app functions=3 bad=2.35 how=cascade").0, "2.35");
    let many = project
        .run("bisect -- ./app functions=7 bad=0.1+1.1+2.1+3.1+4.1+5.1")
        .exits(0)
        .prints("along with many others");
    assert_eq!(culprits(&many)[0]["description"], "5.1");
}

#[test]
fn it_keeps_to_the_failure_that_it_began_with() {
    let project = project();
    for needs in ["0.63", "0.31", "0.15", "0.50 how=always"] {
        assert_eq!(find(&project, &format!("-- ./app bad=0.41 needs={needs}")).0, "0.41", "{needs}");
    }
    project.run("bisect -- ./app bad=0.41 needs=0.91 how=always").exits(2).says("fail in another way (signal: 6");
}

#[test]
fn another_fault_does_not_hide_the_one_that_is_sought() {
    let project = project();
    for (other, second) in [("bad=0.3 size=9", "bad=0.41"), ("bad=0.3 size=9", "first=1 bad=1.41")] {
        project.write("both", &format!("export RUST_STATS_CASE=a; ./app {other}; first=$?; export RUST_STATS_CASE=b; ./app how=abort {second} || exit 9; exit $first"));
        assert_eq!(find(&project, "-- sh both").0, second[second.len() - 4..]);
    }
}

#[test]
fn a_process_is_named_by_what_stays_the_same() {
    let project = project();
    project.write("one", "./app bad=0.7 $(mktemp -p .)");
    project.write("many", "cd $(mktemp -d -p .); for first in 0 1 2; do ../app cases=none first=$first bad=1.7 $$ || failed=1; done; exit $failed");
    assert_eq!(find(&project, "-- sh one").0, "0.7");
    assert_eq!(find(&project, "-- sh many").0, "1.7");
}

#[test]
fn the_setting_has_only_the_rules_that_the_failure_needs() {
    let project = project();
    for (bad, rules) in
        [("0.41", "*=none,t.DCE@%2E.f0%2C é%3D%23=20'"), ("0.6+0.41", "=0-20,t.DCE@%2E.f0%2C é%3D%23=20'")]
    {
        let outcome = project.run(&format!("bisect -- ./app bad={bad}")).exits(0);
        assert!(culprits(&outcome)[0]["fails with"].ends_with(rules), "{outcome:?}");
    }
}

#[test]
fn a_wrong_change_is_named_before_the_sound_one_that_shows_it() {
    let project = Project::new(
        r#"#[stats_runtime::statistic(group = "t")] static RULES: stats_runtime::Keyed<str>;
        let [wrong, one, other] = ["wrong", "one", "other"].map(|rule| RULES.allow(rule));
        HITS.inc();
        assert!(!(wrong && (one || other && std::env::args().len() > 1)));"#,
    );
    project.run("run").exits(2);
    fs::copy(project.target().join("stats/debug/app"), project.path("app")).unwrap();
    let either = project.run("bisect -- ./app either").exits(0);
    assert_eq!(culprits(&either)[0]["key"], "t.RULES.wrong");
    let both = project.run("bisect -- ./app").exits(0);
    assert_eq!(["key", "needs too"].map(|it| culprits(&both)[0][it]), ["t.RULES.one", "t.RULES.wrong"]);
}

#[test]
fn what_it_cannot_do_is_said() {
    let project = project();
    project.write("always", "./app; echo cannot link; exit 1");
    project.write("flaky", "./app bad=0.9 && exit; echo >> runs; exit $(($(wc -l < runs) % 3))");
    project.write("cached", "test -e made || { touch made; ./app; }; exit 1");
    for (line, why) in [
        ("-- ./app", "passes with every transformation allowed"),
        ("-- sh always", "it fails for another reason, or that exit code needs --ok-exit\n  | cannot link"),
        ("-- sh flaky", "is flaky"),
        ("-- sh cached", "seems to keep its results"),
        ("-- false", "never called `allow`"),
        ("--only Z -- ./app bad=0.1", "matches none of: t.DCE, t.FOLD"),
        ("--only FOLD -- ./app bad=0.1", "none of those transformations"),
        ("-- ./app bad=0.1 how=race cases=none", "several threads outside any case"),
    ] {
        assert_eq!(project.run(&format!("bisect {line}")).exits(2).says(why).stdout, "");
    }
    project.write("interrupt", "echo >> tries; test $(wc -l < tries) = 5 && kill -INT $PPID; ./app bad=0.9");
    let outcome = project.run("bisect -- sh interrupt");
    assert_eq!(outcome.says("interrupted after 4 runs; so far, it fails with RUST_STATS_ALLOW=").code, None);
}

#[test]
fn a_snapshot_test_is_refused_and_the_test_that_is_advised_finds_the_fault() {
    let project = Project::new(
        r#"
        // The rewrite should drop the zeros of a sum, but it also drops a one.
        let terms: Vec<_> = [0, 1, 0, 2].into_iter().filter(|term| !(*term < 2 && HITS.allow_with(|| *term))).collect();
        if std::env::args().len() > 1 { assert_eq!(terms, [1, 2]) } else { assert_eq!(terms.iter().sum::<u32>(), 3) }"#,
    );
    for only in ["", "--only HITS"] {
        let refusal = project.run_around_cargo(&format!("bisect {only} -- cargo run -- snapshot")).exits(2);
        refusal
            .says("A snapshot test does that")
            .says("whenever any transformation is refused")
            .says("test of behaviour");
    }
    assert_eq!(find(&project, "-- cargo run").0, "1");
}

#[test]
fn a_miscompile_in_the_optimizer_is_traced_to_its_function_and_instruction() {
    let project = Project::for_library();
    project.package("", "opt", &format!("{RUNTIME}\nrayon = '1'"));
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/opt");
    for file in walkdir::WalkDir::new(&example).into_iter().flatten().filter(|it| it.path().is_file()) {
        let text = fs::read_to_string(file.path()).unwrap().replace("Op::Release | Op::Call { .. } |", "Op::Release |");
        project.write(&format!("src/{}", file.path().strip_prefix(&example).unwrap().display()), &text);
    }
    let line = "bisect -- cargo run -q -- --run --passes=sroa,objc-arc src/samples/sroa.ir src/samples/objc-arc.ir";
    let outcome = project.run_around_cargo(line).exits(0);
    let found = ["key", "case", "description"].map(|field| culprits(&outcome)[0][field]);
    assert_eq!(found, ["objc-arc.NUM_PAIRS_ELIMINATED", "src/samples/objc-arc.ir > main", "release %object"]);
}
