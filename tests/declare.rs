//! The attribute: its options, and the places where it can stand.

mod support;

use stats_runtime::{Better, Counter, Max, Min, Statistic, Unit, snapshot, statistic};
use support::if_on;

/// Reads from the statistic with this key: `None` when off, or if there is none.
fn field<T>(key: &str, read: impl FnOnce(Statistic<'_>) -> T) -> Option<T> {
    snapshot().iter().find(|statistic| statistic.key() == key).map(read)
}

fn description(key: &str) -> Option<String> {
    field(key, |statistic| statistic.description().to_owned())
}

#[track_caller]
fn assert_counts_as(counter: &'static Counter, key: &str) {
    counter.inc();
    assert_eq!(snapshot().get(key), if_on(1), "{key}");
}

#[test]
fn options_have_defaults() {
    #[statistic]
    static BARE: Counter;
    let line = line!() - 1;

    let key = "declare.BARE";
    assert_counts_as(&BARE, key);
    assert_eq!(description(key), if_on("BARE".into()));
    assert_eq!(field(key, |s| s.better()), if_on(None));
    assert_eq!(field(key, |s| s.is_noisy()), if_on(false));
    assert_eq!(field(key, |s| s.unit()), if_on(Unit::Count));
    assert_eq!(field(key, |s| s.crate_name().to_owned()), if_on("declare".into()));
    assert_eq!(field(key, |s| s.file().to_owned()), if_on(file!().into()));
    assert_eq!(field(key, |s| s.line()), if_on(line));
}

#[test]
fn every_option_is_kept() {
    /// Loses to `desc`
    #[statistic(group = "all.options", name = "Named", desc = "Described", better = lower, noisy, unit = bytes, crate = stats_runtime,)]
    static ALL: Counter;

    let key = "all.options.Named";
    assert_counts_as(&ALL, key);
    assert_eq!(field(key, |s| s.group().to_owned()), if_on("all.options".into()));
    assert_eq!(field(key, |s| s.name().to_owned()), if_on("Named".into()));
    assert_eq!(description(key), if_on("Described".into()));
    assert_eq!(field(key, |s| s.better()), if_on(Some(Better::Lower)));
    assert_eq!(field(key, |s| s.is_noisy()), if_on(true));
    assert_eq!(field(key, |s| s.unit()), if_on(Unit::Bytes));
}

#[test]
fn group_is_any_constant_string() {
    const DEBUG_TYPE: &str = "constant";
    struct Pass;
    impl Pass {
        const NAME: &str = "associated";
    }
    #[statistic(group = DEBUG_TYPE)]
    static A: Counter;
    #[statistic(group = Pass::NAME)]
    static B: Counter;
    #[statistic(group = concat!("con", "cat"))]
    static C: Counter;

    assert_counts_as(&A, "constant.A");
    assert_counts_as(&B, "associated.B");
    assert_counts_as(&C, "concat.C");
}

#[test]
fn the_type_gives_the_kind_however_it_is_spelled() {
    use stats_runtime::Min as Least;
    type Peak = Max;
    #[statistic(group = "kind")]
    static PATH: stats_runtime::Counter;
    #[statistic(group = "kind")]
    static ALIAS: Peak;
    #[statistic(group = "kind")]
    static IMPORT: Least;

    PATH.inc();
    ALIAS.update(1);
    IMPORT.update(1);
    assert_eq!(field("kind.PATH", |s| s.kind().to_owned()), if_on("counter".into()));
    assert_eq!(field("kind.ALIAS", |s| s.kind().to_owned()), if_on("max".into()));
    assert_eq!(field("kind.IMPORT", |s| s.kind().to_owned()), if_on("min".into()));
}

#[test]
fn description_is_the_first_paragraph_of_the_doc_comment() {
    #[statistic(group = "doc")]
    mod docs {
        use stats_runtime::{Counter, statistic};

        /// First line
        /// and second line
        ///
        /// Second paragraph
        static PARAGRAPHS: Counter;
        /** In a block */
        static BLOCK: Counter;
        #[statistic(noisy)]
        /// After the attribute
        static AFTER: Counter;
        /// "Quoted", {braced} and back\slashed: größe
        static ODD: Counter;
        #[doc(hidden)]
        static NONE: Counter;
        #[statistic(name = "Renamed")]
        static NONE_RENAMED: Counter;
    }

    for (key, expected) in [
        ("doc.PARAGRAPHS", "First line and second line"),
        ("doc.BLOCK", "In a block"),
        ("doc.AFTER", "After the attribute"),
        ("doc.ODD", r#""Quoted", {braced} and back\slashed: größe"#),
        ("doc.NONE", "NONE"),
        ("doc.Renamed", "Renamed"),
    ] {
        assert_eq!(description(key), if_on(expected.into()), "{key}");
    }
}

#[test]
fn a_static_in_a_generic_function_is_one_statistic() {
    fn visit<T>(_: T) {
        #[statistic(group = "generic")]
        static VISITS: Counter;
        VISITS.inc();
    }
    visit(1);
    visit("two");
    assert_eq!(snapshot().get("generic.VISITS"), if_on(2));
}

#[test]
fn macro_rules_can_declare() {
    macro_rules! like_llvm {
        ($(#[$attribute:meta])* $visibility:vis $name:ident: $kind:ty, $group:expr $(, $desc:literal)?) => {
            $(#[$attribute])*
            #[statistic(group = $group $(, desc = $desc)?)]
            $visibility static $name: $kind;
        };
    }
    like_llvm!(pub(crate) FIRST: Counter, "macro", "From a literal");
    like_llvm!(
        /// From a doc comment
        SECOND: Counter, concat!("mac", "ro")
    );

    assert_counts_as(&FIRST, "macro.FIRST");
    assert_counts_as(&SECOND, "macro.SECOND");
    assert_eq!(description("macro.FIRST"), if_on("From a literal".into()));
    assert_eq!(description("macro.SECOND"), if_on("From a doc comment".into()));
}

#[statistic(group = GROUP, better = lower, unit = bytes)]
mod module {
    use stats_runtime::{Counter, statistic};

    const GROUP: &str = "inside";

    pub static INHERITS: Counter;
    #[statistic(better = higher, noisy)]
    pub(crate) static OVERRIDES: Counter;
    #[statistic(group = "elsewhere")]
    pub(super) static MOVES: Counter;
    pub static ORDINARY: u32 = 7;

    pub fn ordinary() -> u32 {
        ORDINARY
    }
}

#[test]
fn a_module_passes_its_options_on() {
    let options = |key| field(key, |s| (s.better(), s.unit(), s.is_noisy()));
    assert_counts_as(&module::INHERITS, "inside.INHERITS");
    assert_counts_as(&module::OVERRIDES, "inside.OVERRIDES");
    assert_counts_as(&module::MOVES, "elsewhere.MOVES");
    assert_eq!(options("inside.INHERITS"), if_on((Some(Better::Lower), Unit::Bytes, false)));
    assert_eq!(options("inside.OVERRIDES"), if_on((Some(Better::Higher), Unit::Bytes, true)));
}

#[test]
fn a_module_keeps_its_other_items() {
    assert_eq!(module::ordinary(), 7);
    assert_eq!(description("inside.ORDINARY"), None);
}

#[test]
fn the_default_group_in_a_module_is_its_path() {
    #[statistic]
    mod plain {
        pub static SEEN: stats_runtime::Counter;
    }
    assert_counts_as(&plain::SEEN, "declare::plain.SEEN");
}

#[test]
fn cfg_removes_a_statistic() {
    #[cfg(not(test))]
    #[statistic(group = "cfg")]
    static BEFORE: Counter;
    #[statistic(group = "cfg")]
    #[cfg(not(test))]
    static AFTER: Counter;
    #[statistic(group = "cfg")]
    mod either {
        #[cfg(test)]
        pub static CHOSEN: stats_runtime::Counter;
        #[cfg(not(test))]
        pub static CHOSEN: NoSuchType;
        #[cfg(not(test))]
        pub static IN_MODULE: stats_runtime::Counter;
    }

    assert_counts_as(&either::CHOSEN, "cfg.CHOSEN");
    for key in ["cfg.BEFORE", "cfg.AFTER", "cfg.IN_MODULE"] {
        assert_eq!(description(key), None, "{key}");
    }
}

#[test]
#[deny(non_upper_case_globals)]
fn attributes_carry_through_and_the_name_is_as_written() {
    #[statistic(group = "spelling")]
    #[allow(non_upper_case_globals)]
    static NumInlined: Counter;
    assert_counts_as(&NumInlined, "spelling.NumInlined");
}

#[test]
fn a_private_static_stays_private() {
    mod private {
        #[stats_runtime::statistic(group = "private")]
        static SHARED_NAME: stats_runtime::Counter;
    }
    mod public {
        #[stats_runtime::statistic(group = "public")]
        pub static SHARED_NAME: stats_runtime::Counter;
    }
    // The name would be ambiguous if both were visible.
    #[expect(unused_imports)]
    use private::*;
    use public::*;
    assert_counts_as(&SHARED_NAME, "public.SHARED_NAME");
}

#[test]
fn statics_with_one_key_and_kind_are_one_statistic() {
    #[statistic(group = "merged", name = "Least")]
    static FIRST: Min;
    #[statistic(group = "merged", name = "Least")]
    static SECOND: Min;

    FIRST.update(5);
    SECOND.update(3);
    let all = snapshot();
    assert_eq!(all.get("merged.Least"), if_on(3));
    assert_eq!(all.iter().filter(|s| s.group() == "merged").count(), support::when_on(1));
    assert_eq!(FIRST.get(), if_on(5));
}

#[test]
fn a_clash_of_kinds_keeps_both() {
    #[statistic(group = "clash", name = "Size")]
    static TOTAL: Counter;
    #[statistic(group = "clash", name = "Size")]
    static LARGEST: Max;

    TOTAL.add(5);
    LARGEST.update(3);
    let all = snapshot();
    assert_eq!(all.get("clash.Size.counter"), if_on(5));
    assert_eq!(all.get("clash.Size.max"), if_on(3));
    assert_eq!(all.get("clash.Size"), None);
}

#[test]
fn a_module_need_not_import_the_attribute_to_use_it_inside() {
    #[statistic(group = "unimported", noisy)]
    mod inner {
        #[statistic(better = lower, unit = nanoseconds)]
        pub static DELAY: stats_runtime::Counter;
    }
    inner::DELAY.inc();
    let snapshot = stats_runtime::snapshot();
    let found =
        snapshot.iter().find(|it| it.key() == "unimported.DELAY").map(|it| (it.better(), it.unit(), it.is_noisy()));
    assert_eq!(found, if_on((Some(stats_runtime::Better::Lower), stats_runtime::Unit::Nanoseconds, true)));
}
