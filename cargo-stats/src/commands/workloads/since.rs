//! `--since`: how the baselines and `.config/stats.toml` differ from those of a revision. It builds nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::definition::Definition;
use super::file::{File, PATH};
use super::line::{Parsed, Typed};
use crate::collect::arguments::quote;
use crate::collect::each::{Inputs, file_of};
use crate::collect::pattern::lost_input;
use crate::commands::gate::Gate;
use crate::dataset::Dataset;
use crate::gate::loosening::{self, Loosening};
use crate::gate::pairing::Sides;
use crate::gate::{self, Account, Policy};
use crate::input::{self, committed};
use crate::revision::Revision;
use crate::view::summary::{Findings, Role, loosened};

/// What these ask of each number is compared, rather than their text.
const FOR_JUDGING: [&str; 6] = ["higher", "lower", "tolerance", "case-tolerance", "exact", "rules"];
/// These change no verdict.
const HARMLESS: [&str; 8] = ["parallel", "format", "filter", "full", "remarks", "unhit", "cases", "cover"];
/// Each value of these lets more pass.
const EXCUSES: [&str; 5] = ["accept", "allow-lost", "allow-empty-base", "case", "pick"];

pub struct Since {
    pub revision: Revision,
    /// The file as it was, if there was one. The error is why it cannot be read.
    file: Result<Option<File>, String>,
}

/// One workload, as it was and as it is.
pub struct Earlier<'a> {
    since: &'a Since,
    /// There was none before if the workload is new.
    before: Option<&'a Definition>,
    now: &'a Definition,
    /// As the file has them, without the flags that were typed.
    policies: Sides<Policy>,
    baseline: Option<Dataset>,
    edited: BTreeSet<PathBuf>,
    deleted: Vec<PathBuf>,
}

impl Since {
    /// What a branch has done is seen from where it forked, or the other branch's gains would look like its losses.
    pub fn find(name: &str) -> Result<Self> {
        let revision =
            Revision::find(name, Path::new(".")).map_err(|error| match Revision::find("HEAD", Path::new(".")) {
                Ok(_) => {
                    anyhow!("git knows no such commit; in a shallow clone, fetch it all, as `fetch-depth: 0` does")
                }
                Err(_) => error,
            });
        Ok(Self::at(revision.and_then(Revision::fork).with_context(|| format!("--since {name}"))?))
    }

    pub fn at(revision: Revision) -> Self {
        let path = version_in(&revision, Path::new(PATH));
        Self { file: path.map(|path| File::read(&path)).transpose().map_err(|error| format!("{error:#}")), revision }
    }

    fn workloads(&self) -> &[Definition] {
        self.file.as_ref().ok().and_then(Option::as_ref).map_or(&[], |file| &file.workloads)
    }

    /// The workload of the same name, or else one that has only been renamed.
    fn counterpart(&self, file: &File, now: &Definition) -> Option<&Definition> {
        let is_gone = |it: &&Definition| file.workloads.iter().all(|other| other.name != it.name);
        let is_alike = |it: &&Definition| match &it.baseline {
            Some(baseline) if now.has_baseline(&baseline.path) => true,
            _ => {
                (it.command, &it.cargo, &it.args, it.values("each"))
                    == (now.command, &now.cargo, &now.args, now.values("each"))
            }
        };
        let earlier = || self.workloads().iter();
        earlier().find(|it| it.name == now.name).or_else(|| earlier().filter(is_gone).find(is_alike))
    }

    pub fn is_new(&self, file: &File, now: &Definition) -> bool {
        self.counterpart(file, now).is_none()
    }

