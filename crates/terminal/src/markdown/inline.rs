//! Emphasis, inline code and links. The rules are stricter than CommonMark's, so that Ruby in prose survives.

use anstyle::{Effects, Style};

use crate::screen::Tone;
use crate::wrap::Styled;

/// How many characters may be held back while a closing mark is awaited. A single `*` or `_` is mostly Ruby.
const SHORT_WAIT: usize = 100;
const LONG_WAIT: usize = 400;

/// Styles one line of running text.
pub(super) struct Inline {
    style: Style,
    /// Without colour the marks are all that shows emphasis and code, so they stay.
    hides_marks: bool,
    held: Vec<char>,
    previous: char,
}

/// What the held characters start with. The numbers count characters.
enum Piece {
    Text(usize),
    Escape,
    Code {
        mark: usize,
        end: usize,
    },
    Emphasis {
        mark: usize,
        end: usize,
    },
    Link {
        label_end: usize,
        end: usize,
    },
    /// More input may close it. Otherwise its first `mark` characters are text.
    Open {
        mark: usize,
        wait: usize,
    },
}

impl Inline {
    pub(super) fn new(style: Style, hides_marks: bool) -> Self {
        Self { style, hides_marks, held: Vec::new(), previous: ' ' }
    }

    pub(super) fn whole(style: Style, hides_marks: bool, text: &[char]) -> Styled {
        Self { held: text.to_vec(), ..Self::new(style, hides_marks) }.finish()
    }

    pub(super) fn push(&mut self, character: char) -> Styled {
        self.held.push(character);
        self.release(false)
    }

    pub(super) fn finish(mut self) -> Styled {
        self.release(true)
    }

    fn release(&mut self, complete: bool) -> Styled {
        let mut styled = Styled::new();
        let mut done = 0;
        while done < self.held.len() {
            let text = &self.held[done..self.held.len().min(done + LONG_WAIT)];
            let piece = match piece(text, self.previous, complete) {
                Piece::Open { wait, .. } if !complete && text.len() < wait => break,
                other => other,
            };
            done += self.render(&piece, text, &mut styled);
            self.previous = self.held[done - 1];
        }
        self.held.drain(..done);
        styled
    }

    /// Returns how much of `text` the piece took.
    fn render(&self, piece: &Piece, text: &[char], styled: &mut Styled) -> usize {
        let in_style =
            |text: &[char], style: Style| text.iter().map(|&c| (c, style)).collect::<Styled>();
        match *piece {
            Piece::Text(end) | Piece::Open { mark: end, .. } => {
                styled.extend(in_style(&text[..end], self.style));
                end
            }
            Piece::Code { end, .. } | Piece::Emphasis { end, .. } if !self.hides_marks => {
                self.render(&Piece::Text(end), text, styled)
            }
            Piece::Escape => {
                styled.push((text[1], self.style));
                2
            }
            Piece::Code { mark, end } => {
                let code = match &text[mark..end - mark] {
                    [' ', padded @ .., ' '] if !padded.is_empty() => padded,
                    code => code,
                };
                styled.extend(in_style(code, Tone::Accent.style() | self.style.get_effects()));
                end
            }
            Piece::Emphasis { mark, end } => {
                let effects = match (text[0], mark) {
                    ('~', _) => Effects::STRIKETHROUGH,
                    (_, 1) => Effects::ITALIC,
                    (_, 2) => Effects::BOLD,
                    _ => Effects::BOLD | Effects::ITALIC,
                };
                styled.extend(Self::whole(self.style | effects, true, &text[mark..end - mark]));
                end
            }
            Piece::Link { label_end, end } => {
                let (label, address) = (&text[1..label_end], &text[label_end + 1..end]);
                styled.extend(Self::whole(self.style.underline(), self.hides_marks, label));
                if label != &address[1..address.len() - 1] {
                    styled.push((' ', self.style));
                    styled.extend(in_style(address, Tone::Dim.style()));
                }
                end
            }
        }
    }
}

fn piece(text: &[char], previous: char, complete: bool) -> Piece {
    let starts_word = !previous.is_ascii() || " \t([\"'".contains(previous);
    match text {
        ['\\'] => Piece::Open { mark: 1, wait: SHORT_WAIT },
        ['\\', '*' | '_' | '`', ..] => Piece::Escape,
        ['`', ..] => code(text, complete),
        ['*' | '_' | '~', ..] if starts_word => emphasis(text, complete),
        ['[', ..] if starts_word || previous == '!' => link(text),
        _ => Piece::Text(1),
    }
}

fn run_length(text: &[char]) -> usize {
    text.iter().take_while(|&&character| character == text[0]).count()
}

fn code(text: &[char], complete: bool) -> Piece {
    let mark = run_length(text);
    let mut end = mark;
    while end < text.len() {
        let run = run_length(&text[end..]);
        end += run;
        if text[end - 1] == '`' && run == mark && (complete || end < text.len()) {
            return Piece::Code { mark, end };
        }
    }
    Piece::Open { mark, wait: LONG_WAIT }
}

fn emphasis(text: &[char], complete: bool) -> Piece {
    let mark = run_length(text);
    let open = Piece::Open { mark, wait: if mark == 1 { SHORT_WAIT } else { LONG_WAIT } };
    let Some(&first) = text.get(mark) else { return open };
    // Two underscores are `__END__` or `__method__` far more often than bold.
    let is_mark = matches!((text[0], mark), ('*', 1..=3) | ('_', 1) | ('~', 2));
    if !is_mark || first.is_whitespace() || ")],/=".contains(first) || (mark == 1 && first == '.') {
        return Piece::Text(mark);
    }
    let mut end = mark;
    while end < text.len() {
        let start = end;
        end += match (text[start] == '`').then(|| code(&text[start..], complete)) {
            Some(Piece::Code { end, .. }) => end,
            Some(_) if !complete => break,
            _ => run_length(&text[start..]),
        };
        // A run of three closes an inner emphasis together with this one.
        let is_closing_run =
            text[start] == text[0] && (end - start == mark || (end - start == 3 && text[0] == '*'));
        let ends_word = text.get(end).map_or(complete, |next| !next.is_ascii_alphanumeric());
        if is_closing_run && ends_word && !" \t([/".contains(text[start - 1]) {
            return Piece::Emphasis { mark, end };
        }
        if text[0] == '_' && text[start] == '_' && end < text.len() {
            return Piece::Text(mark);
        }
    }
    open
}

fn link(text: &[char]) -> Piece {
    let Some(label_end) = closing(text, ']').filter(|end| end + 1 < text.len()) else {
        return Piece::Open { mark: 1, wait: SHORT_WAIT };
    };
    let address = &text[label_end + 1..];
    if address[0] != '(' || label_end == 1 {
        return Piece::Text(1);
    }
    match closing(address, ')') {
        Some(end) if address[..end].iter().any(|c| "/.#".contains(*c)) => {
            Piece::Link { label_end, end: label_end + end + 2 }
        }
        Some(_) => Piece::Text(1),
        None => Piece::Open { mark: 1, wait: LONG_WAIT },
    }
}

/// The position of the bracket that closes the one that `text` starts with.
fn closing(text: &[char], bracket: char) -> Option<usize> {
    let mut depth = 0;
    text.iter().position(|&character| {
        depth += i32::from(character == text[0]) - i32::from(character == bracket);
        depth == 0
    })
}
