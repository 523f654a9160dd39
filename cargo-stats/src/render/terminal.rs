//! A page as aligned columns. Its colours are always written, and `console::print` drops them where they are unwanted.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::glyphs::chart;
use crate::dataset::printable;
use crate::page::{Cell, Page, Table, Tone};

const GAP: usize = 2;
/// Text wrapped narrower than this is harder to read than a line that overflows.
const NARROWEST: usize = 28;
/// A longer word is broken. A shorter one stays whole, so that a key can be copied.
const LONGEST_WORD: usize = 72;
const BOLD: Style = Style::new().bold();

/// With no `width`, nothing is wrapped.
pub fn page(page: &Page, width: Option<usize>) -> String {
    let heading = Some(&page.title).filter(|title| !title.is_empty()).map(|title| styled(&printable(title), BOLD));
    let line = |sentence: &String| format!("{}\n", printable(sentence));
    let head: String = heading.map(|it| it + "\n").into_iter().chain(page.summary.iter().map(line)).collect();
    let closing: String = page.closing.iter().chain(&page.verbatim).map(line).collect();
    let tables = page.tables.iter().filter(|table| !table.rows.is_empty()).map(|each| table(each, width));
    let blocks = [head].into_iter().chain(tables).chain([closing]);
    blocks.filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n")
}

/// A cell's text and drawing, ready to be measured.
struct Content {
    text: String,
    drawing: String,
    style: Style,
}

struct TerminalLayout {
    is_numeric: bool,
    /// Of the text alone if the column is numeric, so that digits line up.
    width: usize,
    /// Of the drawings that follow a numeric column.
    margin: usize,
    narrowest: usize,
}

fn table(table: &Table, width: Option<usize>) -> String {
    let headings = table.columns.iter().map(|column| Content {
        text: column.heading.to_owned(),
        drawing: String::new(),
        style: style(Tone::Faint),
    });
    let rows = table.rows.iter().map(|row| row.cells.iter().map(content).collect());
    let rows: Vec<Vec<Content>> = [headings.collect()].into_iter().chain(rows).collect();
    let indent = if table.rows.iter().any(|row| row.group.is_some()) { GAP } else { 0 };
    let mut layouts: Vec<TerminalLayout> = (table.columns.iter().enumerate())
        .map(|(index, column)| layout(column.is_numeric, rows.iter().filter_map(|row| row.get(index))))
        .collect();
    if let Some(width) = width {
        narrow(&mut layouts, width.saturating_sub(indent));
    }

    let mut out = String::new();
    if !table.title.is_empty() {
        out += &(styled(&printable(&table.title), BOLD.underline()) + "\n");
    }
    write_row(&mut out, &rows[0], &layouts, indent);
    let mut current = None;
    for (row, contents) in table.rows.iter().zip(&rows[1..]) {
        if let Some(group) = row.group.as_ref().filter(|group| current.replace(*group) != Some(*group)) {
            out += &(styled(&printable(group), BOLD) + "\n");
        }
        write_row(&mut out, contents, &layouts, indent);
        // What has no column goes under its row.
        let inset = indent + 2 * GAP;
        let width = width.unwrap_or(0).saturating_sub(inset).max(NARROWEST);
        let below = [TerminalLayout { is_numeric: false, width, margin: 0, narrowest: width }];
        for cell in contents.iter().skip(layouts.len()).filter(|cell| !cell.joined().is_empty()) {
            write_row(&mut out, std::slice::from_ref(cell), &below, inset);
        }
    }
    out
}

fn content(cell: &Cell) -> Content {
    let drawing = cell.chart.as_ref().map(chart).unwrap_or_default();
    Content { text: printable(&cell.text).into_owned(), drawing, style: style(cell.tone) }
}

impl Content {
    fn joined(&self) -> Cow<'_, str> {
        match (self.text.as_str(), self.drawing.as_str()) {
            (only, "") | ("", only) => only.into(),
            (text, drawing) => format!("{text} {drawing}").into(),
        }
    }
}

