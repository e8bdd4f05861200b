//! Passwords that are given to a Ruby method by position.

use std::collections::HashMap;

use super::names::{Secrecy, is_secret_value, looks_like_password, secrecy};
use super::syntax::{margin_of, string_at};
use super::{MARK_START, Span, run_end};
use crate::{listed, words_of};

/// Only this much of a call is read, which keeps the scan linear.
const MAX_CALL_BYTES: usize = 512;

/// The ends of receivers' names, methods, and the position of the password.
const POSITIONS: &[(&str, &str, usize)] = &[
    ("*SMTP", "start", 4),
    ("*smtp", "start", 2),
    ("*FTP", "new open", 2),
    ("*POP3 *APOP", "start foreach delete_all auth_only", 3),
    ("*pop *pop3", "start auth_only", 1),
    ("*HTTP", "new start", 5),
    ("*HTTP", "Proxy", 3),
    ("PG PG::Connection PGconn", "connect new open", 6),
    ("Mysql DBI ODBC", "connect real_connect new", 2),
    ("*", "basic_authorize digest_authorize", 1),
    ("*auth", "basic digest ntlm", 1),
    ("RestClient::Resource", "new", 2),
    ("OCI8", "new", 1),
    ("*", "pkcs5_keyivgen", 0),
    ("*key *rsa", "export to_pem private_to_pem", 1),
    ("*Encrypter *Decrypter", "new", 0),
    ("*PKey *RSA *DSA *EC *PKCS12", "new read", 1),
    ("*PKCS12 *Password *KDF *PKCS5", "create pbkdf2_hmac* scrypt", 0),
    ("JWT", "encode decode", 1),
    ("*HMAC", "digest hexdigest base64digest", 1),
    ("*HMAC *MessageVerifier *MessageEncryptor *KeyGenerator *TOTP *HOTP", "new", 0),
    ("Twilio::REST::Client", "new", 1),
    ("OAuth2::Client OAuth::Consumer", "new", 1),
];
/// Words in the names of methods that take a password after whose it is, or alone.
const SIGNING_IN: &str =
    "auth authenticate authentication login logon signin credentials credential userinfo";
/// What a method may do with a password that is its argument. `password_field` and `ask_password` take none.
const HANDLING: &str =
    "set change reset update check verify valid is correct hash encrypt digest with compare";
/// These take all kinds of things, so only what looks like a password is taken for one.
const CONNECTING: &str =
    "connect real_connect open start bind simple_bind unlock decrypt authorize";

#[derive(Clone)]
struct Argument {
    /// The content of a string literal, or all of any other expression.
    span: Span,
    is_string: bool,
}

