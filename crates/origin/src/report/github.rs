//! The report for GitHub Actions: an annotation for each failure, and a summary of the job.

use std::path::Path;

use girb_trace::{printable, shortened};

use super::markup::escaped;
use super::{Failure, Location, Report, Status, Style};

const MESSAGE_LINES: usize = 6;
const CHAIN_STEPS: usize = 8;
/// GitHub takes 1 MiB for a step, and each of these may become six bytes.
const SUMMARY_CHARACTERS: usize = 150_000;

impl Report {
    /// Workflow commands, one a line. `folder` leads from the root of the repository to where the command ran.
    pub fn annotations(&self, folder: &Path) -> String {
        if self.failures.is_empty() && self.status != Status::Passed {
            return format!("::error title=girb::{}\n", data(self.render(Style::PLAIN).trim_end()));
        }
        let findings = self.findings.iter().map(|it| {
            let (place, text) = (properties(&it.location, folder), data(&printable(&it.reason)));
            format!("::warning {place}title={}::{text}\n", it.kind.label())
        });
        self.failures.iter().map(|failure| annotation(failure, folder)).chain(findings).collect()
    }

    /// Markdown. Inside `<pre>`, none of the program's text is read as Markdown.
    pub fn job_summary(&self) -> String {
        let text: String = self.render(Style::PLAIN).chars().take(SUMMARY_CHARACTERS).collect();
        format!("\n### girb why\n\n<pre>\n{}\n</pre>\n", escaped(text.trim_end()))
    }
}

fn annotation(failure: &Failure, folder: &Path) -> String {
    let (place, verdict): (Option<&Location>, _) = match (&failure.origin, failure.suspects.first())
    {
        (Some(origin), _) => (Some(&origin.location), Some(origin.reason.clone())),
        (None, Some(it)) => (Some(&it.location), Some(format!("suspect: {}", it.reason))),
        (None, None) => (failure.raised_at.as_ref(), None),
    };
    let (class, raised_at) = (&failure.error.class, failure.raised_at.as_ref());
    let mut lines = Vec::from_iter(verdict);
    lines.push(
        raised_at.map_or_else(|| format!("{class}:"), |place| format!("{class} at {place}:")),
    );
    lines.extend(failure.error.message.lines().take(MESSAGE_LINES).map(|it| shortened(it, 300)));
    let chain = failure.chain.iter().take(CHAIN_STEPS);
    lines.extend(chain.map(|it| format!("{}  {} => {}", it.location, it.expression, it.value)));
    let title =
        failure.test.as_ref().map_or_else(|| class.clone(), |test| format!("{class} in {test}"));
    let place = place.map(|it| properties(it, folder));
    let lines: Vec<String> = lines.iter().map(|line| printable(line)).collect();
    format!(
        "::error {}title={}::{}\n",
        place.unwrap_or_default(),
        property(&printable(&title)),
        data(&lines.join("\n"))
    )
}

fn properties(place: &Location, folder: &Path) -> String {
    format!("file={},line={},", property(&folder.join(&place.file).to_string_lossy()), place.line)
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
