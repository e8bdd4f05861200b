//! Finds the values that SQL compares with a filtered column, or stores in one.
//!
//! The SQL may be of any dialect, cut short, or in the middle of other text, so it is not parsed:
//! a value belongs to a column when both are in one condition, assignment or position of a row.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::listed;

/// These end a condition or an assignment.
const SEPARATORS: &str =
    "and or where set from on having order group limit offset returning union select join";
/// Within more parentheses than this, every value is hidden.
const MAX_DEPTH: usize = 100;

static START: LazyLock<Regex> = LazyLock::new(|| {
    let in_any_case =
        r"(?i:select|(?:insert|replace|merge)\s+into|delete\s+from|update\s+\S+\s+set)";
    Regex::new(&format!(r"(?:SELECT|INSERT|UPDATE|DELETE|(?-u:\b){in_any_case})\s")).expect("valid")
});

/// The tables in which each name is filtered. `None` stands for all.
#[derive(Default)]
pub(super) struct Columns(HashMap<String, HashSet<Option<String>>>);

impl Columns {
    pub(super) fn add(&mut self, table: Option<&str>, name: &str) {
        let table = table.and_then(|it| it.rsplit('.').next()).map(str::to_lowercase);
        self.0.entry(name.to_lowercase()).or_default().insert(table);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        self.0.contains_key(&name.to_lowercase())
    }
}

#[derive(Default)]
pub(super) struct Parts {
    /// In the order of the text.
    pub(super) literals: Vec<Literal>,
    pub(super) binds: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct Literal {
    pub(super) span: Range<usize>,
    pub(super) value: String,
}

enum Token {
    /// In lower case, without its quotes.
    Word(String),
    /// The `members` of `members.iban`.
    Qualifier,
    Literal(Literal),
    Bind(usize),
    /// A comma, or other punctuation that no expression goes on after.
    Break,
    Group(Vec<Token>),
}

impl Token {
    fn is(&self, words: &str) -> bool {
        matches!(self, Token::Word(word) if listed(words, word))
    }
}

pub(super) fn filtered_parts(text: &str, columns: &Columns) -> Parts {
    let Some(start) = START.find(text).filter(|_| !columns.is_empty()) else {
        return Parts::default();
    };
    let mut lexer = Lexer::new(text, start.start());
    let tokens = lexer.tokens(0);
    let mut search = Search { columns, words: &lexer.words, found: Parts::default() };
    if lexer.is_too_deep {
        search.take_all(&tokens)
    } else {
        search.clauses(&tokens)
    }
    search.found.literals.sort_by_key(|literal| literal.span.start);
    search.found
}

struct Search<'a> {
    columns: &'a Columns,
    words: &'a HashSet<String>,
    found: Parts,
}

impl Search<'_> {
    fn clauses(&mut self, tokens: &[Token]) {
        for (index, token) in tokens.iter().enumerate() {
            if token.is("into") {
                self.inserted_rows(&tokens[index + 1..]);
            }
        }
        let mut in_between = false;
        let ends_expression = |token: &Token| {
            let continues = token.is("and") && std::mem::take(&mut in_between);
            in_between |= token.is("between");
            !continues && (matches!(token, Token::Break) || token.is(SEPARATORS))
        };
        for expression in tokens.split(ends_expression) {
            let is_filtered = self.mentions_column(expression);
            for token in expression {
                match token {
                    Token::Group(inner) if !is_filtered || is_query(inner) => self.clauses(inner),
                    _ if is_filtered => self.take_all(std::slice::from_ref(token)),
                    _ => {}
                }
            }
        }
    }

    /// `tokens` start at the table's name.
    fn inserted_rows(&mut self, tokens: &[Token]) {
        let Some(start) = tokens.iter().take(8).position(|it| it.is("values value select")) else {
            return;
        };
        let rest = &tokens[start + 1..];
        let rows: Vec<&[Token]> = if tokens[start].is("select") {
            rest.split(|token| token.is(SEPARATORS)).take(1).collect()
        } else {
            let rows = rest.iter().take_while(|it| matches!(it, Token::Group(_) | Token::Break));
            rows.filter_map(contents).collect()
        };
        let Some(names) = tokens[..start].iter().find_map(contents) else {
            // Without names, any position may be that of a filtered column.
            if self.columns.0.keys().any(|name| self.is_filtered(name)) {
                rows.into_iter().for_each(|row| self.take_all(row));
            }
            return;
        };
        let filtered: Vec<bool> = items(names).map(|name| self.mentions_column(name)).collect();
        for (item, is_filtered) in rows.into_iter().flat_map(|row| items(row).zip(&filtered)) {
            if *is_filtered {
                self.take_all(item);
            }
        }
    }

    /// A group of conditions is judged one by one, and a function's arguments with what is around them.
    fn mentions_column(&self, expression: &[Token]) -> bool {
        let is_insert = expression.iter().any(|token| token.is("into"));
        expression.iter().any(|token| match token {
            Token::Word(word) => !is_insert && self.is_filtered(word),
            Token::Group(inner) => {
                !is_insert
                    && !inner.iter().any(|it| it.is(SEPARATORS))
                    && self.mentions_column(inner)
            }
            _ => false,
        })
    }

    fn is_filtered(&self, name: &str) -> bool {
        let mut tables = self.columns.0.get(name).into_iter().flatten();
        tables.any(|table| table.as_ref().is_none_or(|table| self.words.contains(table)))
    }

    fn take_all(&mut self, tokens: &[Token]) {
        for token in tokens {
            match token {
                // A blank value is often the bug, and is no secret.
                Token::Literal(literal) if !literal.value.is_empty() => {
                    self.found.literals.push(literal.clone());
                }
                Token::Bind(index) => self.found.binds.push(*index),
                Token::Group(inner) => self.take_all(inner),
                _ => {}
            }
        }
    }
}

