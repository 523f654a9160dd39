use super::*;

fn described(description: &str, format: &str) -> String {
    show(&[counter("N", 1).with("description", description)], &["--format", format]).exits(0).stdout
}

#[test]
fn the_table_aligns_wide_characters_and_escapes_controls() {
    show(&[counter("名前名前名", 1), counter("N", 22)], &[])
        .prints("  N              22  ")
        .prints("  名前名前名      1  ");
    assert!(described("a\u{1b}[2J\n\t\u{202e}", "table").ends_with("a\\u{1b}[2J\\n\\t\\u{202e}\n"));
}

#[test]
fn colour_follows_the_environment() {
    let sandbox = sides(record(&[counter("N", 2).higher()]), record(&[counter("N", 1)]));
    let diff = |variables: &[&str]| {
        let mut command = sandbox.command(&["diff", "base.json", "new.json"]);
        Outcome::of(command.envs(variables.iter().map(|name| (name, "1")))).stdout
    };
    assert!(diff(&["CLICOLOR_FORCE"]).contains("\x1b[31mworse"));
    assert!(!diff(&[]).contains('\x1b'));
    assert!(!diff(&["CLICOLOR_FORCE", "NO_COLOR"]).contains('\x1b'));
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    // More than a pipe holds, so that a write fails however soon it starts.
    let side = |value| record(&(0..2000).map(|at| counter(&format!("N{at}"), value).higher()).collect::<Vec<_>>());
    let sandbox = sides(side(2), side(1));
    let mut command = sandbox.command(&["check", "base.json", "new.json"]);
    let mut child = command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn markdown_keeps_text_as_text() {
    let page = described("<script> a|b *c* [d](e) `f` _g_ h_i \\ @j #1", "markdown");
    let cell = r"&lt;script&gt; a\|b \*c\* \[d\](e) \`f\` \_g\_ h_i \\ \@&#8288;j \#&#8288;1";
    assert_eq!(page.lines().last().unwrap(), format!("| p | N | 1 | {cell} |"));
}

#[test]
fn markdown_fits_a_comment_and_keeps_the_failures() {
    let side = |value| {
        let others = (0..2000).map(|at| counter(&format!("N{at}"), value));
        record(&others.chain([counter("Z", value).higher()]).collect::<Vec<_>>())
    };
    let page = compare(&sides(side(2), side(1)), "check", &["--format", "markdown", "--full"])
        .exits(1)
        .prints("| p.Z |")
        .stdout;
    assert!((60_000..65_536).contains(&page.len()), "{}", page.len());
    let left_out = 2000 - page.matches("| p.N").count();
    assert!(page.contains(&format!("Cut to fit a comment: {left_out} more rows.")));
}

#[test]
fn csv_has_a_row_for_each_number_and_no_formulas() {
    let all = [
        statistic("A", "min", json!(-5)).with("description", "=1+1"),
        statistic("B", "max", json!(null)).with("description", "a, \"b\""),
        counter("C", u64::MAX).with("unit", "bytes"),
        keyed("D", json!({"@x": 0})),
        ratio("E", 1, 2),
    ];
    assert_eq!(
        show(&all, &["--format", "csv"]).stdout,
        "key,group,name,part,kind,unit,noisy,value,description,file,line\n\
         p.A,p,A,,min,count,false,-5,'=1+1,src/p.rs,7\n\
         p.B,p,B,,max,count,false,,\"a, \"\"b\"\"\",src/p.rs,7\n\
         p.C,p,C,,counter,bytes,false,18446744073709551615,About C,src/p.rs,7\n\
         p.D.@x,p,D,'@x,keyed,count,false,0,About D,src/p.rs,7\n\
         p.E.part,p,E,part,ratio,count,false,1,About E,src/p.rs,7\n\
         p.E.whole,p,E,whole,ratio,count,false,2,About E,src/p.rs,7\n"
    );
}
