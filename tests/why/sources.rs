//! However a file is saved or named, the result is the same.

use girb_testkit::{Project, Ruby};

use crate::support::{assert_origin, assert_says, both_parsers, report};

const PROGRAM: &str =
    "# a comment\ntable = { 'a' => 1 }\nvalue = table[:a]\nputs <<~TEXT\n  #{value.abs}\nTEXT\n";

#[test]
fn line_endings_marks_and_data_sections() {
    let variants = [
        PROGRAM.replace('\n', "\r\n"),
        format!("\u{feff}{PROGRAM}"),
        format!("\u{feff}{}", PROGRAM.replace("# a comment", "a = 1")),
        format!("{PROGRAM}__END__\nnot (ruby"),
        PROGRAM.trim_end().to_owned(),
    ];
    for ruby in both_parsers() {
        for variant in &variants {
            let project = Project::new(ruby);
            project.write("main.rb", variant);
            let failure = &report(&project, &["main.rb"])["failures"][0];
            assert_origin(failure, "main.rb:3");
            assert_eq!(failure["chain"][0]["expression"], "value");
        }
    }
}

#[test]
fn shift_jis() {
    // The second byte of 表 is a backslash.
    let program =
        b"# encoding: Shift_JIS\nrow = { '\x95\x5c' => 1 }\nvalue = row[:'\x95\x5c']\nvalue.abs\n";
    for ruby in both_parsers() {
        let project = Project::new(ruby);
        project.write("main.rb", program);
        let failure = &report(&project, &["main.rb"])["failures"][0];
        assert_origin(failure, "main.rb:3");
        assert_says(
            &failure["origin"]["reason"],
            "`row[:'表']` is nil; the hash has the key \"表\"",
        );
    }
}

#[test]
fn paths_with_spaces_and_japanese_in_any_locale() {
    for locale in ["C.UTF-8", "C"] {
        let mut project = Project::named(Ruby::newest(), "私の app");
        project.set_env("LANG", locale);
        project.write("部品/表 1.rb", "require_relative 'part 1'\n名前 = 探す\n名前.size");
        project.write("部品/part 1.rb", "def 探す = nil");
        assert_origin(&report(&project, &["部品/表 1.rb"])["failures"][0], "部品/part 1.rb:1");
    }
}

#[test]
fn a_script_outside_the_project_is_shown_by_its_whole_path() {
    let project = Project::new(Ruby::newest());
    let script =
        project.write(project.home().join("tool.rb"), "require_relative 'part'\nPART.size");
    let part = project.write(project.home().join("part.rb"), "PART = nil");
    let report = report(&project, &[script.to_str().expect("it is UTF-8")]);
    assert_origin(&report["failures"][0], &format!("{}:1", part.display()));
}

#[test]
fn a_library_is_entered_only_when_it_is_named() {
    let project = Project::new(Ruby::newest());
    project.write("vendor/rates/rates.rb", "module Rates\n  def self.of(code) = {}[code]\nend");
    project
        .write("main.rb", "require_relative 'vendor/rates/rates'\nrate = Rates.of(:eur)\nrate * 2");
    assert_origin(&report(&project, &["main.rb"])["failures"][0], "main.rb:2");
    let inside = report(&project, &["--into", "rates", "--into", "typo", "main.rb"]);
    assert_origin(&inside["failures"][0], "vendor/rates/rates.rb:2");
    assert_eq!(inside["failures"][0]["suspects"][0]["method"], "Rates.of");
    assert_says(&inside["notes"], "`--into typo` matched no file");
}
