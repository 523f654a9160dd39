//! The cases as a record lists them, one at a time.

use alloc::string::String;
use alloc::vec::Vec;
use core::sync::atomic::Ordering::Relaxed;

use super::super::engine::Sums;
use super::super::{ENGINE, assemble, with_local};
use super::{COUNT, Case, ROOTS, ROUND, address, follow, process_name};
use crate::backend::live::listing::Extent;
use crate::data::snapshot::{self, Snapshot};
use crate::data::sort_by;

/// In order of path. `totals` are those of the process, which are the values of its own case if it has one.
pub fn all(totals: &Snapshot) -> impl Iterator<Item = snapshot::Case> + use<> {
    let outer: Vec<String> = process_name().into_iter().map(Into::into).collect();
    let whole = (!outer.is_empty()).then(|| snapshot::Case {
        path: outer.clone(),
        values: totals.touched(),
        ..Default::default()
    });
    let (order, mut path) = (in_order(), outer.clone());
    let inner = (0..order.len()).filter_map(move |index| {
        let (case, depth) = order[index];
        path.truncate(outer.len() + depth);
        path.push(case.name.into());
        let within = order[index + 1..].iter().take_while(|(_, inner)| *inner > depth).map(|(case, _)| *case);
        let (mut sums, mut was_entered) = (Sums::new(), false);
        for case in [case].into_iter().chain(within) {
            was_entered |= case.entered.load(Relaxed) == ROUND.load(Relaxed);
            with_local(|local| {
                let mut paused = local.pause(&ENGINE)?;
                sums.absorb(&case.sums().1);
                paused.add_undrained(case, &mut sums);
                Some(())
            });
        }
        let values = assemble(Extent::Case, &sums).touched();
        (was_entered || !values.is_empty()).then(|| snapshot::Case { path: path.clone(), values, ..Default::default() })
    });
    whole.into_iter().chain(inner)
}

/// Each case and its depth, followed by those inside it.
fn in_order() -> Vec<(&'static Case, usize)> {
    let mut cases: Vec<_> = ROOTS.iter().filter(|_| COUNT.load(Relaxed) > 0).filter_map(follow).collect();
    let mut visited = 0;
    while let Some(&case) = cases.get(visited) {
        cases.extend(case.branches.iter().filter_map(follow));
        visited += 1;
    }
    sort_by(&mut cases, |a, b| (a.address_of_parent(), a.name).cmp(&(b.address_of_parent(), b.name)));
    let inside = |parent, depth| {
        let start = cases.partition_point(|case| case.address_of_parent() < address(parent));
        let end = cases.partition_point(|case| case.address_of_parent() <= address(parent));
        cases[start..end].iter().rev().map(move |case| (*case, depth))
    };
    let (mut order, mut pending) = (Vec::with_capacity(cases.len()), Vec::from_iter(inside(None, 0)));
    while let Some((case, depth)) = pending.pop() {
        order.push((case, depth));
        pending.extend(inside(Some(case), depth + 1));
    }
    order
}
