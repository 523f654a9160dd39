//! `cargo stats worth` and `show --cover`.

use super::project::Project;
use crate::support::Sandbox;

/// Each word of an input is a rule, which saves the size that `gain` gives it. Each run adds a line to `runs`.
const PROGRAM: &str = r#"
    use stats_runtime::{Counter, Keyed, statistic};
    #[statistic(group = "t", better = lower)] static SIZE: Counter;
    #[statistic(group = "t")] static RULES: Keyed<str>;
    #[statistic(group = "t")] static RUN: Counter;
    let mut runs = std::fs::File::options().append(true).create(true).open("runs").unwrap();
    std::io::Write::write_all(&mut runs, b"\n").unwrap();
    let mut size = 100;
    for word in std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap().split_whitespace() {
        match (word, RULES.allow(word)) {
            ("big", true) => size -= 10,
            ("small", true) => size -= 1,
            ("harm", true) => size += 3,
            ("legal", false) => std::process::exit(3),
            ("ends", false) => loop { std::thread::park() },
            ("stop", false) => _ = std::process::Command::new("sh").args(["-c", "kill $(ps -o ppid= $PPID); sleep 9"]).status(),
            _ => {}
        }
    }
    SIZE.add(size);
    HITS.inc();
    RUN.add(std::process::id());
"#;

fn project(inputs: &[(&str, &str)]) -> Project {
    let project = Project::new(PROGRAM);
    inputs.iter().for_each(|(name, text)| project.write(&format!("corpus/{name}"), text));
    project
}

#[test]
fn rewrites_are_ranked_and_marked_in_few_runs() {
    let project = project(&[("a", "big small idle"), ("b", "big big harm"), ("c", "legal"), ("d", "ends"), ("e", "")]);
    let csv = project
        .run("worth --of t.SIZE --timeout 2 --format csv --each corpus -- {}")
        .exits(0)
        .says("cannot be refused: t.HITS, t.RUN.")
        .stdout;
    let rows = [
        "t.RULES.ends,,needed,1,1,1,,",
        "t.RULES.legal,,needed,1,1,1,,",
        "t.RULES.big,30,helps,3,2,0,b,20",
        "t.RULES.small,1,helps,1,1,0,a,1",
        "t.RULES.idle,0,nothing,1,1,0,,",
        "t.RULES.harm,-3,harms,1,1,0,,",
    ];
    assert_eq!(csv.lines().skip(1).collect::<Vec<_>>(), rows);
    assert_eq!(project.read("runs").len(), 2 * 5 + 7);

    let page =
        project.run("worth --of t.SIZE --only harm|legal --ok-exit 0 --format html --each corpus -- {}").exits(0);
    page.prints("Do not sum").prints("does harm").prints("c fails (exit status: 3)").prints("class=\"bar");
    project.run("worth --of t.RUN --each corpus -- {}").exits(2).says("differs between two identical runs");
    project.run("worth --of t.SIZES --each corpus -- {}").exits(2).says("no statistic has that key");
    project.run("worth --of t.SIZE --only HITS --each corpus -- {}").exits(2).says("no rewrite fired");
}

#[test]
fn rules_that_do_not_fit_are_refused_and_a_key_that_is_never_counted_is_named() {
    let many: String = (0..65_540).map(|rule| format!("k{rule} ")).collect();
    let project = project(&[("a", "big"), ("b", &many)]);
    project
        .run("worth --of t.SIZE --each corpus -- {}")
        .exits(2)
        .says("in b, the keyed statistic `t.RULES` had more keys than fit");
    project.run("worth --of t.RULES.bug --each corpus/a -- {}").exits(0).says("is the key misspelled?");
}

#[cfg(target_os = "linux")]
#[test]
fn an_interruption_keeps_what_was_found() {
    let outcome = project(&[("a", "big stop")]).run("worth --of t.SIZE --parallel 1 --format csv --each corpus -- {}");
    outcome.exits(2).prints("t.RULES.big,10,helps").prints("t.RULES.stop,,unfinished");
}

#[test]
fn a_cover_can_be_run_again() {
    let project = project(&[("a/x", "big small"), ("b/x", "big"), ("=c", "harm small idle"), ("d", "idle")]);
    project.write("cover.csv", &project.run("run --cover --format csv --each corpus -- {}").exits(0).stdout);
    assert_eq!(project.read("cover.csv"), "case,adds\n'=c,6\na/x,1\n");
    project.run("run --each corpus --pick cover.csv --cases -- {}").exits(0).prints("with 2 cases").prints("a/x");
    project.write("corpus/'=c", "other");
    project.run("run --each corpus --pick cover.csv --cases -- {}").exits(0).prints("with 3 cases");
    project.write("cover.csv", "case\nmissing\n");
    project.run("run --each corpus --pick cover.csv -- {}").exits(2).says("`missing` is not among the inputs");
}

