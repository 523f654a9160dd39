//! Seeded damage to real reports: none may panic the reader, or give a partial total in silence.

use super::json::Setting;
use super::options::ReadOptions;
use super::scan;
use super::total::Total;
use super::window::LineBuffer;
use crate::dataset::Dataset;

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
fn read(bytes: &[u8], step: usize) -> Option<(Dataset, bool)> {
    let mut total = Total::default();
    let setting = Setting { place: Default::default(), dialect: None, plain: None };
    let contents =
        scan::file(LineBuffer::new(String::from_utf8_lossy(bytes).as_bytes(), step), setting, &mut total).ok()?;
    Some((Some(total.finish(&ReadOptions::default()).0).filter(Dataset::has_data)?, contents.unread.is_some()))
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
fn no_cut_gives_a_partial_total_in_silence() {
    for sample in [TEXT, JSON, ODD_JSON, RECORD] {
        let twice = sample.repeat(2);
        let sound = [read(sample.as_bytes(), 4096).unwrap().0, read(twice.as_bytes(), 4096).unwrap().0];
        for length in 0..twice.len() {
            let Some((dataset, warned)) = read(&twice.as_bytes()[..length], 4096) else { continue };
            let is_between_rows = sample == TEXT && twice[..length].trim_end_matches(' ').ends_with('\n');
            assert!(sound.contains(&dataset) || warned && is_between_rows, "{}", &twice[..length]);
        }
    }
}
