//! Seeded properties of where runs meet: shards, retries, partial saves, formats, and numbers that go missing.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::files::{for_seeds, llvm, process, saved};
use crate::support::Sandbox;

const NAMES: [&str; 2] = ["FOLDS", "SPILLS"];
const DIRECTIONS: &str = "--higher FOLDS --lower SPILLS";

/// For each input, the two numbers. `None` is a number that was removed.
type Corpus = BTreeMap<String, [Option<u64>; 2]>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    SavedRuns,
    Tables,
    /// Each of these has a file for each input, and is read with `--by-file`.
    Processes,
    Llvms,
    NestedJson,
    DottedJson,
}

const FORMATS: [Format; 6] =
    [Format::SavedRuns, Format::Tables, Format::Processes, Format::Llvms, Format::NestedJson, Format::DottedJson];

/// A base, a new side, and the flags.
struct Situation {
    base: Corpus,
    new: Corpus,
    tolerance: u64,
    judges_cases: bool,
}

impl Situation {
    fn random(random: &mut Rng) -> Self {
        let names = (0..random.usize(2..6)).map(|at| format!("in{at}.json"));
        let base: Corpus = names.map(|name| (name, [Some(random.u64(5..40)), Some(random.u64(5..40))])).collect();
        let mut new = base.clone();
        for number in new.values_mut().flatten().flatten() {
            if random.u8(..4) == 0 {
                *number = *number + random.u64(..9) - 4;
            }
        }
        Self { base, new, tolerance: random.choice([0, 0, 2]).unwrap(), judges_cases: random.u8(..3) > 0 }
    }

    /// The exit code for the whole run, worked out with none of the gate's code.
    fn verdict(&self) -> i32 {
        let fails = |(column, sign): (usize, i64)| {
            let loss = |name: &String| {
                sign * (self.new[name][column].unwrap() as i64 - self.base[name][column].unwrap() as i64)
            };
            let alone = self.base.keys().filter(|_| self.judges_cases).map(loss);
            alone.chain([self.base.keys().map(loss).sum()]).any(|loss| loss > self.tolerance as i64)
        };
        [(0, -1), (1, 1)].into_iter().any(fails).into()
    }

    fn flags(&self) -> String {
        let cases = if self.judges_cases { "" } else { "--case-tolerance off" };
        format!("{DIRECTIONS} --tolerance {} {cases}", self.tolerance)
    }
}

fn counts(numbers: &[Option<u64>; 2]) -> Vec<(&'static str, u64)> {
    NAMES.into_iter().zip(numbers).filter_map(|(name, number)| Some((name, (*number)?))).collect()
}

impl Format {
    fn has_file_for_each_input(self) -> bool {
        !matches!(self, Self::SavedRuns | Self::Tables)
    }

    fn flag(self) -> &'static str {
        if self.has_file_for_each_input() { r"'--by-file=(in\d\.json)'" } else { "" }
    }

    /// Writes some inputs into a folder of their own.
    fn write(self, sandbox: &Sandbox, folder: &str, shard: &Corpus) {
        let members = |numbers, prefix: &str| {
            let members: Vec<_> =
                counts(numbers).iter().map(|(name, it)| format!("\"{prefix}{name}\": {it}")).collect();
            format!("{{{}}}", members.join(", "))
        };
        let mut table = "input,opt.FOLDS,opt.SPILLS\n".to_owned();
        for (name, numbers) in shard {
            let text = match self {
                Self::SavedRuns => saved(&[(name, &counts(numbers))]),
                Self::Processes => process(&counts(numbers)),
                Self::Llvms => llvm(&counts(numbers)),
                Self::NestedJson => format!("{{\"opt\": {}}}", members(numbers, "")),
                Self::DottedJson => members(numbers, "opt."),
                Self::Tables => {
                    let [folds, spills] = numbers.map(|it| it.map(|it| it.to_string()).unwrap_or_default());
                    table += &format!("{name},{folds},{spills}\n");
                    continue;
                }
            };
            sandbox.write(&format!("{folder}/{name}"), text);
        }
        if self == Self::Tables && !shard.is_empty() {
            sandbox.write(&format!("{folder}/table.csv"), table);
        }
    }
}

fn shards(random: &mut Rng, corpus: &Corpus) -> Vec<Corpus> {
    let mut shards = vec![Corpus::new(); random.usize(1..4)];
    for (name, numbers) in corpus {
        let at = random.usize(..shards.len());
        shards[at].insert(name.clone(), *numbers);
    }
    shards.retain(|shard| !shard.is_empty());
    shards
}

/// Writes the base in shards, and may save it again in another form. Returns its path.
fn write_base(random: &mut Rng, sandbox: &Sandbox, format: Format, situation: &Situation) -> &'static str {
    for (at, shard) in shards(random, &situation.base).iter().enumerate() {
        format.write(sandbox, &format!("base/{at}"), shard);
    }
    let path = random.choice(["base", "base.toml", "base.json"]).unwrap();
    if path != "base" {
        sandbox.line(&format!("show base {} {} --save {path}", format.flag(), situation.flags())).exits(0);
    }
    path
}

