//! A short hex dump that marks the bytes which decided the type.

use std::ops::Range;

use crate::inspect::style::{FAINT, NOTABLE, paint};

const WIDTH: usize = 16;
const MAX_ROWS: usize = 3;

/// The rows around `marked`, which is underlined so that it shows without colour too. With nothing marked,
/// the first row.
pub fn view(bytes: &[u8], marked: &Range<usize>) -> Vec<String> {
    let last = marked.end.saturating_sub(1) / WIDTH;
    let first = (marked.start / WIDTH).min(last.saturating_sub(1));
    let rows = bytes.chunks(WIDTH).enumerate().take(last + 1).skip(first);
    let mut lines = Vec::new();
    for (index, row) in rows {
        if index == last || index < first + MAX_ROWS - 1 {
            lines.extend(draw(row, index * WIDTH, marked));
        } else if index + 1 == last {
            lines.push(paint(FAINT, "...."));
        }
    }
    lines
}

fn draw(row: &[u8], start: usize, marked: &Range<usize>) -> impl Iterator<Item = String> {
    let mut hex = String::new();
    let mut text = String::new();
    let mut marks = String::new();
    for (offset, &byte) in (start..).zip(row) {
        let (style, mark) = if marked.contains(&offset) { (NOTABLE, "^^ ") } else { (FAINT, "   ") };
        hex += &paint(style, format_args!("{byte:02x} "));
        text += &paint(style, if matches!(byte, b' '..=b'~') { char::from(byte) } else { '.' });
        marks += mark;
    }
    let offset = paint(FAINT, format_args!("{start:04x}"));
    let padding = "   ".repeat(WIDTH - row.len());
    let marks = marks.contains('^').then(|| format!("      {}", paint(NOTABLE, marks.trim_end())));
    [format!("{offset}  {hex}{padding} {text}")].into_iter().chain(marks)
}
