//! Seeded random runs, over every kind, nesting, failure and flag.

use std::cmp::Ordering::{Greater, Less};

use fastrand::Rng;

use super::files::for_seeds;
use super::model::{Declared, Flags, KEYS, KINDS, Piece, Run, Update, verdict};
use super::records::{saved, saved_with};
use crate::support::{Outcome, Sandbox};

const FAILURES: [&str; 3] = ["exit status: 1", "signal: 9 (SIGKILL)", "timed out after 1 s"];
const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

fn update(random: &mut Rng, kind: usize) -> Update {
    let path = (0..random.usize(..3)).map(|_| random.choice(["f", "main"]).unwrap()).collect();
    Update { kind, key: random.usize(..KEYS), amount: random.i64(20..60), path }
}

fn piece(random: &mut Rng, is_input: bool) -> Piece {
    let updates = (0..random.usize(..14)).map(|_| random.usize(..KINDS.len())).collect::<Vec<_>>();
    let updates = updates.into_iter().map(|kind| update(random, kind)).collect();
    let piece = Piece { updates, ..Piece::default() };
    match random.u8(..if is_input { 12 } else { 1 }) {
        1 | 2 => Piece { failure: random.choice(FAILURES), ..piece },
        3 => Piece { lost: 1, ..piece },
        4 => Piece { has_no_record: true, ..Piece::default() },
        _ => piece,
    }
}

/// Its counter is always judged, and its first piece always finishes.
fn run(random: &mut Rng) -> Run {
    let mut declared = KINDS.map(|kind| Declared {
        worse: random.choice([Some(Greater), Some(Greater), Some(Less), None]).unwrap(),
        is_noisy: kind == "timer" || random.u8(..10) == 0,
    });
    declared[0] = Declared { worse: random.choice([Greater, Less]), is_noisy: false };
    let has_inputs = random.u8(..4) != 0;
    let pieces = (0..random.usize(1..5)).map(|at| (NAMES[at].into(), piece(random, has_inputs && at > 0))).collect();
    Run { declared, has_inputs, pieces }
}

fn flags(random: &mut Rng) -> Flags {
    let (tolerance, max) = (random.choice([0, 0, 3]).unwrap(), (random.u8(..4) == 0).then_some(70));
    Flags { tolerance, ignores_cases: random.u8(..5) == 0, allows_lost: random.u8(..5) == 0, max }
}

/// Any change at all.
fn change(random: &mut Rng, run: &mut Run) {
    let (name, kind) = (random.choice(NAMES).unwrap(), random.usize(1..KINDS.len()));
    match (random.u8(..12), run.pieces.get_mut(name)) {
        (0, _) => run.declared[kind].is_noisy = true,
        (1, _) => run.declared[kind].worse = random.choice([Some(Greater), Some(Less), None]).unwrap(),
        (2, Some(_)) if name != "a" => _ = run.pieces.remove(name),
        (4, Some(piece)) => piece.failure = None,
        (5, Some(piece)) => _ = piece.updates.pop(),
        (6, Some(piece)) if !piece.has_no_record => piece.updates.push(Update { amount: 80, ..update(random, kind) }),
        (7.., Some(piece)) if !piece.updates.is_empty() => {
            let at = random.usize(..piece.updates.len());
            piece.updates[at].amount += random.i64(-5..=5);
        }
        _ => _ = run.pieces.insert(name.into(), piece(random, run.has_inputs)),
    }
}

fn arguments(sandbox: &Sandbox, flags: Flags) -> Vec<String> {
    sandbox.write("rules.toml", format!("[[rule]]\npattern = '^p.max$'\nmax = {}", flags.max.unwrap_or(0)));
    let optional = [
        (flags.ignores_cases, "--case-tolerance=off"),
        (flags.allows_lost, "--allow-lost"),
        (flags.max.is_some(), "--rules=rules.toml"),
    ];
    let optional = optional.into_iter().filter(|(is_given, _)| *is_given).map(|(_, flag)| flag.into());
    optional.chain([format!("--tolerance={}", flags.tolerance)]).collect()
}

fn check(base: &Run, new: &Run, flags: Flags, more: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("base.json", saved(base));
    sandbox.write("new.json", saved(new));
    let outcome =
        Outcome::of(sandbox.command(&["check", "base.json", "new.json"]).args(arguments(&sandbox, flags)).args(more));
    assert_eq!(outcome.stdout.contains("Passed"), outcome.code == Some(0), "{outcome:?}");
    outcome
}

/// The pieces that both runs finished, with a record.
fn finished_in_both(base: &Run, new: &Run) -> Vec<String> {
    let is_finished =
        |run: &Run, name| run.pieces.get(name).is_some_and(|it| it.failure.is_none() && !it.has_no_record);
    base.pieces.keys().filter(|name| is_finished(base, *name) && is_finished(new, *name)).cloned().collect()
}

