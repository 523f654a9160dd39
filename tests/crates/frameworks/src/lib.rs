//! `tests/builds/stats_test.rs` runs these, and compares what became of each.
#![cfg(test)]
#![deny(warnings)]

mod right {
    use rstest::{fixture, rstest};
    use stats_runtime::{ENABLED, stats_test};
    use test_case::test_case;

    fn needs_statistics() {
        assert!(std::hint::black_box(ENABLED));
    }

    fn calls_a_test_by_hand() -> Result<(), String> {
        alone()
    }

    #[stats_test]
    fn alone() -> Result<(), String> {
        needs_statistics();
        Ok(())
    }

    #[stats_test]
    #[test]
    fn above_test() {
        assert_eq!(calls_a_test_by_hand(), Ok(()));
    }

    #[stats_test]
    #[should_panic = "its own line"]
    fn panics_in_place() {
        assert_eq!(std::panic::Location::caller().line(), line!());
        panic!("its own line");
    }

    #[fixture]
    fn two() -> u8 {
        2
    }

    #[stats_test]
    #[rstest]
    fn no_parameters() {
        needs_statistics();
    }

    #[stats_test]
    #[rstest]
    #[case(1)]
    #[case::named(0)]
    fn cases(two: u8, #[case] number: u8) {
        assert!(ENABLED && number < two);
    }

    #[rstest]
    #[case(1)]
    #[stats_test]
    fn below_rstest(#[case] number: u8) {
        assert!(ENABLED && number > 0);
    }

    #[stats_test]
    #[test_case(1; "one")]
    #[test_case(2; "two")]
    fn unlisted_framework(number: u8) {
        assert!(ENABLED && number > 0);
    }
}

mod wrong {
    use stats_runtime::stats_test;

    #[test]
    #[stats_test]
    fn below_test() {}

    #[rustfmt::skip]
    #[test] #[stats_test] fn on_one_line() {}
}
