//! The gate's summary fits one screen, and says what it leaves out.

use crate::support::Sandbox;

/// Every number of every input gets worse, and a tenth of the inputs are gone.
fn broad_loss(inputs: usize, statistics: usize, name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let head: String = (0..statistics).map(|at| format!(",{name}{at}")).collect();
    for (file, inputs, more) in [("base.csv", inputs, 0), ("new.csv", inputs - inputs / 10, 1)] {
        let row = |at: usize| format!("\n{name}{at}{}", format!(",{}", 100 + more * (at + 1)).repeat(statistics));
        sandbox.write(file, format!("input{head}{}", (0..inputs).map(row).collect::<String>()));
    }
    sandbox
}

#[test]
fn it_has_at_most_60_lines_and_fits_a_comment() {
    let hostile = "@x<|*_".repeat(400);
    for (inputs, statistics, name) in [(2, 1, "n"), (2000, 3, "n"), (20, 200, "n"), (30, 30, &*hostile)] {
        let sandbox = broad_loss(inputs, statistics, name);
        for format in ["table", "markdown"] {
            let text = sandbox.line(&format!("check base.csv new.csv --lower . --format {format}")).exits(1).stdout;
            assert!(text.lines().count() <= 60 && text.len() <= 60_000 && text.contains("To accept"), "{text}");
            assert_eq!(text.contains("Left out: "), inputs > 2, "{text}");
            assert!(format == "table" || !text.contains("<|"), "{text}");
        }
    }
}

#[test]
fn it_lists_the_worst_first_and_the_flag_shows_the_rest() {
    let sandbox = broad_loss(100, 12, "n");
    let short = sandbox.line("check base.csv new.csv --lower .").exits(1);
    let short = short.prints("Left out: 90 inputs and 2 statistics. `--full` shows all.").stdout;
    assert!(short.lines().nth(4).unwrap().starts_with("n89 ") && !short.contains("Stats-Accept"), "{short}");
    let full = sandbox.line("check base.csv new.csv --lower . --full").exits(1).stdout;
    assert_eq!(full.lines().filter(|line| line.starts_with('n')).count(), 100 + 12);
    assert!(!full.contains("Left out"));
}

#[test]
fn many_losses_do_not_crowd_out_a_gain() {
    let sandbox = Sandbox::new();
    let losses = |value| (0..30).map(|at| format!(r#""loss{at}": {value},"#)).collect::<String>();
    sandbox.write("base.json", format!(r#"{{{} "gain": 9}}"#, losses(1)));
    sandbox.write("new.json", format!(r#"{{{} "gain": 3}}"#, losses(2)));
    let outcome = sandbox.line("check base.json new.json --lower .").exits(1);
    outcome.prints("30 statistics got worse. 1 statistic got better.").prints("9 -> 3");
}

#[test]
fn a_percentage_may_have_a_floor() {
    let sandbox = Sandbox::new();
    sandbox.write("rules.toml", "[[rule]]\npattern = 'size'\nbetter = 'lower'\ntolerance = ['2%', 30]");
    for (base, new, code) in [(100, 130, 0), (100, 131, 1), (0, 30, 0), (10_000, 10_200, 0), (10_000, 10_201, 1)] {
        sandbox.write("base.json", format!(r#"{{"size": {base}}}"#));
        sandbox.write("new.json", format!(r#"{{"size": {new}}}"#));
        sandbox.line("check base.json new.json --rules rules.toml").exits(code);
        sandbox.line("check base.json new.json --lower size --tolerance 2%,30").exits(code);
    }
    for wrong in ["--tolerance 1,5%", "--tolerance 1%,2%", "--tolerance 1,000", "--accept size=2%,30"] {
        sandbox.line(&format!("check base.json new.json --lower size {wrong}")).exits(2);
    }
    sandbox.write("rules.toml", "[[rule]]\npattern = 'size'\ntolerance = [2, 30]");
    sandbox.line("check base.json new.json --rules rules.toml").exits(2).says("rules.toml:1").says(r#"["2%", 30]"#);
}
