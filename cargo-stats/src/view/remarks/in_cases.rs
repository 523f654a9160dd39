//! The remarks that changed in the cases that got worse.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::changes::in_case;
use crate::collect;
use crate::dataset::remark::ParsedRemark;
use crate::gate::Judgement;
use crate::gate::pairing::Sides;
use crate::gate::pairing::moves::Move;
use crate::input::remarks;
use crate::page::Table;
use crate::remarks::changes::{Census, between};
use crate::view::cases::Comparison;

/// Of the cases that got worse, how many have their remarks compared.
const MOST_EXPLAINED: usize = 100;

/// Compares the remarks of each case that is listed as worse, or with no cases, of the whole run.
pub fn tables(
    folders: Sides<&Path>,
    judgements: &[Judgement<'_>],
    comparison: &mut Comparison<'_>,
) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    let most = if comparison.has_plots { 200 } else { 10 };
    let read = |input: &str| -> Result<Option<[Census; 2]>> {
        let Sides { base, new } = folders.map(|folder| collect::remarks_of(folder, input));
        Ok(if base.exists() && new.exists() { Some([census(base)?, census(new)?]) } else { None })
    };
    let whole_run = read("")?;
    let of_whole_run = || whole_run.as_ref().map(|[base, new]| between(base, new)).unwrap_or_default();
    if comparison.cases.pairs.is_empty() {
        return Ok(vec![in_case("the run", &of_whole_run(), most).0]
            .into_iter()
            .filter(|it| !it.rows.is_empty())
            .collect());
    }
    // Each case that is listed as worse, and the functions in which it moved most.
    let mut worse = Vec::<(usize, Vec<&String>)>::new();
    for (change, spread) in judgements.iter().filter_map(|it| Some((&it.change, it.spread.as_ref()?))) {
        let is_worse = |it: &&Move| change.better().is_none() || it.is_worse(change.better());
        for it in comparison.listed(change, spread).into_iter().filter(is_worse) {
            let function = comparison.cases.most_in(change, it).last();
            match worse.iter_mut().find(|(pair, _)| *pair == it.pair) {
                Some((_, functions)) => functions.extend(function),
                None => worse.extend((worse.len() < MOST_EXPLAINED).then(|| (it.pair, Vec::from_iter(function)))),
            }
        }
    }
    for (pair, blamed) in worse {
        let name = comparison.cases.name(pair);
        let families = comparison.cases.pairs[pair];
        let own = read(name)?;
        // In one run, a remark belongs to the case that has its function's name.
        let is_inside = |function: &str| families.into_iter().flatten().flatten().any(|case| case.name() == function);
        let mut changes = match &own {
            Some([base, new]) => between(base, new),
            None => of_whole_run().into_iter().filter(|change| is_inside(&change.identity.function)).collect(),
        };
        changes
            .sort_by_key(|change| blamed.iter().position(|it| **it == change.identity.function).unwrap_or(usize::MAX));
        if !changes.is_empty() {
            let (table, lines) = in_case(name, &changes, most);
            tables.push(table);
            comparison.remarks.insert(name, lines);
        }
    }
    Ok(tables)
}

fn census(folder: PathBuf) -> Result<Census> {
    let files = std::fs::read_dir(folder)?.flatten().filter(|entry| entry.metadata().is_ok_and(|it| it.len() > 0));
    remarks::accumulate(&files.map(|entry| entry.path()).collect::<Vec<_>>(), |_: &ParsedRemark<'_>| true)
}
