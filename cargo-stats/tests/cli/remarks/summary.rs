//! Counts, the ranking of reasons, and filters.

use super::{call, csv, llvms, remarks, rows, with_hotness};

/// The lines under a table's title, without bars and alignment.
fn table(page: &str, title: &str) -> Vec<String> {
    let lines = page.lines().skip_while(|line| *line != title).skip(1).take_while(|line| !line.is_empty());
    lines.map(|line| line.split_whitespace().filter(|word| word.is_ascii()).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn counts_by_kind_pass_and_name() {
    let page =
        remarks(llvms("coro"), &[]).exits(0).prints("12 remarks in 1 file: 5 passed, 7 missed, 0 analysis.").stdout;
    assert_eq!(
        table(&page, "By pass"),
        [
            "Pass Passed Missed Analysis Total",
            "coro-annotation-elide 1 4 0 5",
            "coro-elide 1 3 0 4",
            "coro-split 3 0 0 3"
        ]
    );
    assert_eq!(
        table(&page, "By name")[1..5],
        ["coro-annotation-elide", "CoroAnnotationElide 1 4 0 5", "coro-elide", "CoroElide 1 3 0 4"]
    );
}

#[test]
fn flags_tell_reasons_apart_but_names_and_figures_do_not() {
    let page = remarks(llvms("coro"), &[]).exits(0).stdout;
    let miss = "'{callee}' not elided in '{caller}'";
    assert_eq!(
        table(&page, "Reasons for misses")[1..],
        [
            format!("3 coro-elide coro.cpp:25:15 {miss} (frame_size={{frame_size}}, align={{align}})"),
            format!("2 coro-annotation-elide coro.cpp:28:0 {miss} (caller_presplit=false, elide_safe_attr=false)"),
            format!("2 coro-annotation-elide coro.cpp:27:0 {miss} (caller_presplit=true, elide_safe_attr=false)"),
        ]
    );
}

#[test]
fn a_long_ranking_says_that_it_is_cut() {
    let input: String =
        (0..25).map(|index| call("Missed", &format!("why{index}"), 1, 1).replace("Callee", "Reason")).collect();
    let page = remarks(&input, &[]).prints("The commonest 20 of 25 reasons").stdout;
    assert_eq!(table(&page, "Reasons for misses").len(), 21);
    assert_eq!(csv(&input).len(), 25);
    assert_eq!(remarks(&input, &["--format", "html"]).stdout.matches(" costs {Cost}").count(), 25);
}

#[test]
fn every_tag_has_a_kind() {
    remarks(llvms("kinds"), &[]).prints("5 passed, 2 missed, 3 analysis.");
}

#[test]
fn hotness_is_summed_and_picks_the_example() {
    let input =
        [(1, 5), (9, u64::MAX), (4, 7)].map(|(line, hotness)| with_hotness(&call("Missed", "f", line, 1), hotness));
    assert_eq!(csv(input.concat()), ["missed,inline,Call,{Callee} costs {Cost},3,18446744073709551627,src/a.c:9:3"]);
    remarks(input.concat(), &[]).prints("1.84e19");
}

#[test]
fn filters_select_kinds_and_passes() {
    let filtered = |flags: &[&str]| remarks(llvms("coro"), flags).exits(0);
    filtered(&["--kind", "missed"]).prints("7 remarks in 1 file: 7 missed.");
    filtered(&["--pass", "elide$"]).prints("9 remarks in 1 file: 2 passed, 7 missed");
    filtered(&["--kind", "passed,analysis", "--pass", "split"])
        .prints("3 passed, 0 analysis.")
        .prints("Split '{function}'");
    assert_eq!(rows(filtered(&["--pass", "absent", "--format", "csv"])), [""; 0]);
    remarks(llvms("coro"), &["--pass", "("]).exits(2).says("unclosed group");
}

#[test]
fn text_stays_text() {
    let input = call("Missed", "=1+1<script>", 1, 1).replace("Callee", "Reason");
    assert_eq!(csv(&input), ["missed,inline,Call,'=1+1<script> costs {Cost},1,,src/a.c:1:3"]);
    remarks(&input, &["--format", "html"]).prints("=1+1&lt;script&gt; costs");
    assert!(!remarks(&input, &["--format", "markdown"]).prints("=1+1").stdout.contains("1<script>"));
}
