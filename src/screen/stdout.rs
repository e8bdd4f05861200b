//! girb's own standard output, for commands that print a result and end.

use std::env;
use std::io::{self, IsTerminal, Write};

use girb_terminal::Screen;

pub fn of_stdout() -> Screen {
    let wants_plain = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || env::var_os("TERM").is_some_and(|term| term == "dumb");
    Screen {
        width: terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into()),
        color: io::stdout().is_terminal() && !wants_plain,
    }
}

/// A reader such as `head` may leave early.
pub fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    match io::stdout().write_all(text.as_ref()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
