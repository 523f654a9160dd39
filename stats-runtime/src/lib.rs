//! LLVM's `STATISTIC` for Rust: counters that are exact and fast when on, and compile to nothing when off.
//!
//! ```
//! use stats_runtime::{Counter, statistic};
//!
//! /// Number of additions folded
//! #[statistic(group = "fold")]
//! static NUM_FOLDED: Counter;
//!
//! NUM_FOLDED.inc();
//! assert_eq!(NUM_FOLDED.get(), if stats_runtime::ENABLED { 1 } else { 0 });
//! ```
//!
//! Build with the `enable-stats` feature and run with `RUST_STATS=1` to get a report at exit. A library depends on
//! this crate with statistics off, and leaves the choice to the program.
//!
//! # Where to look
//!
//! | To | Use |
//! | --- | --- |
//! | Declare a statistic | [`#[statistic]`](statistic) |
//! | Count | [`Counter`], [`Max`], [`Min`], [`Gauge`], [`Ratio`], [`Histogram`], [`Timer`], [`Keyed`] |
//! | Read the totals | [`snapshot()`], [`reset`] |
//! | Count one function, request or test | [`capture`], [`Scope`], [`assert_stats!`], [`#[stats_test]`](stats_test) |
//! | Find the input or function that got worse | [`case`] |
//! | Count a rewrite, and find the one that breaks a program | [`#[rewrite]`](rewrite), [`Counter::allow`] |
//! | Count any branch in one line | [`inline::count!`], [`inline::attempt!`] |
//! | Count allocations | [`count_allocations!`] |
//! | Keep the numbers of one analysis | [`#[derive(Statistics)]`](derive@Statistics) |
//! | Say why an optimization did not fire | [`remark!`] |
//! | Give a program its own `--stats` flag | [`report`], [`remarks`] |
//!
//! Each kind is shown with a parameter `M`. Leave it out, and write `Counter`.
//!
//! # Features
//!
//! Features only add: code that compiles off compiles on, and the reverse. But before Rust 1.90, a `const` cannot
//! refer to a live statistic: make it a `static`.
//!
//! | Feature | Effect |
//! | --- | --- |
//! | `enable-stats` | Statistics and remarks are live. `--cfg enable_stats` in `RUSTFLAGS` does the same |
//! | `enable-stats-in-debug` | They are live when this crate is built with `debug_assertions` |
//! | `enable-remarks` | Remarks alone are live |
//! | `always` | The `always` module, whose kinds are live in every build |
//! | `std` (default) | Per-thread counting, scopes, clocks, reports and remarks. Without it, live statistics are shared atomics |
//! | `alloc` | Snapshots without `std` |
//! | `serde` | [`Snapshot`] is `Serialize` and `Deserialize`, in the schema of [`Format::Record`] |
//!
//! # Environment variables
//!
//! | Variable | Effect, when on |
//! | --- | --- |
//! | `RUST_STATS=1`, `text`, `json` or `record` | Print a report on standard error at exit |
//! | `RUST_STATS_FILE=path` | Append it there instead; `-` is standard output |
//! | `RUST_STATS_DIR=dir` | Each process writes one record file there |
//! | `RUST_STATS_FILTER=regex` | Only the keys that match, in text and JSON |
//! | `RUST_STATS_CASE=name` | Put the whole process in a [case] |
//! | `RUST_STATS_ALLOW=key=0-41` | Refuse the [other transformations](report::allow) of that counter |
//! | `RUST_STATS_TRACE=path` | Write a timeline of timers and cases, without spans under `RUST_STATS_TRACE_THRESHOLD` |
//! | `RUST_STATS_INTERVAL=2s` | Rewrite the record in `RUST_STATS_DIR` while the program runs |
//! | `RUST_STATS_ON_SIGNAL=1` | Report when a signal is about to end the process |
//! | `RUST_REMARKS=1`, or a [filter](remarks) | Print remarks on standard error |
//! | `RUST_REMARKS_FILE=path` | Write remarks as LLVM's YAML; `%p` is the process id |

#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![cfg_attr(not(feature = "std"), allow(rustdoc::broken_intra_doc_links))]
// Each smaller build leaves some part unused. The fullest one is linted for all of them.
#![cfg_attr(
    not(all(feature = "enable-stats", feature = "std", feature = "serde")),
    allow(dead_code, unused_imports, unused_macros)
)]

