//! Fenced code. It is never wrapped and has no gutter, so that it can be copied.

use super::block::indent_of;
use crate::highlight;
use crate::screen::Screen;

/// Each line is parsed with up to this much of the code before it, which keeps the work per line bounded.
const CONTEXT_BYTES: usize = 2048;

enum Language {
    Ruby { context: String },
    Diff,
    Other,
}

pub(super) struct Fence {
    marker: String,
    indent: usize,
    language: Language,
}

impl Fence {
    /// `None` if the backticks that start `line` are inline code.
    pub(super) fn open(line: &str) -> Option<Self> {
        let text = line.trim();
        let info = text.trim_start_matches(text.chars().next()?);
        let name = info.trim_start().split([' ', ':', ',']).next()?.to_ascii_lowercase();
        let language = match name.as_str() {
            "ruby" | "rb" | "irb" | "rake" | "gemfile" => Language::Ruby { context: String::new() },
            "diff" | "patch" => Language::Diff,
            _ => Language::Other,
        };
        let marker = text[..text.len() - info.len()].to_owned();
        (!info.contains('`')).then_some(Self { marker, indent: indent_of(line), language })
    }

    /// The line as it is shown, or `None` if it closes the fence.
    pub(super) fn render(&mut self, screen: Screen, line: &str) -> Option<String> {
        let line = &line[indent_of(line).min(self.indent)..];
        let after_marker = line.trim().strip_prefix(&self.marker);
        if indent_of(line) < 4
            && after_marker.is_some_and(|rest| rest.chars().all(|c| self.marker.starts_with(c)))
        {
            return None;
        }
        if !screen.color {
            return Some(line.to_owned());
        }
        let code = match &mut self.language {
            Language::Ruby { context } => highlight_next(screen, context, line),
            Language::Diff => highlight::diff_line(screen, line),
            Language::Other => line.to_owned(),
        };
        // With the fences hidden, the indent is what sets code apart.
        Some(if code.is_empty() { code } else { format!("  {code}") })
    }
}

fn highlight_next(screen: Screen, context: &mut String, line: &str) -> String {
    if context.len() > CONTEXT_BYTES {
        // A paragraph of code is the likeliest place to be outside any string.
        let paragraph =
            context.rfind("\n\n").filter(|start| context.len() - start <= CONTEXT_BYTES / 2);
        context.drain(..paragraph.unwrap_or(context.len()));
    }
    let from = context.len();
    context.push_str(line);
    context.push('\n');
    highlight::ruby(screen, context, from).trim_end_matches('\n').to_owned()
}
