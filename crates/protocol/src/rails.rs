//! What a Rails application tells about itself, and the guard on what evaluated code does to it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::location::Location;
use crate::request;

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Application {
    pub version: String,
    pub environment: String,
    pub booted: bool,
    pub puma: Option<PumaProcess>,
}

/// One process of a Puma that runs several.
#[derive(Debug, Clone, Deserialize)]
pub struct PumaProcess {
    pub pid: u32,
    /// `None` for the master.
    pub worker: Option<u32>,
}

/// What the probe has learned of filtered columns since its last reply.
#[derive(Debug, Default, Deserialize)]
pub struct Filtered {
    /// Each with its table, or none if it is filtered in all.
    pub columns: Vec<(Option<String>, String)>,
    pub plain_columns: Vec<String>,
    pub values: Vec<String>,
    /// The values that the code behind this reply has read.
    pub just_read: Vec<String>,
}

/// Goes with every request, as `sql_words`. Spaces separate the words.
#[derive(Debug, Serialize)]
pub struct SqlWords {
    /// The verbs of statements that may only read.
    pub reads: &'static str,
    /// Words that make such a statement write.
    pub writes_within: &'static str,
}

/// What the application is in the middle of.
#[derive(Debug, Deserialize)]
pub struct Work {
    pub request: Option<HttpRequest>,
    pub job: Option<Job>,
    /// Absent if the request or job began before girb was loaded.
    pub queries: Option<QueryLog>,
    pub failed_save: Option<FailedSave>,
}

#[derive(Debug, Deserialize)]
pub struct HttpRequest {
    pub verb: String,
    pub path: String,
    pub route: Option<String>,
    pub action: String,
    pub params: String,
}

#[derive(Debug, Deserialize)]
pub struct Job {
    pub class: String,
    pub queue: String,
    pub executions: u64,
    pub arguments: String,
}

#[derive(Debug, Deserialize)]
pub struct FailedSave {
    pub input_number: u64,
    pub record: String,
    /// The callback that threw `:abort`.
    pub halted_by: Option<Callback>,
}

#[derive(Debug, Deserialize)]
pub struct Callback {
    pub event: Option<String>,
    pub name: String,
    pub location: Option<Location>,
}

#[derive(Debug, Default, Deserialize)]
pub struct QueryLog {
    /// Also counts the runs of statements that there was no room for.
    pub total: usize,
    pub statements: Vec<LoggedStatement>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Statement {
    pub sql: String,
    pub binds: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct LoggedStatement {
    /// As it first ran.
    #[serde(flatten)]
    pub statement: Statement,
    pub runs: usize,
    /// How many of the runs the query cache answered.
    pub cached: usize,
    pub call_site: Option<Location>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EffectKind {
    Write,
    Mail,
    Job,
}

/// Goes with a request's code, as `permits`.
#[derive(Debug, Clone, Serialize)]
pub struct Permits {
    pub allowed: Vec<EffectKind>,
    pub otherwise: Ruling,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    /// The probe replies with `held`, an [`Effect`], and waits for [`Resume`].
    Ask,
    Allow,
    RollBack,
    Stop,
}

/// Something that evaluated code was about to do.
#[derive(Debug, Deserialize)]
pub struct Effect {
    pub kind: EffectKind,
    /// Of a write.
    pub statement: Option<Statement>,
    /// Of a mail or a job.
    pub text: Option<String>,
    pub call_site: Option<Location>,
    #[serde(default)]
    pub can_roll_back: bool,
}

/// Its response is that of the request that was held, or `null` if none was.
#[derive(Debug, Serialize)]
pub struct Resume {
    pub decision: Ruling,
    pub reason: Option<String>,
}
request!(Resume, "resume", Value);

/// What an evaluation did to the application.
#[derive(Debug, Deserialize)]
pub struct Effects {
    pub queries: QueryLog,
    pub stopped: Option<StoppedEffect>,
    pub rolled_back: bool,
    /// Whether the records that the code touched were put back as they were before it.
    pub restored: bool,
    /// The mails and jobs that a rolled-back run left out.
    pub withheld: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct StoppedEffect {
    pub effect: Effect,
    pub reason: Option<String>,
}
