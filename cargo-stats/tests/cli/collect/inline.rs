//! The counters of `count!` and `attempt!`, where one name is at several places.

use super::project::Project;

/// Each letter of the input is a transformation. `a`, `b` and `c` share a name, and `!` is a `c` that is wrong.
const PROGRAM: &str = r#"
    use stats_runtime::inline::{attempt, count};
    let mut size = 100;
    for letter in std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap().chars() {
        match letter {
            'a' if attempt!(MERGED, group = "t", better = higher) => size -= 1,
            'b' if attempt!(MERGED, group = "t") => size -= 10,
            'c' | '!' if attempt!(MERGED, group = "t", describe = letter) => assert_eq!(letter, 'c'),
            'd' if attempt!(DROPPED, group = "t") => size -= 2,
            'n' => count!(NEVER, group = "t"),
            _ => {}
        }
    }
    count!(SIZE, size, group = "t", better = lower);
"#;

#[test]
fn worth_unhit_and_cover_see_one_statistic() {
    let project = Project::new(PROGRAM);
    project.write("corpus/first", "aab");
    project.write("corpus/second", "bd");

    let worth = project.run("worth --of t.SIZE --format csv --each corpus -- {}").exits(0).stdout;
    let rows: Vec<_> = worth.lines().skip(1).collect();
    assert_eq!(rows, ["t.MERGED,22,helps,4,2,0,first,12", "t.DROPPED,2,helps,1,1,0,second,2"]);

    // No `c` was met, but the other places of its name were.
    let unhit = project.run("run --unhit --each corpus -- {}").exits(0).prints("NEVER").stdout;
    assert!(!unhit.contains("MERGED"), "{unhit}");

    let cover = project.run("run --cover --format csv --each corpus -- {}").exits(0).stdout;
    assert_eq!(cover, "case,adds\nsecond,3\n");
}

#[cfg(unix)]
#[test]
fn bisection_numbers_all_places_together_and_names_the_guilty_one() {
    let project = Project::new(PROGRAM);
    project.write("input", "abcabcabcd!ab");
    let line = 1 + project.read("src/main.rs").lines().position(|line| line.contains("'!' if")).unwrap();
    let outcome = project.run_around_cargo("bisect -- cargo run -- input").exits(0);
    outcome
        .prints("t.MERGED\n")
        .prints("number       9\n")
        .prints("description  !\n")
        .prints(&format!("main.rs:{line}:"));
}
