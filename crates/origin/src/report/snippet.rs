//! One line of source with a span marked and labelled.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::Style;
use girb_trace::{Excerpt, printable};
use unicode_width::UnicodeWidthStr;

pub struct Look {
    pub width: usize,
    /// The columns for the line's number.
    pub gutter: usize,
    pub is_primary: bool,
    /// The styles of the mark and of the margin, if there is colour.
    pub paint: Option<(Style, Style)>,
}

pub fn lines(excerpt: &Excerpt, number: u32, label: &str, look: Look) -> Vec<String> {
    let Excerpt { text, span } = excerpt;
    let [before, marked, after] =
        [text.get(..span.start), text.get(span.clone()), text.get(span.end..)]
            .map(|part| printable(&part.unwrap_or_default().replace('\t', " ")));
    let before = before.trim_start();
    let (source, span) =
        (format!("{before}{marked}{after}"), before.len()..before.len() + marked.len());
    let indent = look.gutter - number.to_string().len();
    let renderer = match look.paint {
        Some((mark, margin)) => Renderer::styled().error(mark).context(mark).line_num(margin),
        None => Renderer::plain(),
    };
    let render = |renderer: Renderer, label: &str| -> Vec<String> {
        let kind = if look.is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
        let mark = kind.span(span.clone()).label(Some(label).filter(|it| !it.is_empty()));
        let snippet = Snippet::source(&source).line_start(number as usize).annotation(mark);
        let page = renderer
            .term_width(look.width - indent)
            .render(&[Group::with_level(Level::ERROR).element(snippet)]);
        // The first line is only a margin.
        page.lines().skip(1).map(|line| format!("{:indent$}{line}", "")).collect()
    };
    if render(Renderer::plain(), label).iter().all(|line| line.width() <= look.width) {
        return render(renderer, label);
    }
    // The renderer never breaks a label, so one that is too long goes below.
    let (style, margin) = look.paint.unwrap_or_default();
    let below = textwrap::wrap(label, look.width - look.gutter - 3).into_iter();
    let below = below
        .map(|part| format!("{:1$} {margin}|{margin:#} {style}{part}{style:#}", "", look.gutter));
    render(renderer, "").into_iter().chain(below).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, marked: &str, label: &str) -> Vec<String> {
        let start = text.find(marked).expect("it is in the text");
        let excerpt = Excerpt { text: text.to_owned(), span: start..start + marked.len() };
        lines(&excerpt, 7, label, Look { width: 40, gutter: 3, is_primary: true, paint: None })
    }

    #[test]
    fn a_span_is_marked_under_wide_characters() {
        assert_eq!(
            shown("\t  名 = row[:a]", "row[:a]", "nil"),
            ["  7 | 名 = row[:a]", "    |      ^^^^^^^ nil"]
        );
    }

    #[test]
    fn long_lines_spans_and_labels_keep_within_the_width() {
        let long = "word ".repeat(30);
        for (text, marked) in
            [(format!("{long}here {long}"), "here"), (format!("a {long}"), long.trim())]
        {
            for label in ["nil", long.as_str()] {
                let lines = shown(&text, marked, label);
                assert!(
                    lines.iter().all(|line| line.width() <= 40) && lines[1].contains('^'),
                    "{lines:#?}"
                );
            }
        }
    }
}
