//! Syntax colours for Ruby, from the Prism tree, and for diffs.

use std::ops::Range;

use anstyle::{AnsiColor, Style};
use ruby_prism::{Location, Node, Visit};

use crate::screen::{Screen, Tone};
use crate::text::visible;

/// Longer source is shown plain.
const MAX_SOURCE_BYTES: usize = 16 * 1024;
/// Parsing and walking recurse, and each byte can open another level. Only the pages touched take memory.
const STACK_PER_SOURCE_BYTE: usize = 16 * 1024;
const BASE_STACK: usize = 1024 * 1024;

const KEYWORDS: &str = "BEGIN END alias and begin break case class def defined do else elsif end ensure for if in \
    module next not or redo rescue retry return super then undef unless until when while yield";

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// Nothing claims these bytes, so they are punctuation or a keyword.
    Unclaimed,
    Name,
    Keyword,
    Text,
    Literal,
    Constant,
    Definition,
    Comment,
}

impl Token {
    fn style(self) -> Style {
        match self {
            Self::Unclaimed | Self::Name => Style::new(),
            Self::Keyword => AnsiColor::Magenta.on_default(),
            Self::Text => AnsiColor::Green.on_default(),
            Self::Literal => AnsiColor::Cyan.on_default(),
            Self::Constant | Self::Definition => Style::new().bold(),
            Self::Comment => Style::new().dimmed(),
        }
    }
}

impl Screen {
    /// Ruby source, made visible and highlighted.
    pub fn ruby(&self, code: &str) -> String {
        ruby(*self, &visible(code), 0)
    }

    /// A unified diff, made visible and highlighted.
    pub fn diff(&self, diff: &str) -> String {
        visible(diff).split_inclusive('\n').map(|line| diff_line(*self, line)).collect()
    }
}

/// Highlights `source[from..]`. What comes before only gives context, such as an open heredoc.
pub(crate) fn ruby(screen: Screen, source: &str, from: usize) -> String {
    let Some(tokens) =
        (screen.color && source.len() <= MAX_SOURCE_BYTES).then(|| tokens(source)).flatten()
    else {
        return source[from..].to_owned();
    };
    let mut painted = String::new();
    let mut start = from;
    for end in (from + 1..=source.len()).filter(|&end| source.is_char_boundary(end)) {
        if tokens.get(end).is_none_or(|token| token.style() != tokens[start].style()) {
            painted.push_str(&screen.styled(tokens[start].style(), &source[start..end]));
            start = end;
        }
    }
    painted
}

pub(crate) fn diff_line(screen: Screen, line: &str) -> String {
    let tones = [
        ("+++ ", Tone::Strong),
        ("--- ", Tone::Strong),
        ("@@", Tone::Accent),
        ("+", Tone::Success),
        ("-", Tone::Error),
    ];
    match tones.iter().find(|(start, _)| line.starts_with(start)) {
        Some((_, tone)) => screen.paint(*tone, line),
        None => line.to_owned(),
    }
}

/// The token that each byte belongs to.
fn tokens(source: &str) -> Option<Vec<Token>> {
    let classify = || {
        let parsed = ruby_prism::parse(source.as_bytes());
        let mut marks = Marks(vec![Token::Unclaimed; source.len()]);
        marks.visit(&parsed.node());
        for comment in parsed.comments() {
            marks.mark(&comment.location(), Token::Comment);
        }
        marks.mark_keywords(source);
        marks.0
    };
    let thread =
        std::thread::Builder::new().stack_size(BASE_STACK + source.len() * STACK_PER_SOURCE_BYTE);
    std::thread::scope(|scope| thread.spawn_scoped(scope, classify).ok()?.join().ok())
}

struct Marks(Vec<Token>);

impl Marks {
    fn mark(&mut self, location: &Location<'_>, token: Token) {
        if let Some(bytes) = self.0.get_mut(location.start() as usize..location.end() as usize) {
            bytes.fill(token);
        }
    }