    pub fn earlier<'a>(&'a self, file: &File, now: &'a Definition, allows_empty_base: bool) -> Result<Earlier<'a>> {
        let before = self.counterpart(file, now);
        let new = policy(file, now)?;
        let base = match (before, &self.file) {
            (Some(before), Ok(Some(file))) => policy(file, &self.with_its_own_rules(before))?,
            _ => new.clone(),
        };
        let mut baseline = None;
        if let Some(ours) = &now.baseline {
            let path = before.and_then(|it| it.baseline.as_ref()).map_or(&ours.path, |it| &it.path);
            let version = version_in(&self.revision, path);
            // Before a workload existed, nothing was gated, so there was nothing to lose.
            ensure!(
                version.is_some() || before.is_none() || allows_empty_base,
                "{}: {} did not yet exist at {}, so nothing shows what has been saved into it; choose a later revision, \
                 or pass --allow-empty-base",
                ours.place,
                path.display(),
                self.revision.name
            );
            baseline = version.map(|version| input::load(&[version], &input::Options::default())).transpose()?;
        }
        let [edited, deleted] = self.revision.edited_and_deleted()?;
        let (policies, edited) = (Sides { base, new }, edited.into_iter().collect());
        Ok(Earlier { since: self, before, now, policies, baseline, edited, deleted })
    }

    fn with_its_own_rules(&self, before: &Definition) -> Definition {
        let mut before = before.clone();
        for file in before.flags.get_mut("rules").into_iter().flat_map(|flag| &mut flag.values) {
            *file = version_in(&self.revision, Path::new(file)).map_or(file.clone(), |it| it.display().to_string());
        }
        before
    }

    /// What belongs to no workload that exists now.
    pub fn of_whole_file(&self, file: &File, is_for_all: bool) -> Findings {
        let Revision { name, commit, .. } = &self.revision;
        let mut findings = Findings::default();
        findings.sides = Some(format!("The base is {name} ({commit:.10})."));
        findings.has_compared_settings = true;
        let kept: Vec<_> = file.workloads.iter().filter_map(|now| Some(&self.counterpart(file, now)?.name)).collect();
        for removed in self.workloads().iter().filter(|it| is_for_all && !kept.contains(&&it.name)) {
            findings.loosened.push(format!("the workload `{}` was removed", removed.name));
        }
        if let Err(why) = &self.file {
            let why = why.lines().next().unwrap_or_default();
            findings.altered.push(format!("the earlier {PATH} cannot be read, so it may have asked more: {why}"));
        }
        findings
    }
}

