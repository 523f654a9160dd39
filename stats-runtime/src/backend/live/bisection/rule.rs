//! The syntax of `RUST_STATS_ALLOW`, which `docs/reference/bisect.md` describes.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::RangeInclusive;
use std::sync::LazyLock;

use crate::backend::live::cases;
use crate::backend::live::count::{LiveCase, Site, hash, namesakes, registry};
use crate::backend::live::sys::{self, warn};
use crate::data::sort_by;
use crate::format::exchange::{escape, process_name};

pub static PROCESS: LazyLock<Process> = LazyLock::new(|| {
    let line = sys::command_line();
    let folder = std::env::current_dir().unwrap_or_default();
    let text = format!("{} {line}", folder.display());
    let words = text.split([' ', '/', '\\']).map(|word| hash(0, word.as_bytes()) as u32).collect();
    Process { line, words }
});

/// What tells the processes of a build apart.
pub struct Process {
    pub line: String,
    /// As in the journal.
    pub words: Vec<u32>,
}

/// Where attempts come from.
pub struct AttemptOrigin {
    /// As a setting spells it, like `case`.
    pub key: String,
    /// The part of `key` that names the statistic.
    statistic: String,
    pub case: String,
    /// The case as people read it.
    pub title: String,
}

impl AttemptOrigin {
    pub fn new(site: &Site, part: Option<&str>, case: Option<&LiveCase>) -> Self {
        let names = core::iter::successors(case, |case| case.parent).map(|case| case.name);
        let mut path: Vec<_> = names.chain(cases::process_name()).collect();
        path.reverse();
        let title = path.join(" > ");
        let statistic = key(site);
        let key = part.map_or_else(|| statistic.clone(), |part| format!("{statistic}.{}", escape(part)));
        Self { key, statistic, case: escape(&title), title }
    }
}

fn key(site: &Site) -> String {
    escape(&format!("{}.{}", site.meta.group, namesakes::name(site, registry::sites())))
}

/// `KEYS[@[..]CASE[#PROCESS]]=RANGES`.
pub struct AllowRule {
    /// Empty for `*`. They are sorted, since a rule may name thousands and is tried on each key that asks.
    keys: Vec<String>,
    place: Option<CaseSelector>,
    ranges: Vec<RangeInclusive<u64>>,
    decided: u64,
}

struct CaseSelector {
    /// The selector was written `..CASE`, so it also matches the cases that sort before this one.
    is_bound: bool,
    case: String,
    /// How this process's name sorts against the one in the rule.
    process: Ordering,
}

/// Parses a setting. Malformed rules are left out, with one warning for the first. Also returns whether there was no
/// warning.
pub fn parse(setting: &str, checks_keys: bool) -> (Vec<AllowRule>, bool) {
    let mut rules = Vec::new();
    let mut fault = None;
    for text in setting.split(',').map(str::trim).filter(|text| !text.is_empty()) {
        let rule = AllowRule::parse(text);
        let is_of = |name: &str, site: &Site| {
            let rest = name.strip_prefix(&key(site));
            rest.is_some_and(|rest| rest.is_empty() || site.shape.width > 1 && rest.starts_with('.'))
        };
        let is_unknown = |name: &&String| checks_keys && !registry::sites().any(|site| is_of(name, site));
        fault = fault.or_else(|| match &rule {
            Some(rule) => {
                Some(format!("no statistic has the key `{}`; write group.name", rule.keys.iter().find(is_unknown)?))
            }
            None => Some(format!("ignoring `{text}`; write KEY=RANGES, such as fold.NUM_FOLDED=0-41:50")),
        });
        rules.extend(rule);
    }
    if let Some(fault) = &fault {
        warn(format_args!("RUST_STATS_ALLOW: {fault}"));
    }
    (rules, fault.is_none())
}

impl AllowRule {
    fn parse(text: &str) -> Option<Self> {
        let (subject, ranges) = text.split_once('=')?;
        let (keys, place) = subject.split_once('@').map_or((subject, None), |(keys, place)| (keys, Some(place)));
        let place = place.map(|place| {
            let (case, process) = place.split_once('#').map_or((place, Ordering::Equal), |(case, name)| {
                let varying = name.split_once('-').and_then(|(_, bits)| u128::from_str_radix(bits, 16).ok());
                (case, process_name(&PROCESS.words, varying.unwrap_or(0)).as_str().cmp(name))
            });
            CaseSelector {
                is_bound: case.starts_with(".."),
                case: case.strip_prefix("..").unwrap_or(case).into(),
                process,
            }
        });
        let range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            Some(first.parse().ok()?..=last.parse().ok()?).filter(|range| !range.is_empty())
        };
        let ranges = match ranges {
            "none" => Vec::new(),
            "all" => [0..=u64::MAX].into(),
            _ => ranges.split(':').map(range).collect::<Option<_>>()?,
        };
        let mut keys: Vec<String> = keys.split('|').filter(|_| keys != "*").map(Into::into).collect();
        sort_by(&mut keys, Ord::cmp);
        keys.dedup();
        Some(Self { keys, place, ranges, decided: 0 })
    }

    pub fn fits(&self, origin: &AttemptOrigin) -> bool {
        (self.keys.is_empty() || self.keys_of(origin).next().is_some()) && self.fits_place(origin)
    }

    /// The indices of its keys that name these attempts. A keyed statistic's own key stands for all of its keys.
    fn keys_of(&self, origin: &AttemptOrigin) -> impl Iterator<Item = usize> {
        [&origin.key, &origin.statistic].into_iter().filter_map(|key| self.keys.binary_search(key).ok())
    }

    /// A warning, if the rule names a key or a case that none of these attempts had.
    pub fn why_idle<'a>(&self, origins: impl Iterator<Item = &'a AttemptOrigin> + Clone) -> Option<String> {
        let mut has_asked = alloc::vec![false; self.keys.len()];
        for index in origins.clone().flat_map(|origin| self.keys_of(origin)) {
            has_asked[index] = true;
        }
        if let Some((key, _)) = self.keys.iter().zip(has_asked).find(|(_, has_asked)| !has_asked) {
            return Some(format!("`{key}` never called `allow`; a counter must call `allow`, not `inc`"));
        }
        let place = self.place.as_ref().filter(|place| !place.is_bound && !origins.clone().any(|it| self.fits(it)))?;
        Some(format!("no attempt was made in the case `{}`; write its whole path, as in `a.ir > main`", place.case))
    }

    fn fits_place(&self, origin: &AttemptOrigin) -> bool {
        let is_in = |CaseSelector { is_bound, case, process }: &CaseSelector| {
            let order = origin.case.cmp(case).then(*process);
            order.is_eq() || *is_bound && order.is_lt()
        };
        self.place.as_ref().is_none_or(is_in)
    }

    /// Whether the next attempt is allowed, and whether it is the last one that is.
    pub fn next(&mut self) -> (bool, bool) {
        let number = self.decided;
        self.decided += 1;
        (
            self.ranges.iter().any(|range| range.contains(&number)),
            self.ranges.last().is_some_and(|it| *it.end() == number),
        )
    }
}
