//! What the start of a line says: the lists and quotes that it is in, and its kind.

use crate::screen::{Screen, Tone};
use crate::text::display_width;

/// Markers nested deeper are shown as text.
const MAX_DEPTH: usize = 12;

/// Whether the kind of a line can still be open after this character.
pub(super) fn may_be_markup(character: char) -> bool {
    character.is_ascii_digit() || " \t>#-*+_.)`~".contains(character)
}

pub(super) fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leaf {
    Blank,
    Heading(usize),
    Rule,
    Fence,
    TableRow,
    Indented,
    Paragraph,
}

impl Leaf {
    pub(super) fn of(line: &str) -> Self {
        let text = line.trim_start();
        let level = text.len() - text.trim_start_matches('#').len();
        if text.is_empty() {
            Self::Blank
        } else if text.starts_with("```") || text.starts_with("~~~") {
            Self::Fence
        } else if indent_of(line) >= 4 || line.starts_with('\t') {
            Self::Indented
        } else if text.starts_with('|') {
            Self::TableRow
        } else if (1..=6).contains(&level) && text[level..].starts_with(' ') {
            Self::Heading(level)
        } else if is_rule(text) {
            Self::Rule
        } else {
            Self::Paragraph
        }
    }
}

fn is_rule(text: &str) -> bool {
    ['-', '*', '_']
        .iter()
        .any(|&mark| text.chars().all(|c| c == mark || c == ' ') && text.matches(mark).count() >= 3)
}

#[derive(Clone)]
enum Container {
    Quote,
    /// The two columns are those of the source.
    Item {
        marker: String,
        marker_is_written: bool,
        marker_column: usize,
        text_column: usize,
    },
}

/// The open lists and quotes, outermost first.
#[derive(Clone, Default)]
pub(super) struct Containers(Vec<Container>);

impl Containers {
    /// How many of the containers `line` stays in, and the line without their prefixes.
    pub(super) fn continued_by<'a>(&self, mut line: &'a str) -> (usize, &'a str) {
        for (depth, container) in self.0.iter().enumerate() {
            let rest = match container {
                Container::Quote => strip_quote(line),
                Container::Item { .. } if line.trim().is_empty() => Some(""),
                // Models indent by two under `1.` as well, which a strict reading would not nest.
                Container::Item { marker_column, text_column, .. } => {
                    line.strip_prefix('\t').or_else(|| {
                        let least_indent =
                            marker_column + if strip_item(line).is_some() { 2 } else { 1 };
                        (indent_of(line) >= least_indent)
                            .then(|| &line[indent_of(line).min(*text_column)..])
                    })
                }
            };
            let Some(rest) = rest else { return (depth, line) };
            line = rest;
        }
        (self.0.len(), line)
    }

    /// The containers that are open once `line` has begun, and the line without their markers.
    pub(super) fn after<'a>(&self, line: &'a str) -> (Self, &'a str) {
        let (kept, mut line) = self.continued_by(line);
        let mut open = self.0[..kept].to_vec();
        while open.len() < MAX_DEPTH && (indent_of(line) < 4 || !open.is_empty()) && !is_rule(line)
        {
            let quote = strip_quote(line).map(|rest| (Container::Quote, rest));
            let Some((container, rest)) = quote.or_else(|| strip_item(line)) else { break };
            open.push(container);
            line = rest;
        }
        (Self(open), line)
    }

    /// Whether an empty line in these containers shows nothing.
    pub(super) fn is_invisible(&self) -> bool {
        self.0
            .iter()
            .all(|container| matches!(container, Container::Item { marker_is_written: true, .. }))
    }

    /// The start of the next line. Each item's marker is given once.
    pub(super) fn take_prefix(&mut self, screen: Screen) -> String {
        let prefix = |container: &mut Container| match container {
            Container::Item { marker, marker_is_written: written @ false, .. } => {
                *written = true;
                format!("{marker} ")
            }
            _ => container.hanging_indent(screen),
        };
        self.0.iter_mut().map(prefix).collect()
    }

    pub(super) fn hanging_indent(&self, screen: Screen) -> String {
        self.0.iter().map(|container| container.hanging_indent(screen)).collect()
    }
}

impl Container {
    fn hanging_indent(&self, screen: Screen) -> String {
        match self {
            Self::Quote => screen.paint(Tone::Dim, "│") + " ",
            Self::Item { marker, .. } => " ".repeat(display_width(marker) + 1),
        }
    }
}

/// `>> x` is an IRB prompt and `>= 2` a comparison, so a quote's mark needs a space after it.
fn strip_quote(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(' ').strip_prefix('>')?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
}

fn strip_item(line: &str) -> Option<(Container, &str)> {
    let marker_column = indent_of(line);
    let (marker, rest) = line[marker_column..].split_once(' ')?;
    let is_number = |digits: &str| {
        (1..=9).contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_digit())
    };
    let marker = match marker {
        "-" | "*" => "•",
        // A plus may be a line of a diff, which a bullet would hide.
        "+" => marker,
        _ if marker.strip_suffix(['.', ')']).is_some_and(is_number) => marker,
        _ => return None,
    };
    let rest = rest.trim_start_matches(' ');
    let text_column = line.len() - rest.len();
    Some((
        Container::Item {
            marker: marker.to_owned(),
            marker_is_written: false,
            marker_column,
            text_column,
        },
        rest,
    ))
}