fn contents(token: &Token) -> Option<&[Token]> {
    if let Token::Group(inner) = token { Some(inner) } else { None }
}

fn items(list: &[Token]) -> impl Iterator<Item = &[Token]> {
    list.split(|token| matches!(token, Token::Break))
}

fn is_query(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|token| token.is("select"))
}

struct Lexer<'a> {
    text: &'a str,
    position: usize,
    /// Only MySQL quotes names with backticks, and there a backslash escapes.
    is_mysql: bool,
    binds: usize,
    words: HashSet<String>,
    is_too_deep: bool,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str, position: usize) -> Self {
        let is_mysql = text[position..].split('\'').next().is_some_and(|it| it.contains('`'));
        Lexer { text, position, is_mysql, binds: 0, words: HashSet::new(), is_too_deep: false }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !belongs(character)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    /// Moves past `end`, or to the end of the text, and returns what was before it.
    fn take_until(&mut self, end: &str) -> &'a str {
        let (before, after) = self.rest().split_once(end).unwrap_or((self.rest(), ""));
        self.position = self.text.len() - after.len();
        before
    }

    /// Up to the parenthesis that closes this depth.
    fn tokens(&mut self, depth: usize) -> Vec<Token> {
        let mut tokens = Vec::new();
        while let Some(character) = self.rest().chars().next() {
            let start = self.position;
            if is_word_character(character) {
                tokens.push(self.word_or_number());
                continue;
            }
            self.position += character.len_utf8();
            match character {
                // A colour, in a log.
                '\x1b' => drop(self.take_until("m")),
                '[' if !tokens.last().is_some_and(|it: &Token| it.is("array")) => {
                    tokens.push(Token::Break);
                }
                '(' | '[' if depth == MAX_DEPTH => self.is_too_deep = true,
                '(' | '[' => tokens.push(Token::Group(self.tokens(depth + 1))),
                ')' | ']' if depth > 0 => break,
                ')' | ']' | '}' | ',' | ';' => tokens.push(Token::Break),
                '\n' if matches!(tokens.last(), Some(Token::Literal(_))) && depth == 0 => {
                    let goes_on = self.rest().trim_start().starts_with(['|', '=']);
                    tokens.extend((!goes_on).then_some(Token::Break));
                }
                '\'' => tokens.push(self.string(start)),
                '"' => tokens.extend(self.double_quoted_string(start)),
                '$' => tokens.extend(self.after_dollar(start)),
                '?' => {
                    tokens.push(Token::Bind(self.binds));
                    self.binds += 1;
                }
                '/' if self.rest().starts_with('*') => drop(self.take_until("*/")),
                '-' if self.rest().starts_with("- ") => drop(self.take_until("\n")),
                _ => {}
            }
        }
        tokens
    }

    fn word_or_number(&mut self) -> Token {
        let start = self.position;
        if self.rest().starts_with(|first: char| first.is_ascii_digit()) {
            let number = self.take_while(|it| it.is_ascii_alphanumeric() || it == '.');
            return self.literal(start, number.to_owned());
        }
        let word = self.take_while(is_word_character).to_lowercase();
        self.words.insert(word.clone());
        let is_qualifier = self.rest().trim_start_matches(['"', '`', '\\']).starts_with('.');
        if is_qualifier { Token::Qualifier } else { Token::Word(word) }
    }

    fn string(&mut self, start: usize) -> Token {
        let before = &self.text[..start];
        let has_escapes = self.is_mysql
            || before.strip_suffix(['E', 'e']).is_some_and(|it| !it.ends_with(is_word_character));
        let mut value = String::new();
        while let Some(character) = self.rest().chars().next() {
            self.position += character.len_utf8();
            let rest = self.rest();
            // No dialect has a word right after a string, so such a quote was escaped.
            let is_within =
                rest.strip_prefix('\'').is_some_and(|it| it.starts_with(is_word_character));
            let is_escape = match character {
                '\\' => is_within || (has_escapes && rest.starts_with(['\'', '\\', '"'])),
                '\'' if !rest.starts_with('\'') => break,
                other => other == '\'',
            };
            self.position += usize::from(is_escape);
            value.push(if is_escape { char::from(rest.as_bytes()[0]) } else { character });
        }
        self.literal(start, value)
    }

    /// MySQL and SQLite take `iban = "x"` for a string. Elsewhere the quotes are around a name.
    fn double_quoted_string(&mut self, start: usize) -> Option<Token> {
        let before = self.text[..start].trim_end_matches([' ', '\\']);
        let is_operand = before.ends_with(['=', '<', '>'])
            || ["LIKE", "like"].iter().any(|operator| before.ends_with(operator))
            || (self.is_mysql && before.ends_with(['(', ',']));
        let (value, after) = is_operand.then(|| self.rest().split_once('"'))??;
        (!after.starts_with('.') && !before.ends_with("=>")).then(|| {
            self.position += value.len() + 1;
            self.literal(start, value.trim_end_matches('\\').to_owned())
        })
    }

    /// PostgreSQL's `$1`, or its `$tag$string$tag$`.
    fn after_dollar(&mut self, start: usize) -> Option<Token> {
        let tag = self.take_while(is_word_character);
        if let Ok(number) = tag.parse::<usize>() {
            return number.checked_sub(1).map(Token::Bind);
        }
        self.rest().starts_with('$').then(|| {
            self.position += 1;
            let value = self.take_until(&format!("${tag}$"));
            self.literal(start, value.to_owned())
        })
    }

    fn literal(&self, start: usize, value: String) -> Token {
        Token::Literal(Literal { span: start..self.position, value })
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
