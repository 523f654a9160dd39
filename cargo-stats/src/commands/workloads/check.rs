//! `cargo stats check` with no files: runs each workload, and gives all of them one summary.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::definition::Definition;
use super::earlier::Earlier;
use super::file::WorkloadsFile;
use super::line::{Parsed, Typed};
use super::since::Since;
use crate::collect::instructions::FilesAtStart;
use crate::commands::gate::Gate;
use crate::commands::job::{CollectedRuns, MayLack, accepted_since, where_to_accept};
use crate::commands::outcome::{Bases, Plan};
use crate::commands::{Exit, run};
use crate::dataset::{Dataset, printable};
use crate::gate::pairing::Sides;
use crate::gate::{self, Idle, Policy};
use crate::render::PageFormat;
use crate::revision::Revision;
use crate::view::summary::{self, ComparisonRole, Conclusion, Findings, Remedy};
use crate::{collect, console};

const DRIFT: &str = "What moved within the tolerance is measured from the baseline, so it may come from an earlier change. \
    `cargo stats save` brings the baseline up to date.";

pub fn run(mut typed: Typed) -> Result<Exit> {
    ensure!(
        !typed.has("against"),
        "`check` compares each workload with its baseline; for a revision, write --since REV"
    );
    ensure!(!typed.has("save"), "`check` saves nothing; run `cargo stats save`");
    let format = typed.value("format").map(|name| PageFormat::from_str(&name.to_string_lossy(), false).ok());
    let format = format
        .unwrap_or(Some(PageFormat::Table))
        .context("`check` prints a verdict, so --format is table, markdown or html")?;
    let file = WorkloadsFile::enter(&mut typed)?;
    let picked = file.pick(typed.workload.as_deref())?;
    let since = typed.since.as_deref().map(Since::find).transpose()?;

    // A workload that does not count instructions could still remove a file that a later one needs.
    if typed.has("instructions") || picked.iter().any(|it| it.flags.contains_key("instructions")) {
        FilesAtStart::of_project();
    }

    let mut check = Check { file: &file, typed: &typed, since: since.as_ref(), all: Vec::new(), idle: None };
    for definition in &picked {
        let start = check.all.len();
        if let Err(error) = check.workload(definition) {
            ensure!(!collect::is_interrupted(), error);
            check.all.push(Findings::undecided(format!("{error:#}")));
        }
        for findings in &mut check.all[start..] {
            findings.workload = Some(definition.name.clone());
        }
    }
    if let Some(since) = &since {
        check.all.push(since.of_whole_file(&file, typed.workload.is_none()));
    }
    check.report_idle(picked.len() == file.workloads.len());

    let conclusion = Conclusion::of(&check.all);
    let doubts: Vec<_> = check.all.iter().filter_map(Findings::error).collect();
    console::print(&summary::text(check.all, format, typed.has("full")))?;
    match conclusion {
        Conclusion::Passed => Ok(Exit::Success),
        Conclusion::Failed => Ok(Exit::Failure),
        Conclusion::Undecided(_) => bail!("{}", doubts.join("\n")),
    }
}

struct Check<'a> {
    file: &'a WorkloadsFile,
    typed: &'a Typed,
    since: Option<&'a Since>,
    all: Vec<Findings>,
    /// The rules and lines that have had no effect in any comparison so far.
    idle: Option<BTreeSet<(Idle, String)>>,
}

