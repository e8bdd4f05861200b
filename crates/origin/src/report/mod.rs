//! What `girb why` says. The JSON form is a promise to users: fields may be added, never changed.

mod censoring;
mod findings;
mod github;
pub(crate) mod markup;
mod next_queries;
mod page;
mod panel;
mod rails;
mod snippet;
mod suspects;
mod text;

use girb_trace::Excerpt;
use serde::Serialize;

pub use findings::{Change, Finding, FindingKind, Polluter};
pub use page::Style;
pub use rails::{Condition, Handled, Query};

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub version: u32,
    pub status: Status,
    /// Missing if a signal ended the command, or if it is still running.
    pub exit_code: Option<i32>,
    pub signal: Option<String>,
    pub stdout: String,
    pub stderr: String,
    pub failures: Vec<Failure>,
    /// For `--output` and `--cost`, the most important first.
    pub findings: Vec<Finding>,
    /// What was not seen, for the run as a whole.
    pub notes: Vec<String>,
    /// The time from the arrival of the recordings to their analysis being done.
    pub analysis_ms: u64,
    pub answer: Option<String>,
    pub fix: Option<serde_json::Value>,
    /// The id of the saved run.
    pub run: Option<String>,
    /// How a query has to name that run, if it need not be the last.
    #[serde(skip)]
    pub named_run: Option<String>,
    /// Values that the report may show under other names, for a gate to learn the secrets among them.
    #[serde(skip)]
    pub named_strings: Vec<(String, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    Timeout,
}

#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    pub test: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Request>,
    pub error: Error,
    pub raised_at: Option<Location>,
    /// The line of the test that called the helper in which an assertion failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asserted_at: Option<Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handled: Option<Handled>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<Query>,
    pub origin: Option<Origin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub polluter: Option<Polluter>,
    pub chain: Vec<Step>,
    pub suspects: Vec<Suspect>,
    /// What the recording shows of a hang or a race, in the order in which it is best read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Origin>,
    /// Of an assertion that compared two values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
    /// That the first suspect's method is the faulty one. It, `source` and `calls` come together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    /// Of that method, with its values in one call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub source: Vec<SourceLine>,
    /// That call, and then the project's calls that led to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    /// What was not seen.
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub threads: Vec<ThreadStack>,
}

/// The HTTP request in which a failure happened.
#[derive(Debug, Clone, Serialize)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub status: u16,
}

/// The first part that differs. A side is missing if only the other has that part.
#[derive(Debug, Clone, Serialize)]
pub struct Difference {
    /// Such as `[2][:name]`, or empty for the whole.
    pub path: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Low,
    Medium,
    High,
}

#[derive(Debug, Clone, Serialize)]
pub struct SourceLine {
    pub line: u32,
    pub text: String,
    /// Such as `total = 12` or `row.empty? => false`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// Code before it is left out.
    #[serde(skip)]
    pub(crate) follows_gap: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Call {
    #[serde(flatten)]
    pub location: Location,
    pub method: String,
    /// Each as `name = value`.
    pub arguments: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raised: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Error {
    pub class: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Box<Error>>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
    #[serde(skip)]
    pub(crate) excerpt: Option<Excerpt>,
    /// The method around it, outside the tests.
    #[serde(skip)]
    pub(crate) method: Option<Box<str>>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Origin {
    #[serde(flatten)]
    pub location: Location,
    pub reason: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Step {
    #[serde(flatten)]
    pub location: Location,
    pub expression: String,
    pub value: String,
    /// The value is an element of what the expression made or worked on.
    #[serde(rename = "element", skip_serializing_if = "std::ops::Not::not")]
    pub is_element: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Suspect {
    #[serde(flatten)]
    pub location: Location,
    pub method: String,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// It only fills the list.
    #[serde(skip)]
    pub(crate) is_remote: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct ThreadStack {
    pub name: Option<String>,
    pub status: String,
    pub backtrace: Vec<String>,
}

/// Where the value of one expression came from.
#[derive(Debug, Clone, Serialize)]
pub struct Provenance {
    pub expression: String,
    pub value: String,
    /// Which run of the expression this is, if it had several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    pub chain: Vec<Step>,
    pub origin: Option<Origin>,
    /// Where the value entered the recorded code, when it was made outside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Report {
    /// Of its failures and of its findings.
    pub fn suspects(&self) -> impl Iterator<Item = &Suspect> {
        let of_failures = self.failures.iter().flat_map(|it| &it.suspects);
        of_failures.chain(self.findings.iter().flat_map(|it| &it.suspects))
    }

    pub fn new(status: Status) -> Report {
        Report {
            version: 1,
            status,
            exit_code: None,
            signal: None,
            stdout: String::new(),
            stderr: String::new(),
            failures: Vec::new(),
            findings: Vec::new(),
            notes: Vec::new(),
            analysis_ms: 0,
            answer: None,
            fix: None,
            run: None,
            named_run: None,
            named_strings: Vec::new(),
        }
    }
}

impl Error {
    fn is_assertion(&self) -> bool {
        let endings = ["::Assertion", "::ExpectationNotMetError", "::AssertionFailedError"];
        endings.iter().any(|ending| self.class.ends_with(ending))
    }
}

impl SourceLine {
    pub(crate) fn margin(&self) -> usize {
        self.text.len() - self.text.trim_start_matches([' ', '\t']).len()
    }
}

impl Location {
    pub(crate) fn new(file: String, line: u32, excerpt: Option<Excerpt>) -> Location {
        Location { file, line, excerpt, method: None }
    }

    fn is_at(&self, other: &Location) -> bool {
        (&self.file, self.line) == (&other.file, other.line)
    }
}

impl Confidence {
    pub(crate) fn of(chance: f32) -> Confidence {
        match chance {
            0.6.. => Confidence::High,
            0.35.. => Confidence::Medium,
            _ => Confidence::Low,
        }
    }
}

impl Failure {
    /// Something that tells more than the ranking has put other suspects first. An origin that is not
    /// one of those stays a suspect.
    pub(crate) fn defer_to(&mut self, leading: usize) {
        let leads = |place: &Location| {
            self.suspects.iter().take(leading).any(|it| it.location.is_at(place))
        };
        self.origin = self.origin.take().filter(|it| leads(&it.location));
        (self.confidence, self.source, self.calls) = Default::default();
    }

    /// Whether the first suspect's source has this line.
    fn lists(&self, place: &Location) -> bool {
        self.suspects.first().is_some_and(|it| it.location.file == place.file)
            && self.source.iter().any(|it| it.line == place.line)
    }

    /// Equal for requests that failed in the same way.
    pub(crate) fn signature(&self) -> String {
        let places = [self.raised_at.as_ref(), self.suspects.first().map(|it| &it.location)];
        format!("{} {:?}", self.error.class, places.map(|it| it.map(Location::to_string)))
    }

    pub(crate) fn new(error: Error) -> Failure {
        Failure {
            test: None,
            request: None,
            error,
            raised_at: None,
            asserted_at: None,
            handled: None,
            query: None,
            origin: None,
            polluter: None,
            chain: Vec::new(),
            suspects: Vec::new(),
            evidence: Vec::new(),
            difference: None,
            confidence: None,
            source: Vec::new(),
            calls: Vec::new(),
            notes: Vec::new(),
            threads: Vec::new(),
        }
    }
}

impl std::fmt::Display for Request {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {} ({})", self.method, self.path, self.status)
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}
