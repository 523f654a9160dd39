//! `#[statistic]` on a module leaves its other items as they are.
#![deny(warnings)]

#[stats_runtime::statistic(group = GROUP)]
pub mod stats {
    //! Inner docs stay.
    #![allow(non_upper_case_globals)]

    use stats_runtime::{Counter, statistic};

    const GROUP: &'static str = "fold";
    pub static PLAIN: &'static [&'static str] = &["a"];
    pub fn first(text: &'static mut str) -> &'static str {
        text
    }

    pub static NumSeen: Counter;
    #[cfg_attr(all(), statistic(better = lower))]
    pub(crate) static r#type: Counter;
    #[cfg(any())]
    pub static ABSENT: Missing;
    static NEVER_USED: Counter;
}

fn main() {
    stats::NumSeen.inc();
    stats::r#type.inc();
    assert_eq!(stats::PLAIN, ["a"]);
    assert_eq!(stats_runtime::snapshot().get("fold.type"), stats_runtime::ENABLED.then_some(1));
}
