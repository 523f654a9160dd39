//! Each page is a module's documentation, so that `cargo test` compiles and runs its examples.
#![cfg(doctest)]

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {
        $(#[doc = include_str!(concat!("../../", $path))] mod $module {})*
    };
}

pages! {
    readme: "README.md",
    tour: "docs/tour.md",
    bisecting: "docs/bisecting.md",
    rewrites: "docs/rewrites.md",
    growth: "docs/growth.md",
    counting: "docs/counting.md",
    kinds: "docs/kinds.md",
    scopes: "docs/scopes.md",
    cases: "docs/cases.md",
    analysis: "docs/analysis.md",
    remarks: "docs/remarks.md",
    reports: "docs/reports.md",
    limits: "docs/limits.md",
    collecting: "docs/collecting.md",
    ci: "docs/ci.md",
    accepting: "docs/accepting.md",
    workloads: "docs/workloads.md",
    verdicts: "docs/verdicts.md",
    instructions: "docs/instructions.md",
    llvm: "docs/llvm.md",
    command: "docs/command.md",
    inputs: "docs/inputs.md",
    architecture: "docs/architecture.md",
    platforms: "docs/platforms.md",
}
