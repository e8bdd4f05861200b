//! An answer, as JSON and as text. The JSON form is a promise to users: fields may be added, never changed.

use std::fmt::Write;

use girb_trace::{Outcome, Program, Segment, SiteId, printable};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Answer {
    /// All matches, also those whose steps were only counted.
    pub total: u64,
    /// How many of them have steps, and so can be listed, if not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<u64>,
    /// What the results are of.
    pub about: String,
    pub results: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) offset: usize,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Row {
    Value {
        #[serde(flatten)]
        when: When,
        expression: String,
        value: String,
    },
    Call {
        #[serde(flatten)]
        when: When,
        arguments: Vec<String>,
        #[serde(skip)]
        names: Vec<String>,
        #[serde(flatten)]
        outcome: Returned,
    },
    Line(LineRow),
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Returned {
    Result(String),
    Raised(String),
}

#[derive(Debug, Serialize)]
pub struct When {
    step: u64,
    test: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    failed: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct LineRow {
    pub file: String,
    pub line: u32,
    pub expression: String,
    pub value: String,
    /// The values of its parts, where no other row shows them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub with: Vec<String>,
    /// The step at which the method that it called began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<u64>,
    /// How often it went so, if more than once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<usize>,
}

impl When {
    pub fn new(step: u64, test: Option<&Segment>) -> When {
        When { step, test: test.map(|it| it.name.clone()), failed: test.is_some_and(has_failed) }
    }

    /// Such as `step 12 in CartTest#test_total (failed)`.
    pub fn describe(&self) -> String {
        let test = self.title().map(|title| format!(" in {title}"));
        format!("step {}{}", self.step, test.unwrap_or_default())
    }

    fn title(&self) -> Option<String> {
        Some(format!("{}{}", self.test.as_ref()?, if self.failed { " (failed)" } else { "" }))
    }
}

pub fn has_failed(test: &Segment) -> bool {
    !matches!(test.outcome, Some(Outcome::Passed | Outcome::Skipped))
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl LineRow {
    pub fn at(program: &Program, site: SiteId, value: String) -> LineRow {
        let (file, line) = (program.file_of(site).source.shown_path.clone(), program.line_of(site));
        LineRow { file, line, expression: program.expression(site), value, ..LineRow::default() }
    }
}

impl Answer {
    /// For people. `more` words the way to ask for the results from an offset on.
    pub fn render(&self, more: impl Fn(usize) -> String) -> String {
        let mut lines = vec![self.about.clone()];
        let (mut test, mut file) = (None, None);
        let varies = self.results.windows(2).any(|pair| match pair {
            [Row::Value { expression: left, .. }, Row::Value { expression: right, .. }] => {
                left != right
            }
            _ => false,
        });
        for row in &self.results {
            if let Row::Value { when, .. } | Row::Call { when, .. } = row
                && std::mem::replace(&mut test, when.title()) != test
            {
                lines.push(test.clone().unwrap_or_else(|| "outside tests".to_owned()));
            }
            let line = match row {
                Row::Value { when, expression, value } if varies => {
                    format!("  step {}  {expression} => {value}", when.step)
                }
                Row::Value { when, value, .. } => format!("  step {}  {value}", when.step),
                Row::Call { when, arguments, names, outcome } => {
                    let named =
                        names.iter().zip(arguments).map(|(name, it)| format!("{name}: {it}"));
                    let outcome = match outcome {
                        Returned::Result(value) => format!("=> {value}"),
                        Returned::Raised(error) => format!("raised {error}"),
                    };
                    format!(
                        "  step {}  ({}) {outcome}",
                        when.step,
                        Vec::from_iter(named).join(", ")
                    )
                }
                Row::Line(row) => {
                    if file.replace(&row.file) != Some(&row.file) {
                        lines.push(row.file.clone());
                    }
                    row.render()
                }
            };
            lines.push(line);
        }
        let (end, listed) =
            (self.offset.saturating_add(self.results.len()), self.kept.unwrap_or(self.total));
        if let left @ 1.. = listed.saturating_sub(end as u64) {
            lines.push(format!("{left} more: {}", more(end)));
        }
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines.iter().map(|line| printable(line) + "\n").collect()
    }
}

impl LineRow {
    fn render(&self) -> String {
        let mut text = format!("{:>5}  {} => {}", self.line, self.expression, self.value);
        if !self.with.is_empty() {
            let _ = write!(text, "  ({})", self.with.join(", "));
        }
        text.extend(self.times.map(|times| format!("  ({times} times)")));
        text.extend(self.call.map(|step| format!("  [trace {step}]")));
        text
    }
}
