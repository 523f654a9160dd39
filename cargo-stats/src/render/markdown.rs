//! A page as GitHub's Markdown, short enough for a comment on a pull request.

use super::glyphs::chart;
use crate::dataset::printable;
use crate::page::{Cell, Page, Row, Table, Tone};

/// GitHub takes 65,536 characters. This counts bytes, which are never fewer, and leaves room for a bot's own lines.
const LIMIT: usize = 64_000;
/// So that one huge text cannot crowd out the rest.
const LONGEST_TEXT: usize = 1_000;
const END_OF_FOLD: &str = "\n</details>\n";

pub fn page(page: &Page) -> String {
    let title = Some(&page.title).filter(|title| !title.is_empty()).map(|title| format!("### {}\n", escape(title)));
    let sentence = |sentence: &String| format!("\n{}\n", paragraph(sentence));
    // An indented block, since no text can end one.
    let code = page.verbatim.iter().map(|line| format!("    {}\n", printable(line)));
    let closing = page.closing.iter().map(sentence).chain(page.verbatim.first().map(|_| "\n".into())).chain(code);
    // Each piece, and whether it is a row. A table's head goes with its first row.
    let rows = page.tables.iter().flat_map(|table| {
        let is_grouped = table.rows.iter().any(|row| row.group.is_some());
        table.rows.iter().enumerate().map(move |(index, each)| {
            let head = if index == 0 { head(table, is_grouped) } else { String::new() };
            let end = if table.is_folded && index + 1 == table.rows.len() { END_OF_FOLD } else { "" };
            (head + &row(each, is_grouped) + end, true)
        })
    });
    let mut out = String::new();
    let mut left_out: usize = page.tables.iter().map(|table| table.rows.len()).sum();
    let head = title.into_iter().chain(page.summary.iter().map(sentence)).map(|piece| (piece, false));
    for (piece, is_row) in head.chain(rows).chain(closing.map(|piece| (piece, false))) {
        if out.len() + piece.len() > LIMIT {
            if out.matches("\n<details>").count() > out.matches(END_OF_FOLD).count() {
                out += END_OF_FOLD;
            }
            return out + &format!("\n*Cut to fit a comment: {left_out} more rows. `--format html` has them all.*\n");
        }
        out += &piece;
        left_out -= usize::from(is_row);
    }
    out
}

fn head(table: &Table, is_grouped: bool) -> String {
    let columns = table.columns.iter().map(|column| (column.heading, if column.is_numeric { "--:" } else { "---" }));
    let columns = is_grouped.then_some(("Group", "---")).into_iter().chain(columns);
    let (headings, rules): (Vec<_>, Vec<_>) = columns.unzip();
    let title = match escape(&table.title) {
        // A summary is HTML, where a backslash would show.
        _ if table.is_folded => {
            format!("\n<details><summary>{} ({})</summary>\n", super::html::HtmlText(&table.title), table.rows.len())
        }
        title if title.is_empty() => title,
        title => format!("\n#### {title}\n"),
    };
    format!("{title}\n| {} |\n| {} |\n", headings.join(" | "), rules.join(" | "))
}

fn row(row: &Row, is_grouped: bool) -> String {
    let group = is_grouped.then(|| escape(row.group.as_deref().unwrap_or_default()));
    let cells: Vec<String> = group.into_iter().chain(row.cells.iter().map(cell)).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn cell(cell: &Cell) -> String {
    let text = escape(cell.text.trim());
    let text = if cell.tone == Tone::Worse && !text.is_empty() { format!("**{text}**") } else { text };
    format!("{text} {}", cell.chart.as_ref().map(chart).unwrap_or_default()).trim().to_owned()
}

/// At the start of a line, more characters have a meaning: they begin lists and rules.
fn paragraph(sentence: &str) -> String {
    let mut text = escape(sentence.trim());
    let marker = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if marker.starts_with(['-', '+', '=', '.', ')']) {
        text.insert(text.len() - marker.len(), '\\');
    }
    text
}

fn escape(text: &str) -> String {
    let text = printable(text);
    let characters: Vec<char> = text.chars().take(LONGEST_TEXT + 1).collect();
    let mut out = String::new();
    for (index, &character) in characters.iter().take(LONGEST_TEXT).enumerate() {
        let is_word = |at: Option<usize>| at.and_then(|at| characters.get(at)).is_some_and(|c| c.is_alphanumeric());
        match character {
            '_' if is_word(index.checked_sub(1)) && is_word(Some(index + 1)) => out.push('_'),
            // GitHub finds mentions, references and emoji after it has undone escapes. A word joiner hides them.
            '@' | '#' | ':' if is_word(Some(index + 1)) && !is_word(index.checked_sub(1)) && !out.ends_with(':') => {
                out.extend(["\\", character.encode_utf8(&mut [0; 4]), "&#8288;"]);
            }
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => out.extend(['\\', character]),
            _ => out.push(character),
        }
    }
    if characters.len() > LONGEST_TEXT {
        out.push('…');
    }
    out
}
