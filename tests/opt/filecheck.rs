//! As much of `FileCheck --match-full-lines` as the samples use, so that `cargo test` needs no LLVM.

/// Checks `output` against the `PREFIX:`, `PREFIX-NEXT:` and `PREFIX-DAG:` comments of a sample.
pub fn check(sample: &str, prefixes: &[&str], output: &str) -> Result<(), String> {
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let lines: Vec<String> = output.lines().map(words).collect();
    let mut unused = prefixes.to_vec();
    // Where the next match may start, and where the current run of DAG lines began.
    let (mut next, mut group) = (0, 0);

    for (directive, pattern) in sample.lines().filter_map(|line| line.split_once("; ")?.1.split_once(':')) {
        let (prefix, kind) = directive.split_once('-').unwrap_or((directive, ""));
        if !prefixes.contains(&prefix) {
            continue;
        }
        unused.retain(|other| *other != prefix);
        let mut candidates = match kind {
            "" => next..lines.len(),
            "NEXT" => next..lines.len().min(next + 1),
            "DAG" => group..lines.len(),
            _ => return Err(format!("{directive} is not supported")),
        };
        let found = candidates.find(|&line| lines[line] == words(pattern));
        next = next.max(found.ok_or_else(|| format!("no match for {directive}:{pattern}"))? + 1);
        if kind != "DAG" {
            group = next;
        }
    }
    unused.first().map_or(Ok(()), |prefix| Err(format!("no {prefix} lines")))
}

#[test]
fn only_the_right_output_passes() {
    let sample = "; A: 2 x\n; A-NEXT: y\n; A-DAG: p\n; A-DAG: q\n; A: end\n; B: absent";
    assert_eq!(check(sample, &["A"], "start\n 2   x\ny\nq\np\nend"), Ok(()));
    for wrong in ["12 x\ny\np\nq\nend", "2 x\n\ny\np\nq\nend", "p\n2 x\ny\nq\nend", "2 x\ny\np\nend\nq", ""] {
        assert!(check(sample, &["A"], wrong).is_err(), "{wrong:?}");
    }
    assert!(check(sample, &["C"], "").is_err());
}
