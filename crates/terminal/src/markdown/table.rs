//! Lays a table out within the width. One that cannot fit becomes a list of records.

use anstyle::Style;

use super::inline::Inline;
use crate::screen::{Screen, Tone};
use crate::text::display_width;
use crate::wrap::Styled;
use crate::wrap::Wrapper;

const GAP: &str = "  ";

/// The lines of the table, or `None` if the rows are not one.
pub(super) fn render(screen: Screen, room: usize, source: &[String]) -> Option<Vec<String>> {
    let [header, delimiter, body @ ..] = source else { return None };
    if !delimiter.contains('-') || !delimiter.chars().all(|character| "|-: ".contains(character)) {
        return None;
    }
    let styled = |row: &str, style: Style| -> Vec<Styled> {
        let cell =
            |cell: &String| Inline::whole(style, screen.color, &cell.chars().collect::<Vec<_>>());
        cells(row).iter().map(cell).collect()
    };
    let mut rows = vec![styled(header, Style::new().bold())];
    rows.extend(body.iter().map(|row| styled(row, Style::new())));
    let columns = rows.iter().map(Vec::len).max()?;
    rows.iter_mut().for_each(|row| row.resize(columns, Styled::new()));

    let Some(widths) = column_widths(screen, room, &rows) else {
        return Some(records(screen, room, &rows));
    };
    let alignments = cells(delimiter);
    let mut lines = row_lines(screen, &rows[0], &widths, &alignments);
    let rule: Vec<_> = widths.iter().map(|&width| "─".repeat(width)).collect();
    lines.push(screen.paint(Tone::Dim, &rule.join(GAP)));
    lines.extend(rows[1..].iter().flat_map(|row| row_lines(screen, row, &widths, &alignments)));
    Some(lines)
}

/// A bar inside backticks is Ruby's `||` or a block's parameters, even where the model forgot to escape it.
fn cells(row: &str) -> Vec<String> {
    let row = row.strip_prefix('|').unwrap_or(row);
    let backticks_pair_up = row.matches('`').count().is_multiple_of(2);
    let mut cells = Vec::new();
    let mut cell = String::new();
    let mut in_code = false;
    for character in row.chars() {
        in_code ^= character == '`' && backticks_pair_up;
        match character {
            '|' if cell.ends_with('\\') => cell.replace_range(cell.len() - 1.., "|"),
            '|' if !in_code => cells.push(std::mem::take(&mut cell)),
            _ => cell.push(character),
        }
    }
    cells.extend((!cell.is_empty()).then_some(cell));
    cells.iter().map(|cell| cell.trim().to_owned()).collect()
}

fn wrap(screen: Screen, room: usize, indent: &str, text: &[(char, Style)]) -> Vec<String> {
    let mut wrapper = Wrapper::new(screen, room, indent.to_owned());
    let mut output = String::new();
    wrapper.write(text, &mut output);
    wrapper.end_word(&mut output);
    output.lines().map(str::to_owned).collect()
}

/// Starts each column at its longest word, then shares out the rest, narrowest column first.
fn column_widths(screen: Screen, room: usize, rows: &[Vec<Styled>]) -> Option<Vec<usize>> {
    let widths_within = |room: usize| -> Vec<usize> {
        let widest = |column: usize| {
            let lines = rows.iter().flat_map(|row| wrap(screen, room, "", &row[column]));
            lines.map(|line| display_width(&line)).max().unwrap_or(0)
        };
        (0..rows[0].len()).map(widest).collect()
    };
    let (mut widths, wanted) = (widths_within(1), widths_within(usize::MAX));
    let spare = room
        .checked_sub(widths.iter().sum::<usize>() + GAP.len() * widths.len().saturating_sub(1))?;
    for _ in 0..spare {
        let narrowest = (0..widths.len())
            .filter(|&index| widths[index] < wanted[index])
            .min_by_key(|&i| widths[i]);
        let Some(column) = narrowest else { break };
        widths[column] += 1;
    }
    Some(widths)
}

fn row_lines(
    screen: Screen,
    row: &[Styled],
    widths: &[usize],
    alignments: &[String],
) -> Vec<String> {
    let wrapped: Vec<_> =
        row.iter().zip(widths).map(|(cell, &width)| wrap(screen, width, "", cell)).collect();
    let padded = |line: usize, column: usize| {
        let text = wrapped[column].get(line).map_or("", String::as_str);
        let padding = widths[column].saturating_sub(display_width(text));
        let before = match alignments.get(column) {
            Some(dashes) if dashes.ends_with(':') && dashes.starts_with(':') => padding / 2,
            Some(dashes) if dashes.ends_with(':') => padding,
            _ => 0,
        };
        format!("{}{text}{}{GAP}", " ".repeat(before), " ".repeat(padding - before))
    };
    let height = wrapped.iter().map(Vec::len).max().unwrap_or(0);
    let line = |line| {
        (0..widths.len())
            .map(|column| padded(line, column))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    (0..height).map(line).collect()
}

fn records(screen: Screen, room: usize, rows: &[Vec<Styled>]) -> Vec<String> {
    let room = room.saturating_sub(GAP.len());
    let (header, body) = (&rows[0], &rows[1..]);
    if body.is_empty() {
        return header.iter().flat_map(|name| wrap(screen, room, GAP, name)).collect();
    }
    let separator = [(':', Style::new()), (' ', Style::new())];
    let field = |(name, value): (&Styled, &Styled)| {
        wrap(screen, room, GAP, &[name, &separator[..], value].concat())
    };
    let record = |row: &Vec<Styled>| header.iter().zip(row).flat_map(field).collect::<Vec<_>>();
    body.iter().map(record).collect::<Vec<_>>().join(&String::new())
}