// Snapshots, values and formats mark even their cold functions `#[inline]`. Such a function is compiled only where it is
// used, which halves this crate's build when statistics are off. The large ones lose the mark in a live build, which uses
// them all, and would get a copy in each codegen unit.

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// Four floors: `api`, `backend`, `format`, `data`. Each imports only from those after it.
mod api;
mod backend;
mod data;
#[cfg(feature = "alloc")]
mod format;

#[cfg(feature = "always")]
pub use api::always;
pub use api::analysis::{Statistics, Tally};
pub use api::cases::{case, uncounted};
pub use api::inline;
pub use api::kinds::{Counter, Gauge, Histogram, Key, Keyed, Kind, Max, Min, Ratio, Timer, TimerGuard};
pub use api::remarks::remarks_enabled;
pub use api::rewrite::fired;
#[cfg(feature = "serde")]
#[doc(hidden)]
pub use api::tooling as __tooling;
#[cfg(feature = "alloc")]
pub use api::totals::snapshot;
pub use api::totals::{is_active, reset, set_active};
#[cfg(feature = "std")]
pub use api::{
    remarks::{capture_remarks, destinations as remarks},
    report::{self, flush},
    scope::{EnteredScope, Scope, ScopeGuard, Scoped, capture},
};
pub use backend::ENABLED;
pub use data::amount::Amount;
pub use data::declaration::{Better, Unit};
#[cfg(feature = "std")]
pub use data::remark::Remark;
pub use data::remark::RemarkKind;
#[cfg(feature = "alloc")]
pub use data::snapshot::{Snapshot, Statistic};
pub use data::value;
#[cfg(feature = "alloc")]
pub use format::Format;

/// Declares a statistic: a static with no initializer, whose type is a [`Kind`].
///
/// ```
/// use stats_runtime::{Counter, Max, statistic};
///
/// const DEBUG_TYPE: &str = "sroa";
///
/// /// Number of alloca partitions formed
/// #[statistic(group = DEBUG_TYPE)]
/// static NUM_PARTITIONS: Counter;
///
/// #[statistic(group = DEBUG_TYPE, name = "MaxPartitions", desc = "Most partitions of one alloca")]
/// static MAX_PARTITIONS: Max;
/// ```
///
/// | Option | Default | Meaning |
/// | --- | --- | --- |
/// | `group = …` | `module_path!()` | LLVM's `DEBUG_TYPE`: any constant `&str` |
/// | `name = …` | the identifier | Has no dot. The statistic's key is `group.name` |
/// | `desc = …` | the doc comment's first paragraph, else the name | One line |
/// | `better = higher` or `lower` | none | Which way is good |
/// | `noisy` | no | The value varies from run to run |
/// | `unit = bytes` or `nanoseconds` | a plain count | What the value measures |
/// | `crate = path` | `::stats_runtime` | For a renamed or re-exported dependency |
///
/// On an inline module, the attribute passes its options to each static directly inside that has no initializer.
/// Paths in the options resolve inside the module.
///
/// ```
/// #[stats_runtime::statistic(group = "coro-elide")]
/// mod stats {
///     use stats_runtime::Counter;
///
///     /// Number of coroutines seen
///     pub static NUM_SEEN: Counter;
///     /// Number of coroutines elided
///     #[statistic(better = higher)] // adds to the module's options, or overrides them
///     pub static NUM_ELIDED: Counter;
/// }
///
/// stats::NUM_ELIDED.inc();
/// ```
///
/// Statics with one key and one kind are reported as one statistic. If kinds differ, each key gets `.<kind>` appended.
pub use stats_macros::statistic;

