//! The exception in Rails' error page.

use serde_json::{Value, json};

use super::html::{between, text, unescaped};

const RAILS_TITLE: &str = "<title>Action Controller: Exception caught</title>";
const FRAMES: usize = 10;
const WITHOUT_RECORDING: &str = "Break at `raised_at` to see its values. A server that runs under \
    `girb why` also gives the origin of a bad value.";

/// The fields that take the place of such a page.
pub fn read(page: &str) -> Option<Value> {
    let (exception, backtrace) = exception_in(page)?;
    let mut fields = json!({"exception": exception});
    if let Some(first) = backtrace.first() {
        fields["raised_at"] = first.split(":in ").next().into();
        fields["backtrace"] = backtrace.iter().take(FRAMES).cloned().collect();
    }
    match between(page, "<section id=\"girb\">", "</section>") {
        Some(panel) => add_explanation(&mut fields, panel),
        None if !backtrace.is_empty() => fields["next"] = WITHOUT_RECORDING.into(),
        None => {}
    }
    Some(fields)
}

fn exception_in(page: &str) -> Option<(String, Vec<String>)> {
    let page = page.split_once(RAILS_TITLE)?.1;
    let heading = text(between(page, "<h1>", "</h1>")?);
    let class = heading.split(" in ").next()?;
    let main = page.split_once("<main")?.1;
    let places = [
        ("<div class=\"exception-message\">", "\n  </div>"),
        ("<pre><code>", "</code></pre>"),
        ("<h2>", "</h2>"),
    ];
    let (start, end) = places.into_iter().min_by_key(|it| main.find(it.0).unwrap_or(usize::MAX))?;
    let message = text(between(main, start, end)?);
    // Without the frames of libraries.
    let trace = between(main, "<div id=\"Application-Trace-0\"", "</code>").unwrap_or_default();
    let frames = trace.split("class=\"trace-frames").skip(1);
    let frames = frames.filter_map(|frame| between(frame, ">", "</a>")).map(text);
    let root = format!(
        "{}/",
        between(main, "<code>Rails.root: ", "</code>").map(text).unwrap_or_default()
    );
    let frames = frames.map(|frame| frame.strip_prefix(&root).unwrap_or(&frame).to_owned());
    Some((format!("{class}: {message}"), frames.collect()))
}

/// `crates/origin/src/report/panel.rs` wrote it.
fn add_explanation(fields: &mut Value, panel: &str) {
    let origin = between(panel, "the origin is <code>", "</p>").and_then(|it| {
        let (place, reason) = it.split_once("</h3>")?;
        let reason = reason.replace("<code>", "`").replace("</code>", "`");
        Some(json!({"at": text(place), "reason": text(&reason)}))
    });
    fields["origin"] = origin.into();
    let report = between(panel, "<textarea", "</textarea>").and_then(|it| it.split_once('>'));
    fields["report"] = report.map(|(_, report)| unescaped(report)).into();
}
