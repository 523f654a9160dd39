//! One named piece of the work, such as an input or a function, and what was counted in it.

use alloc::string::String;
use alloc::vec::Vec;

use crate::data::sort_by;
use crate::data::value::Value;

#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct Case {
    /// The names of the cases around it, and then its own.
    pub path: Vec<String>,
    /// By key: those that it touched, with what the cases inside it did.
    pub values: Vec<(String, Value)>,
    /// Why it has none, if it is an input on which `cargo stats` saw the program fail.
    pub failure: Option<String>,
}

/// Sorts them by path, and merges those that have the same.
#[inline]
pub fn merge(cases: &mut Vec<Case>) {
    sort_by(cases, |a, b| a.path.cmp(&b.path));
    cases.dedup_by(|next, kept| {
        let is_same = next.path == kept.path;
        if is_same {
            kept.values.append(&mut next.values);
            kept.failure = kept.failure.take().max(next.failure.take());
        }
        is_same
    });
    for Case { values, .. } in cases {
        sort_by(values, |a, b| (&a.0, a.1.kind()).cmp(&(&b.0, b.1.kind())));
        values.dedup_by(|(key, value), (kept_key, kept)| {
            let is_same = key == kept_key && value.kind() == kept.kind();
            if is_same {
                kept.merge(value);
            }
            is_same
        });
    }
}
