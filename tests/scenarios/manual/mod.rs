//! The manual is true to the product. docs/examples.md explains the marks that a block can have, and
//! src/documented.rs parses the command lines.

mod transcripts;

use std::fs;

use girb_testkit::{Block, Page, Project, Ruby, checkout};

use crate::support::{GIRB, Scenario, printed};

fn blocks_in(language: &str) -> Vec<Block> {
    let blocks = Page::all().into_iter().flat_map(|page| page.blocks);
    let blocks: Vec<Block> = blocks.filter(|block| block.language == language).collect();
    assert!(!blocks.is_empty(), "the manual has no {language} block");
    blocks
}

#[test]
fn relative_links_resolve() {
    let pages = Page::all();
    let mut broken = Vec::new();
    for page in &pages {
        for link in page.links.iter().filter(|link| !link.contains(':')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let here = checkout().join(&page.path);
            let target = if file.is_empty() { here } else { here.parent().unwrap().join(file) };
            let resolves = target.canonicalize().is_ok_and(|target| {
                let is_target = |page: &&Page| checkout().join(&page.path) == target;
                let page = pages.iter().find(is_target).filter(|_| !anchor.is_empty());
                page.is_none_or(|page| page.anchors.iter().any(|known| known == anchor))
            });
            if !resolves {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn ruby_blocks_parse_on_the_oldest_ruby() {
    let project = Project::new(&Ruby::all()[0]);
    let files = blocks_in("ruby").into_iter().map(|block| project.write(&block.place, block.code));
    let compile = "ARGV.each { RubyVM::InstructionSequence.compile_file(_1) }";
    printed(project.command("ruby").args(["-e", compile]).args(files));
}

#[test]
fn json_blocks_parse() {
    for block in blocks_in("json") {
        let parsed = serde_json::from_str::<serde_json::Value>(&block.code);
        assert!(parsed.is_ok(), "{}: {parsed:?}", block.place);
    }
}

#[test]
fn settings_load_as_a_girbrc() {
    let is_settings = |block: &Block| {
        block.code.lines().any(|line| line.starts_with("Girb") || line.starts_with("c."))
    };
    let examples: Vec<Block> = blocks_in("ruby").into_iter().filter(is_settings).collect();
    assert!(!examples.is_empty());
    for Block { place, code, .. } in examples {
        // An example may show only the inside of the `configure` block.
        let girbrc = format!("c = Girb.configuration; {code}");
        let mut scenario = Scenario::new(Ruby::newest()).with_file(".girbrc", &girbrc);
        for rest in code.split("ENV.fetch(\"").skip(1) {
            scenario = scenario.with_env(rest.split('"').next().unwrap(), "example");
        }
        let output = scenario.girb(&["doctor", "--no-model"]).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("✓ Settings"), "{place}:\n{report}");
    }
}

#[test]
fn the_picture_shows_todays_report() {
    let script = checkout().join("bin/support/picture.rb");
    let drawn = printed(Project::new(Ruby::newest()).command("ruby").arg(script).arg(GIRB));
    let committed = fs::read_to_string(checkout().join("docs/why.svg")).unwrap();
    assert!(drawn == committed, "docs/why.svg is out of date. Run bin/picture.");
}
