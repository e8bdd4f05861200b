//! Passwords on command lines, in SQL and in `.netrc`, where a letter or a keyword is all that names them.

use super::names::{Secrecy, is_secret_value};
use super::syntax::{margin_of, string_at};
use super::{MARK_START, Span, is_word_byte, run_end};

/// Only this much of a command is read, which keeps the scan linear.
const MAX_COMMAND_BYTES: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `-pSECRET`. After a space comes something else.
    Joined,
    /// `-a SECRET`.
    Apart,
    /// `-u USER:SECRET`, with the characters that may part them.
    AfterUser(&'static str),
}

/// The options with which `program` takes a password.
fn options_of(program: &str) -> Option<(&'static [&'static str], Form)> {
    Some(match program {
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mysqlcheck" | "mysqlshow"
        | "mariadb" | "mariadb-dump" | "mariadb-admin" | "7z" | "7za" | "rar" | "unrar" => {
            (&["-p"], Form::Joined)
        }
        "curl" => (&["-u", "-U", "--user", "--proxy-user", "-su", "-sSu"], Form::AfterUser(":")),
        "http" | "https" | "xh" => (&["-a", "--auth"], Form::AfterUser(":")),
        "ab" => (&["-A", "-P"], Form::AfterUser(":")),
        "lftp" => (&["-u"], Form::AfterUser(",")),
        "smbclient" | "rpcclient" => (&["-U", "--user"], Form::AfterUser("%")),
        "redis-cli" | "valkey-cli" => (&["-a", "--pass"], Form::Apart),
        "sshpass" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "mongoexport"
        | "mongoimport" | "cqlsh" | "rabbitmqadmin" | "login" => {
            (&["-p", "--password"], Form::Apart)
        }
        "ldapsearch" | "ldapadd" | "ldapmodify" | "ldapdelete" | "ldapwhoami" => {
            (&["-w"], Form::Apart)
        }
        "sqlcmd" | "bcp" | "tsql" | "zip" | "unzip" | "mosquitto_pub" | "mosquitto_sub"
        | "ipmitool" => (&["-P"], Form::Apart),
        "wget" => (&["--password", "--http-password", "--ftp-password"], Form::Apart),
        "openssl" => (&["pass:"], Form::Joined),
        "keytool" | "jarsigner" => (&["-storepass", "-keypass"], Form::Apart),
        "ssh-keygen" => (&["-N", "-P"], Form::Apart),
        "gpg" => (&["--passphrase"], Form::Apart),
        _ => return None,
    })
}

pub(super) fn find(text: &str, spans: &mut Vec<Span>) {
    let mut index = 0;
    while index < text.len() {
        let end = run_end(text, index, is_word_byte);
        // The letter of an escaped line end is no part of the word.
        let word = &text[index + usize::from(end > index && text[..index].ends_with('\\'))..end];
        let secrets = match word {
            "IDENTIFIED" => after_keyword(text, end, "by"),
            // After an account such as `'ann'@'%'`, it is no prose.
            "identified" if text[..index].ends_with("' ") => after_keyword(text, end, "by"),
            "machine" => after_keyword(text, end, "password"),
            program => options_of(program).map(|it| of_command(text, end, it)).unwrap_or_default(),
        };
        spans.extend(secrets.into_iter().filter(|span| {
            let value = &text[span.clone()];
            is_secret_value(Secrecy::Certain, value)
                && !value.starts_with(['$', '<', '-'])
                && !value.starts_with(MARK_START)
        }));
        index = text.ceil_char_boundary(end + 1);
    }
}

