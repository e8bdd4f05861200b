//! What `track` recorded, as a short list with the whole table kept for look-up.

use std::collections::BTreeMap;
use std::fmt::Write;

use girb_protocol::debugger::Samples;
use serde_json::Value;

use crate::ToolContext;

/// Up to so many samples are all shown.
const ALL_SHOWN: usize = 50;
const SHOWN_AT_END: usize = 10;
/// Leaves room for the start of the table and the note that says how to get the rest.
const TABLE_PREVIEW_BYTES: usize = 160;

pub fn add_to(result: &mut Value, samples: &Samples, context: &ToolContext) {
    let values: Vec<&str> = samples.latest.split(Samples::SEPARATOR).collect();
    let rows: Vec<&[&str]> = values.chunks(samples.expressions.len()).take(samples.count).collect();
    let numbered = || (samples.count + 1 - rows.len()..).zip(&rows);

    let shown_rows = if samples.count <= ALL_SHOWN { ALL_SHOWN } else { SHOWN_AT_END };
    let mut shown: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    let last = numbered().skip(rows.len().saturating_sub(shown_rows));
    shown.extend(last.map(|(number, row)| (number, row.to_vec())));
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
        let mut table = String::new();
        for (number, row) in numbered() {
            write!(table, "{number}").expect("a string takes any text");
            row.iter().for_each(|value| table.extend(["\t", value]));
            table.push('\n');
        }
        // Apart from their heading, rows of numbers are redacted much faster.
        let gate = context.gate();
        let heading = gate.redact(&format!("sample\t{}\n", samples.expressions.join("\t")));
        let table = heading + &gate.redact(&table);
        result["table"] = context.services.journal.cut(table, TABLE_PREVIEW_BYTES).into();
    }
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
