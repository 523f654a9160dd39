//! A library whose dependency on the runtime is optional, and `count_allocations!`.

use super::project::{Project, RUNTIME, json};
use crate::support::Outcome;

#[test]
fn its_consumers_lock_none_of_ours_until_they_ask() {
    let project = Project::for_library();
    let optional = RUNTIME.replace(" }", ", optional = true }");
    project.package("library", "library", &format!("{optional}\n[features]\nstats = ['dep:stats-runtime']"));
    let fold = "#[cfg_attr(feature = \"stats\", stats_runtime::rewrite)] pub fn fold() -> bool { true }";
    project.write("library/src/lib.rs", fold);
    project.package("app", "app", "library = { path = '../library' }");
    project.write("app/src/main.rs", "fn main() { library::fold(); }");
    Outcome::of(&mut project.cargo("run --manifest-path app/Cargo.toml")).exits(0);
    assert_eq!(project.read("app/Cargo.lock").matches("[[package]]").count(), 2);

    project.run("run --manifest-path app/Cargo.toml").exits(2).says("`--features library/stats`");
    assert_eq!(
        json(project.run("run --manifest-path app/Cargo.toml --format=json --features library/stats"))["library.fold"],
        1
    );
    project.run("test --manifest-path library/Cargo.toml").exits(2).says("`--features stats`");
}

#[cfg(unix)]
#[test]
fn bisection_names_a_rewrite_or_the_key_of_a_rule() {
    let project = Project::new(
        r#"
        #[stats_runtime::statistic(group = "t")] static RULES: stats_runtime::Keyed<str>;
        #[stats_runtime::rewrite(group = "t", describe = number)]
        fn halve(number: &mut u32) { if *number % 2 == 0 { *number /= 2; stats_runtime::fired() } }
        let mut numbers = [1, 4, 6, 8];
        numbers.iter_mut().for_each(halve);
        let applied: Vec<_> = ["a", "x, y", "b", "x, y"].iter().map(|rule| RULES.allow_with(rule, || "here")).collect();
        assert!(if std::env::args().len() > 1 { !applied[3] } else { numbers[2] == 6 });
        "#,
    );
    project.run_around_cargo("bisect -- cargo run").exits(0).prints("t.halve\n").prints("description  6\n");
    project
        .run_around_cargo("bisect -- cargo run -- rules")
        .exits(0)
        .prints("t.RULES.x%2C y\n")
        .prints("number       1\n");
    let refused =
        Outcome::of(project.command("run --format=json -- rules").env("RUST_STATS_ALLOW", "t.RULES=none,t.halve=0-1"));
    assert_eq!(json(refused), serde_json::json!({"t.halve": 1}));
}

#[cfg(unix)]
#[test]
#[ignore = "it takes several seconds"]
fn thousands_of_rules_do_not_make_a_setting_too_long() {
    let project = Project::new(
        r#"
        #[stats_runtime::statistic(group = "t")] static RULES: stats_runtime::Keyed<str>;
        let made: Vec<_> = (0..4000).map(|rule| RULES.allow(&format!("rule-with-a-long-name-{rule}"))).collect();
        assert!(!(made[7] && made[3900]));
        "#,
    );
    project.run_around_cargo("bisect -- cargo run").exits(0).prints("name-3900\n");
}

#[test]
fn a_marked_test_runs_under_the_command() {
    let project = Project::new("");
    project.write("tests/marked.rs", "#[stats_runtime::stats_test] fn fails() { panic!(\"it ran\") }");
    Outcome::of(&mut project.cargo("test --test marked")).exits(0).prints("ignored, needs statistics");
    project.run("test --test marked").exits(2).says("it ran");
}

#[cfg(unix)]
#[test]
fn the_path_of_the_program_adds_the_same_bytes_on_both_sides_and_in_any_checkout() {
    let project = Project::new("stats_runtime::count_allocations!(); assert_eq!(std::env::args().count(), 1);");
    project.commit();
    project.run("run --against HEAD --exact").exits(0);

    let bytes_from = |folder: &std::path::Path| {
        let mut command = project.command("run --format=json --manifest-path");
        json(Outcome::of(command.arg(project.path("Cargo.toml")).current_dir(folder)))["alloc.BYTES"].as_u64().unwrap()
    };
    let target = dunce::canonicalize(project.target()).unwrap();
    let saved = bytes_from(&project.path("")) - bytes_from(&target);
    assert_eq!(saved as usize, target.as_os_str().len() - ".".len());
}
