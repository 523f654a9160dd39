//! Charts as characters, for the terminal and Markdown.

use crate::page::{Bin, Chart};

const BAR_WIDTH: usize = 8;
const HISTOGRAM_WIDTH: usize = 16;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const HEIGHTS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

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
