//! Every way to write `remark!`. Many variables here have no other use, and must not be reported when off.
#![deny(unused)]

use std::fmt;
use std::path::Path;

use stats_runtime::{Remark, RemarkKind, capture_remarks, remark};

use crate::ON;

/// The one remark that `work` makes when on. When off, it must make none.
#[track_caller]
fn only(work: impl FnOnce()) -> Option<Remark> {
    let ((), mut remarks) = capture_remarks(work);
    assert_eq!(remarks.len(), usize::from(ON));
    remarks.pop()
}

/// A wrapper, as a compiler would write one.
macro_rules! note {
    ($kind:ident, $pass:expr, $message:literal $(, $name:ident = $value:expr)*) => {
        remark!($kind, pass: $pass, name: "N", function: "f", $message $(, $name = $value)*)
    };
}

macro_rules! assert_formats_as_std {
    ($($arguments:tt)*) => {
        if let Some(remark) = only(|| remark!(passed, pass: "p", name: "N", function: "f", $($arguments)*)) {
            assert_eq!(remark.message(), format!($($arguments)*));
        }
    };
}

#[test]
fn every_part_is_kept() {
    const DEBUG_TYPE: &str = "inline";
    let (caller, callee, file) = (String::from("main"), "parse", Path::new("a.c"));
    let Some(remark) = only(|| {
        remark!(
            missed, hotness: 300_usize, function: caller, name: format_args!("Too{}", "Costly"), pass: DEBUG_TYPE,
            loc: (file.display(), 7_usize, 10_u16),
            "'{callee}' not inlined {{cost={cost}}}", cost = 2 * 200,
        );
    }) else {
        return;
    };
    assert_eq!((remark.kind(), remark.pass()), (RemarkKind::Missed, "inline"));
    assert_eq!((remark.name(), remark.function(), remark.hotness()), ("TooCostly", &*caller, Some(300)));
    let pieces =
        [("String", "'"), ("callee", "parse"), ("String", "' not inlined {cost="), ("cost", "400"), ("String", "}")];
    assert_eq!(remark.arguments().collect::<Vec<_>>(), pieces);
    assert_eq!((remark.argument("cost"), remark.argument("absent")), (Some("400"), None));
    assert_eq!(remark.to_string(), "remark: a.c:7:10: 'parse' not inlined {cost=400} [-Rpass-missed=inline]");
}

#[test]
fn each_kind_works_through_a_wrapper_macro() {
    let captured = 1;
    let ((), remarks) = capture_remarks(|| {
        note!(passed, "p", "{captured}");
        note!(missed, concat!("p", "q"), "{given}", given = 1 + 1);
        note!(analysis, module_path!(), "");
    });
    let found: Vec<_> = remarks.iter().map(|remark| (remark.kind(), remark.pass(), remark.message())).collect();
    let expected = [
        (RemarkKind::Passed, "p", "1".to_owned()),
        (RemarkKind::Missed, "pq", "2".to_owned()),
        (RemarkKind::Analysis, "remarks::forms", String::new()),
    ];
    assert_eq!(found, if ON { &expected[..] } else { &[] });
}

#[test]
fn messages_read_as_format_would_write_them() {
    let (ratio, width, digits, text, größe, r#type) = (1.0 / 3.0, 9, 2, "a\"b", 255, 'T');
    assert_formats_as_std!("{ratio:.3} {ratio:+8.1e} {text:?} {text:*^9} {größe:#06x} {type}");
    assert_formats_as_std!("{ratio:width$.digits$} {größe:0width$} {text:$>width$} {text:0<w$} {text:x>w$}", w = 5);
    assert_formats_as_std!("{text::>7} {text:$<7} {text:.0} {größe:} {größe } {pair:#?}", pair = (1, 2));
    assert_formats_as_std!("{{}} {{{text}}} }}{{ {{text}} \u{7b}text\u{7d} é\n");
    assert_formats_as_std!(r#"{text}"{text}"#, text = &text[1..],);
    assert_formats_as_std!("{name} {pass} {argument0}", name = 1, pass = 2, argument0 = width);
    assert_formats_as_std!(
        "{a} {b}",
        a = Result::<u8, u8>::Ok(1).is_ok(),
        b = match "x" {
            "x" => width < 3,
            _ => true,
        }
    );
}

#[test]
fn a_location_may_be_optional_borrowed_or_out_of_range() {
    let place = |remark: Remark| remark.location().map(|at| (at.file.clone(), at.line, at.column));
    let known = Some((String::from("a.c"), -1, u64::MAX));
    for location in [&known, &None] {
        let remark = only(|| remark!(passed, pass: "p", name: "N", function: "f", loc: location, ""));
        let expected = location.as_ref().map(|_| ("a.c".to_owned(), 0, u32::MAX));
        assert_eq!(remark.map(place), ON.then_some(expected));
    }
}

#[test]
fn a_name_may_be_unsized() {
    let symbol = String::from("@main");
    let remark = only(|| remark!(passed, pass: "p", name: symbol[..1], function: symbol[1..], ""));
    assert_eq!(remark.as_ref().map(|remark| (remark.name(), remark.function())), ON.then_some(("@", "main")));
}

#[test]
fn a_value_that_fails_to_format_keeps_what_it_wrote() {
    struct Failing;
    impl fmt::Display for Failing {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("half").and(Err(fmt::Error))
        }
    }
    let remark = only(|| remark!(passed, pass: "p", name: Failing, function: Failing, "{Failing}!"));
    assert_eq!(remark.map(|remark| remark.message()), ON.then(|| "half!".to_owned()));
}

#[test]
fn a_value_may_make_a_remark_while_it_is_formatted() {
    struct Talkative;
    impl Talkative {
        fn explain(&self) {
            note!(passed, "outer", "{self}");
        }
    }
    impl fmt::Display for Talkative {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            note!(passed, "inner", "");
            Ok(())
        }
    }
    let ((), remarks) = capture_remarks(|| Talkative.explain());
    assert_eq!(remarks.iter().map(Remark::pass).collect::<Vec<_>>(), if ON { vec!["inner", "outer"] } else { vec![] });
}

#[test]
fn a_printed_remark_is_one_line() {
    let remark = only(|| remark!(passed, pass: "p", name: "N", function: "f", loc: ("a\nb", 1, 1), "c\r\nd\x1b"));
    assert_eq!(remark.map(|remark| remark.to_string().contains(char::is_control)), ON.then_some(false));
}
