//! A page as one HTML file that needs nothing else. Its tables can be read without its script.

mod chart;
mod table;

use std::fmt::{self, Display, Write};

use serde::Serialize;

use crate::dataset::printable;
use crate::page::{Page, Tone};

const STYLE: &str = include_str!("page.css");
/// The files share one scope. The last one starts the others.
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("tip.js"),
    include_str!("axis.js"),
    include_str!("plot.js"),
    include_str!("scroll.js"),
    include_str!("table.js"),
    include_str!("filter.js"),
    include_str!("page.js"),
);
/// Forbids every request.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn page(page: &Page) -> String {
    Html(page).to_string()
}

struct Html<'a>(&'a Page);

impl Display for Html<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(page) = self;
        let title = HtmlText(&page.title);
        let tone = class(page.tone);
        // A mark tells verdicts apart where there is no colour, as in a tab.
        let mark = match page.tone {
            Tone::Better => "✓ ",
            Tone::Worse => "✗ ",
            Tone::Faint => "? ",
            Tone::Plain | Tone::Code => "",
        };
        write!(
            f,
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{mark}{title}</title>
<style>
{STYLE}</style>
</head>
<body>
<header data-tone="{tone}">
<h1>{mark}{title}</h1>
<div id="controls" hidden>
<span id="matches" role="status"></span>
<input id="filter" type="search" placeholder="Filter rows  ( / )" aria-label="Filter rows" autocomplete="off">
<button id="theme" type="button"></button>
</div>
</header>
<main>
<p id="scope" hidden>The summary and the numbers in headings describe everything, not only what matches.</p>
<div id="summary">
"#
        )?;
        page.summary.iter().try_for_each(|sentence| writeln!(f, "<p>{}</p>", HtmlText(sentence)))?;
        f.write_str("</div>\n")?;
        if !page.verbatim.is_empty() {
            f.write_str("<pre>")?;
            page.verbatim.iter().try_for_each(|line| writeln!(f, "{}", HtmlText(line)))?;
            f.write_str("</pre>\n")?;
        }
        let anchors = page.tables.iter().filter_map(|table| table.anchor).collect();
        page.tables.iter().try_for_each(|table| table::section(f, table, &anchors))?;
        write!(f, "</main>\n<script>\n{SCRIPT}</script>\n</body>\n</html>\n")
    }
}

/// The class that gives a tone its colour.
fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Faint => "faint",
        Tone::Better => "better",
        Tone::Worse => "worse",
        Tone::Code => "code",
    }
}

/// Data for the script, which costs the browser little until it is read.
fn write_data(f: &mut fmt::Formatter<'_>, data: &impl Serialize) -> fmt::Result {
    // With no `<`, no name can end the element.
    let data = serde_json::to_string(data).map_err(|_| fmt::Error)?.replace('<', "\\u003c");
    write!(f, r#"<script type="application/json">{data}</script>"#)
}

/// Text that stays text.
pub struct HtmlText<'a>(pub &'a str);

impl Display for HtmlText<'_> {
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