pub(super) fn find(text: &str, spans: &mut Vec<Span>) {
    if !text.contains(['"', '\'', '%']) {
        return;
    }
    let defined = secret_parameters(text);
    let mut index = 0;
    while index < text.len() {
        let end = run_end(text, index, |byte| is_name_byte(byte) || byte == b'?' || byte == b'!');
        if end > index && matches!(text.as_bytes().get(end), Some(b'(' | b' ' | b':')) {
            let call =
                Call { text, receiver: receiver_before(text, index), name: &text[index..end] };
            let secrets = call.secrets(end, &defined).into_iter().map(|argument| argument.span);
            spans.extend(secrets.filter(|span| {
                let value = &text[span.clone()];
                is_secret_value(Secrecy::Certain, value) && !value.starts_with(MARK_START)
            }));
        }
        index = end + 1;
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn receiver_before(text: &str, name: usize) -> &str {
    let before = &text[..name];
    let before = before.strip_suffix('.').or_else(|| before.strip_suffix("::")).unwrap_or_default();
    let bytes = before.bytes().rev().take(MAX_CALL_BYTES);
    let length = bytes.take_while(|&byte| is_name_byte(byte) || byte == b':').count();
    &before[before.len() - length..]
}

/// The methods that `text` defines with a secret-looking parameter, and its position. A class stands for its `new`.
fn secret_parameters(text: &str) -> HashMap<&str, Vec<(usize, &str)>> {
    let name_at = |start: usize| {
        &text[start..run_end(text, start, |byte| is_name_byte(byte) || b"?!".contains(&byte))]
    };
    let mut classes = text.match_indices("class ").map(|(at, _)| at + "class ".len()).peekable();
    let mut class = "";
    let mut definitions = Vec::new();
    for (at, keyword) in text.match_indices("def ") {
        while let Some(start) = classes.next_if(|&start| start < at) {
            class = name_at(start);
        }
        let start = at + keyword.len();
        let start = start + if text[start..].starts_with("self.") { "self.".len() } else { 0 };
        let name = name_at(start);
        definitions.push((if name == "initialize" { class } else { name }, start + name.len()));
    }
    for maker in [" = Struct.new", " = Data.define"] {
        for (at, _) in text.match_indices(maker) {
            let length = text[..at].bytes().rev().take_while(|&byte| is_name_byte(byte)).count();
            definitions.push((&text[at - length..at], at + maker.len()));
        }
    }
    let mut defined: HashMap<_, Vec<_>> = HashMap::new();
    for (name, parameters) in definitions {
        for (position, parameter) in arguments_at(text, parameters).into_iter().enumerate() {
            let parameter = text[parameter.span].trim_start_matches(':');
            let parameter = parameter.split([' ', '=']).next().unwrap_or_default();
            if secrecy(parameter) == Some(Secrecy::Certain) {
                let known = defined.entry(name).or_default();
                if known.iter().all(|(other, _)| *other != position) {
                    known.push((position, parameter));
                }
            }
        }
    }
    defined
}

struct Call<'a> {
    text: &'a str,
    receiver: &'a str,
    name: &'a str,
}

impl Call<'_> {
    fn secrets(&self, end: usize, defined: &HashMap<&str, Vec<(usize, &str)>>) -> Vec<Argument> {
        let after = &self.text[end..];
        // As in `basic_auth: ["ann", "…"]`.
        let pair = [": [", " => ["].iter().find(|start| after.starts_with(**start));
        let arguments = arguments_at(self.text, pair.map_or(end, |start| end + start.len() - 1));
        if !arguments.iter().any(|argument| argument.is_string) {
            return Vec::new();
        }
        let class = self.receiver.rsplit("::").next().unwrap_or_default();
        let subject = if self.name == "new" { class } else { self.name };
        let words = words_of(subject);
        let is_secret = |position: usize| {
            let is_odd = looks_like_password(&self.text[arguments[position].span.clone()]);
            if pair.is_some() {
                return arguments.len() == 2 && position == 1 && is_login(&words, is_odd);
            }
            // A parser's `token` is a word of its input.
            let is_defined =
                |&(at, name): &(usize, &str)| at == position && (name != "token" || is_odd);
            defined.get(subject).is_some_and(|known| known.iter().any(is_defined))
                || self.takes_password_at(position, &arguments, &words)
        };
        let positions = (0..arguments.len()).filter(|&at| arguments[at].is_string && is_secret(at));
        positions.map(|position| arguments[position].clone()).collect()
    }

    /// `words` are those of the method's name, or of the class that `new` is called on.
    fn takes_password_at(&self, position: usize, arguments: &[Argument], words: &[String]) -> bool {
        let value = |position: usize| &self.text[arguments[position].span.clone()];
        let is_known = |(receivers, names, at): &(&str, &str, usize)| {
            *at == position && listed(names, self.name) && listed(receivers, self.receiver)
        };
        let is_odd = looks_like_password(value(position));
        let last_word = words.last().map_or("", String::as_str);
        match self.name {
            _ if POSITIONS.iter().any(is_known) => true,
            _ if listed(SIGNING_IN, last_word) => self.signs_in_with(arguments, position),
            _ if listed("password passphrase", last_word) => listed(HANDLING, &words[0]),
            // A test's helper, which may take a record and its role instead.
            name if listed("sign_in* log_in* login_as", name) => {
                position > 0 && (is_odd || arguments[0].is_string)
            }
            // Faraday's `request :authorization, :basic, user, password`.
            "request" if position + 1 == arguments.len() => {
                (0..position).any(|at| listed(":basic :basic_auth", value(at)))
            }
            "connect" if position == 2 && is_host(value(0)) => true,
            name => {
                is_odd && (listed(CONNECTING, name) || listed("client connection api", last_word))
            }
        }
    }

    fn signs_in_with(&self, arguments: &[Argument], position: usize) -> bool {
        let value = |position: usize| &self.text[arguments[position].span.clone()];
        let is_mechanism = |name: &str| {
            !name.contains(char::is_lowercase) || listed("plain login *-md5 scram-*", name)
        };
        let is_odd = looks_like_password(value(position).trim_start_matches('/'));
        match arguments.len() {
            1 => is_odd || listed("authenticate* auth", self.name),
            _ if position == 0 || (value(position).starts_with('/') && !is_odd) => false,
            // A mechanism or an address comes before the user.
            3.. if (is_mechanism(value(0)) || is_host(value(0))) && !value(0).contains('@') => {
                position == 2 || is_odd
            }
            _ => position <= 2 || is_odd,
        }
    }
}