fn layout<'a>(is_numeric: bool, cells: impl Iterator<Item = &'a Content> + Clone) -> TerminalLayout {
    let widest = |measure: &dyn Fn(&Content) -> usize| cells.clone().map(measure).max().unwrap_or(0);
    if is_numeric {
        let width = widest(&|cell| cell.text.width());
        let drawing = widest(&|cell| cell.drawing.width());
        return TerminalLayout { is_numeric, width, margin: drawing + usize::from(drawing > 0), narrowest: width };
    }
    let word = widest(&|cell| cell.text.split(' ').map(str::width).max().unwrap_or(0));
    let narrowest = word.clamp(NARROWEST, LONGEST_WORD).max(widest(&|cell| cell.drawing.width()));
    TerminalLayout { is_numeric, width: widest(&|cell| cell.joined().width()), margin: 0, narrowest }
}

/// Drops the last columns of text if there is no room for them, and then takes from the widest until the table fits.
fn narrow(layouts: &mut Vec<TerminalLayout>, available: usize) {
    let least = |layout: &TerminalLayout| layout.width.min(layout.narrowest) + layout.margin + GAP;
    while layouts.iter().map(least).sum::<usize>() > available + GAP
        && matches!(layouts[..], [_, .., TerminalLayout { is_numeric: false, .. }])
    {
        layouts.pop();
    }
    let needed: usize = layouts.iter().map(|layout| layout.width + layout.margin + GAP).sum();
    for _ in available + GAP..needed {
        let can_give = layouts.iter_mut().filter(|layout| layout.width > layout.narrowest);
        let Some(widest) = can_give.max_by_key(|layout| layout.width) else { return };
        widest.width -= 1;
    }
}

fn write_row(out: &mut String, cells: &[Content], layouts: &[TerminalLayout], indent: usize) {
    let columns: Vec<Vec<String>> = cells.iter().zip(layouts).map(|(cell, layout)| lines(cell, layout)).collect();
    for index in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
        // Spaces are owed until text follows them, so that no line ends in any.
        let mut owed = indent;
        for ((lines, layout), cell) in columns.iter().zip(layouts).zip(cells) {
            let line = lines.get(index).map_or("", |line| line.trim_end());
            if !line.is_empty() {
                *out += &(" ".repeat(std::mem::take(&mut owed)) + &styled(line, cell.style));
            }
            owed += (layout.width + layout.margin).saturating_sub(line.width()) + GAP;
        }
        out.push('\n');
    }
}

fn lines(cell: &Content, layout: &TerminalLayout) -> Vec<String> {
    if layout.is_numeric {
        return vec![format!("{}{} {}", " ".repeat(layout.width - cell.text.width()), cell.text, cell.drawing)];
    }
    let text = cell.joined();
    if text.width() <= layout.width {
        return vec![text.into_owned()];
    }
    let options = textwrap::Options::new(layout.width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&text, options).into_iter().map(Cow::into_owned).collect()
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain | Tone::Code => Style::new(),
        Tone::Faint => Style::new().dimmed(),
        Tone::Better => AnsiColor::Green.on_default(),
        Tone::Worse => AnsiColor::Red.on_default(),
    }
}

fn styled(text: &str, style: Style) -> String {
    format!("{style}{text}{style:#}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::{Column, Row};

    fn at_width(width: usize) -> String {
        let columns = [("Name", false), ("N", true), ("About", false)];
        let cells = ["名前", "1,000", "Number of allocas promoted to SSA values"];
        let table = Table {
            columns: columns.map(|(heading, is_numeric)| Column { heading, is_numeric }).into(),
            rows: vec![Row {
                group: None,
                cells: cells.map(|text| Cell { text: text.into(), ..Cell::default() }).into(),
            }],
            ..Table::default()
        };
        anstream::adapter::strip_str(&super::table(&table, Some(width))).to_string()
    }

    #[test]
    fn text_wraps_in_its_column_and_then_moves_under_its_row() {
        assert_eq!(at_width(53), "Name      N  About\n名前  1,000  Number of allocas promoted to SSA values\n");
        assert_eq!(
            at_width(52),
            "Name      N  About\n名前  1,000  Number of allocas promoted to SSA\n             values\n"
        );
        assert_eq!(at_width(36), "Name      N\n名前  1,000\n    Number of allocas promoted to\n    SSA values\n");
        assert!(at_width(0).contains("1,000"));
    }
}
