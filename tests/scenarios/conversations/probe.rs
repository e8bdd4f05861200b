//! Seeded properties of the probe's codec and describer, on each Ruby.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;

use super::*;

const CASES: usize = 300;

/// Runs `code` beside the probe, and parses each line that it prints.
#[track_caller]
fn json_lines(project: &Project, code: &str) -> Vec<Value> {
    let repository = env!("CARGO_MANIFEST_DIR");
    let output = (project.command("ruby"))
        .args([format!("-I{repository}/ruby/lib"), format!("-I{repository}/tests/fixtures")])
        .args([
            "-rgirb",
            "-rgirb/probe",
            "-rrandom_values",
            "-e",
            "include Girb::Probe",
            "-e",
            code,
        ])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let values: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(values.len(), CASES);
    values
}

fn any_json() -> impl Strategy<Value = Value> {
    let text = || prop::collection::vec(any::<char>(), 0..12).prop_map(String::from_iter);
    let scalar = prop_oneof![
        any::<Option<bool>>().prop_map(|it| json!(it)),
        any::<i64>().prop_map(Value::from),
        // Few digits, as serde_json reads only those exactly.
        (any::<i16>(), -20..20)
            .prop_map(|(digits, power)| format!("{digits}e{power}").parse().unwrap()),
        text().prop_map(Value::from),
    ];
    scalar.prop_recursive(5, 40, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

#[test]
fn the_codec_returns_whatever_the_core_sends() {
    let mut runner = TestRunner::deterministic();
    let sent: Vec<Value> =
        (0..CASES).map(|_| any_json().new_tree(&mut runner).unwrap().current()).collect();
    on_every_ruby(|ruby| {
        let project = Project::new(ruby);
        project.write("sent", sent.iter().map(|value| format!("{value}\n")).collect::<String>());
        let code = "File.binread('sent').each_line { puts Json.generate(Json.parse(_1)) }";
        for (returned, sent) in json_lines(&project, code).iter().zip(&sent) {
            assert_eq!(returned, sent);
        }
    });
}

#[test]
fn the_codec_writes_any_string_as_json() {
    let code = format!(
        "values = RandomValues.new(5)
         {CASES}.times {{ text = values.bytes; puts Json.generate([text.empty?, text]) }}"
    );
    on_every_ruby(|ruby| {
        for pair in json_lines(&Project::new(ruby), &code) {
            assert_eq!(pair[0], pair[1] == "", "{pair}");
        }
    });
}

#[test]
fn the_describer_agrees_with_inspect_where_there_is_room() {
    let code = format!(
        "values = RandomValues.new(5)
         {CASES}.times {{ value = values.plain; puts Json.generate([Describer.new.text(value, 99_999), value.inspect]) }}"
    );
    on_every_ruby(|ruby| {
        for pair in json_lines(&Project::new(ruby), &code) {
            assert_eq!(pair[0], pair[1]);
        }
    });
}

#[test]
fn the_describer_gives_bounded_text_for_any_value() {
    let escape = regex::Regex::new(r"\\([xu]\{[0-9A-F]+\}|x..|u....|.)").unwrap();
    let code = format!(
        "values = RandomValues.new(5)
         {CASES}.times do
           limit = values.number(1..2000)
           text = Describer.new.text(values.any, limit)
           puts Json.generate([limit, text, text.encoding == Encoding::UTF_8 && text.valid_encoding?])
         end"
    );
    on_every_ruby(|ruby| {
        for case in json_lines(&Project::new(ruby), &code) {
            let (limit, text) = (case[0].as_u64().unwrap() as usize, case[1].as_str().unwrap());
            // An escape stands for one character, and closing what is open takes some more.
            let length = escape.replace_all(text, "?").chars().count();
            assert!(length < limit + 400, "{length} for {limit}: {text}");
            assert!(case[2] == true && !text.contains("describing it raised"), "{text}");
        }
    });
}
