//! SQL of any dialect as tokens, with parentheses as groups.

use std::ops::Range;

/// What lies deeper is not looked into.
const DEPTH: usize = 64;

#[derive(Debug, PartialEq)]
pub enum Kind {
    /// In lower case.
    Word(String),
    /// A name in quotes, which is never a keyword.
    Name(String),
    Text(String),
    Number(f64),
    /// `?` or `$1`, counted from 0.
    Bind(usize),
    Sign(String),
    Group(Vec<Token>),
}

#[derive(Debug, PartialEq)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

impl Token {
    /// `words` are keywords or signs, with spaces between.
    pub fn is(&self, words: &str) -> bool {
        matches!(&self.kind, Kind::Word(own) | Kind::Sign(own) if words.split(' ').any(|it| it == own))
    }

    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Word(name) | Kind::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn group(&self) -> Option<&[Token]> {
        if let Kind::Group(inner) = &self.kind { Some(inner) } else { None }
    }
}

pub fn tokens(sql: &str) -> Vec<Token> {
    Lexer { sql, at: 0, binds: 0 }.until_closed(0)
}

/// Each token that is no group, at any depth.
pub fn leaves(tokens: &[Token]) -> Vec<&Token> {
    tokens.iter().flat_map(|it| it.group().map_or(vec![it], leaves)).collect()
}

struct Lexer<'a> {
    sql: &'a str,
    at: usize,
    binds: usize,
}

impl<'a> Lexer<'a> {
    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = &self.sql[self.at..];
        let length = rest.find(|it| !belongs(it)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip_past(&mut self, end: &str) {
        self.at =
            self.sql[self.at..].find(end).map_or(self.sql.len(), |it| self.at + it + end.len());
    }

    /// A quote is written twice to stand for itself.
    fn quoted(&mut self, quote: char) -> String {
        let mut pieces = Vec::new();
        while self.sql[self.at..].starts_with(quote) {
            self.at += 1;
            pieces.push(self.take_while(|it| it != quote));
            self.at = (self.at + 1).min(self.sql.len());
        }
        pieces.join(&quote.to_string())
    }

    fn until_closed(&mut self, depth: usize) -> Vec<Token> {
        let mut tokens = Vec::new();
        loop {
            self.take_while(char::is_whitespace);
            let (start, rest) = (self.at, &self.sql[self.at..]);
            let Some(first) = rest.chars().next() else { return tokens };
            let kind = match first {
                _ if rest.starts_with("/*") || rest.starts_with("--") => {
                    self.skip_past(if first == '/' { "*/" } else { "\n" });
                    continue;
                }
                '\'' => Kind::Text(self.quoted(first)),
                '"' | '`' => Kind::Name(self.quoted(first)),
                '<' | '>' | '=' | '!' => {
                    Kind::Sign(self.take_while(|it| "<>=!".contains(it)).into())
                }
                _ if first.is_alphanumeric() || first == '_' => self.word_or_number(first),
                _ => {
                    self.at += first.len_utf8();
                    match first {
                        ')' if depth > 0 => return tokens,
                        '(' if depth < DEPTH => Kind::Group(self.until_closed(depth + 1)),
                        '?' | '$' => self.bind(first),
                        _ => Kind::Sign(first.into()),
                    }
                }
            };
            tokens.push(Token { kind, span: start..self.at });
        }
    }

    fn word_or_number(&mut self, first: char) -> Kind {
        let is_number = first.is_ascii_digit();
        let text =
            self.take_while(|it| it.is_alphanumeric() || it == if is_number { '.' } else { '_' });
        let number = text.parse().ok().filter(|_| is_number);
        number.map_or_else(|| Kind::Word(text.to_lowercase()), Kind::Number)
    }

    fn bind(&mut self, sign: char) -> Kind {
        let number = self.take_while(|it| it.is_ascii_digit()).parse::<usize>().ok();
        self.binds += 1;
        match number.and_then(|it| it.checked_sub(1)) {
            Some(index) => Kind::Bind(index),
            None if sign == '?' => Kind::Bind(self.binds - 1),
            None => Kind::Sign(sign.into()),
        }
    }
}
