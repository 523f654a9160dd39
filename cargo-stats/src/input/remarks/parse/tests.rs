//! The shortcut never disagrees with the YAML parser.

use std::iter;

use super::{regular, yaml};
use crate::input::remarks::split::{Records, YamlDocument};

fn llvms(names: &[&str]) -> Vec<YamlDocument> {
    let path = |name| format!("{}/tests/fixtures/llvm/remarks/{name}.opt.yaml", env!("CARGO_MANIFEST_DIR"));
    let bytes: Vec<u8> = names.iter().flat_map(|name| std::fs::read(path(name)).unwrap()).collect();
    let mut records = Records::new(&bytes[..]);
    iter::from_fn(|| records.next().unwrap()).collect()
}

/// Whether the shortcut took the record.
#[track_caller]
fn compare(record: &YamlDocument) -> bool {
    let Some(remark) = regular::remark(record) else { return false };
    assert_eq!(Some(remark), yaml::remark(record).ok(), "\n{}", record.body);
    true
}

#[test]
fn takes_what_clang_writes() {
    for record in llvms(&["coro", "forced", "hot"]) {
        assert!(compare(&record), "\n{}", record.body);
    }
}

#[test]
fn agrees_on_mutated_records() {
    const PIECES: &str = "; ;\n;\t;\r;';'';\";\\;\\n;\\\";:;: ;,;, ;-; -;- ;#; #;{;};[;];&a ;*a;!t ;|;>;?;%;~;.;...;---;\
        _;0;9;+;x;é;\u{a0};\u{85};\x7f;99999999999999999999;DebugLoc;\n  ;\n         ;Args:\n;Hotness: 1\n;\
        \x20 - DebugLoc: x\n;    DebugLoc: { File: a, Line: 1, Column: 2 }\n";
    let pieces: Vec<_> = PIECES.split(';').collect();
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(30_000, |rounds| rounds.parse().unwrap());
    let seeds = llvms(&["coro", "forced", "hot", "keys", "kinds", "multiline", "quoting", "wrap"]);
    let mut random = fastrand::Rng::with_seed(22);
    let mut taken = 0;
    for _ in 0..rounds {
        let seed = &seeds[random.usize(..seeds.len())];
        let mut body = seed.body.clone();
        for _ in 0..random.usize(1..=2) {
            let start = random.usize(..=body.len());
            let removed = [0, 0, 1, random.usize(..40)][random.usize(..4)];
            let range = start..body.len().min(start + removed);
            if body.get(range.clone()).is_some() {
                body.replace_range(range, pieces[random.usize(..pieces.len())]);
            }
        }
        taken += usize::from(compare(&YamlDocument { body, ..*seed }));
    }
    assert!(taken > rounds / 30, "only {taken} were compared");
}
