//! Pages and rows as text.

mod csv;
mod glyphs;
pub mod html;
mod markdown;
mod terminal;

use terminal_size::{Width, terminal_size_of};

pub use self::csv::csv;
use crate::page::Page;

/// A way to write a [`Page`].
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PageFormat {
    #[default]
    Table,
    Markdown,
    Html,
}

/// The formats of a command whose result is also rows of data.
#[derive(clap::ValueEnum, Clone, Copy, Default)]
pub enum PageOrCsv {
    #[default]
    Table,
    Csv,
    Markdown,
    Html,
}

impl PageOrCsv {
    /// `None` for CSV.
    pub fn for_page(self) -> Option<PageFormat> {
        match self {
            Self::Table => Some(PageFormat::Table),
            Self::Markdown => Some(PageFormat::Markdown),
            Self::Html => Some(PageFormat::Html),
            Self::Csv => None,
        }
    }
}

/// For standard output, through `console::print`.
pub fn page(page: &Page, format: PageFormat) -> String {
    match format {
        PageFormat::Table => terminal::page(page, width()),
        PageFormat::Markdown => markdown::page(page),
        PageFormat::Html => html::page(page),
    }
}

/// A file or pipe has none, so each row stays on one line for `grep`.
fn width() -> Option<usize> {
    terminal_size_of(std::io::stdout()).map(|(Width(width), _)| width.into())
}
