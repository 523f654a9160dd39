//! The charts in a page's cells.

use std::fmt;

use super::write_data;
use crate::dataset::printable;
use crate::page::{Bin, Plot, PlotKind, Tone};

/// A signed bar grows either way from the middle.
pub fn bar(f: &mut fmt::Formatter<'_>, share: f64, is_signed: bool) -> fmt::Result {
    let (axis, class) = if is_signed { (50.0, "bar signed") } else { (0.0, "bar") };
    write!(f, r#"<span class="{class}" aria-hidden="true">"#)?;
    if share.abs() > 0.0 {
        let width = share.abs().clamp(0.02, 1.0) * (100.0 - axis);
        let left = if share < 0.0 { axis - width } else { axis };
        write!(f, r#"<i style="left:{left:.1}%;width:{width:.1}%"></i>"#)?;
    }
    f.write_str("</span>")
}

pub fn histogram(f: &mut fmt::Formatter<'_>, bins: &[Bin]) -> fmt::Result {
    let (Some(first), Some(last)) = (bins.first(), bins.last()) else { return Ok(()) };
    let low = first.low;
    let high = last.high;
    let tallest = bins.iter().map(|bin| bin.count).fold(1, u64::max);
    write!(f, r#"<figure class="histogram" role="img" aria-label="Histogram from {low} to {high}"><div>"#)?;
    for Bin { low, high, count } in bins {
        // One value among millions still shows.
        let height = if *count == 0 { 0.0 } else { (100.0 * *count as f64 / tallest as f64).max(4.0) };
        let range = if low == high { low.to_string() } else { format!("{low} to {high}") };
        write!(f, r#"<b title="{range}: {count}"><i style="height:{height:.1}%"></i></b>"#)?;
    }
    write!(f, "</div><figcaption><span>{low}</span><span>{high}</span></figcaption></figure>")
}

/// The script draws it on a canvas, which stays quick with 100,000 points.
pub fn plot(f: &mut fmt::Formatter<'_>, Plot { axes, kind, points, curve }: &Plot) -> fmt::Result {
    let kind = match kind {
        PlotKind::Comparison => "comparison",
        PlotKind::Line => "line",
        PlotKind::Growth => "growth",
    };
    let points = points.iter().map(|point| {
        let tone = [Tone::Better, Tone::Worse].iter().position(|tone| *tone == point.tone).map_or(0, |at| at + 1);
        (point.at[0], point.at[1], tone, printable(&point.name), point.link.map(|anchor| format!("#s{anchor:x}")))
    });
    f.write_str(r#"<figure class="plot" hidden>"#)?;
    write_data(f, &(kind, axes.each_ref().map(|axis| printable(axis)), points.collect::<Vec<_>>(), curve))?;
    f.write_str("</figure>\n")
}
