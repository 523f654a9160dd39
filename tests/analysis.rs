//! `#[derive(Statistics)]` and `Tally`.
#![deny(unused)]

mod support;

use stats_runtime::{ENABLED, Format, Statistics, Tally, capture};
use support::{Package, Record, Run, if_on, when_on};

#[derive(Clone, Debug, Default, PartialEq, Statistics)]
#[stats(group = "inline-cost")]
struct InlineCost {
    /// Number of constant arguments
    #[stats(name = "NumConstantArgs", better = higher)]
    constant_args: u8,
    #[stats(name = "Cost", merge = max)]
    cost: i32,
    #[stats(merge = min, unit = bytes, noisy, desc = "Smallest frame")]
    frame: usize,
    #[stats(name = "Threshold", print_only)]
    threshold: i32,
    savings: i64,
    is_recursive: bool,
    visits: Tally,
    #[stats(skip)]
    callee: String,
}

fn tally(count: u64) -> Tally {
    let mut tally = Tally::new();
    tally += count;
    tally
}

fn two_calls() -> [InlineCost; 2] {
    let call = |constant_args, cost, frame, threshold, savings, is_recursive, callee: &str| InlineCost {
        constant_args,
        cost,
        frame,
        threshold,
        savings,
        is_recursive,
        visits: tally(3),
        callee: callee.to_owned(),
    };
    [call(200, -15, 64, 337, 10, false, "f"), call(100, -5, 16, 45, -4, true, "g")]
}

#[test]
fn display_shows_each_field_in_order_in_every_build() {
    let lines = "      NumConstantArgs: 100\n      Cost: -5\n      frame: 16\n      Threshold: 45\n      \
                 savings: -4\n      is_recursive: 1\n";
    assert_eq!(two_calls()[1].display().to_string(), format!("{lines}{}", when_on("      visits: 3\n")));
}

#[test]
fn a_release_build_prints_and_only_one_with_statistics_dumps_or_publishes() {
    let program = Package::program("remarker").release().build();
    let stderr = |step| program.command().arg(step).succeeds().stderr;
    assert_eq!(stderr("print-cost"), format!("      Cost: 7\n{}", when_on("      visits: 3\n")));
    assert_eq!(stderr("dump-cost"), when_on(stderr("print-cost")));

    let output = program.command().env("RUST_STATS", "json").args(["publish-cost"; 2]).succeeds();
    assert_eq!(output.stderr, when_on("{\n\t\"cost.Cost\": 14,\n\t\"cost.visits\": 6\n}\n"));
}

#[test]
fn merge_follows_each_fields_rule() {
    let [mut merged, second] = two_calls();
    let expected = InlineCost {
        constant_args: u8::MAX,
        cost: -5,
        frame: 16,
        savings: 6,
        is_recursive: true,
        visits: tally(6),
        ..merged.clone()
    };
    merged.merge(&second);
    assert_eq!(merged, expected);
}

#[test]
fn publish_folds_each_field_into_a_statistic() {
    let ((), stats) = capture(|| two_calls().iter().for_each(Statistics::publish));
    let published =
        [("NumConstantArgs", 300), ("Cost", -5), ("frame", 16), ("savings", 10), ("is_recursive", 1), ("visits", 6)];
    for (name, value) in published {
        assert_eq!(stats.get(&format!("inline-cost.{name}")), if_on(value), "{name}");
    }
    assert_eq!((stats.get("inline-cost.Threshold"), stats.get("inline-cost.callee")), (None, None));
}

#[test]
fn publish_saturates_to_the_statistics_range() {
    #[derive(Statistics)]
    #[stats(group = "wide")]
    struct Wide {
        sum: u64,
        #[stats(merge = max)]
        max: u64,
        #[stats(merge = min)]
        min: i64,
    }

    let ((), stats) = capture(|| Wide { sum: u64::MAX, max: u64::MAX, min: i64::MIN }.publish());
    let expected: [i128; 3] = [u64::MAX.into(), i64::MAX.into(), i64::MIN.into()];
    assert_eq!(["wide.sum", "wide.max", "wide.min"].map(|key| stats.get(key)), expected.map(if_on));
}

#[test]
fn a_fields_options_reach_the_record() {
    let record = stats_runtime::snapshot().render(Format::Record).to_string();
    assert_eq!(record.contains("inline-cost"), ENABLED);
    if ENABLED {
        let record = Record::parse(&record);
        let [arguments, frame] = ["NumConstantArgs", "frame"].map(|name| record.statistic("inline-cost", name));
        assert_eq!(arguments["description"], "Number of constant arguments");
        assert_eq!(arguments["better"], "higher");
        assert_eq!([&frame["kind"], &frame["unit"], &frame["description"]], ["min", "bytes", "Smallest frame"]);
        assert_eq!([&arguments["noisy"], &frame["noisy"]], [false, true]);
    }
}

#[test]
fn generics_and_lifetimes_share_one_statistic() {
    #[derive(Statistics)]
    struct Walk<'a, Count, Node: ?Sized, const DEPTH: usize = 1>
    where
        Node: std::fmt::Debug,
    {
        steps: Count,
        #[stats(skip)]
        _path: [&'a Node; DEPTH],
    }

    let mut narrow: Walk<'_, u8, str> = Walk { steps: 2, _path: ["root"] };
    narrow.merge(&Walk { steps: 3, _path: ["leaf"] });
    assert_eq!(narrow.display().to_string(), "      steps: 5\n");
    let ((), stats) = capture(|| {
        narrow.publish();
        Walk { steps: 10_i64, _path: [&1.5, &2.5] }.publish();
    });
    assert_eq!(stats.get("analysis.steps"), if_on(15));
}

#[test]
fn unusual_structs_work() {
    type Count = u64;

    #[derive(Default, Statistics)]
    #[repr(C, packed)]
    struct Packed {
        r#type: bool,
        #[cfg(any())]
        absent: f32,
        _other: Count,
    }

    #[derive(Statistics)]
    struct Empty {}

    let mut packed = Packed::default();
    packed.merge(&Packed { r#type: true, _other: u64::MAX });
    assert_eq!(packed.display().to_string(), format!("      type: 1\n      _other: {}\n", u64::MAX));
    assert_eq!(Empty {}.display().to_string(), "");
}

#[test]
fn a_tally_adds_like_an_integer_and_is_nothing_when_off() {
    let mut count = Tally::default();
    count += 2;
    count += true;
    count += -7;
    count += "four".len();
    count += tally(3);
    assert_eq!(count.get(), when_on(10));
    count += u64::MAX;
    assert_eq!(count.get(), when_on(u64::MAX));
    assert_eq!(size_of::<(u8, Tally)>(), 1 + when_on(8));
}

#[test]
fn a_skipped_field_may_have_any_length() {
    const IS_WIDE: bool = true;
    #[derive(Default, Statistics)]
    struct Scratch {
        steps: u8,
        #[stats(skip)]
        buffer: Option<[u8; if IS_WIDE { 2 } else { 1 }]>,
    }
    let scratch = Scratch { steps: 3, buffer: Some([1, 2]) };
    assert_eq!((scratch.display().to_string().trim(), scratch.buffer), ("steps: 3", Some([1, 2])));
}
