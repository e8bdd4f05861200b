//! Every command line in the manual and in `--help` is one that girb accepts.

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use girb_testkit::Page;

use crate::Cli;

/// The arguments of each girb that a line of shell runs.
fn invocations(line: &str) -> Vec<Vec<String>> {
    let substituted = line.split("$(").skip(1).filter_map(|rest| rest.split(')').next());
    let mut found: Vec<_> = substituted.flat_map(invocations).collect();
    let words = shlex::split(line).unwrap_or_default();
    let is_operator =
        |word: &String| word.trim_start_matches('2').starts_with(['|', '&', ';', '<', '>']);
    for command in words.split(is_operator) {
        let runs_girb = |index: &usize| {
            let before = index.checked_sub(1).map(|index| command[index].as_str());
            ["girb", "bin/girb"].contains(&command[*index].as_str())
                && before.is_none_or(|word| ["exec", "--"].contains(&word) || word.contains('='))
        };
        found.extend((0..command.len()).find(runs_girb).map(|index| command[index..].to_vec()));
    }
    found
}

/// With `is_mention`, the line may be a synopsis: parts may be missing, or be placeholders.
fn rejection(words: &[String], is_mention: bool) -> Option<String> {
    match Cli::try_parse_from(words) {
        Ok(Cli { command: None, .. }) => {
            // Anything parses as an option for IRB.
            let is_word = |word: &&String| word.chars().all(|it| it.is_ascii_lowercase());
            words.get(1).filter(is_word).map(|word| format!("there is no command {word}"))
        }
        Ok(_) => None,
        Err(error) => match error.kind() {
            ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => None,
            ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand => Some(error.to_string()),
            _ => (!is_mention).then(|| error.to_string()),
        },
    }
}

fn rejections(line: &str, is_mention: bool) -> Vec<String> {
    let mut line = line.to_owned();
    if is_mention {
        let first_choice =
            |word: &str| word.split('|').next().unwrap().replace(['[', ']', '…'], "");
        line = line.split(' ').map(first_choice).collect::<Vec<_>>().join(" ");
    }
    let invocations = invocations(&line);
    let reasons = invocations.iter().filter_map(|words| rejection(words, is_mention));
    reasons.map(|reason| format!("{line}: {reason}")).collect()
}

#[test]
fn the_manual_shows_only_command_lines_that_parse() {
    let mut rejected = Vec::new();
    for page in Page::all() {
        let commands = page.blocks.iter().flat_map(|block| block.commands());
        let commands = commands.flat_map(|(line, _)| rejections(&line, false));
        let mentions = page.inline_code.iter().flat_map(|code| rejections(code, true));
        rejected
            .extend(commands.chain(mentions).map(|it| format!("{}: {it}", page.path.display())));
    }
    assert!(rejected.is_empty(), "{}", rejected.join("\n"));
}

#[test]
fn each_command_has_examples_that_parse() {
    let girb = Cli::command();
    for command in girb.get_subcommands().filter(|command| !command.is_hide_set()).chain([&girb]) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples: Vec<&str> = help.lines().filter(|line| line.starts_with("  ")).collect();
        assert!(!examples.is_empty(), "{command} has no examples");
        for example in examples {
            assert!(!invocations(example).is_empty(), "{example} does not run girb");
            assert_eq!(rejections(example, false), [""; 0]);
        }
    }
}

#[test]
fn a_wrong_command_line_is_noticed() {
    for line in [
        "girb wy app.rb",
        "girb why",
        "A=1 bundle exec girb why --jsn app.rb | less",
        "eval \"$(girb completions csh)\"",
        "client add girb -- girb mcp --readonly",
    ] {
        assert_eq!(rejections(line, false).len(), 1, "{line}");
    }
    assert_eq!(rejections("girb mcp [--http ADDR]", true).len(), 0);
    assert_eq!(rejections("girb mcp [--htp ADDR]", true).len(), 1);
}
