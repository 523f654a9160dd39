//! Remarks beside the lines of source that they are about.

use std::io;

use super::{faint, number, text};
use crate::dataset::remark::ParsedKind;
use crate::page::{Cell, Page, Row, Table, Tone, left, right};
use crate::remarks::places::Places;
use crate::view::spell::counted;

/// `read` gives the text of a source file.
pub fn page(places: &Places, read: impl Fn(&str) -> io::Result<String>) -> Page {
    let mut missing = 0;
    let tables = places.files.iter().map(|(file, notes)| {
        let source = read(file);
        let lines: Vec<_> = source.iter().flat_map(|text| text.lines()).collect();
        let mut last = None;
        let rows = notes.iter().map(|(note, count)| {
            let is_first = last.replace(note.line) != Some(note.line);
            let code = match usize::try_from(note.line).ok().and_then(|line| lines.get(line.checked_sub(1)?)) {
                Some(code) if is_first => Cell { tone: Tone::Code, ..text(code.trim_end().replace('\t', "    ")) },
                None if is_first && source.is_ok() && note.line > 0 => faint("(past the end of the file)"),
                _ => Cell { is_ditto: !is_first, ..Cell::default() },
            };
            let tone = match note.kind {
                ParsedKind::Passed => Tone::Better,
                ParsedKind::Missed => Tone::Worse,
                ParsedKind::Analysis => Tone::Faint,
            };
            let times = if *count > 1 { format!(" ({count} times)") } else { String::new() };
            let remark = text(format!("{}: {}{times}", note.pass, note.message.trim()));
            Row { group: None, cells: vec![number(note.line), code, Cell { tone, ..text(note.kind.name()) }, remark] }
        });
        let rows = rows.collect();
        missing += usize::from(source.is_err());
        let title =
            source.as_ref().map_or_else(|cause| format!("{file}: the source is missing ({cause})"), |_| file.clone());
        Table {
            title,
            columns: vec![right("Line"), left("Source"), left("Kind"), left("Remark")],
            rows,
            ..Table::default()
        }
    });
    let tables: Vec<_> = tables.collect();
    let placed = counted(places.files.values().flat_map(|notes| notes.values()).sum::<u64>(), "remark", "remarks");
    let mut summary = vec![format!("{placed} in {}.", counted(tables.len(), "source file", "source files"))];
    summary.extend(
        (places.nowhere > 0).then(|| format!("{} no location.", counted(places.nowhere, "other has", "others have"))),
    );
    summary.extend((missing > 0).then(|| {
        format!(
            "{} missing: --source=FOLDER says where relative paths start.",
            counted(missing, "file is", "files are")
        )
    }));
    Page { title: "Remarks in the source".into(), summary, tables, ..Page::default() }
}