fn of_command(text: &str, start: usize, (options, form): (&[&str], Form)) -> Vec<Span> {
    let mut secrets = Vec::new();
    let mut words =
        words(text, start, false).take_while(|it| options_of(&text[it.clone()]).is_none());
    while let Some(word) = words.next() {
        let Some(option) = options.iter().find(|it| text[word.clone()].starts_with(**it)) else {
            continue;
        };
        let joined = word.start + option.len();
        let is_long = option.len() > 2 && form != Form::Joined;
        let value = match &text[joined..word.end] {
            "" if form == Form::Joined => None,
            "" => words.next(),
            rest if is_long => rest.starts_with('=').then_some(joined + 1..word.end),
            _ => Some(joined..word.end),
        };
        let Some(value) = value.map(|value| unquoted(text, value)) else { continue };
        secrets.extend(match form {
            Form::AfterUser(mark) => text[value.clone()]
                .find(mark)
                .map(|at| unquoted(text, value.start + at + 1..value.end)),
            _ => Some(value),
        });
        // What follows is the command that `sshpass` runs, whose `-p` is a port.
        if form == Form::Apart && options[0] == "-p" {
            break;
        }
    }
    secrets
}

/// As in `IDENTIFIED WITH plugin BY 'secret'` and `machine host login ann password secret`.
fn after_keyword(text: &str, start: usize, keyword: &str) -> Vec<Span> {
    let words: Vec<_> = words(text, start, true).take(5).collect();
    let word = |at: usize| words.get(at).map_or("", |word| &text[word.clone()]);
    let is_sql = keyword == "by";
    let places: &[usize] = if is_sql {
        &[0, 2]
    } else if word(1) == "login" {
        &[3]
    } else {
        &[]
    };
    let place = places.iter().find(|&&at| word(at).eq_ignore_ascii_case(keyword));
    let value = place.and_then(|at| words.get(at + 1));
    let value = value.filter(|value| !is_sql || text[..value.start].ends_with('\''));
    value.cloned().into_iter().collect()
}

fn unquoted(text: &str, span: Span) -> Span {
    string_at(&text[..span.end], span.start).map_or(span, |(content, _)| content)
}

/// The words after a program's name, in a shell's line or in Ruby's list of strings.
fn words(text: &str, mut index: usize, crosses_lines: bool) -> impl Iterator<Item = Span> {
    let text = &text[..text.floor_char_boundary(index + MAX_COMMAND_BYTES)];
    let bytes = text.as_bytes();
    let closed = run_end(text, index, |byte| b"\\\"'".contains(&byte));
    let is_list = closed > index && bytes.get(closed) == Some(&b',');
    if is_list {
        index = closed;
    }
    std::iter::from_fn(move || {
        let before = index;
        loop {
            index =
                run_end(text, index, |byte| b" \t\r".contains(&byte) || (is_list && byte == b','));
            let continues = crosses_lines || is_list;
            let line_end = ["\\\n", "\\\r\n", "\n"]
                .into_iter()
                .find(|end| text[index..].starts_with(end) && (continues || end.starts_with('\\')));
            let Some(line_end) = line_end else { break };
            index += line_end.len();
            index += margin_of(&text[index..]);
        }
        let start = index;
        if start == before {
            return None;
        }
        if let Some((content, end)) = string_at(text, start) {
            index = end;
            return Some(content);
        }
        index = run_end(text, start, |byte| {
            let ends_item = is_list && byte == b',';
            !(ends_item || byte.is_ascii_whitespace() || b"\"'`\\;|".contains(&byte))
        });
        // A quote opens the value in `-p'a b'` and `ann:'a b'`. Elsewhere it closes the string that holds the command.
        let word = &text[start..index];
        if (word.len() == 2 && word.starts_with('-')) || word.ends_with([':', '=']) {
            let opens = |(content, end): &(Span, usize)| {
                content.end < *end && !text[content.clone()].starts_with([')', ',', ' '])
            };
            index = string_at(text, index).filter(opens).map_or(index, |(_, end)| end);
        }
        let word = &text[start..index];
        let is_closed = word.ends_with([')', ']']) && !word.contains(['(', '[']);
        (index > start && word != "&&").then(|| start..index - usize::from(is_closed))
    })
}
