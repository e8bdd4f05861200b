//! Completions and the manual page.

use girb_testkit::Ruby;

use crate::support::{GIRB, Scenario, assert_contains, assert_lacks, printed};

#[test]
fn bash_completes_commands_and_their_flags() {
    let project = Scenario::new(Ruby::newest()).project;
    let complete = |words: &[&str]| {
        let script = r#"eval "$("$0" completions bash)"; COMP_WORDS=(girb "$@"); COMP_CWORD=$#
            _girb girb "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[@]}""#;
        printed(project.command("bash").args(["-c", script, GIRB]).args(words))
    };
    assert_eq!(complete(&["co"]), "completions\n", "the hidden `core` is not offered");
    assert_eq!(complete(&["why", "--ti"]), "--timeout\n");
}

#[test]
fn the_manual_page_covers_every_command() {
    let scenario = Scenario::new(Ruby::newest());
    let page = printed(&mut scenario.girb(&["man"]));
    let help = printed(&mut scenario.girb(&["--help"]));
    let listed = help.split_once("Commands:\n").unwrap().1.lines();
    for name in
        listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help")
    {
        assert_contains!(page, format!(".SS girb {name}\n"));
    }
    assert_contains!(page, ".TH GIRB 1", r"\-\-timeout", ".SS girb sessions show", "Examples:");
    assert_lacks!(page, "girb core");
}
