//! The result of `growth`.

use super::spell::counted;
use super::{description, left, right, table, text};
use crate::growth::fit::Fit;
use crate::growth::{Curve, Growth};
use crate::page::{Cell, CsvField, Page, Plot, PlotKind, Point, Row, Sheet, Table, Tone, anchor};

const MOST_OUTLIERS: usize = 3;

/// `is_too_steep` marks the curves that fail.
pub fn page(growth: &Growth<'_>, size: &str, is_too_steep: impl Fn(&Curve<'_>) -> bool, has_plots: bool) -> Page {
    let rows = growth.curves.iter().map(|curve| {
        let Curve { statistic, key, fit, .. } = curve;
        let tone = if is_too_steep(curve) { Tone::Worse } else { Tone::Plain };
        let scatter = Some(fit.scatter * 100.0).filter(|it| it.is_finite() && fit.exponent.is_finite());
        let cells = vec![
            Cell { link: Some(anchor(["growth", key])), ..text(key, Tone::Plain) },
            Cell { order: Some(fit.exponent), ..text(shape(fit), tone) },
            Cell { order: scatter, ..text(scatter.map(|it| format!("±{it:.0}%")).unwrap_or_default(), Tone::Plain) },
            text(if statistic.is_noisy() { "noisy" } else { "" }, Tone::Faint),
            text(outliers(growth, fit), Tone::Plain),
            text(description(statistic), Tone::Faint),
        ];
        Row { group: None, cells }
    });
    let columns =
        [left("Statistic"), left("Growth"), right("Fit"), left(""), left("Far above the curve"), left("Description")];
    let plots = growth.curves.iter().filter(|_| has_plots).map(|curve @ Curve { key, samples, fit, .. }| {
        let odd: std::collections::BTreeSet<_> = fit.outliers.iter().map(|(case, _)| *case).collect();
        let points = samples.iter().filter(|it| it.value > 0.0).map(|it| {
            let tone = if odd.contains(&it.case) { Tone::Worse } else { Tone::Plain };
            Point { name: growth.cases[it.case].1.name().into(), at: [it.size, it.value], tone, link: None }
        });
        let axes = [size.into(), key.clone()];
        let plot = Plot { axes, kind: PlotKind::Growth, points: points.collect(), curve: curve.line() };
        let title = format!("{key}: {}", shape(fit));
        let plot = Some(plot).filter(|it| !it.points.is_empty());
        Table { title, plot, anchor: Some(anchor(["growth", key])), ..Table::default() }
    });
    let least = growth.cases[0].0;
    let most = growth.cases[growth.cases.len() - 1].0;
    let summary = format!(
        "n is {size}, from {least} to {most} over {}. Fit is how far the larger cases are from the curve.",
        counted(growth.cases.len(), "case", "cases")
    );
    let tables = table("", columns, rows.collect()).into_iter().chain(plots).collect();
    let tone = if growth.curves.iter().any(is_too_steep) { Tone::Worse } else { Tone::Plain };
    Page { title: "Growth of statistics".into(), tone, summary: vec![summary], tables, ..Page::default() }
}

pub fn sheet<'a>(growth: &'a Growth<'_>) -> Sheet<'a> {
    let rows = growth.curves.iter().map(|Curve { statistic, key, fit, .. }| {
        let number = |number: f64| {
            CsvField::number(
                (fit.says_something() && !number.is_nan()).then(|| format!("{:.2}", rounded(number, 100.0))),
            )
        };
        let noisy = CsvField::text(statistic.is_noisy().to_string());
        let outliers = CsvField::text(outliers(growth, fit));
        vec![
            CsvField::text(key),
            number(fit.exponent),
            number((fit.bounds.most - fit.bounds.least) / 4.0),
            number(fit.scatter),
            noisy,
            outliers,
        ]
    });
    Sheet::new(&[&["key", "exponent", "error", "fit", "noisy", "outliers"]], rows)
}

fn shape(fit: &Fit) -> String {
    match fit.exponent {
        _ if !fit.says_something() => "no clear curve".into(),
        f64::INFINITY => "exponential".into(),
        _ if !fit.is_clear() => format!("n^{:.1} to n^{:.1}", fit.bounds.least, fit.bounds.most),
        exponent => format!("n^{:.1}", rounded(exponent, 10.0)),
    }
}

/// Adding zero turns -0 into 0.
fn rounded(number: f64, steps: f64) -> f64 {
    (number * steps).round() / steps + 0.0
}

fn outliers(growth: &Growth<'_>, Fit { outliers, .. }: &Fit) -> String {
    let named = outliers
        .iter()
        .take(MOST_OUTLIERS)
        .map(|(case, times)| format!("{} ({times:.0}x)", growth.cases[*case].1.name()));
    let more = (outliers.len() > MOST_OUTLIERS).then(|| format!("{} more", outliers.len() - MOST_OUTLIERS));
    named.chain(more).collect::<Vec<_>>().join(", ")
}