/// `basic_auth: [a, b]` is a login, and `auth: ["read", "write"]` need not be.
fn is_login(words: &[String], is_odd: bool) -> bool {
    words.last().is_some_and(|last| listed(SIGNING_IN, last))
        && (is_odd || words.len() > 1 || words[0] == "credentials")
}

fn is_host(value: &str) -> bool {
    value.contains(['.', ':']) && !value.starts_with(':') || listed("*host uri url dsn", value)
}

/// The positional arguments after the bracket or the space at `start`.
fn arguments_at(text: &str, start: usize) -> Vec<Argument> {
    let text = &text[..text.floor_char_boundary(start + MAX_CALL_BYTES)];
    let is_bracketed = match text.as_bytes().get(start) {
        Some(b'(' | b'[') => true,
        Some(b' ') => false,
        _ => return Vec::new(),
    };
    let mut arguments = Vec::new();
    let mut index = start;
    loop {
        index = skip_space(text, index + 1, is_bracketed || !arguments.is_empty());
        let literal = string_at(text, index).or_else(|| percent_string_at(text, index));
        let end = expression_end(text, index, is_bracketed);
        let expression = text[index..end].trim_end();
        let is_keyword = expression[run_end(expression, 0, is_name_byte)..].starts_with(": ");
        if expression.is_empty() || is_keyword || (expression.ends_with(':') && literal.is_none()) {
            return arguments;
        }
        arguments.push(match literal {
            Some((span, after)) if !text[after.min(end)..end].contains("=>") => {
                Argument { span, is_string: true }
            }
            _ => Argument { span: index..index + expression.len(), is_string: false },
        });
        if text.as_bytes().get(end) != Some(&b',') {
            return arguments;
        }
        index = end;
    }
}

/// Such as `%q(secret)`, with where it ends.
fn percent_string_at(text: &str, start: usize) -> Option<(Span, usize)> {
    let rest = ["%q", "%Q", "%"].iter().find_map(|mark| text[start..].strip_prefix(mark))?;
    let closing = ["()", "[]", "{}"].iter().find(|pair| rest.starts_with(&pair[..1]))?;
    let opening = text.len() - rest.len();
    let end = opening + rest.find(&closing[1..])?;
    Some((opening + 1..end, end + 1))
}

fn skip_space(text: &str, mut index: usize, crosses_lines: bool) -> usize {
    loop {
        index = run_end(text, index, |byte| b" \t\r".contains(&byte));
        let line_end = ["\n", "\\n"].into_iter().find(|end| text[index..].starts_with(end));
        let Some(line_end) = line_end.filter(|_| crosses_lines) else { return index };
        index += line_end.len();
        index += margin_of(&text[index..]);
    }
}

/// Without brackets an argument ends at a space too, which is what tells a call from prose.
fn expression_end(text: &str, mut index: usize, is_bracketed: bool) -> usize {
    let mut depth = 0_usize;
    while let Some(&byte) = text.as_bytes().get(index) {
        if let Some((_, end)) = string_at(text, index) {
            index = end;
            continue;
        }
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth > 0 => depth -= 1,
            b')' | b']' | b'}' => break,
            b',' | b'\n' | b';' if depth == 0 => break,
            b' ' if depth == 0 && !is_bracketed => break,
            _ => {}
        }
        index = run_end(text, index, |byte| byte == b'\\').max(index + 1);
    }
    index
}
