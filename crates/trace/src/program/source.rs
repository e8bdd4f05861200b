//! One recorded file or template.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};
use ruby_prism::ParseResult;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::text::encoding_named;

/// Ruby source that a process is about to run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Source {
    /// As it appears in backtraces.
    pub ruby_path: String,
    /// As the report shows it.
    pub shown_path: String,
    #[serde(with = "serde_bytes")]
    pub code: Vec<u8>,
    /// Recorded only because `--into` names it.
    pub is_library: bool,
    /// Its path says that it holds tests.
    pub is_test: bool,
    /// Ruby's Coverage may be measuring it, so the rewritten code must count in its place.
    pub is_measured: bool,
    pub template: Option<Template>,
}

/// What the code was generated from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Template {
    /// The template's line that the first line of the code stands for.
    pub first_line: i32,
    pub text: Option<String>,
}

pub struct File {
    pub source: Source,
    pub(crate) has_frozen_literals: bool,
    /// So are its string literals.
    pub(super) is_utf8: bool,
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
        let code = source.code.clone();
        File::parsed(source, &ruby_prism::parse(&code))
    }

    pub(super) fn parsed(source: Source, parsed: &ParseResult) -> File {
        let encoding = declared_encoding(parsed);
        File::known(
            source,
            encoding.as_deref().unwrap_or(UTF_8.name()),
            parsed.frozen_string_literals(),
        )
    }

    pub(super) fn known(source: Source, encoding: &str, has_frozen_literals: bool) -> File {
        let breaks = source.code.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
        let line_starts = [0].into_iter().chain(breaks.map(|(at, _)| at as u32 + 1)).collect();
        let is_utf8 = encoding.eq_ignore_ascii_case(UTF_8.name());
        let encoding = encoding_named(encoding).unwrap_or(UTF_8);
        File { encoding, is_utf8, has_frozen_literals, source, line_starts }
    }

    pub(super) fn encoding_name(&self) -> &'static str {
        self.encoding.name()
    }

    /// The SHA-256 of the code.
    pub fn digest(&self) -> [u8; 32] {
        Sha256::digest(&self.source.code).into()
    }

    /// The line, from 1, and the column in bytes.
    pub(super) fn point(&self, offset: u32) -> [u32; 2] {
        let index = self.line_index(offset);
        [index as u32 + 1, offset - self.line_starts[index]]
    }

    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        self.encoding.decode_with_bom_removal(bytes).0
    }

    pub fn text(&self, span: &Range<u32>) -> Cow<'_, str> {
        self.decode(&self.source.code[span.start as usize..span.end as usize])
    }

    /// All of it as its author wrote it: a template, and not the code that was made from it.
    pub fn shown_text(&self) -> Cow<'_, str> {
        let template = self.source.template.as_ref().and_then(|template| template.text.as_deref());
        template.map_or_else(|| self.decode(&self.source.code), Cow::from)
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
        let Some(Template { text: Some(text), .. }) = &self.source.template else { return false };
        let line = text.lines().nth(self.line_at(span.start) as usize - 1);
        !line.is_some_and(|it| {
            it.contains(self.text(span).lines().next().unwrap_or_default().trim_end())
        })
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

/// The name in the magic comment, which counts only on the first line, or on the second after a `#!`.
fn declared_encoding(parsed: &ParseResult) -> Option<String> {
    let code = parsed.source();
    let line = code.split(|&byte| byte == b'\n').nth(usize::from(code.starts_with(b"#!")))?;
    let is_declaration = |key: &[u8]| {
        line.as_ptr_range().contains(&key.as_ptr()) && key.to_ascii_lowercase().ends_with(b"coding")
    };
    let comment = parsed.magic_comments().find(|comment| is_declaration(comment.key()))?;
    Some(String::from_utf8_lossy(comment.value()).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_comment_at_the_top_declares_the_encoding() {
        let file = |code: &str| File::new(Source { code: code.into(), ..Source::default() });
        let latin = file("#!/bin/ruby\n# -*- coding: iso-8859-1 -*-\n");
        assert_eq!((&*latin.decode(b"\xE9"), latin.is_utf8), ("é", false));
        assert!(!file("# encoding: binary\n").is_utf8);
        assert!(file("a = 1\n# encoding: iso-8859-1\n").is_utf8);
    }
}
