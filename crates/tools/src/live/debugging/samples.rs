//! What `track` recorded, as a short list with the whole table kept for look-up.

use std::collections::BTreeMap;

use girb_protocol::debugger::Samples;
use girb_toolbox::ToolContext;
use serde_json::Value;

/// Up to so many samples are all shown.
const ALL_SHOWN: usize = 50;
const SHOWN_AT_END: usize = 10;
/// Leaves room for the start of the table and the note that says how to get the rest.
const TABLE_PREVIEW_BYTES: usize = 160;

pub fn add_to(result: &mut Value, samples: &Samples, context: &ToolContext) {
    let width = samples.expressions.len();
    let shown_rows = if samples.count <= ALL_SHOWN { samples.count } else { SHOWN_AT_END };
    let mut last: Vec<&str> =
        samples.latest.rsplit(Samples::SEPARATOR).take(shown_rows * width).collect();
    last.reverse();
    let numbers = samples.count + 1 - shown_rows..;
    let mut shown: BTreeMap<usize, Vec<&str>> =
        numbers.zip(last.chunks(width).map(Vec::from)).collect();
    for sample in samples.first.iter().chain(&samples.changes) {
        shown.insert(sample.number, sample.values.iter().map(String::as_str).collect());
    }
    result["count"] = samples.count.into();
    result["samples"] = shown.iter().map(|(number, row)| line(*number, row, samples)).collect();
    if samples.count == 0 {
        result["note"] = "That line has not run since tracking began.".into();
    }
    if samples.change_count > samples.changes.len() {
        result["class_changes"] = samples.change_count.into();
    }
    if samples.count > ALL_SHOWN {
        // Apart from their heading, rows of numbers are redacted much faster.
        let gate = context.gate();
        let heading = gate.redact(&format!("sample\t{}\n", samples.expressions.join("\t")));
        let table = heading + &gate.redact(&rows(samples));
        result["table"] = context.gate().journal.cut(table, TABLE_PREVIEW_BYTES).into();
    }
}

/// A line for each sample that is kept. This is by the byte, as there may be a million values.
fn rows(samples: &Samples) -> String {
    let (width, separator) = (samples.expressions.len(), Samples::SEPARATOR as u8);
    let values = || samples.latest.as_bytes().split(|byte| *byte == separator);
    let kept = values().count() / width;
    let mut table = Vec::with_capacity(samples.latest.len() + kept * 10);
    let (mut values, mut digits) = (values(), itoa::Buffer::new());
    for number in samples.count + 1 - kept..=samples.count {
        table.extend_from_slice(digits.format(number).as_bytes());
        for value in values.by_ref().take(width) {
            table.push(b'\t');
            table.extend_from_slice(value);
        }
        table.push(b'\n');
    }
    String::from_utf8(table).expect("it was cut only at ASCII")
}

/// Such as `#3 x = 1, y = nil (class changed)`.
fn line(number: usize, row: &[&str], samples: &Samples) -> String {
    let pairs =
        samples.expressions.iter().zip(row).map(|(name, value)| format!("{name} = {value}"));
    let mut line = format!("#{number} {}", pairs.collect::<Vec<_>>().join(", "));
    if samples.changes.iter().any(|change| change.number == number) {
        line += " (class changed)";
    }
    if samples.loop_ends.contains(&number) {
        line += " (after the loop)";
    }
    line
}