#[test]
fn the_gate_agrees_with_the_model() {
    let mut codes = [0; 3];
    let rounds = for_seeds(600, |random| {
        let (base, flags) = (run(random), flags(random));
        let mut new = base.clone();
        (0..random.usize(1..4)).for_each(|_| change(random, &mut new));
        let expected = verdict(&base, &new, flags);
        check(&base, &new, flags, &[]).exits(expected);
        codes[expected as usize] += 1;
    });
    assert!(codes.iter().all(|count| *count >= rounds / 30), "too few runs had some verdict: {codes:?}");
}

#[test]
fn the_same_work_passes_and_so_does_a_pure_improvement() {
    for_seeds(150, |random| {
        let (base, flags) = (run(random), flags(random));
        check(&base, &base, flags, random.choice([&[][..], &["--exact"]]).unwrap()).exits(0);
        let mut new = base.clone();
        for piece in new.pieces.values_mut() {
            piece.failure = piece.failure.filter(|_| random.bool());
            for update in &mut piece.updates {
                update.amount -= random.i64(0..10) * base.declared[update.kind].worse.map_or(1, |worse| worse as i64);
            }
        }
        check(&base, &new, flags, &[]).exits(0);
    });
}

#[test]
fn a_worse_number_never_passes_whatever_else_changed() {
    for_seeds(300, |random| {
        let (mut base, flags) = (run(random), Flags { ignores_cases: false, ..flags(random) });
        let mut new = base.clone();
        (0..random.usize(..4)).for_each(|_| change(random, &mut new));
        let kinds =
            (0..KINDS.len()).filter(|kind| base.is_judged(*kind) && (base.has_inputs || KINDS[*kind] != "gauge"));
        let kind = random.choice(kinds.collect::<Vec<_>>()).unwrap();
        let Some(name) = random.choice(finished_in_both(&base, &new)) else { return };
        // One update, which gets worse by more than any tolerance.
        let (before, worse) = (update(random, kind), base.declared[kind].worse.unwrap() as i64);
        let after = Update { amount: before.amount + 10 * worse, ..before.clone() };
        for (run, update) in [(&mut base, before), (&mut new, after)] {
            let updates = &mut run.pieces.get_mut(&name).unwrap().updates;
            updates.retain(|it| it.kind != kind);
            updates.push(update);
        }
        let flags = Flags { tolerance: if KINDS[kind] == "ratio" { 0 } else { flags.tolerance }, ..flags };
        assert_ne!(check(&base, &new, flags, random.choice([&[][..], &["--exact"]]).unwrap()).code, Some(0));
    });
}

#[test]
fn hidden_work_never_passes_whatever_else_changed_or_is_selected() {
    for_seeds(300, |random| {
        let (base, flags) = (run(random), Flags { allows_lost: false, ..flags(random) });
        let mut new = base.clone();
        (0..random.usize(..4)).for_each(|_| change(random, &mut new));
        let Some(name) = random.choice(finished_in_both(&base, &new)).filter(|_| base.has_inputs) else { return };
        let (piece, lost) = (new.pieces.remove(&name).unwrap(), base.pieces[&name].lost + 1);
        let hidden = [
            None,
            Some(Piece { failure: random.choice(FAILURES), lost: 0, ..piece.clone() }),
            Some(Piece { has_no_record: true, ..Piece::default() }),
            Some(Piece { lost, ..piece }),
        ];
        new.pieces.extend(random.choice(hidden).unwrap().map(|piece| (name, piece)));
        let selection = random.choice(["--case=main", "--case=^a$", "--filter=min", "--format=table"]).unwrap();
        assert_ne!(check(&base, &new, flags, &[selection]).code, Some(0));
    });
}

#[test]
fn a_flag_that_selects_or_shows_does_not_change_the_verdict_on_what_it_keeps() {
    for_seeds(150, |random| {
        let (base, flags) = (run(random), flags(random));
        let mut new = base.clone();
        (0..random.usize(1..4)).for_each(|_| change(random, &mut new));
        let shown = random.choice(["--filter=max", "--filter=nothing", "--format=markdown", "--format=html"]).unwrap();
        check(&base, &new, flags, &[shown]).exits(verdict(&base, &new, flags));
        if base.has_inputs && finished_in_both(&base, &new).contains(&"a".into()) {
            // As if the other inputs had counted nothing.
            let emptied = [&base, &new].map(|run| {
                let mut run = run.clone();
                run.pieces.iter_mut().filter(|(name, _)| *name != "a").for_each(|(_, piece)| piece.updates.clear());
                run
            });
            check(&base, &new, flags, &["--case=^a$"]).exits(verdict(&emptied[0], &emptied[1], flags));
        }
    });
}

#[cfg(unix)]
#[test]
fn the_gate_agrees_with_the_model_on_real_processes() {
    for_seeds(60, |random| {
        let (base, flags, sandbox) = (run(random), flags(random), Sandbox::new());
        let mut new = base.clone();
        (0..random.usize(1..4)).for_each(|_| change(random, &mut new));
        // With no record at all, a side declares nothing, which the model does not cover.
        if !base.has_inputs || finished_in_both(&base, &new).is_empty() {
            return;
        }
        let write_corpus = |run: &Run| {
            for (name, piece) in &run.pieces {
                sandbox.write(&format!("corpus/{name}"), super::records::script(run, piece));
            }
        };
        write_corpus(&base);
        sandbox.run(&["exec", "--each=corpus", "--save=base.json", "--", "sh", "{}"]);
        std::fs::remove_dir_all(sandbox.path().join("corpus")).unwrap();
        write_corpus(&new);
        let mut gate = sandbox.command(&["exec", "--each=corpus", "--against=base.json"]);
        Outcome::of(gate.args(arguments(&sandbox, flags)).args(["--", "sh", "{}"])).exits(verdict(&base, &new, flags));
    });
}