    /// A heredoc's own location is only its opening, so the parts of a string are marked one by one.
    fn mark_text<'pr>(&mut self, parts: impl IntoIterator<Item = Option<Location<'pr>>>) {
        for part in parts.into_iter().flatten() {
            self.mark(&part, Token::Text);
        }
    }

    fn mark_keywords(&mut self, source: &str) {
        let mut start = 0;
        for word in source
            .as_bytes()
            .split(|&byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && byte != b'_')
        {
            let range: Range<usize> = start..start + word.len();
            start = range.end + 1;
            let unclaimed = !word.is_empty() && self.0[range.start] == Token::Unclaimed;
            if unclaimed && KEYWORDS.split(' ').any(|keyword| keyword.as_bytes() == word) {
                self.0[range].fill(Token::Keyword);
            }
        }
    }

    fn mark_node(&mut self, node: &Node<'_>) {
        if let Some(string) = node.as_string_node() {
            self.mark_text([
                string.opening_loc(),
                Some(string.content_loc()),
                string.closing_loc(),
            ]);
        } else if let Some(string) = node.as_interpolated_string_node() {
            self.mark_text([string.opening_loc(), string.closing_loc()]);
        } else if let Some(name) = node.as_call_node().as_ref().and_then(|call| call.message_loc())
        {
            self.mark(&name, Token::Name);
        } else if let Some(definition) = node.as_def_node() {
            self.mark(&definition.name_loc(), Token::Definition);
        } else if let Some(path) = node.as_constant_path_node() {
            self.mark(&path.name_loc(), Token::Constant);
        } else if let Some(assignment) = node.as_constant_write_node() {
            self.mark(&assignment.name_loc(), Token::Constant);
        } else {
            let token = match node {
                Node::RegularExpressionNode { .. } | Node::XStringNode { .. } => Token::Text,
                Node::ConstantReadNode { .. } => Token::Constant,
                Node::SelfNode { .. } => Token::Keyword,
                Node::SymbolNode { .. }
                | Node::IntegerNode { .. }
                | Node::FloatNode { .. }
                | Node::RationalNode { .. }
                | Node::NilNode { .. }
                | Node::TrueNode { .. }
                | Node::FalseNode { .. } => Token::Literal,
                _ => return,
            };
            self.mark(&node.location(), token);
        }
    }
}

impl<'pr> Visit<'pr> for Marks {
    fn visit_branch_node_enter(&mut self, node: Node<'pr>) {
        self.mark_node(&node);
    }

    fn visit_leaf_node_enter(&mut self, node: Node<'pr>) {
        self.mark_node(&node);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn highlighted(source: &str, from: usize) -> String {
        let names = [
            ("35", "<key "),
            ("32", "<text "),
            ("36", "<lit "),
            ("1", "<bold "),
            ("2", "<dim "),
            ("0", ">"),
        ];
        let painted = ruby(Screen { width: None, color: true }, source, from);
        names
            .iter()
            .fold(painted, |text, (code, name)| text.replace(&format!("\x1b[{code}m"), name))
    }

    #[test]
    fn tells_keywords_from_methods_strings_and_comments() {
        assert_eq!(
            highlighted("def a = x.class if A::B == \"if #{1}é\" # end", 0),
            "<key def> <bold a> = x.class <key if> <bold A>::<bold B> == <text \"if >#{<lit 1>}<text é\"> <dim # end>"
        );
    }

    #[test]
    fn highlights_unfinished_code() {
        assert_eq!(highlighted("if a\n  b(:c,", 5), "  b(<lit :c>,");
        assert_eq!(highlighted("x = <<~SQL\nend if\n", 11), "<text end if>\n");
        assert_eq!(highlighted("end", 0), "<key end>");
    }

    #[test]
    fn survives_the_deepest_nesting_that_it_accepts() {
        for opener in ["[", "(", "!", "a."] {
            let source = opener.repeat(MAX_SOURCE_BYTES / opener.len());
            assert_eq!(highlighted(&source, 0), source);
        }
    }
}
