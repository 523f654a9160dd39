//! What a change has done to one workload and its baseline, since a revision. It builds nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use super::definition::Definition;
use super::file::WorkloadsFile;
use super::keys;
use super::line::{Parsed, Typed};
use super::since::Since;
use crate::collect::arguments::quote;
use crate::collect::each::Inputs;
use crate::collect::pattern::lost_input;
use crate::commands::gate::Gate;
use crate::dataset::{Dataset, Origin, file_of};
use crate::gate::pairing::{Change, SideValue, Sides};
use crate::gate::{self, Assessment, Policy, loosening};
use crate::input;
use crate::revision::ChangedFiles;
use crate::view::spell;
use crate::view::summary::{ComparisonRole, Findings, Remedy, loosened};

pub struct Earlier<'a> {
    since: &'a Since,
    /// The workload as the revision had it. `None` if it is new.
    before: Option<&'a Definition>,
    now: &'a Definition,
    /// The policy then and now, from the file alone, without the flags that were typed.
    policies: Sides<Policy>,
    baseline: Option<Dataset>,
    /// For each key in today's baseline, the key that the statistic had in the revision's.
    keys: HashMap<String, String>,
    /// The keys of the statistics that either version of the baseline has.
    saved_keys: BTreeSet<String>,
    files: ChangedFiles,
}

impl<'a> Earlier<'a> {
    pub fn new(since: &'a Since, file: &WorkloadsFile, now: &'a Definition, allows_empty_base: bool) -> Result<Self> {
        let before = since.counterpart(file, now);
        let new = policy(file, now)?;
        let base = match before.zip(since.file()) {
            Some((before, file)) => policy(file, &with_rules_of(since, before))?,
            None => new.clone(),
        };
        let mut baseline = None;
        if let Some(ours) = &now.baseline {
            let path = before.and_then(|it| it.baseline.as_ref()).map_or(&ours.path, |it| &it.path);
            let version = since.version_of(path);
            // Before a workload existed, nothing was gated, so there was nothing to lose.
            ensure!(
                version.is_some() || before.is_none() || allows_empty_base,
                "{}: {} did not yet exist at {}, so there is no earlier baseline to compare with; choose a later revision, \
                 or pass --allow-empty-base",
                ours.place,
                path.display(),
                since.revision.name
            );
            baseline = version.map(|version| input::load(&[version], &input::ReadOptions::default())).transpose()?;
        }
        let keys = baseline.iter().flat_map(|it| &it.totals).map(|it| (it.key.clone(), it.key.clone())).collect();
        let files = since.revision.changed_files()?;
        let policies = Sides { base, new };
        Ok(Self { since, before, now, policies, baseline, keys, saved_keys: BTreeSet::new(), files })
    }

    /// What the change has saved into the baseline, which now has `saved`. `run` describes its statistics.
    pub fn saved_changes(
        &mut self,
        saved: &Dataset,
        run: &Dataset,
        gate: &Gate<'_>,
        inputs: &Inputs,
    ) -> Result<Findings> {
        let Some(before) = &self.baseline else { return Ok(self.without_baseline()) };
        self.saved_keys = before.totals.iter().chain(&saved.totals).map(|it| it.key.clone()).collect();
        let policy = self.policies.base.for_saved_changes();
        let mut sides = Sides { base: before, new: saved }.map(Dataset::clone);
        for side in sides.as_mut() {
            side.take_descriptions_from(run);
        }
        let assessment = gate::judge(&policy, sides.as_mut(), None);
        let assessment = assessment.with_context(|| format!("the baseline of {}", self.since.revision.name))?;
        let renamed = assessment.renames.iter().filter(|it| !it.is_input);
        self.keys.extend(renamed.map(|it| (it.names.new.clone(), it.names.base.clone())));
        let gate = Gate { filter: gate.filter, is_full: gate.is_full, ..Gate::new(&policy, gate.remedy, gate.format) };
        let mut findings = gate.findings(&assessment, ComparisonRole::Saved)?;
        findings.blame_edits(|input| self.is_edited(input, inputs));
        Ok(findings)
    }

