//! One recorded file or template.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};

/// Ruby source that a process is about to run.
#[derive(Debug, Clone, Default)]
pub struct Source {
    /// As it appears in backtraces.
    pub ruby_path: String,
    /// As the report shows it.
    pub shown_path: String,
    pub code: Vec<u8>,
    /// Recorded only because `--into` names it.
    pub is_library: bool,
    pub template: Option<Template>,
}

/// What the code was generated from.
#[derive(Debug, Clone)]
pub struct Template {
    /// The template's line that the first line of the code stands for.
    pub first_line: i32,
    pub text: Option<String>,
}

pub struct File {
    pub source: Source,
    encoding: &'static Encoding,
    line_starts: Vec<u32>,
}

/// One line of source, and a span of bytes in it.
#[derive(Debug, Clone, PartialEq)]
pub struct Excerpt {
    pub text: String,
    pub span: Range<usize>,
}

impl File {
    pub fn new(source: Source) -> File {
        let breaks = source.code.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
        let line_starts = [0].into_iter().chain(breaks.map(|(at, _)| at as u32 + 1)).collect();
        File { encoding: declared_encoding(&source.code), source, line_starts }
    }

    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        self.encoding.decode_with_bom_removal(bytes).0
    }

    pub fn text(&self, span: &Range<u32>) -> Cow<'_, str> {
        self.decode(&self.source.code[span.start as usize..span.end as usize])
    }

    pub fn line_at(&self, offset: u32) -> u32 {
        let first = self.source.template.as_ref().map_or(1, |template| template.first_line);
        (self.line_index(offset) as i32 + first).max(1) as u32
    }

    /// The first line of `span`.
    pub fn excerpt(&self, span: &Range<u32>) -> Excerpt {
        let line = self.line_span(self.line_index(span.start));
        let marked = self.text(&(span.start..span.end.min(line.end)));
        let marked = marked.trim_end();
        if let Some(template) = &self.source.template {
            let index = self.line_at(span.start) as usize - 1;
            let text = template.text.as_deref().and_then(|text| text.lines().nth(index));
            let text = text.unwrap_or(marked).trim_end();
            let span = text.find(marked).map_or(0..text.len(), |at| at..at + marked.len());
            return Excerpt { text: text.to_owned(), span };
        }
        let start = self.text(&(line.start..span.start)).len();
        let text = self.text(&line).trim_end().to_owned();
        let span = start.min(text.len())..(start + marked.len()).min(text.len());
        Excerpt { text, span }
    }

    /// Whether a span is code that a template's compiler added.
    pub fn is_generated(&self, span: &Range<u32>) -> bool {
        self.source.template.is_some()
            && !self
                .excerpt(span)
                .text
                .contains(self.text(span).lines().next().unwrap_or_default().trim_end())
    }

    /// The span of a whole line without its indentation.
    pub fn span_of_line(&self, line: u32) -> Option<Range<u32>> {
        let index = (0..self.line_starts.len())
            .rfind(|&index| self.line_at(self.line_starts[index]) == line)?;
        let span = self.line_span(index);
        let bytes = &self.source.code[span.start as usize..span.end as usize];
        Some(span.end - bytes.trim_ascii_start().len() as u32..span.end)
    }

    /// The first place that Prism cannot parse, and what it says.
    pub fn syntax_error(&self) -> Option<(Range<u32>, String)> {
        let parsed = ruby_prism::parse(&self.source.code);
        let error = parsed.errors().next()?;
        // An error at the very end has no line of its own.
        let last = self.source.code.trim_ascii_end().len() as u32;
        let span = error.location().start().min(last)..error.location().end().min(last);
        Some((span, String::from_utf8_lossy(error.message()).into_owned()))
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    fn line_span(&self, index: usize) -> Range<u32> {
        let end = self.line_starts.get(index + 1).copied();
        self.line_starts[index]..end.unwrap_or(self.source.code.len() as u32)
    }
}

/// The encoding that a magic comment names.
fn declared_encoding(code: &[u8]) -> &'static Encoding {
    let named = code.split(|&byte| byte == b'\n').take(2).find_map(|line| {
        let line = String::from_utf8_lossy(line).to_ascii_lowercase();
        let (_, rest) = line.trim_start().strip_prefix('#')?.split_once("coding")?;
        let rest = rest.trim_start().strip_prefix([':', '='])?.trim_start();
        let label = rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).next()?;
        Encoding::for_label(label.replace("cp932", "shift_jis").as_bytes())
    });
    named.unwrap_or(UTF_8)
}
