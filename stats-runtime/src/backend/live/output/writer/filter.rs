//! Which remarks are wanted. A filter is `1` for all, `0` for none, or a list such as `missed=inline;passed`.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use regex_lite::Regex;

use crate::backend::live::sys::warn;
use crate::data::remark::RemarkKind;

pub enum RemarkFilter {
    Everything,
    AnyOf(Vec<(RemarkKind, Option<Regex>)>),
}

impl RemarkFilter {
    /// A malformed filter accepts every remark, with a warning. `source` names where the text came from, for that
    /// warning.
    pub fn parse(source: &str, text: &str) -> Self {
        let rules = match text.trim() {
            "1" => return Self::Everything,
            "0" => Ok(Vec::new()),
            rules => rules.split(';').map(str::trim).filter(|rule| !rule.is_empty()).map(rule).collect(),
        };
        let complain = |cause: &String| warn(format_args!("{source} is `{text}`, but {cause}; keeping every remark"));
        rules.inspect_err(complain).map_or(Self::Everything, Self::AnyOf)
    }

    /// With no `pass`, says whether remarks of this kind are accepted from any pass at all.
    pub fn accepts(&self, kind: RemarkKind, pass: Option<&str>) -> bool {
        let Self::AnyOf(rules) = self else { return true };
        let mut patterns = rules.iter().filter(|(wanted, _)| *wanted == kind).map(|(_, pattern)| pattern.as_ref());
        patterns.any(|pattern| pattern.zip(pass).is_none_or(|(pattern, pass)| pattern.is_match(pass)))
    }
}

fn rule(text: &str) -> Result<(RemarkKind, Option<Regex>), String> {
    let (kind, pattern) =
        text.split_once('=').map_or((text, None), |(kind, pattern)| (kind.trim(), Some(pattern.trim())));
    let kind = match &*kind.to_ascii_lowercase() {
        "passed" => RemarkKind::Passed,
        "missed" => RemarkKind::Missed,
        "analysis" => RemarkKind::Analysis,
        _ => return Err(format!("`{kind}` is not passed, missed or analysis, as in `missed=inline;passed`")),
    };
    let compile = |pattern| Regex::new(pattern).map_err(|error| format!("`{pattern}` is not a valid regex ({error})"));
    Ok((kind, pattern.map(compile).transpose()?))
}
