use super::*;
use crate::support::fixture;

fn check(base: &[Value], new: &[Value], rules: impl AsRef<[u8]>, flags: &[&str]) -> Outcome {
    let sandbox = sides(record(base), record(new));
    sandbox.write("rules.toml", rules);
    compare(&sandbox, "check", &[&["--rules", "rules.toml"], flags].concat())
}

fn side([up, wide, down, hits, flaky]: [u64; 5]) -> Vec<Value> {
    let counters = [counter("UP", up), counter("WIDE", wide), counter("DOWN", down), counter("FLAKY", flaky).lower()];
    counters.into_iter().chain([ratio("HITS", hits, 100)]).collect()
}

#[test]
fn version_1_keeps_its_meaning() {
    let rules = std::fs::read_to_string(fixture("rules/version-1.toml")).unwrap();
    let base = side([100, 100, 2000, 50, 0]);
    assert_eq!(check(&base, &side([98, 90, 1000, 10, 9]), &rules, &[]).exits(0).stderr, "");
    for (new, why) in [
        ([97, 90, 1000, 10, 9], "higher is better; tolerance 2 "),
        ([98, 89, 1000, 10, 9], "higher is better; tolerance 10%"),
        ([98, 90, 1001, 10, 9], "rules.toml:13 allows at most 1,000"),
        ([98, 90, 1000, 9, 9], "rules.toml:18 asks for at least 10%"),
    ] {
        check(&base, &side(new), &rules, &["--tolerance", "50"]).exits(1).prints(why).prints("Failed: 1 of 4");
    }
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    let text = "\u{feff}[[rule]]\r\npattern = 'N'\r\nbetter = 'higher'\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        check(&[counter("N", 2)], &[counter("N", 1)], bytes, &[]).exits(1);
    }
}

#[test]
fn flags_come_before_rules_and_rules_before_declarations() {
    let (base, new) = ([counter("N", 1).higher()], [counter("N", 2).higher()]);
    let lower = "[[rule]]\npattern = 'N'\nbetter = 'lower'\n";
    check(&base, &new, lower, &[]).exits(1);
    check(&base, &new, lower, &["--higher", "N"]).exits(0);
    let both = lower.to_owned() + &lower.replace("lower", "higher");
    check(&base, &new, both, &[]).exits(2).says("rules.toml:1").says("rules.toml:4");
}

#[test]
fn a_limit_needs_no_change_and_does_not_judge_jitter() {
    let rules = "[[rule]]\npattern = 'T'\nmax = 5000";
    check(&[timer("T", 1000).lower()], &[timer("T", 2000)], rules, &[]).exits(0);
    let outcome = check(&[timer("T", 6000)], &[timer("T", 6000)], rules, &[]).exits(1).prints("edit its rule");
    assert!(!outcome.stdout.contains("cp "), "{outcome:?}");
    check(&[counter("N", 1)], &[counter("N", 1), counter("T", 5001)], rules, &[]).exits(1);
    check(&[counter("T", 1)], &[counter("N", 1)], rules, &[]).exits(1).prints("no longer declared");
}

#[test]
fn a_rule_with_no_effect_gets_a_warning() {
    let both = [counter("N", 1).higher(), counter("M", 1)];
    let rules = "[[rule]]\npattern = 'typo'\nignore = true\n[[rule]]\npattern = 'M'\ntolerance = 1";
    check(&both, &both, rules, &[])
        .exits(0)
        .says("rules.toml:1 matches no statistic")
        .says("rules.toml:4 matches only");
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let both = [counter("N", 1).higher()];
    let refused = |rules: &str, message| drop(check(&both, &both, rules, &[]).exits(2).says(message));
    refused("", "no rules");
    refused("version = 2\nnovelty = 1", "update cargo-stats");
    refused("[[rules]]", "rules.toml:1: unknown field `rules`");
    refused("[rule]\npattern = 'N'", "[[rule]]");
    refused("[[rule]]\npattern = '('\nmin = 1", "rules.toml:1: `pattern` is not a regular expression");
    for (settings, message) in [
        ("direction = 'higher'", "rules.toml:3: unknown field `direction`, expected one of `pattern`, `better`"),
        ("better = 'up'", "expected `higher` or `lower`"),
        ("tolerance = 5%", "rules.toml:3"),
        ("tolerance = -1", "not negative"),
        ("max = nan", "`max` must be a plain number"),
        ("min = 2\nmax = 1", "`min` is above `max`"),
        ("min = 2\nignore = true", "both ignores and judges"),
        ("", "does nothing"),
    ] {
        refused(&format!("[[rule]]\npattern = 'N'\n{settings}"), message);
    }
}
