//! The request or job at a stop, its SQL, and the record that failed to save.

use girb_chat::context::frame::place;
use girb_chat::context::{ContextSource, Section};
use girb_protocol::rails::{Callback, FailedSave, HttpRequest, Job, QueryLog, Work};
use girb_protocol::state::Snapshot;
use girb_target::project::Project;
use girb_toolbox::wording::count;

use crate::support::{puma, sql};

const EXPLAIN_FAILED_SAVE: &str = include_str!("../../prompts/explain_failed_save.md");
const MAX_QUERY_LINES: usize = 15;

pub struct RailsContext;

impl ContextSource for RailsContext {
    fn sections(&self, snapshot: &Snapshot, project: &Project) -> Vec<Section> {
        sections(snapshot.rails.as_ref(), project)
    }
}

fn sections(work: Option<&Work>, project: &Project) -> Vec<Section> {
    let Some(application) = &project.surroundings.rails else { return Vec::new() };
    let state = if application.booted { "" } else { ", which has not finished booting" };
    let about = format!("{} in {}{state}", application.version, application.environment);
    let about: Vec<String> = [about].into_iter().chain(puma::coverage(project)).collect();
    let mut sections = vec![Section::text("Rails", about.join("\n"))];
    let Some(work) = work else { return sections };
    sections.extend(work.request.as_ref().map(|it| Section::text("Request", request(it))));
    sections.extend(work.job.as_ref().map(|it| Section::text("Job", job(it))));
    if work.request.is_some() || work.job.is_some() {
        sections.push(Section::text("SQL so far", queries(work.queries.as_ref(), project)));
    }
    let failed = work.failed_save.as_ref().map(|it| failed_save(it, project));
    sections.extend(failed.map(|text| {
        Section::text("Last record that failed to save", text).asking(EXPLAIN_FAILED_SAVE)
    }));
    sections
}

fn request(request: &HttpRequest) -> String {
    let HttpRequest { verb, path, route, action, params } = request;
    let route = route.as_deref().map(|route| route.trim_end_matches("(.:format)"));
    let route = route.map(|route| format!(", by the route {route}")).unwrap_or_default();
    format!("{verb} {path} → {action}{route}\nparams: {params}")
}

fn job(job: &Job) -> String {
    let Job { class, queue, executions, arguments } = job;
    format!("{class}, queue {queue}, attempt {executions}\narguments: {arguments}")
}

fn queries(log: Option<&QueryLog>, project: &Project) -> String {
    let Some(log) = log else {
        return "Not recorded: this began before girb was loaded. The next one will be.".to_owned();
    };
    let lines = sql::lines(log, MAX_QUERY_LINES, project);
    [vec![count(log.total, "query", "queries")], lines].concat().join("\n")
}

fn failed_save(failure: &FailedSave, project: &Project) -> String {
    let halted = failure.halted_by.as_ref().map(|Callback { name, location, .. }| {
        let site = location.as_ref().map(|it| format!(" ({})", place(it, project)));
        format!("\nHalted by throw :abort in the callback {name}{}", site.unwrap_or_default())
    });
    format!("In input [{}]: {}{}", failure.input_number, failure.record, halted.unwrap_or_default())
}