impl Check<'_> {
    fn workload(&mut self, definition: &Definition) -> Result<()> {
        if let Some(baseline) = definition.baseline.as_ref().filter(|it| !it.path.exists()) {
            bail!(
                "{}: {} does not exist; run `cargo stats save`, and commit it",
                baseline.place,
                baseline.path.display()
            );
        }
        // The real base is chosen below. This `--against` only makes clap accept the flags that require one.
        let typed = self.typed.clone().with("against", "HEAD");
        let parsed = Parsed::new(definition, &typed, self.file.chosen(definition, self.typed))?;
        let options = parsed.options();
        let baseline = definition.baseline.as_ref().map(|it| &*it.path);
        let (allows_empty_base, wants_remarks) = match &parsed {
            Parsed::Cargo(_, args) => (args.allow_empty_base, args.remarks),
            Parsed::Exec(_) => {
                (self.typed.has("allow-empty-base") || definition.flags.contains_key("allow-empty-base"), false)
            }
        };
        let mut earlier =
            self.since.map(|since| Earlier::new(since, self.file, definition, allows_empty_base)).transpose()?;
        let has_revision = baseline.is_none() || options.measuring.instructions;
        let job = parsed.job()?;
        let mut plan = options.plan(Bases { file: baseline, has_revision }, job.line())?;
        // A commit's message does not change the baseline, so a loss that it let past would fail every later check.
        let for_baseline = Policy { needs_current_base: true, ..plan.policy.accepting(options.check.accept.clone()) };

        let message = options.check.accept_from.as_deref().map(run::read_message).transpose()?;
        let revision = has_revision.then(|| self.revision(message.is_some())).transpose()?;
        let runs = match &revision {
            None => job.run_alone(&mut plan)?,
            Some(revision) => {
                let lines = [accepted_since(revision, message.as_deref())?, options.check.accept.clone()].concat();
                plan.policy = plan.policy.accepting(lines);
                plan.policy.is_for_instructions_only = baseline.is_some();
                let since = LazyCell::new(|| Since::at(revision.clone()));
                let was = || since.counterpart(self.file, definition);
                // The base may lack a feature, or reject an argument, that the change has added to the workload.
                let has_new_flags =
                    || was().is_none_or(|was| (&was.cargo, &was.args) != (&definition.cargo, &definition.args));
                let may_lack = if baseline.is_some() && was().is_none() || allows_empty_base && has_new_flags() {
                    MayLack::Program
                } else if allows_empty_base {
                    MayLack::Statistics
                } else {
                    MayLack::Nothing
                };
                job.run_beside(revision, &mut plan, may_lack, wants_remarks).inspect_err(|_| {
                    if !allows_empty_base && has_new_flags() {
                        console::note("if the base cannot be built or run with the workload's new `cargo` or `args`, pass --allow-empty-base");
                    }
                })?
            }
        };

        let CollectedRuns { base, new, program, scratch, remarks, notes } = runs;
        let source = (&*scratch, &program);
        if let Some(saved) = plan.base.take() {
            let own = new.without_instructions();
            let showing = plan.gate(&Remedy::None, source);
            let saved_changes =
                earlier.as_mut().map(|it| it.saved_changes(&saved.dataset, &new, &showing, &plan.inputs));
            let mut saved_changes = saved_changes.transpose()?;
            let (sides, remedy, mut notes) = plan.beside_file(saved, own.clone())?;
            if definition.flags.contains_key("instructions") && !options.measuring.instructions {
                notes.push("The instructions were not counted, so a slowdown would go unnoticed.".into());
            }
            let gate = Gate { policy: &for_baseline, notes, ..plan.gate(&remedy, source) };
            let mut findings = self.judge(&gate, sides, earlier.as_ref(), &plan)?;
            match (earlier.as_ref().zip(saved_changes.as_mut()), &base) {
                _ if findings.conclusion != Conclusion::Passed => {}
                (Some((earlier, saved_changes)), Some(base)) if earlier.has_baseline() => {
                    earlier.measure(saved_changes, Sides { base: base.without_instructions(), new: own }, &showing)?;
                    findings.remove_movements();
                }
                _ if findings.has_drift() => findings.notes.push(DRIFT.into()),
                _ => {}
            }
            self.all.extend(saved_changes.into_iter().chain([findings]));
        }
        let Some(revision) = revision else { return Ok(()) };
        let Some(base) = base else {
            self.all.push(Findings::without_base(&revision.name, baseline.is_some()));
            return Ok(());
        };
        let remedy = Remedy::Lines(where_to_accept(&revision, message.is_some()).into());
        let gate = Gate {
            sides: self.since.is_none().then(|| revision.sides()),
            notes,
            remarks: remarks.as_ref().map(|folders| folders.as_ref().map(collect::Scratch::path)),
            ..plan.gate(&remedy, source)
        };
        let findings = self.judge(&gate, Sides { base, new }, earlier.as_ref(), &plan)?;
        self.all.push(findings);
        Ok(())
    }

    /// What instructions, and a workload with no baseline, are judged against.
    fn revision(&self, has_message: bool) -> Result<Revision> {
        if let Some(since) = self.since {
            return Ok(since.revision.clone());
        }
        let head = Revision::find("HEAD", Path::new("."))
            .context("instructions, and a workload with no baseline, need a commit to compare with")?;
        if has_message { head.or_parent_if_amended() } else { Ok(head) }
    }

    fn judge(
        &mut self,
        gate: &Gate<'_>,
        mut sides: Sides<Dataset>,
        earlier: Option<&Earlier<'_>>,
        plan: &Plan<'_>,
    ) -> Result<Findings> {
        let assessment = gate::judge(gate.policy, sides.as_mut(), gate.selection)?;
        let mut findings = gate.findings(&assessment, ComparisonRole::Workload)?;
        if let Some(earlier) = earlier {
            earlier.add_to(&mut findings, &assessment, gate, &plan.inputs);
        }
        self.idle =
            Some(self.idle.take().map_or_else(|| assessment.idle_here.clone(), |idle| &idle & &assessment.idle_here));
        Ok(findings)
    }

    /// A rule is for all the workloads, so only a run of all of them shows that it matches nothing.
    fn report_idle(&mut self, has_run_all: bool) {
        let has_seen_all = has_run_all && !matches!(Conclusion::of(&self.all), Conclusion::Undecided(_));
        for (idle, sentence) in self.idle.take().into_iter().flatten() {
            match idle {
                Idle::TighteningRule if has_seen_all => self.all.push(Findings::undecided(printable(&sentence).into())),
                Idle::HarmlessRule | Idle::Line if has_seen_all => console::warn(printable(&sentence)),
                Idle::TighteningRule | Idle::HarmlessRule | Idle::Line => {}
            }
        }
    }
}