    /// Replaces the changes between two baselines with those between two runs. A baseline may lag behind its revision
    /// within the tolerance, so the runs show better what this change did.
    pub fn measure(&self, saved: &mut Findings, mut runs: Sides<Dataset>, gate: &Gate<'_>) -> Result<()> {
        let (policy, role) = if saved.has_rows() {
            (self.policies.base.for_saved_changes(), ComparisonRole::Saved)
        } else {
            (self.policies.base.for_showing(), ComparisonRole::Measured)
        };
        for run in runs.as_mut() {
            run.retain(|statistic| self.saved_keys.contains(&statistic.key));
        }
        let assessment = gate::judge(&policy, runs.as_mut(), None)?;
        let gate =
            Gate { filter: gate.filter, is_full: gate.is_full, ..Gate::new(&policy, &Remedy::None, gate.format) };
        let others = saved.replace_movements(gate.findings(&assessment, role)?);
        if !others.is_empty() {
            saved.notes.push(format!(
                "The tables show only the effect of this change's code. Earlier changes and edited inputs also affect the baseline, so it moves by: {}.",
                spell::list(others, if gate.is_full { usize::MAX } else { 3 })
            ));
        }
        Ok(())
    }

    pub fn has_baseline(&self) -> bool {
        self.baseline.is_some()
    }

    fn without_baseline(&self) -> Findings {
        let revision = &self.since.revision;
        let mut findings = Findings::default();
        let command =
            format!("cargo stats run --workload {} --against {:.10}", quote([&self.now.name]), revision.commit);
        let advice = if self.now.command == "exec" {
            String::new()
        } else {
            format!(" If the program had statistics then, `{command}` compares them.")
        };
        findings.has_unknown_cost = true;
        findings.notes.extend(self.now.baseline.iter().map(|baseline| {
            format!("{} ({}) did not yet exist at {}.{advice}", baseline.path.display(), baseline.place, revision.name)
        }));
        findings
    }

    /// Adds to the findings of a run what the change has done to the workload itself.
    pub fn add_to(&self, findings: &mut Findings, assessment: &Assessment<'_>, gate: &Gate<'_>, inputs: &Inputs) {
        let is_against_baseline = gate.policy.needs_current_base;
        let most = if gate.is_full { usize::MAX } else { 3 };
        let earlier_key = |change: &Change<'_>| {
            let key = assessment.key_in_base(&change.statistic.key);
            if !is_against_baseline {
                return (change.base != SideValue::Undeclared).then(|| key.to_owned());
            }
            // A format that leaves out zeros has had each of its numbers all along.
            let omits_zeros = !matches!(change.statistic.origin, Origin::Declared | Origin::Plain);
            self.keys.get(key).cloned().or_else(|| omits_zeros.then(|| key.to_owned()))
        };
        let mut found = loosening::find(assessment, self.policies.as_ref(), earlier_key);
        found.retain(|(change, _)| !gate.policy.is_for_instructions_only || change.statistic.is_instructions());
        findings.loosened.extend(loosened::by_settings(&found, most));
        if is_against_baseline {
            findings.blame_edits(|input| self.is_edited(input, inputs));
        } else if gate.policy.is_for_instructions_only {
            return;
        } else {
            findings.loosened.extend(loosened::removed_inputs(&self.removed_inputs(inputs), most));
        }
        if let Some(base) = self.before {
            keys::compare(Sides { base, new: self.now }, findings);
        }
    }

    fn is_edited(&self, input: &str, inputs: &Inputs) -> bool {
        let Some(path) = inputs.paths.get(file_of(input)) else { return false };
        let path = path.strip_prefix(".").unwrap_or(path);
        input::files::has_any_in(&self.files.edited, path)
    }

    /// The inputs that the change has deleted, or moved out of the corpus. Both sides run on today's inputs, so only Git
    /// can show these.
    fn removed_inputs(&self, inputs: &Inputs) -> Vec<String> {
        let patterns = self.before.and_then(|before| before.values("each")).unwrap_or_default();
        let today: BTreeSet<_> = inputs.paths.values().map(|path| path.strip_prefix(".").unwrap_or(path)).collect();
        let is_run = |file: &PathBuf| file.ancestors().any(|it| today.contains(it));
        let gone = self.files.gone.iter().filter(|(_, moved_to)| !moved_to.as_ref().is_some_and(is_run));
        let lost = gone.filter_map(|(file, _)| patterns.iter().find_map(|pattern| lost_input(pattern, file)));
        lost.collect::<BTreeSet<_>>().into_iter().map(|path| path.display().to_string()).collect()
    }
}

/// The workload, with its file of rules as the revision has it.
fn with_rules_of(since: &Since, before: &Definition) -> Definition {
    let mut before = before.clone();
    for file in before.flags.get_mut("rules").into_iter().flat_map(|flag| &mut flag.values) {
        *file = since.version_of(Path::new(file)).map_or(file.clone(), |it| it.display().to_string());
    }
    before
}

fn policy(file: &WorkloadsFile, definition: &Definition) -> Result<Policy> {
    let typed = Typed::default();
    let parsed = Parsed::new(definition, &typed, file.chosen(definition, &typed))?;
    parsed.options().check.policy(&parsed.options().input)
}
