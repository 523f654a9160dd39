//! Each line is a mistake whose error lists what the macro accepts in that place.

use stats_runtime::{Key, Statistics, remark, rewrite, statistic};

#[statistic(on_a_static)]
static STATIC: stats_runtime::Counter;

#[statistic(on_a_module)]
mod module {}

#[statistic(better = other)]
static BETTER: stats_runtime::Counter;

#[statistic(unit = other)]
static UNIT: stats_runtime::Counter;

#[rewrite(on_a_rewrite)]
fn rewrite() {}

#[derive(Key)]
#[stats(on_a_key)]
enum OnKey {}

#[derive(Statistics)]
#[stats(on_a_struct)]
struct OnStruct {}

#[derive(Statistics)]
struct OnField {
    #[stats(on_a_field)]
    field: u8,
}

#[derive(Statistics)]
struct Merge {
    #[stats(merge = other)]
    field: u8,
}

fn main() {
    stats_runtime::inline::count!(NAME, 1, in_a_count);
    stats_runtime::inline::attempt!(NAME, in_an_attempt);
    remark!(other_kind, pass: "", name: "", function: "", "");
    remark!(passed, in_a_remark: "", "");
}
