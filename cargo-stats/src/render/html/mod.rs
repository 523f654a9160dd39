//! A page as one HTML file that needs nothing else. Its tables can be read without its script.

mod chart;

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use crate::dataset::printable;
use crate::page::{Cell, Chart, Page, Table, Tone, left};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const PLOTS: &str = include_str!("plot.js");
/// Forbids every request.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn page(page: &Page) -> String {
    Html(page).to_string()
}

struct Html<'a>(&'a Page);

impl Display for Html<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(page) = self;
        let title = Text(&page.title);
        write!(
            f,
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body>
<header>
<h1>{title}</h1>
<div id="controls" hidden>
<span id="matches" role="status"></span>
<input id="filter" type="search" placeholder="Filter rows  ( / )" aria-label="Filter rows" autocomplete="off">
<button id="theme" type="button"></button>
</div>
</header>
<main>
"#
        )?;
        page.summary.iter().try_for_each(|sentence| writeln!(f, "<p>{}</p>", Text(sentence)))?;
        if !page.verbatim.is_empty() {
            f.write_str("<pre>")?;
            page.verbatim.iter().try_for_each(|line| writeln!(f, "{}", Text(line)))?;
            f.write_str("</pre>\n")?;
        }
        let anchors = page.tables.iter().filter_map(|table| table.anchor).collect();
        page.tables.iter().try_for_each(|table| write_table(f, table, &anchors))?;
        let plots = if page.tables.iter().any(|table| table.plot.is_some()) { PLOTS } else { "" };
        write!(f, "</main>\n<script>\n{SCRIPT}{plots}</script>\n</body>\n</html>\n")
    }
}

fn write_table(f: &mut fmt::Formatter<'_>, table: &Table, anchors: &BTreeSet<u64>) -> fmt::Result {
    match table.anchor {
        Some(anchor) => writeln!(f, r#"<section id="s{anchor:x}">"#)?,
        None => f.write_str("<section>\n")?,
    }
    if !table.title.is_empty() {
        writeln!(f, "<h2>{}</h2>", Text(&table.title))?;
    }
    table.plot.iter().try_for_each(|plot| chart::plot(f, plot))?;
    if table.rows.is_empty() {
        return f.write_str("</section>\n");
    }
    f.write_str("<div class=\"frame\"><table>\n<thead><tr>")?;
    // A column rather than headings, so that a sort can cross groups.
    let group = table.rows.iter().any(|row| row.group.is_some()).then_some(left(table.group_heading.unwrap_or("Pass")));
    for column in group.iter().chain(&table.columns) {
        let class = if column.is_numeric { r#" class="number""# } else { "" };
        match column.heading {
            "" => f.write_str("<td></td>")?,
            heading => write!(f, r#"<th scope="col"{class}><button type="button">{}</button></th>"#, Text(heading))?,
        }
    }
    f.write_str("</tr></thead>\n<tbody>\n")?;

    let layouts: Vec<_> = (0..table.columns.len()).map(|index| Layout::of(table, index)).collect();
    for row in &table.rows {
        f.write_str("<tr>")?;
        if group.is_some() {
            write!(f, r#"<td class="group">{}</td>"#, Text(row.group.as_deref().unwrap_or_default()))?;
        }
        row.cells.iter().zip(&layouts).try_for_each(|(cell, layout)| write_cell(f, cell, layout, anchors))?;
        f.write_str("</tr>\n")?;
    }
    f.write_str("</tbody>\n</table></div>\n</section>\n")
}

/// What the cells of a column share, so that they line up.
struct Layout {
    is_numeric: bool,
    has_bars: bool,
    has_negative_bars: bool,
}

impl Layout {
    fn of(table: &Table, column: usize) -> Self {
        let mut shares = table.rows.iter().filter_map(|row| match row.cells.get(column)?.chart {
            Some(Chart::Bar(share)) => Some(share),
            _ => None,
        });
        Self {
            is_numeric: table.columns[column].is_numeric,
            has_bars: shares.clone().next().is_some(),
            has_negative_bars: shares.any(|share| share < 0.0),
        }
    }
}

fn write_cell(f: &mut fmt::Formatter<'_>, cell: &Cell, layout: &Layout, anchors: &BTreeSet<u64>) -> fmt::Result {
    const LONG: usize = 32;
    let tone = match cell.tone {
        Tone::Plain => "",
        Tone::Faint => " faint",
        Tone::Better => " better",
        Tone::Worse => " worse",
        Tone::Code => " code",
    };
    let shape = match layout.is_numeric {
        true => "number",
        false if cell.text.len() > LONG => "long",
        false => "short",
    };
    write!(f, r#"<td class="{shape}{tone}""#)?;
    if let Some(order) = cell.order.filter(|order| !order.is_nan()) {
        write!(f, r#" data-order="{:e}""#, order.clamp(f64::MIN, f64::MAX))?;
    }
    match cell.link.filter(|link| anchors.contains(link)) {
        Some(anchor) => write!(f, r##"><a href="#s{anchor:x}">{}</a>"##, Text(&cell.text))?,
        None => write!(f, "><span>{}</span>", Text(&cell.text))?,
    }
    match &cell.chart {
        Some(Chart::Bar(share)) => chart::bar(f, *share, layout.has_negative_bars)?,
        Some(Chart::Histogram(bins)) => chart::histogram(f, bins)?,
        None if layout.has_bars => chart::bar(f, 0.0, layout.has_negative_bars)?,
        None => {}
    }
    f.write_str("</td>")
}

/// Text that stays text.
pub struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printable(self.0).chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            _ => f.write_char(character),
        })
    }
}
