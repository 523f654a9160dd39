//! Markdown tables, built a column at a time.

use std::fmt;

pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// Starts with the column that names the rows.
    pub fn new(heading: &str, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: vec![heading.into()], rows: names.into_iter().map(|name| vec![name.into()]).collect() }
    }

    /// Adds a column of figures.
    pub fn column(&mut self, heading: impl Into<String>, cells: impl IntoIterator<Item = String>) {
        let cells: Vec<_> = cells.into_iter().collect();
        assert_eq!(cells.len(), self.rows.len(), "a column needs one cell for each row");
        self.header.push(heading.into());
        for (row, cell) in self.rows.iter_mut().zip(cells) {
            row.push(cell);
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "| {} |", self.header.join(" | "))?;
        writeln!(f, "| --- |{}", " ---: |".repeat(self.header.len() - 1))?;
        self.rows.iter().try_for_each(|row| writeln!(f, "| {} |", row.join(" | ")))
    }
}