impl Earlier<'_> {
    /// What the change has saved into the baseline, which now has `saved`. `run` describes its statistics.
    pub fn saved_changes(&self, saved: &Dataset, run: &Dataset, gate: &Gate<'_>, inputs: &Inputs) -> Result<Findings> {
        let (Some(before), name) = (&self.baseline, &self.since.revision.name) else {
            let mut findings = Findings::default();
            findings.has_unknown_cost = true;
            findings.notes.extend(self.now.baseline.iter().map(|it| {
                format!(
                    "{} ({}) did not yet exist at {}. If that has statistics, `cargo stats run --workload {} --against {:.10}` \
                     shows the cost.",
                    it.path.display(),
                    it.place,
                    self.since.revision.name,
                    quote([&self.now.name]),
                    self.since.revision.commit
                )
            }));
            return Ok(findings);
        };
        let (policy, mut sides) =
            (self.policies.base.for_saved_changes(), Sides { base: before, new: saved }.map(Dataset::clone));
        for side in sides.as_mut() {
            side.take_descriptions_from(run);
        }
        let account = gate::judge(&policy, sides.as_mut(), None).with_context(|| format!("the baseline of {name}"))?;
        let gate = Gate { filter: gate.filter, is_full: gate.is_full, ..Gate::new(&policy, gate.remedy, gate.format) };
        let mut findings = gate.findings(&account, Role::Saved)?;
        findings
            .loosened
            .splice(..0, loosened::by_settings(&loosening::find(&account, self.policies.as_ref()), most(&gate)));
        findings.blame_edits(|input| self.is_edited(input, inputs));
        Ok(findings)
    }

    /// Adds to the findings of a run what the change has done to the workload itself.
    pub fn add_to(&self, findings: &mut Findings, account: &Account<'_>, gate: &Gate<'_>, inputs: &Inputs) {
        let is_against_baseline = gate.policy.needs_current_base;
        let mut found = loosening::find(account, self.policies.as_ref());
        if is_against_baseline {
            // Today's baseline may have statistics that are new since, so `saved_changes` tells how they are judged. But a
            // statistic that only has a limit is in no baseline.
            found.retain(|(change, it)| match it {
                Loosening::Limit(..) | Loosening::Ignored(_) => {
                    change.is_unsaved.base && !self.had(&change.statistic.key)
                }
                _ => false,
            });
            findings.blame_edits(|input| self.is_edited(input, inputs));
        } else if gate.policy.is_for_instructions_only {
            found.retain(|(change, _)| change.statistic.is_instructions());
        } else {
            findings.loosened.extend(loosened::removed_inputs(&self.removed_inputs(), most(gate)));
        }
        findings.loosened.extend(loosened::by_settings(&found, most(gate)));
        if !gate.policy.is_for_instructions_only {
            self.compare_keys(findings);
        }
    }

    fn had(&self, key: &str) -> bool {
        self.baseline.iter().flat_map(|baseline| &baseline.totals).any(|total| total.key == key)
    }

    fn is_edited(&self, input: &str, inputs: &Inputs) -> bool {
        let Some(path) = inputs.paths.get(file_of(input)) else { return false };
        let path = path.strip_prefix(".").unwrap_or(path);
        self.edited.range(path.to_owned()..).next().is_some_and(|edited| edited.starts_with(path))
    }

    /// Both sides of a comparison with a revision run on today's inputs, so only Git knows of these.
    fn removed_inputs(&self) -> Vec<String> {
        let patterns = self.before.and_then(|before| before.values("each")).unwrap_or_default();
        let lost = self.deleted.iter().filter_map(|file| patterns.iter().find_map(|pattern| lost_input(pattern, file)));
        lost.collect::<BTreeSet<_>>().into_iter().map(|path| path.display().to_string()).collect()
    }

    fn compare_keys(&self, findings: &mut Findings) {
        let Some(definitions) = self.before.map(|base| Sides { base, new: self.now }) else { return };
        let mut keys = vec![
            ("command", definitions.map(|it| Some(vec![it.command.to_owned()]))),
            ("cargo", definitions.map(|it| Some(it.cargo.clone()))),
            ("args", definitions.map(|it| Some(it.args.clone()))),
        ];
        let flags: BTreeSet<_> = definitions.into_iter().flat_map(|it| it.flags.keys()).map(|flag| &**flag).collect();
        let flags = flags.into_iter().filter(|flag| !FOR_JUDGING.contains(flag) && !HARMLESS.contains(flag));
        keys.extend(flags.map(|flag| (flag, definitions.map(|it| it.values(flag).map(<[_]>::to_vec)))));

        for (key, values) in keys.into_iter().filter(|(_, values)| values.base != values.new) {
            let is_within = |few: &Option<Vec<String>>, many: &Option<Vec<String>>| {
                few.as_ref().is_none_or(|few| many.as_ref().is_some_and(|many| few.iter().all(|it| many.contains(it))))
            };
            let list = match key {
                "instructions" | "each" if is_within(&values.base, &values.new) => continue,
                "instructions" => &mut findings.loosened,
                _ if EXCUSES.contains(&key) && is_within(&values.new, &values.base) => continue,
                _ if EXCUSES.contains(&key) => &mut findings.loosened,
                _ => &mut findings.altered,
            };
            let Sides { base, new } = values.map(|values| match values {
                None => "off".into(),
                Some(values) if values.is_empty() && !["cargo", "args"].contains(&key) => "on".into(),
                Some(values) => format!("{values:?}"),
            });
            list.push(format!("`{key}` was {base}, and is now {new}"));
        }
    }
}

/// `REV:./PATH`, if the revision has that file.
fn version_in(revision: &Revision, path: &Path) -> Option<PathBuf> {
    let (commit, file) = (&revision.commit[..12], format!("./{}", path.to_string_lossy().replace('\\', "/")));
    committed::exists(commit, &file).then(|| format!("{commit}:{file}").into())
}

fn policy(file: &File, definition: &Definition) -> Result<Policy> {
    let typed = Typed::default();
    let parsed = Parsed::new(definition, &typed, file.chosen(definition, &typed))?;
    parsed.options().check.policy(&parsed.options().input)
}

/// How many names a sentence lists.
fn most(gate: &Gate<'_>) -> usize {
    if gate.is_full { usize::MAX } else { 3 }
}
