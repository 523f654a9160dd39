//! Checks the new side against each rule's `min` and `max`, whatever the base was.

use std::cmp::Ordering;

use num_traits::Zero;

use super::judgement::{Fault, Outcome};
use super::movement::unknown_kind;
use super::pairing::{Change, SideValue};
use super::rules::Rule;
use crate::dataset::number::Number;

pub fn check(change: &Change<'_>, rules: &[&Rule]) -> Outcome {
    let check = |limit: &Number, beyond: Ordering, fault: fn(Number, String) -> Fault, rule: &Rule| {
        let order = match &change.whole_new {
            SideValue::Number(value) => value.cmp(limit),
            SideValue::Absent => Number::zero().cmp(limit),
            SideValue::NoData => change.order_of_no_data().unwrap_or(Ordering::Less),
            SideValue::Undeclared => return Outcome::Fails(Fault::GoneFrom(rule.origin.clone())),
            SideValue::Opaque(_) if change.is_main => return unknown_kind(change),
            SideValue::Opaque(_) => return Outcome::Unjudged,
        };
        if order == beyond { Outcome::Fails(fault(limit.clone(), rule.origin.clone())) } else { Outcome::Holds }
    };
    Outcome::gravest(rules.iter().flat_map(|rule| {
        let min = rule.min.iter().map(|min| check(min, Ordering::Less, Fault::Below, rule));
        min.chain(rule.max.iter().map(|max| check(max, Ordering::Greater, Fault::Above, rule)))
    }))
}
