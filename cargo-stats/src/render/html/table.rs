//! A table, with its heading and its plot.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::{HtmlText, chart, class, write_data};
use crate::dataset::printable;
use crate::page::{Cell, Chart, Column, Row, Table, Tone, counted, left};

/// `anchors` are those of the page. A link to any other is left out.
pub fn section(f: &mut fmt::Formatter<'_>, table: &Table, anchors: &BTreeSet<u64>) -> fmt::Result {
    f.write_str("<section")?;
    table.anchor.iter().try_for_each(|anchor| write!(f, r#" id="s{anchor:x}""#))?;
    if table.left_out > 0 {
        write!(f, r#" data-left-out="{}""#, table.left_out)?;
    }
    f.write_str(">\n")?;
    let title = HtmlText(&table.title);
    if table.is_folded {
        let rows = counted(table.rows.len() + table.more.len(), "row", "rows");
        writeln!(f, "<details><summary><h2>{title}</h2><span>{rows}</span></summary>")?;
    } else if !table.title.is_empty() {
        writeln!(f, "<h2>{title}</h2>")?;
    }
    table.plot.iter().try_for_each(|plot| chart::plot(f, plot))?;
    if !table.rows.is_empty() {
        // The page starts with the top of the whole table, so that "Show more" only ever adds to the end.
        let all = all_rows(table);
        let (listed, more) = all.split_at(table.rows.len());
        write_table(f, table, listed, anchors)?;
        write_more(f, more, anchors)?;
    }
    f.write_str(if table.is_folded { "</details></section>\n" } else { "</section>\n" })
}

/// The table's rows, with those past its cap put back in their places.
fn all_rows(table: &Table) -> Vec<&Row> {
    let mut all = Vec::new();
    let mut listed = table.rows.iter();
    for (index, row) in &table.more {
        all.extend(listed.by_ref().take(index - all.len()));
        all.push(row);
    }
    all.extend(listed);
    all
}

fn write_table(f: &mut fmt::Formatter<'_>, table: &Table, rows: &[&Row], anchors: &BTreeSet<u64>) -> fmt::Result {
    f.write_str("<div class=\"frame\"><table>\n<thead><tr>")?;
    // A column rather than headings, so that a sort can cross groups.
    let group = table.rows.iter().any(|row| row.group.is_some()).then_some(left(table.group_heading.unwrap_or("Pass")));
    for column in group.iter().chain(&table.columns) {
        let class = if column.is_numeric { r#" class="number""# } else { "" };
        let unsearched = if table.unsearched == Some(column.heading) { " data-unsearched" } else { "" };
        match column.heading {
            "" => f.write_str("<td></td>")?,
            heading => write!(
                f,
                r#"<th scope="col"{class}{unsearched}><button type="button">{}</button></th>"#,
                HtmlText(heading)
            )?,
        }
    }
    f.write_str("</tr></thead>\n<tbody>\n")?;

    let layouts: Vec<_> = (0..table.columns.len()).map(|index| ColumnLayout::of(table, index)).collect();
    // In each column, the last cell that was not a ditto.
    let mut cells: Vec<_> = rows[0].cells.iter().collect();
    for row in rows {
        for (last, cell) in cells.iter_mut().zip(&row.cells).filter(|(_, cell)| !cell.is_ditto) {
            *last = cell;
        }
        f.write_str("<tr>")?;
        if group.is_some() {
            let name = row.group.as_deref().unwrap_or_default();
            write!(f, r#"<td class="group {}">{}</td>"#, shape(name), HtmlText(name))?;
        }
        cells.iter().zip(&layouts).try_for_each(|(cell, layout)| write_cell(f, cell, layout, anchors))?;
        f.write_str("</tr>\n")?;
    }
    f.write_str("</tbody>\n</table></div>\n")
}

/// A cell as data: its text, and if it has any of them, its class, its order and its link.
#[derive(Serialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Full(String, &'static str, Option<f64>, Option<String>),
}

/// As elements, 100,000 rows would take a browser many seconds. The script makes those that are asked for.
fn write_more(f: &mut fmt::Formatter<'_>, rows: &[&Row], anchors: &BTreeSet<u64>) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    let store = |cell: &Cell| match (printable(&cell.text).into(), cell.tone, order(cell), link(cell, anchors)) {
        (text, Tone::Plain, None, None) => Stored::Text(text),
        (text, tone, order, link) => Stored::Full(text, class(tone), order, link),
    };
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.cells.iter().map(store).collect()).collect();
    write!(f, r#"<footer data-more="{}">"#, rows.len())?;
    write_data(f, &rows)?;
    let more = counted(rows.len(), "more row", "more rows");
    writeln!(f, "<span>Turn scripts on to see {more}.</span><button type=\"button\" hidden>Show more</button></footer>")
}

fn order(cell: &Cell) -> Option<f64> {
    cell.order.filter(|order| !order.is_nan()).map(|order| order.clamp(f64::MIN, f64::MAX))
}

fn link(cell: &Cell, anchors: &BTreeSet<u64>) -> Option<String> {
    cell.link.filter(|link| anchors.contains(link)).map(|anchor| format!("#s{anchor:x}"))
}

/// What the cells of a column share, so that they line up.
struct ColumnLayout {
    is_numeric: bool,
    /// What a phone writes before each cell, as it has no room for columns.
    label: Option<&'static str>,
    has_bars: bool,
    has_negative_bars: bool,
}

impl ColumnLayout {
    fn of(table: &Table, column: usize) -> Self {
        let mut shares = table.rows.iter().filter_map(|row| match row.cells.get(column)?.chart {
            Some(Chart::Bar(share)) => Some(share),
            _ => None,
        });
        let Column { heading, is_numeric } = table.columns[column];
        // A row's name and its description are recognized without a label.
        let explains_itself = column == 0 && !is_numeric || heading == "Description";
        Self {
            is_numeric,
            label: Some(heading).filter(|it| !it.is_empty() && !explains_itself),
            has_bars: shares.clone().next().is_some(),
            has_negative_bars: shares.any(|share| share < 0.0),
        }
    }
}

/// The class that says whether a cell's text may wrap.
fn shape(text: &str) -> &'static str {
    match text.len() {
        0 => "empty",
        1..=32 => "short",
        _ => "long",
    }
}

fn write_cell(f: &mut fmt::Formatter<'_>, cell: &Cell, layout: &ColumnLayout, anchors: &BTreeSet<u64>) -> fmt::Result {
    let shape = match (cell.text.as_str(), &cell.chart) {
        ("", None) => "empty",
        _ if layout.is_numeric => "number",
        (_, Some(Chart::Bar(_))) => "share",
        (_, Some(Chart::Histogram(_))) => "short",
        (text, None) => shape(text),
    };
    write!(f, r#"<td class="{shape} {}""#, class(cell.tone))?;
    if let Some(label) = layout.label {
        write!(f, r#" data-label="{}""#, HtmlText(label))?;
    }
    order(cell).iter().try_for_each(|order| write!(f, r#" data-order="{order:e}""#))?;
    match link(cell, anchors) {
        Some(link) => write!(f, r#"><a href="{link}">{}</a>"#, HtmlText(&cell.text))?,
        None => write!(f, "><span>{}</span>", HtmlText(&cell.text))?,
    }
    match &cell.chart {
        Some(Chart::Bar(share)) => chart::bar(f, *share, layout.has_negative_bars)?,
        Some(Chart::Histogram(bins)) => chart::histogram(f, bins)?,
        // An empty bar keeps this number in line with those above it.
        None if layout.has_bars && shape == "number" => chart::bar(f, 0.0, layout.has_negative_bars)?,
        None => {}
    }
    f.write_str("</td>")
}
