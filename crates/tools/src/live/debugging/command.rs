//! Reads debugger commands as models write them, and mends the usual slips.

use girb_target::placement::is_valid_ruby;

/// Each command's name, then its other spellings.
const NAMES: &[&[&str]] = &[
    &["step", "s"],
    &["next", "n"],
    &["finish", "fin"],
    &["continue", "c", "cont"],
    &["until", "u"],
    &["pause"],
    &["wait"],
    &["up"],
    &["down"],
    &["frame", "f"],
    &["thread", "th"],
    &["break", "b"],
    &["catch"],
    &["watch", "wat"],
    &["delete", "del"],
    &["info", "i"],
    &["bt", "backtrace", "where"],
    &["list", "l"],
    &["whereami"],
    &["outline", "o", "ls"],
    &["p", "pp", "eval", "call"],
    &["trace"],
    &["record"],
    &["config"],
    &["help", "h", "?"],
];
const MOVES: [&str; 5] = ["step", "next", "finish", "continue", "until"];
const TAKE_RUBY: [&str; 5] = ["p", "break", "catch", "watch", "outline"];
/// They end the program, or need a person at its own terminal.
const LEFT_TO_THE_USER: &str = "quit q q! quit! kill kill! exit sigint irb edit open source";
const OPTIONS: [&str; 4] = ["if:", "pre:", "do:", "path:"];
const MAX_COMMANDS: usize = 50;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    pub name: &'static str,
    pub argument: String,
    /// A breakpoint's `if:` and the like, with a space in front.
    pub options: String,
}

impl Command {
    pub fn line(&self) -> String {
        format!("{} {}", self.name, self.argument).trim_end().to_owned() + &self.options
    }
}

/// The commands in a text, and a note for each slip that was mended.
#[derive(Debug, Default)]
pub struct Commands {
    pub list: Vec<Command>,
    pub notes: Vec<String>,
}

/// The name that `word` is a spelling of.
pub fn name_of(word: &str) -> Option<&'static str> {
    NAMES.iter().find(|spellings| spellings.contains(&word)).map(|spellings| spellings[0])
}

