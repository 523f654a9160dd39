//! Seeded damage to real reports: none may panic the reader, or make it disagree with a JSON library.

use stats_runtime::__tooling::Decimal;
use stats_runtime::Snapshot;

use super::total::Total;
use super::{flat, scan};

const TEXT: &str = include_str!("../../tests/fixtures/llvm/stats/sroa.txt");
const JSON: &str = include_str!("../../tests/fixtures/llvm/stats/sroa.json");
const ODD_JSON: &str = "{\"time.a<b, c>.wall\": 3.09e-06, \"é.\\u00e9\\\"\": -12, \"g.N\": 18446744073709551615}\n";
const RECORD: &str = r#"{
  "format": "stats-record", "version": 1, "processes": 1, "complete": true,
  "statistics": [
    {"group": "g", "name": "A", "kind": "counter", "value": 5},
    {"group": "g", "name": "B", "kind": "keyed", "value": {"keys": {"}": 1}, "overflow": 0}}
  ]
}
"#;
const TOKENS: [&str; 16] =
    ["{", "}", "[", "]", "\"", "\\", "\n", "\r", " - ", ",", "-", "e99", "é", "\x1b[1m", "\u{feff}", "12:00:00 "];

/// The statistics, and whether they came with a warning. `None` if the file is refused.
fn read(bytes: &[u8], buffer_bytes: usize) -> Option<(Snapshot, bool)> {
    let mut total = Total::default();
    let contents = scan::file(bytes, &mut vec![0; buffer_bytes], &mut total).ok()?;
    Some((total.finish(&[])?.0.snapshot, contents.unclosed.is_some()))
}

fn mutate(random: &mut fastrand::Rng) -> Vec<u8> {
    let samples = [TEXT, JSON, ODD_JSON, RECORD];
    let mut bytes: Vec<u8> = (0..random.usize(1..3)).flat_map(|_| samples[random.usize(..4)].bytes()).collect();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + [0, 1, random.usize(..80)][random.usize(..3)]);
        let replacement = match random.u8(..4) {
            0 => vec![],
            1 => vec![random.u8(..)],
            2 => bytes[start..end].repeat(2),
            _ => TOKENS[random.usize(..TOKENS.len())].into(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

#[test]
fn damaged_files_read_the_same_at_once_and_by_line() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..3000 {
        let bytes = mutate(&mut random);
        let whole = read(&bytes, 4096);
        assert_eq!(whole, read(&bytes, 1), "{}", String::from_utf8_lossy(&bytes));
        accepted += usize::from(whole.is_some());
    }
    assert!((300..2700).contains(&accepted), "the mutations test little: {accepted} were accepted");
}

#[test]
fn flat_objects_read_as_in_serde_json() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut compared = 0;
    for _ in 0..20_000 {
        let Ok(text) = String::from_utf8(mutate(&mut random)) else { continue };
        let Ok(theirs) = serde_json::from_str::<std::collections::BTreeMap<String, f64>>(&text) else { continue };
        let ours = flat::members(&text).ok();
        assert_eq!(ours.is_some(), theirs.values().all(|value| value.abs() < 1e21), "{text}");
        let ours: std::collections::BTreeMap<_, _> = ours.into_iter().flatten().collect();
        for (key, billionths) in ours {
            let (value, expected) = (billionths as f64 / Decimal::ONE as f64, theirs[&*key]);
            assert!((value - expected).abs() <= 1e-9 + expected.abs() * 1e-14, "{key} in {text}");
            compared += 1;
        }
    }
    assert!(compared > 1000, "only {compared} values were compared");
}

#[test]
fn no_cut_gives_a_partial_total_in_silence() {
    for sample in [TEXT, JSON, ODD_JSON, RECORD] {
        let twice = sample.repeat(2);
        let sound = [read(sample.as_bytes(), 4096).unwrap().0, read(twice.as_bytes(), 4096).unwrap().0];
        for length in 0..twice.len() {
            let Some((snapshot, warned)) = read(&twice.as_bytes()[..length], 4096) else { continue };
            let is_between_rows = sample == TEXT && twice[..length].trim_end_matches(' ').ends_with('\n');
            assert!(sound.contains(&snapshot) || warned && is_between_rows, "{}", &twice[..length]);
        }
    }
}