/// Counts how often a function fires, and lets `cargo stats bisect` and `worth` refuse its calls.
///
/// ```
/// /// `x + 0` becomes `x`
/// #[stats_runtime::rewrite(group = "fold", describe = sum)]
/// fn fold_add_zero(sum: &str) -> Option<&str> {
///     sum.strip_suffix(" + 0")
/// }
///
/// assert_eq!([fold_add_zero("x + 0"), fold_add_zero("x + 1")], [Some("x"), None]);
/// assert_eq!(stats_runtime::snapshot().get("fold.fold_add_zero"), stats_runtime::ENABLED.then_some(1));
/// ```
///
/// | It returns, alone or inside `Ok` | It fires if | A refused call returns |
/// | --- | --- | --- |
/// | `bool` | That is `true` | `false` |
/// | An `Option` | That is `Some` | `None` |
/// | `()` | It called [`fired`], and no rewrite inside it was the one that did | `()` |
///
/// The counter is named after the function, and takes the options of [`statistic`]. Functions of one name and group
/// are told apart as `Type::name`, unless `name` is given. `describe = …` is any `Display` of the arguments, and is
/// evaluated only if a bisection may show it.
///
/// In a `#[track_caller]` function, a `return` inside a macro's own definition is not seen, so it must not fire.
pub use stats_macros::rewrite;

/// Marks a test that needs statistics. It is ignored when they are off, and runs when they are on by any switch.
///
/// ```
/// #[stats_runtime::stats_test]
/// fn folds_both_additions() {
///     assert!(stats_runtime::ENABLED);
/// }
/// ```
///
/// It stands in place of `#[test]`, or above another framework's attribute, such as `#[tokio::test]` or `#[rstest]`.
/// It cannot see an attribute above itself, so a `#[test]` there makes a second test, which fails and says so.
pub use stats_macros::stats_test;

/// Lets an enum without fields be the key of a [`Keyed`]. Each variant is reported under its name.
///
/// For a renamed or re-exported dependency, add `#[stats(crate = path)]`.
pub use stats_macros::Key;

/// Makes a struct hold the statistics of one run of an analysis. See [the trait](trait@Statistics) for its methods.
///
/// ```
/// use stats_runtime::{Statistics, Tally};
///
/// #[derive(Default, Statistics)]
/// #[stats(group = "inline-cost")]
/// struct InlineCost {
///     /// Number of constant arguments
///     #[stats(name = "NumConstantArgs")]
///     constant_args: u32,
///     #[stats(name = "Cost", merge = max)]
///     cost: i32,
///     visits: Tally,
///     #[stats(skip)]
///     callee: String,
/// }
///
/// let cost = InlineCost { constant_args: 2, cost: -15, ..InlineCost::default() };
/// assert!(cost.display().to_string().starts_with("      NumConstantArgs: 2\n      Cost: -15\n"));
/// cost.publish();
/// ```
///
/// The struct takes `group`, `noisy` and `crate`, as [`statistic`] does. A field is an integer of up to 64 bits, a
/// `bool` or a [`Tally`], and takes:
///
/// | Option | Meaning |
/// | --- | --- |
/// | `name`, `desc`, `better`, `noisy`, `unit` | As for [`statistic`] |
/// | `merge = sum`, the default | It is published to a [`Counter`]: `true` adds one, and a negative value nothing |
/// | `merge = max` or `min` | It is published to a [`Max`] or a [`Min`] |
/// | `print_only` | It is printed, but not published or merged |
/// | `skip` | It is left alone, and may have any type |
pub use stats_macros::Statistics;

/// What the macros expand to. Not part of the API: it changes in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::api::allocations::{AllocationCounts, Counting};
    pub use crate::api::analysis::{Number, write_field};
    #[cfg(feature = "alloc")]
    pub use crate::api::assertion::Assertions;
    pub use crate::api::kinds::allow_described;
    pub use crate::api::rewrite::Rewrite;
    pub use crate::api::stats_test::refuse_second_test;
    pub use crate::backend::blueprint::{Blueprint, Declare};
    pub use crate::backend::statistics::support::*;
    pub use crate::backend::storage::Description;
    pub use crate::backend::{
        REMARKS, initializer,
        remarks::{CallSite, case_name},
    };
    pub use crate::data::declaration::checked_name;
    pub use crate::data::remark::draft::{AsLocation, Draft, hotness};
    pub use core::ops::ControlFlow::{Break, Continue};
    pub use core::option::Option::{None, Some};
    pub use stats_macros::{assert_stats, remark, statistic as inherited_options};
    #[cfg(feature = "std")]
    pub use std::alloc::System;

    /// Every module of statistics imports this, as a glob that its own imports may shadow.
    pub mod attribute {
        pub use stats_macros::statistic;
    }
}
