//! Charts and users' text as characters, for the terminal and Markdown.

use std::borrow::Cow;

use crate::page::{Bin, Chart};

const BAR_WIDTH: usize = 8;
const HISTOGRAM_WIDTH: usize = 16;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const HEIGHTS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Escapes whatever could start a line, drive the terminal or reorder the text around it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub fn chart(chart: &Chart) -> String {
    match chart {
        Chart::Bar(share) => {
            let eighths = (share.abs().min(1.0) * (BAR_WIDTH * 8) as f64).ceil() as usize;
            "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
        }
        Chart::Histogram(bins) => histogram(bins),
    }
}

fn histogram(bins: &[Bin]) -> String {
    let chunks = bins.chunks(bins.len().div_ceil(HISTOGRAM_WIDTH).max(1));
    let counts: Vec<u128> = chunks.map(|chunk| chunk.iter().map(|bin| u128::from(bin.count)).sum()).collect();
    let tallest = counts.iter().copied().max().unwrap_or(0);
    let glyph = |count: &u128| if *count == 0 { '·' } else { HEIGHTS[(count * 8).div_ceil(tallest) as usize - 1] };
    counts.iter().map(glyph).collect()
}