#[test]
fn a_cover_fires_everything_and_has_no_needless_input() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let masks: Vec<u16> = (0..20).map(|_| random.u16(..) & random.u16(..) & random.u16(..)).collect();
        let row = |name: &str, cell: &dyn Fn(u16) -> String| {
            (0..16).fold(name.to_owned(), |row, bit| format!("{row},{}", cell(bit))) + "\n"
        };
        let rows =
            masks.iter().enumerate().map(|(at, mask)| row(&at.to_string(), &|bit| (mask >> bit & 1).to_string()));
        let table = row("input", &|bit| format!("n{bit}")) + &rows.collect::<String>();
        let cover = Sandbox::new().run_with_input(&["show", "-", "--cover", "--format=csv"], table).exits(0).stdout;
        let chosen: Vec<_> =
            cover.lines().skip(1).map(|row| masks[row.split(',').next().unwrap().parse::<usize>().unwrap()]).collect();
        let union = |masks: &[u16], except| {
            masks.iter().enumerate().filter(|(at, _)| Some(*at) != except).fold(0, |all, (_, it)| all | it)
        };
        assert_eq!(union(&chosen, None), union(&masks, None));
        assert!((0..chosen.len()).all(|at| union(&chosen, Some(at)) != union(&masks, None)), "seed {seed}");
    }
}

#[test]
fn the_worth_of_a_maximum_is_the_change_in_the_largest() {
    let project = Project::new(
        r#"#[stats_runtime::statistic(group = "t")] static RULES: stats_runtime::Keyed<str>;
        let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
        let (rule, depth) = text.split_once(' ').unwrap();
        match (rule, RULES.allow(rule)) {
            ("avoids", true) => {}
            (_, is_allowed) => DEPTH.update(depth.parse::<i64>().unwrap() + if is_allowed { 0 } else { 10 }),
        }"#,
    );
    for (name, text) in [("a", "small 5"), ("b", "small 5"), ("c", "small 5"), ("d", "large 100")] {
        project.write(&format!("corpus/{name}"), text);
    }
    let csv = project.run("worth --of t.DEPTH --format csv --each corpus -- {}").exits(0).stdout;
    assert_eq!(
        csv.lines().skip(1).collect::<Vec<_>>(),
        ["t.RULES.large,10,helps,1,1,0,d,10", "t.RULES.small,0,nothing,3,3,0,a,10"]
    );
    project.run("worth --of t.DEPTH --each corpus -- {}").exits(0).prints("The largest t.DEPTH is 100 over 4 inputs");
    // With this rewrite, the input has no depth at all.
    project.write("corpus/e", "avoids 490");
    project.run("worth --of t.DEPTH --format csv --each corpus -- {}").exits(0).prints("t.RULES.avoids,400,helps");
}

#[test]
#[ignore = "it takes several seconds"]
fn every_command_sees_each_of_many_keys_and_exits_2_past_the_limit() {
    // An input has how many rules there are, and the rule that gives ten of its firings to the last.
    let project = Project::new(
        r#"#[stats_runtime::statistic(group = "t", better = higher)] static RULES: stats_runtime::Keyed<str>;
        let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
        let [rules, loser] = [0, 1].map(|at| text.split(' ').nth(at).unwrap().parse::<u32>().unwrap());
        for rule in 1..=rules {
            HITS.add(u8::from(RULES.allow(&format!("r{rule}"))));
            RULES.add(&format!("r{rule}"), if rule == loser { 0 } else { 10 });
        }
        RULES.add(&format!("r{rules}"), if loser > 0 { 10 } else { 0 });
        RULES.add("idle", 0);"#,
    );
    let run = |line: &str| project.run(&format!("{line} --each corpus -- {{}}"));
    project.write("corpus/a", "5000 0");
    project.write("corpus/b", "2000 0");
    run("run --save stats.toml").exits(0);
    run("run --unhit").exits(0).prints("RULES.idle");
    run("run --cover --filter RULES").exits(0).prints("5,000");
    run("worth --of t.HITS --only r4000$ --format csv").exits(0).prints("t.RULES.r4000,-1,helps");

    project.write("corpus/a", "5000 4000");
    run("run --against stats.toml").exits(1).prints("t.RULES.r4000 11 -> 1");
    project.write("rules.toml", "[[rule]]\npattern = 'r4000$'\nignore = true");
    run("run --against stats.toml --rules rules.toml").exits(0);

    // Only `idle` does not fit.
    project.write("corpus/a", "65536 0");
    run("run --unhit").exits(2).says("more keys than fit");
    project.write("corpus/a", "65537 0");
    for line in [
        "run --against stats.toml",
        "run --save stats.toml",
        "run --unhit",
        "run --cover",
        "worth --of t.HITS --only r1$",
    ] {
        run(line).exits(2).says("more keys than fit");
    }
}
