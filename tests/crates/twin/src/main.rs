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

fn main() {
    let mut checksum = 0_u32;
    for word in std::env::args().skip(1) {
        marked! {
            stats::WORDS.inc();
            stats::BYTES.add(word.len());
            stats::BYTES.add_with(|| word.to_uppercase().len());
            stats::lengths::LONGEST.update(word.len());
            stats::lengths::SHORTEST.update_with(|| word.to_lowercase().len());
        }
        for byte in word.bytes() {
            checksum = checksum.rotate_left(5) ^ u32::from(byte);
        }
    }
    marked! {
        if stats_runtime::is_active() {
            stats::WORDS.add(stats_runtime::snapshot().iter().count());
        }
        stats_runtime::flush();
    }
    println!("{checksum}");
}
