//! Keyed statistics that have more keys than fit.
//!
//! Which keys fit may differ from run to run, but their total does not. So where a piece of work went past the cap on
//! either side, all its keys are folded into the overflow on both. The keys of the other pieces stay exact.

use std::collections::BTreeSet;

use stats_runtime::value::Value;

use super::Sides;
use crate::dataset::{CaseValue, Dataset, overflowed};

pub fn fold_keys(mut sides: Sides<&mut Dataset>) {
    let capped = sides.as_ref().into_iter().flat_map(|side| &side.totals).filter(|total| total.is_past_cap());
    let columns: BTreeSet<_> = capped.map(|total| (sides.base.column_of(total), sides.new.column_of(total))).collect();
    for (base, new) in columns {
        let columns = Sides { base, new };
        let mut rests = sides.as_ref().zip(columns).map(|(side, column)| column.map(|it| side.outside_cases(it)));
        fold(rests.as_mut().map(Option::as_mut));

        let outermost = sides.as_mut().map(|side| side.cases.iter_mut().filter(|case| case.path.len() == 1));
        for cases in outermost.in_step(|base, new| base.path.cmp(&new.path)) {
            fold(cases.zip(columns).map(|(case, column)| {
                match case?.values.iter_mut().find(|(at, _)| Some(*at) == column)? {
                    (_, CaseValue::Other(value)) => Some(&mut **value),
                    (_, CaseValue::Count(_)) => None,
                }
            }));
        }
        sides.as_mut().zip(columns.zip(rests)).into_iter().for_each(|(side, (column, rest))| {
            column.zip(rest).into_iter().for_each(|(column, rest)| side.add_up_again(column, rest));
        });
    }
}

fn fold(values: Sides<Option<&mut Value>>) {
    let has_overflow = |value: &&mut Value| matches!(value, Value::Keyed(counts) if counts.overflow() != 0);
    if values.as_ref().into_iter().flatten().any(has_overflow) {
        for value in values.into_iter().flatten() {
            if let Value::Keyed(counts) = value {
                *value = overflowed(counts.total());
            }
        }
    }
}
