//! `Stats-Accept:` and `--accept`.

use crate::collect::project::Project;
use crate::support::{Outcome, Sandbox};

/// Each side has a row for each input.
fn check(base: &str, new: &str, flags: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("base.csv", format!("input,m.BYTES\n{base}\n"));
    sandbox.write("new.csv", format!("input,m.BYTES\n{new}\n"));
    sandbox.write("limit.toml", "[[rule]]\npattern = 'BYTES'\nmax = 200");
    sandbox.line(&format!("check base.csv new.csv --lower BYTES --full {flags}"))
}

#[test]
fn an_amount_is_the_most_that_a_case_may_move() {
    let gate = |flags| check("a,100\nb,100", "a,105\nb,50", flags);
    gate("").exits(1).prints("\nStats-Accept: m.BYTES@a=5\n");
    for line in ["m.BYTES@a=5", "m.BYTES@a=5%", "m.BYTES@a", "m.BYTES=5", "m.BYTES", "'Stats-Accept: m.BYTES @ a = 5'"]
    {
        check("a,100\nb,100", "a,105\nb,50", &format!("--accept {line}"))
            .exits(0)
            .prints("at a cost: m.BYTES got worse");
    }
    gate("--accept m.BYTES@a=4").exits(1).prints("\nStats-Accept: m.BYTES@a=1\n");
    gate("--accept m.BYTES@a=4 --tolerance 2").exits(1);
    gate("--accept m.BYTES@a=2 --accept m.BYTES@a=3").exits(0);
    gate("--accept m.BYTES@b=5").exits(1).says("`Stats-Accept: m.BYTES@b=5` matches nothing");
    gate("--accept BYTES").exits(1).says("matches nothing");
    gate("--accept '*'").exits(1).says("`*` is for an input that is gone");
}

#[test]
fn a_case_covers_only_as_much_of_the_total_as_it_moved() {
    let flags = "--case-tolerance off --accept m.BYTES@a=50";
    check("a,100\nb,100", "a,105\nb,100", flags).exits(0);
    check("a,100\nb,100", "a,105\nb,101", flags).exits(1).prints("Stats-Accept: m.BYTES@b=1\n");
}

#[test]
fn nothing_lifts_a_limit() {
    let outcome = check("a,100", "a,300", "--rules limit.toml --accept m.BYTES").exits(1).prints("edit its rule");
    assert!(!outcome.stdout.contains("To accept the change"));
}

#[test]
fn a_malformed_line_is_quoted() {
    for line in ["m.BYTES=five", "m.BYTES=-5", "=5", "m.BYTES@=5", "*=5", "a.B,a.C"] {
        check("a,1", "a,1", &format!("--accept '{line}'")).exits(2).says(line);
    }
}

#[test]
fn names_are_escaped_and_stay_text() {
    let (base, new) = ("\"a,b=c@d%`<i>\",1", "\"a,b=c@d%`<i>\",2");
    let line = "Stats-Accept: m.BYTES@a%2Cb%3Dc%40d%25`<i>=1";
    check(base, new, "--format markdown").exits(1).prints(&format!("\n\n    {line}\n"));
    check(base, new, "--format html").exits(1).prints("%25`&lt;i&gt;=1\n</pre>");
    check(base, new, &format!("--accept '{line}'")).exits(0);
}

#[test]
fn a_printed_line_has_no_space_to_wrap_at() {
    let (base, new) = ("my big\u{a0}file,1", "my big\u{a0}file,2");
    let line = "Stats-Accept: m.BYTES@my%20big%C2%A0file=1";
    check(base, new, "").exits(1).prints(&format!("\n{line}\n"));
    check(base, new, &format!("--accept '{line}'")).exits(0);
    check("my file,1", "my file,2", "--accept 'm.BYTES@my file=1'").exits(0);
}

