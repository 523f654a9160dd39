//! The benchmark's sections, a file each.

mod allocations;
mod build;
mod captures;
mod cases;
mod example;
mod gate;
mod histogram;
mod history;
pub mod instructions;
mod kinds;
mod lexer;
mod memory;
mod merge;
mod plugin;
mod remarks;
mod repeats;
mod scale;
mod scopes;
mod slowdowns;
mod summary;
mod timer;
mod trace;
mod updates;
mod visits;

use crate::Result;

pub struct Section {
    /// Chooses the section on the command line.
    name: &'static str,
    pub title: &'static str,
    pub run: fn() -> Result,
}

const ALL: &[Section] = &[
    Section { name: "updates", title: "Counter updates", run: updates::run },
    Section { name: "plugin", title: "Updates in a shared library", run: plugin::run },
    Section { name: "lexer", title: "The lexer", run: lexer::run },
    Section { name: "example", title: "The lexer as a program", run: example::run },
    Section { name: "instructions", title: "Instructions", run: instructions::run },
    Section { name: "memory", title: "Memory", run: memory::run },
    Section { name: "kinds", title: "Other kinds", run: kinds::run },
    Section { name: "histogram", title: "Histograms", run: histogram::run },
    Section { name: "timer", title: "Timers", run: timer::run },
    Section { name: "allocations", title: "Allocations", run: allocations::run },
    Section { name: "scopes", title: "Scopes", run: scopes::run },
    Section { name: "visits", title: "A scope for each function", run: visits::run },
    Section { name: "captures", title: "Captures", run: captures::run },
    Section { name: "cases", title: "Many cases", run: cases::run },
    Section { name: "gate", title: "The gate", run: gate::run },
    Section { name: "history", title: "Committed baselines", run: history::run },
    Section { name: "repeats", title: "How often repeated runs err", run: repeats::run },
    Section { name: "slowdowns", title: "How often a gate on instructions errs", run: slowdowns::errors },
    Section { name: "overhead", title: "The cost of counting instructions", run: slowdowns::overhead },
    Section { name: "scale", title: "Scale", run: scale::run },
    Section { name: "remarks", title: "Remarks", run: remarks::run },
    Section { name: "build", title: "Building and starting", run: build::run },
    Section { name: "summary", title: "Summarising remarks", run: summary::run },
    Section { name: "merge", title: "Merging files", run: merge::run },
    // Last, since a trace cannot be turned off.
    Section { name: "trace", title: "The trace", run: trace::run },
];

/// The sections with these names, or all of them if there is no name.
pub fn select(names: &[String]) -> Result<Vec<&'static Section>> {
    if names.is_empty() {
        return Ok(ALL.iter().collect());
    }
    names.iter().map(|name| find(name)).collect()
}

fn find(name: &str) -> Result<&'static Section> {
    ALL.iter().find(|section| section.name == name).ok_or_else(|| {
        let known: Vec<_> = ALL.iter().map(|section| section.name).collect();
        format!("no section `{name}`: choose from {}", known.join(", ")).into()
    })
}
