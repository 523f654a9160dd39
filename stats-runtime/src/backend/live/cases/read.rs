//! The cases as a record lists them, one at a time.

use alloc::string::String;
use alloc::vec::Vec;

use super::trie::{Node, address, is_test, nodes, process_name};
use crate::backend::live::count::listing::Extent;
use crate::backend::live::count::{self, LiveCase, SlotValue, Sums};
use crate::data::snapshot::{self, Snapshot};
use crate::data::sort_by;

/// How many cases are read while other threads are kept from switching scopes.
const CASES_IN_A_PAUSE: usize = 64;

/// In order of path. `totals` are those of the process, which are the values of its own case if it has one.
///
/// `running` has each case that a thread is in, with no entries; and each that an open timer started in, with what that adds.
pub fn all(
    totals: &Snapshot,
    running: &[(&'static LiveCase, Vec<SlotValue>)],
) -> impl Iterator<Item = snapshot::Case> + use<> {
    let mut running: Vec<_> = running.iter().map(|(case, entries)| (address(Some(case)), entries.clone())).collect();
    sort_by(&mut running, |a, b| a.0.cmp(&b.0));
    let outer: Vec<String> = process_name().into_iter().map(Into::into).collect();
    let whole = whole_process(totals)
        .map(|whole| snapshot::Case { is_running: running.iter().any(|(_, entries)| entries.is_empty()), ..whole });
    let (order, mut path) = (in_order(), outer.clone());
    let inner = (0..order.len()).filter_map(move |index| {
        let (node, depth) = order[index];
        path.truncate(outer.len() + depth);
        path.push(node.case.name.into());
        let inside = order[index + 1..].iter().take_while(|(_, inner)| *inner > depth).count();
        read_case(&path, &order[index..=index + inside], &running)
    });
    whole.into_iter().chain(inner)
}

/// Adds up a case and those inside it, which together are its `family`. `running` is sorted by the cases' addresses.
/// `None` if the case has nothing to list.
#[inline(never)]
fn read_case(
    path: &[String],
    family: &[(&'static Node, usize)],
    running: &[(usize, Vec<SlotValue>)],
) -> Option<snapshot::Case> {
    let mut sums = Sums::new();
    for some in family.chunks(CASES_IN_A_PAUSE) {
        count::paused(|paused| paused.add_aggregates(some.iter().map(|(node, _)| &node.case), &mut sums));
    }
    let mut is_running = false;
    for address in family.iter().map(|(node, _)| address(Some(&node.case))) {
        let from_here = &running[running.partition_point(|(other, _)| *other < address)..];
        for (_, entries) in from_here.iter().take_while(|(other, _)| *other == address) {
            sums.absorb(entries);
            is_running |= entries.is_empty();
        }
    }
    let values = count::assemble(Extent::Case, sums).into_values();
    let is_listed = is_running || !values.is_empty() || family.iter().any(|(node, _)| node.was_entered());
    is_listed.then(|| snapshot::Case { path: path.into(), values, is_running, ..Default::default() })
}

pub fn whole_process(totals: &Snapshot) -> Option<snapshot::Case> {
    process_name().map(|name| snapshot::Case {
        path: [name.into()].into(),
        values: totals.touched(),
        input: Some(snapshot::Input {
            processes: 1,
            lost: totals.coverage.unfinished,
            is_test: is_test(),
            ..Default::default()
        }),
        ..Default::default()
    })
}

/// Each case and its depth, followed by those inside it.
fn in_order() -> Vec<(&'static Node, usize)> {
    let mut nodes = nodes();
    let parent = |node: &Node| address(node.case.parent);
    sort_by(&mut nodes, |a, b| (parent(a), a.case.name).cmp(&(parent(b), b.case.name)));
    let inside = |outer: usize, depth| {
        let rest = &nodes[nodes.partition_point(|node| parent(node) < outer)..];
        let length = rest.iter().take_while(|node| parent(node) == outer).count();
        rest[..length].iter().rev().map(move |node| (*node, depth))
    };
    let (mut order, mut pending) = (Vec::with_capacity(nodes.len()), Vec::from_iter(inside(0, 0)));
    while let Some((node, depth)) = pending.pop() {
        order.push((node, depth));
        pending.extend(inside(address(Some(&node.case)), depth + 1));
    }
    order
}