#[test]
fn however_a_corpus_is_split_or_retried_the_verdict_is_that_of_the_whole_or_exit_2() {
    let mut verdicts = [0; 3];
    let rounds = for_seeds(300, |random| {
        let (situation, format, sandbox) = (Situation::random(random), random.choice(FORMATS).unwrap(), Sandbox::new());
        let base = write_base(random, &sandbox, format, &situation);
        let shards = shards(random, &situation.new);
        for (at, shard) in shards.iter().enumerate() {
            format.write(&sandbox, &format!("new/{at}"), shard);
        }
        let is_retried = random.u8(..3) == 0;
        if is_retried {
            format.write(&sandbox, "new/retry", random.choice(&shards).unwrap());
        }
        let outcome = sandbox.line(&format!("check {base} new {} {}", format.flag(), situation.flags()));
        let code = outcome.code.unwrap();
        assert!(code == situation.verdict() || is_retried && code == 2, "{format:?} {outcome:?}");
        verdicts[code as usize] += 1;
    });
    assert!(verdicts.iter().all(|count| *count >= rounds / 10), "too few runs had some verdict: {verdicts:?}");
}

#[test]
fn reports_that_name_no_input_give_the_verdict_of_their_totals_or_exit_2() {
    for_seeds(100, |random| {
        let situation = Situation { judges_cases: false, ..Situation::random(random) };
        let (format, sandbox) = (random.choice([Format::Processes, Format::Llvms]).unwrap(), Sandbox::new());
        format.write(&sandbox, "base", &situation.base);
        let mut shards = shards(random, &situation.new);
        let mishap = random.u8(..3);
        match mishap {
            1 => shards.push(shards[0].clone()),
            2 if shards.len() > 1 => shards.truncate(1),
            _ => {}
        }
        for (at, shard) in shards.iter().enumerate() {
            format.write(&sandbox, &format!("new/{at}"), shard);
        }
        let code = sandbox.line(&format!("check base new {}", situation.flags())).code.unwrap();
        assert!(code == situation.verdict() || mishap > 0 && code == 2);
    });
}

#[test]
fn removing_a_number_never_turns_a_failure_into_a_pass() {
    let mut tried = 0;
    let rounds = for_seeds(400, |random| {
        let (mut situation, sandbox) = (Situation::random(random), Sandbox::new());
        // In LLVM's formats, a number that is left out is a zero.
        let format = random.choice(FORMATS).filter(|format| *format != Format::Llvms);
        let Some(format) = format.filter(|_| situation.verdict() == 1) else { return };
        let base = write_base(random, &sandbox, format, &situation);
        let (input, column) = (random.choice(situation.new.keys()).unwrap().clone(), random.usize(..2));
        match random.u8(..4) {
            0 => _ = situation.new.remove(&input),
            1 => situation.new.values_mut().for_each(|numbers| numbers[column] = None),
            _ => situation.new.get_mut(&input).unwrap()[column] = None,
        }
        format.write(&sandbox, "new", &situation.new);
        let outcome = sandbox.line(&format!("check {base} new {} {}", format.flag(), situation.flags()));
        assert!(matches!(outcome.code, Some(1 | 2)), "{format:?} {outcome:?}");
        tried += 1;
    });
    assert!(tried >= rounds / 4, "{tried}");
}

#[cfg(unix)]
#[test]
fn no_save_loses_an_input_that_exists_and_parts_make_the_baseline_of_the_whole() {
    use std::collections::BTreeSet;

    use super::files::{exec, inputs_of};
    for_seeds(40, |random| {
        let (situation, sandbox) = (Situation::random(random), Sandbox::new());
        let folder_of: BTreeMap<_, _> =
            situation.base.keys().map(|name| (name, random.choice(["c", "d", "e"]).unwrap())).collect();
        let folders: BTreeSet<_> = folder_of.values().collect();
        let write = |corpus: &Corpus| {
            for (name, numbers) in corpus {
                sandbox.write(&format!("{}/{name}", folder_of[name]), process(&counts(numbers)));
            }
        };
        write(&situation.base);
        let mut parts: Vec<_> = folders.iter().map(ToString::to_string).collect();
        parts.extend(folder_of.iter().filter(|_| random.bool()).map(|(name, folder)| format!("{folder}/{name}")));
        random.shuffle(&mut parts);
        let mut had = BTreeSet::new();
        for part in parts {
            if random.bool() {
                exec(&sandbox, &format!("--each {part} --save stats.toml")).exits(0);
            } else {
                exec(&sandbox, &format!("--each {part} --save shard.json --accept '*'")).exits(0);
                sandbox.line("show shard.json --save stats.toml").exits(0);
                std::fs::remove_file(sandbox.path().join("shard.json")).unwrap();
            }
            let has: BTreeSet<_> = inputs_of(&sandbox.read("stats.toml")).into_iter().map(String::from).collect();
            assert!(has.is_superset(&had), "after {part}: {has:?}, and before: {had:?}");
            had = has;
        }
        write(&situation.new);
        let whole: String = folders.iter().map(|folder| format!("--each {folder} ")).collect();
        exec(&sandbox, &format!("{whole} --against stats.toml {}", situation.flags())).exits(situation.verdict());
    });
}