/// An error is a sentence for whoever wrote the text. Nothing is to be run then.
pub fn parse(text: &str) -> Result<Commands, String> {
    let mut commands = Commands::default();
    let pieces = split(text.trim().trim_start_matches("(rdbg)"));
    if pieces.len() > 1 {
        commands.notes.push(format!("Run as {} separate commands.", pieces.len()));
    }
    pieces.into_iter().try_for_each(|piece| commands.add(piece))?;
    match commands.list.len() {
        0 => Err("The command is empty.".to_owned()),
        1..=MAX_COMMANDS => Ok(commands),
        _ => Err(format!("That is more than {MAX_COMMANDS} commands.")),
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// Within Ruby, a `;` ends the command only if it is outside brackets and a move follows it.
fn split(text: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut depth, mut quote) = (Vec::new(), 0, 0, None);
    let mut characters = text.char_indices();
    while let Some((index, character)) = characters.next() {
        match (character, quote) {
            ('\\', Some(_)) => drop(characters.next()),
            (_, Some(open)) => quote = quote.filter(|_| character != open),
            ('"' | '\'', None) => quote = Some(character),
            ('(' | '[' | '{', None) => depth += 1,
            (')' | ']' | '}', None) => depth -= 1,
            (';' | '\n', None) if depth == 0 && ends_at(&text[start..index], &text[index..]) => {
                pieces.push(&text[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    pieces.push(&text[start..]);
    pieces.retain(|piece| !piece.trim().is_empty());
    pieces
}

fn ends_at(piece: &str, rest: &str) -> bool {
    let following = rest.trim_start_matches([';', '\n', ' ']).split([';', '\n']).next();
    let (word, argument) = first_word(following.unwrap_or_default());
    let Some(name) = name_of(first_word(piece).0).filter(|name| TAKE_RUBY.contains(name)) else {
        return true;
    };
    let has = |option| piece.split_whitespace().any(|word| word == option);
    if has("do:") || has("pre:") {
        return false;
    }
    let is_move = name_of(word).is_some_and(|name| MOVES.contains(&name))
        && argument.bytes().all(|byte| byte.is_ascii_digit());
    // After `p`, a lone `n` or `c` is more likely a variable.
    if name == "p" { is_move && word.len() > 1 } else { name_of(word).is_some() || word.is_empty() }
}

impl Commands {
    fn add(&mut self, piece: &str) -> Result<(), String> {
        let (word, argument) = first_word(piece);
        let name = name_of(word).ok_or_else(|| unknown(word))?;
        let mut command = Command { name, argument: argument.to_owned(), options: String::new() };
        if matches!(name, "break" | "catch" | "watch") {
            (command.argument, command.options) = self.with_options(argument)?;
        }
        let number = argument.parse::<usize>().ok();
        let is_count = argument.is_empty() || number.is_some_and(|count| count > 0);
        let problem = match name {
            "step" if argument.starts_with("back") => None,
            "step" | "next" | "finish" | "up" | "down" if !is_count => Some("takes only a count"),
            "frame" | "delete" | "thread" if !argument.is_empty() && number.is_none() => {
                (argument != "list").then_some("takes only a number")
            }
            "continue" | "pause" | "wait" if !argument.is_empty() => Some("takes no argument"),
            "watch" if !command.argument.starts_with('@') => {
                Some("takes only an instance variable. Use track for anything else")
            }
            "p" if argument.is_empty() => Some("needs an expression"),
            _ => None,
        };
        if let Some(problem) = problem {
            return Err(format!("`{word}` {problem}."));
        }
        // The debugger would ignore the count.
        let repeats = number.filter(|_| matches!(name, "up" | "down"));
        if repeats.is_some() {
            command.argument.clear();
        }
        self.list.extend(vec![command; repeats.unwrap_or(1).min(MAX_COMMANDS + 1)]);
        Ok(())
    }

    /// Parts a breakpoint's place from its options, with the condition spelled `if: …`.
    fn with_options(&mut self, argument: &str) -> Result<(String, String), String> {
        let mut parts: Vec<(&str, Vec<&str>)> = vec![("", Vec::new())];
        for word in argument.split_whitespace() {
            let option = OPTIONS.iter().find(|option| word.starts_with(**option));
            match (option, word) {
                (Some(option), _) if word == *option || parts.len() == 1 => {
                    parts.push((option, vec![&word[option.len()..]]));
                }
                (_, "if" | "unless" | "unless:") if parts.len() == 1 => parts.push((word, vec![])),
                _ => parts.last_mut().expect("never empty").1.push(word),
            }
        }
        let mut options = String::new();
        for (option, words) in &parts[1..] {
            let text = words.join(" ");
            let text = text.trim();
            let is_condition = option.starts_with("if") || option.starts_with("unless");
            if is_condition && !is_valid_ruby(text) {
                return Err(format!("The condition `{text}` is not valid Ruby."));
            }
            options += &match *option {
                "if" => format!(" if: {text}"),
                "unless" | "unless:" => format!(" if: !({text})"),
                option => format!(" {option} {text}"),
            };
            if is_condition && *option != "if:" {
                self.notes.push(format!("`{option}` was read as a condition, written `if:`."));
            }
        }
        Ok((parts[0].1.join(" ").trim_end_matches(',').to_owned(), options))
    }
}

fn unknown(word: &str) -> String {
    if LEFT_TO_THE_USER.split(' ').any(|name| name == word) {
        return format!("`{word}` is left to the user, at the program's own prompt.");
    }
    let names: Vec<&str> = NAMES.iter().map(|spellings| spellings[0]).collect();
    format!(
        "`{word}` is not a debugger command, so nothing was run. There are: {}.",
        names.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str) -> String {
        match parse(text) {
            Ok(commands) => commands.list.iter().map(Command::line).collect::<Vec<_>>().join(" | "),
            Err(problem) => problem,
        }
    }

    #[test]
    fn splits_commands_but_not_ruby() {
        assert_eq!(check("b a.rb:3; c"), "break a.rb:3 | continue");
        assert_eq!(check("b 3 if: x == ';';; continue"), "break 3 if: x == ';' | continue");
        assert_eq!(check("n\nn 2\n"), "next | next 2");
        assert_eq!(check("p n = 1; n"), "p n = 1; n");
        assert_eq!(check("p xs.each { p _1; next }; next"), "p xs.each { p _1; next } | next");
        assert_eq!(check("b 3 do: p x ;; c"), "break 3 do: p x ;; c");
        assert_eq!(check("up 2"), "up | up");
    }

    #[test]
    fn mends_conditions() {
        assert_eq!(check("b 3 if x > 1"), "break 3 if: x > 1");
        assert_eq!(check("b a.rb:3, if:x"), "break a.rb:3 if: x");
        assert_eq!(check("catch KeyError unless a if b"), "catch KeyError if: !(a if b)");
        assert_eq!(check("break if: x"), "break if: x");
    }

    #[test]
    fn refuses_the_whole_text_for_one_bad_command() {
        assert!(check("next; jump 3").starts_with("`jump` is not a debugger command"));
        assert_eq!(check("b 3 if: x >"), "The condition `x >` is not valid Ruby.");
        assert_eq!(check("finish 0"), "`finish` takes only a count.");
        assert!(check("kill!").contains("left to the user"));
        assert_eq!(check(" ; "), "The command is empty.");
    }
}
