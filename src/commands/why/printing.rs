//! Prints the report.

use std::io::{self, IsTerminal, Write};

use girb_recorder::{Report, Status, Style};

pub fn json(report: &serde_json::Value) -> io::Result<()> {
    write(io::stdout(), &format!("{}\n", serde_json::to_string_pretty(report)?))
}

pub fn text(report: &Report) -> io::Result<()> {
    // The output of a command that passes stays its own, so that it can be piped.
    if report.status == Status::Passed {
        return write(io::stderr(), &report.render(style_for(&io::stderr())));
    }
    write(io::stdout(), &format!("\n{}", report.render(style_for(&io::stdout()))))
}

fn style_for(stream: &(impl IsTerminal + std::os::fd::AsFd)) -> Style {
    let wants_plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    let width = terminal_size::terminal_size_of(stream).map(|(width, _)| usize::from(width.0));
    Style {
        colour: stream.is_terminal() && !wants_plain,
        width: width.unwrap_or(Style::PLAIN.width),
    }
}

/// A reader such as `head` may leave early.
fn write(mut stream: impl Write, text: &str) -> io::Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
