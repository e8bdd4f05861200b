//! A failure as a part of another program's HTML page, such as Rails' error page.

use super::markup::escaped;
use super::{Failure, Location, Report, Style};

const STYLE: &str = include_str!("panel.css");
/// The clipboard's API is there only for `localhost` and HTTPS.
const COPY: &str = "const text = this.nextElementSibling; \
    const bySelection = () => { text.hidden = false; text.select(); text.hidden = document.execCommand('copy') }; \
    Promise.resolve().then(() => navigator.clipboard.writeText(text.value)).catch(bySelection) \
    .then(() => { this.textContent = text.hidden ? 'Copied' : 'Copy it below' })";

impl Report {
    /// Of its first failure.
    pub fn panel(&self) -> Option<String> {
        let failure = self.failures.first()?;
        let text = escaped(&self.render(Style::PLAIN));
        let notes = failure.notes.iter().map(|it| format!("<p>Note: {}</p>", sentence(it)));
        Some(format!(
            "<section id=\"girb\"><style>{STYLE}</style>\n\
             <button type=\"button\" onclick=\"{COPY}\">Copy the report</button>\
             <textarea hidden readonly rows=\"12\" aria-label=\"The report\">{text}</textarea>\n\
             {}{}{}</section>\n",
            verdict(failure),
            chain(failure),
            notes.collect::<String>()
        ))
    }
}

fn verdict(failure: &Failure) -> String {
    let entry = |place: &Location, reason: &str| {
        format!("<p>{}</p><pre>{}</pre>", sentence(reason), code(place))
    };
    if let Some(origin) = &failure.origin {
        let (place, entry) = (place(&origin.location), entry(&origin.location, &origin.reason));
        return format!("<h3>girb: the origin is {place}</h3>{entry}\n");
    }
    let suspects = failure
        .suspects
        .iter()
        .map(|it| format!("<li>{}{}</li>\n", place(&it.location), entry(&it.location, &it.reason)));
    match suspects.collect::<String>() {
        none if none.is_empty() => "<h3>girb: the recording shows no origin</h3>".to_owned(),
        list => format!("<h3>girb: the suspects, the likeliest first</h3><ol>{list}</ol>\n"),
    }
}

fn chain(failure: &Failure) -> String {
    let rows = failure.chain.iter().map(|step| {
        let holds = if step.is_element { "holds " } else { "" };
        format!(
            "<tr><td>{}<td><code>{}</code><td>{holds}<code>{}</code>\n",
            place(&step.location),
            code(&step.location),
            escaped(&step.value)
        )
    });
    match rows.collect::<String>() {
        none if none.is_empty() => none,
        rows => {
            format!("<table><caption>The value, from the failure back</caption>\n{rows}</table>")
        }
    }
}

fn place(location: &Location) -> String {
    format!("<code>{}</code>", escaped(&location.to_string()))
}

fn code(location: &Location) -> String {
    let Some(excerpt) = &location.excerpt else { return String::new() };
    let (text, span) = (&excerpt.text, &excerpt.span);
    let parts = [text[..span.start].trim_start(), &text[span.clone()], &text[span.end..]];
    let [before, marked, after] = parts.map(escaped);
    format!("{before}<mark>{marked}</mark>{after}")
}

/// What stands between backticks is code.
fn sentence(text: &str) -> String {
    if !text.matches('`').count().is_multiple_of(2) {
        return escaped(text);
    }
    let parts = text.split('`').map(escaped).enumerate();
    parts
        .map(|(index, it)| if index % 2 == 1 { format!("<code>{it}</code>") } else { it })
        .collect()
}
