//! girb's own standard streams, for commands that print a result and end.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;

use girb_protocol::console::Terminal;
use girb_terminal::Screen;

const DEFAULT_WIDTH: usize = 80;

pub fn terminal_of(stream: impl IsTerminal + AsFd) -> Terminal {
    let is_terminal = stream.is_terminal();
    let size = terminal_size::terminal_size_of(stream);
    let animated = is_terminal && env::var_os("TERM").is_none_or(|term| term != "dumb");
    Terminal {
        width: is_terminal.then(|| size.map_or(DEFAULT_WIDTH, |(width, _)| width.0.into())),
        color: animated && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
        animated,
        interactive: is_terminal && io::stdin().is_terminal(),
    }
}

pub fn of_stdout() -> Screen {
    screen_of(io::stdout())
}

fn screen_of(stream: impl IsTerminal + AsFd) -> Screen {
    let Terminal { width, color, .. } = terminal_of(stream);
    Screen { width, color }
}

/// Writes a message on standard error, fitted to its terminal.
pub fn tell(message: &str) {
    write(io::stderr(), screen_of(io::stderr()).wrapped(message, 0) + "\n").ok();
}

pub fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    write(io::stdout(), text)
}

/// A reader such as `head` may leave early.
pub fn write(mut stream: impl Write, text: impl AsRef<[u8]>) -> io::Result<()> {
    match stream.write_all(text.as_ref()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
