//! The shortest command that runs two tests, in the order that they had.

use girb_trace::facts::{Framework, TestOrder};

/// Options that choose tests or their order. Each takes a value.
const CHOOSING: [&str; 8] =
    ["-n", "--name", "-s", "--seed", "-e", "--example", "--order", "--include"];

/// `is_forked` says that a runner spread the tests over processes.
pub fn running(
    command: &[String],
    order: TestOrder,
    tests: [&str; 2],
    is_forked: bool,
) -> Option<String> {
    let has_word = |word: &str| command.iter().any(|it| it.rsplit('/').next() == Some(word));
    let mut options = match order.framework {
        Framework::RSpec => tests.iter().flat_map(|it| ["-e".to_owned(), it.to_string()]).collect(),
        Framework::Minitest => vec![format!("--name=/^({})$/", tests.map(literal).join("|"))],
        Framework::TestUnit => {
            let names = tests.map(|it| literal(it.split_once('#').map_or(it, |(_, name)| name)));
            vec![format!("--name=/^({})$/", names.join("|"))]
        }
    };
    options.extend(order.seed.map(|seed| format!("--seed={seed}")));
    let mut words = without_choices(command);
    if has_word("rake") {
        let name = if order.framework == Framework::RSpec { "SPEC_OPTS" } else { "TESTOPTS" };
        words.retain(|it| !it.starts_with(&format!("{name}=")));
        options =
            vec![format!("{name}={}", shlex::try_join(options.iter().map(String::as_str)).ok()?)];
    } else if words.first()?.ends_with(".rb") {
        words.insert(0, "ruby".to_owned());
    } else if words.iter().any(|it| it == "-e") {
        options.insert(0, "--".to_owned());
    }
    let start = if is_forked && has_word("rails") { "PARALLEL_WORKERS=1 " } else { "" };
    let quoted: Option<Vec<String>> = words.iter().chain(&options).map(|it| quoted(it)).collect();
    Some(format!("{start}{}", quoted?.join(" ")))
}

/// A variable must stay an assignment, and an option reads better with its name bare.
fn quoted(word: &str) -> Option<String> {
    let is_name =
        |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it));
    let (name, value) = match word.split_once('=') {
        Some((name, value)) if is_name(name) => (format!("{name}="), value),
        _ => (String::new(), word),
    };
    let is_plain = !value.is_empty()
        && value.chars().all(|it| it.is_ascii_alphanumeric() || "-_./:".contains(it));
    (!value.contains('\0')).then(|| match is_plain {
        true => name + value,
        false => format!("{name}'{}'", value.replace('\'', r"'\''")),
    })
}

fn without_choices(command: &[String]) -> Vec<String> {
    // Before its script, these letters are Ruby's own options.
    let is_runner =
        |it: &String| it.ends_with(".rb") || it.ends_with("rspec") || it.ends_with("rails");
    let start = command.iter().position(is_runner).map_or(command.len(), |index| index + 1);
    let (mut words, mut rest) = (command[..start].to_vec(), command[start..].iter());
    while let Some(word) = rest.next() {
        match word.split_once('=') {
            Some((name, _)) if CHOOSING.contains(&name) => {}
            None if CHOOSING.contains(&word.as_str()) => drop(rest.next()),
            _ => words.push(word.clone()),
        }
    }
    words
}

/// As a regular expression that matches only itself.
fn literal(text: &str) -> String {
    let escaped =
        |it: char| r"\.+*?()|[]{}^$/".contains(it).then_some('\\').into_iter().chain([it]);
    text.chars().flat_map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(line: &str, framework: Framework, seed: Option<i64>, tests: [&str; 2]) -> String {
        let words: Vec<String> = line.split(' ').map(str::to_owned).collect();
        running(&words, TestOrder { framework, seed }, tests, false).unwrap()
    }

    #[test]
    fn earlier_choices_make_way_and_names_stay_text() {
        assert_eq!(
            command(
                "A=1 ruby -s t.rb --seed 3 -v",
                Framework::Minitest,
                Some(3),
                ["T#a?", "T#$(b)"]
            ),
            r"A=1 ruby -s t.rb -v --name='/^(T#a\?|T#\$\(b\))$/' --seed=3"
        );
        assert_eq!(
            command("rspec --order=rand spec", Framework::RSpec, None, ["it's", "`b`"]),
            r"rspec spec -e 'it'\''s' -e '`b`'"
        );
    }
}