#[test]
fn a_trailer_is_read_as_git_reads_it_in_any_paragraph() {
    let sandbox = Sandbox::new();
    sandbox.write("base.csv", "input,m.BYTES\nmy file,100\n");
    sandbox.write("new.csv", "input,m.BYTES\nmy file,110\n");
    for (body, code) in [
        ("Stats-Accept: m.BYTES\n  =1", 1),
        ("Stats-Accept: m.BYTES\n\t=10", 0),
        ("Stats-Accept: m.BYTES\r\n =1\r\n", 1),
        ("Stats-Accept: m.BYTES\n# A comment\n =1", 1),
        ("Stats-Accept: m.BYTES\n=1", 1),
        ("Stats-Accept: m.BYTES\n @other", 1),
        ("Stats-Accept: m.BYTES@my\n file=10", 0),
        ("Stats-Accept:\n m.BYTES=10", 0),
        ("Stats-Accept : m.BYTES=10", 0),
        ("STATS-ACCEPT\t:m.BYTES=10\nSigned-off-by: A <a@example.com>", 0),
        ("Stats-Accept: m.BYTES=1\n 0", 2),
        ("Stats-Accept: m.BYTES=5\n Stats-Accept: m.BYTES=5", 2),
        ("Note: do not write\n Stats-Accept: m.BYTES", 1),
        ("Stats-Accept lines are for losses.", 1),
        // As squashes leave them.
        ("Stats-Accept: m.BYTES=10\nProse follows.\n\n---\n\nAnd more.", 0),
        ("    Stats-Accept: m.BYTES=5\n    Stats-Accept : m.BYTES=5\n\n    Next", 0),
        ("    Stats-Accept: m.BYTES\n      =1\n\n    Next", 1),
        ("* Stats-Accept: m.BYTES=5\n  Stats-Accept: m.BYTES=5\n* Next", 0),
        ("Losses:\n  - Stats-Accept: m.BYTES=10", 0),
        ("- Stats-Accept: m.BYTES\n  =1", 1),
    ] {
        sandbox.write("message", format!("Subject\n\n{body}\n"));
        let outcome = sandbox.line("check base.csv new.csv --lower BYTES --accept-from message");
        assert_eq!(outcome.code, Some(code), "{body:?}: {outcome:?}");
    }
}

#[test]
fn hundreds_of_inputs_take_a_few_lines_and_dropping_them_is_said() {
    let rows = |count, value| (0..count).map(|index| format!("i{index},{value}\n")).collect::<String>();
    let outcome = check(&rows(600, 10), &rows(300, 12), "").exits(1).prints("and drop 300 inputs that are gone");
    assert!(outcome.stdout.ends_with(":\nStats-Accept: m.BYTES=600\nStats-Accept: *\n"), "{}", outcome.stdout);
    check(&rows(600, 10), &rows(300, 12), "--accept m.BYTES=600 --accept '*'")
        .exits(0)
        .prints("300 inputs were removed");
    // With no input left, no line would help.
    assert!(!check("a,1", "b,2", "").exits(1).says("--by-file=").stdout.contains("To accept"));
}

fn commit(project: &Project, hits: u32, message: &str) {
    project.main(&format!("HITS.add({hits});"));
    project.write(".git/message", message);
    project.git("commit --all --allow-empty --file=.git/message");
}

#[test]
fn commits_carry_lines_through_a_merge_a_shallow_clone_and_a_squash() {
    let project = Project::new("HITS.add(20);");
    project.commit();
    commit(&project, 19, "Old\n\nStats-Accept: t.HITS");
    project.git("branch --move main");
    project.git("switch --create work");
    commit(&project, 17, "First\n\nStats-Accept: t.HITS=2");
    commit(&project, 16, "Second");
    project.run("run --against main").exits(1).prints("to a commit's message:\nStats-Accept: t.HITS=1\n");
    commit(&project, 16, "Third\n\nstats-accept: t.HITS=1\r\n");
    project
        .run("run --against main")
        .exits(0)
        .prints("at a cost")
        .prints("accepted by Stats-Accept: t.HITS=2 and t.HITS=1");
    project.run("log main..work").exits(0).prints("worse, and accepted").prints("fails:");

    project.git("switch --create squashed main");
    project.git("merge --squash work");
    project.git("commit --no-edit");
    project.run("run --against HEAD^").exits(0);

    project.git("switch --create merged main");
    project.git("merge --no-ff --no-commit work");
    project.run("run --against HEAD").exits(0);
    project.git("commit --no-edit");
    let cut = project.git("rev-parse HEAD^1 HEAD^2");
    project.write(".git/shallow", &cut);
    project.run("run --against HEAD^").exits(1).prints("branch's last commit").prints("Stats-Accept: t.HITS=2\n");

    commit(&project, 17, "Typo\n\nStats-Accept: t.HITS=two");
    project.run("run --against HEAD^").exits(2).says("`Stats-Accept: t.HITS=two` is malformed");
}

#[test]
fn a_hook_reads_the_message_or_says_that_it_cannot() {
    let project = Project::new("HITS.add(2);");
    project.commit();
    project.main("HITS.add(1);");
    let hook = |line| Outcome::of(project.command(line).env("GIT_INDEX_FILE", ".git/index"));
    hook("run --against HEAD").exits(1).prints("commit with --no-verify");
    let scissors = "# ------------------------ >8 ------------------------";
    project.write(".git/message", &format!("Trade\n# Stats-Accept: t.HITS\n{scissors}\n Stats-Accept: t.HITS\n"));
    hook("run --against HEAD --accept-from .git/message").exits(1);
    project.write(".git/message", "Trade\n\nStats-Accept: t.HITS=1\n");
    hook("run --against HEAD --accept-from .git/message").exits(0);
}
