//! Each page is a module's documentation, so that `cargo test` compiles and runs its examples.
#![cfg(doctest)]

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {
        $(#[doc = include_str!(concat!("../../", $path))] mod $module {})*
    };
}

pages! {
    readme: "README.md",
    reference_library: "docs/reference/library.md",
    reference_llvm: "docs/reference/llvm.md",
    reference_remarks: "docs/reference/remarks.md",
    reference_scopes: "docs/reference/scopes.md",
    reference_variables: "docs/reference/variables.md",
    start_first_counter: "docs/start/first-counter.md",
    tasks_allocations: "docs/tasks/allocations.md",
    tasks_analysis: "docs/tasks/analysis.md",
    tasks_bad_rewrite: "docs/tasks/bad-rewrite.md",
    tasks_killed_runs: "docs/tasks/killed-runs.md",
    tasks_largest_case: "docs/tasks/largest-case.md",
    tasks_never_fires: "docs/tasks/never-fires.md",
    tasks_published_library: "docs/tasks/published-library.md",
    tasks_quadratic: "docs/tasks/quadratic.md",
    tasks_remarks: "docs/tasks/remarks.md",
    tasks_rewrites: "docs/tasks/rewrites.md",
    tasks_tests: "docs/tasks/tests.md",
    tasks_threads: "docs/tasks/threads.md",
    tasks_time: "docs/tasks/time.md",
    tasks_which_function: "docs/tasks/which-function.md",
}
