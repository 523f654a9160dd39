//! Measures the words of its arguments. Without the `marked` feature it has no statistics and no dependency.
//!
//! To cover another kind, declare it in `stats.rs` and update it here inside `marked!`.

#[cfg(feature = "marked")]
mod stats;

/// Statements that only the marked twin has.
macro_rules! marked {
    ($($statements:tt)*) => {
        #[cfg(feature = "marked")]
        { $($statements)* }
    };
}

#[cfg_attr(feature = "marked", stats_runtime::rewrite(group = stats::SPELLING, describe = word))]
fn stem(word: &str) -> Option<&str> {
    word.strip_suffix('s')?.get(1..)
}

#[cfg_attr(feature = "marked", stats_runtime::rewrite(group = stats::SPELLING))]
fn mix(checksum: &mut u32, byte: u8) {
    *checksum = checksum.rotate_left(5) ^ u32::from(byte);
    marked!(stats_runtime::fired());
}

#[cfg(feature = "marked")]
stats_runtime::count_allocations!();

fn main() {
    let mut checksum = 0_u32;
    for word in std::env::args().skip(1) {
        marked! {
            stats::WORDS.inc();
            stats_runtime::report::allow(stats::SPELLING);
            assert!(stats::WORDS.allow() && stats::WORDS.allow_with(|| format!("{}{word}", stats::SPELLING)));
            assert!(stats::inline(&word));
            stats::BYTES.add(word.len());
            stats::BYTES.add_with(|| word.to_uppercase().len());
            stats::lengths::LONGEST.update(word.len());
            stats::lengths::SHORTEST.update_with(|| word.to_lowercase().len());
        }
        marked! {
            let _timer = stats::kinds::TIME.start();
            stats::kinds::LEVEL.set(3);
            stats::kinds::LEVEL.add(word.len());
            stats::kinds::LEVEL.sub(1);
            stats::kinds::EMPTY.record(word.is_empty());
            stats::kinds::EMPTY.add(1, word.len());
            stats::kinds::SIZES.record(word.len());
            stats::kinds::SHAPES.inc(stats::Shape::canary_variant);
            stats::kinds::SHAPES.add(stats::Shape::Other, word.len());
            stats::kinds::SPELLINGS.inc(&word);
            assert!(stats::kinds::SPELLINGS.allow(&word) && stats::kinds::SHAPES.allow(stats::Shape::Other));
            stats::kinds::SPELLINGS.add(stats::SPELLING, word.len());
        }
        marked! {
            let scope = stats_runtime::Scope::new();
            let _entered = (scope.enter(), stats_runtime::Scope::new().entered());
            stats_runtime::Scope::current().run(|| stats_runtime::uncounted(|| stats::WORDS.inc()));
            stats_runtime::case(format_args!("{}{word}", stats::SPELLING), || stats::WORDS.inc());
            stats_runtime::Scope::named(stats::SPELLING).run(|| stats::WORDS.inc());
            let _ = (stats_runtime::capture(|| stats::WORDS.inc()), scope.snapshot(), scope.take());
        }
        marked! {
            use stats_runtime::Statistics;
            let mut analysis = stats::Analysis { canary_field: word.len(), ..Default::default() };
            analysis.visits += word.len();
            analysis.dump();
            analysis.publish();
            let _ = stats_runtime::capture_remarks(|| stats::explain(&word));
        }
        for byte in stem(&word).unwrap_or(&word).bytes() {
            mix(&mut checksum, byte);
        }
    }
    marked! {
        if stats_runtime::is_active() {
            stats::WORDS.add(stats_runtime::snapshot().iter().count());
        }
        stats_runtime::report::on_signal();
        stats_runtime::report::interval(std::time::Duration::from_secs(1));
        stats_runtime::flush();
    }
    println!("{checksum}");
}