#[test]
fn the_lines_that_a_failure_advises_accept_it_and_each_is_needed() {
    let mut accepted = 0;
    let rounds = for_seeds(300, |random| {
        let (base, flags) = (run(random), Flags { max: None, ..flags(random) });
        let mut new = base.clone();
        (0..random.usize(1..6)).for_each(|_| change(random, &mut new));
        let exact = random.choice([&["--full"][..], &["--full"], &["--full", "--exact"]]).unwrap();
        let first = check(&base, &new, flags, exact);
        let lines: Vec<_> = first.stdout.lines().filter_map(|line| line.strip_prefix("Stats-Accept: ")).collect();
        assert_eq!(!lines.is_empty(), first.code == Some(1), "{first:?}");
        let with = |lines: &[&str]| {
            let accepting = lines.iter().flat_map(|line| ["--accept", line]);
            check(&base, &new, flags, &accepting.chain(exact.iter().copied()).collect::<Vec<_>>())
        };
        if let [_, rest @ ..] = &lines[..] {
            assert!(!with(&lines).exits(0).stderr.contains("matches nothing"));
            // Under --exact, the line for one number of a statistic may cover another.
            assert!(!exact.is_empty() || with(rest).code == Some(1), "{first:?}");
            accepted += 1;
        }
    });
    assert!(accepted >= rounds / 6, "{accepted}");
}

#[test]
fn a_baseline_gives_the_verdict_that_its_record_does_and_saves_as_itself() {
    for_seeds(300, |random| {
        let (base, flags, sandbox) = (run(random), flags(random), Sandbox::new());
        let mut new = base.clone();
        (0..random.usize(..4)).for_each(|_| change(random, &mut new));
        sandbox.write("base.json", saved(&base));
        sandbox.write("new.json", saved(&new));
        let with_flags = |words: &[&str]| Outcome::of(sandbox.command(words).args(arguments(&sandbox, flags)));
        let no_limit = arguments(&sandbox, Flags { max: None, ..flags });
        for (from, to) in [("base.json", "base.toml"), ("base.toml", "again.toml")] {
            Outcome::of(sandbox.command(&["show", from, "--save", to]).args(&no_limit)).exits(0);
        }
        assert_eq!(sandbox.read("base.toml"), sandbox.read("again.toml"));
        // A statistic that gains its direction is not in the baseline, and a warning says so.
        let gains_direction = (0..KINDS.len()).any(|kind| !base.is_judged(kind) && new.is_judged(kind));
        if !gains_direction {
            with_flags(&["check", "base.toml", "new.json"]).exits(verdict(&base, &new, flags));
        }
    });
}

#[test]
fn a_baseline_with_work_outside_its_cases_gives_the_verdict_that_its_record_does() {
    for_seeds(300, |random| {
        let (base, flags, sandbox) = (run(random), Flags { max: None, ..flags(random) }, Sandbox::new());
        let outside = piece(random, false);
        let mut changed = outside.clone();
        changed.updates.iter_mut().take(2).for_each(|update| update.amount += random.i64(-30..=30).max(-20));
        sandbox.write("base.json", saved_with(&base, Some(&outside)));
        sandbox.write("new.json", saved_with(&base, Some(&changed)));
        let with_flags = |words: &[&str]| Outcome::of(sandbox.command(words).args(arguments(&sandbox, flags)));
        with_flags(&["show", "base.json", "--save", "base.toml"]).exits(0);
        for new in ["base.json", "new.json"] {
            let of_record = with_flags(&["check", "base.json", new]).code.unwrap();
            let of_baseline = with_flags(&["check", "base.toml", new]);
            // A baseline has no values of an input that failed, so it cannot tell that an extreme was in one.
            let has_failure = base.pieces.values().any(|piece| piece.failure.is_some());
            assert!(of_baseline.code == Some(of_record) || has_failure && of_record == 2, "{of_baseline:?}");
        }
    });
}

#[test]
fn a_flag_cannot_judge_a_gauge_in_cases_that_have_none() {
    let updates = vec![Update { kind: 3, key: 0, amount: 5, path: vec!["f"] }];
    let declared = KINDS.map(|_| Declared { worse: Some(Greater), is_noisy: false });
    let run = Run { declared, has_inputs: true, pieces: [("a".into(), Piece { updates, ..Piece::default() })].into() };
    let check = |more: &[&str]| check(&run, &run, Flags::default(), more);
    check(&["--case=^f$", "--lower=gauge"]).exits(2).says("recorded only for whole inputs");
    check(&["--case=^a$", "--lower=gauge"]).exits(0);
    check(&["--case=^f$"]).exits(0);
}
