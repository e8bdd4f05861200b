//! A console on pipes, for when there is more to type and read than a terminal could keep up with.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);
/// Typed after each line. What it prints differs from its own echo.
const MARKER_CODE: &str = "puts :ready.upcase; STDOUT.flush";
const MARKER: &str = "READY";

pub struct Piped {
    child: Child,
    /// Of both output streams.
    lines: Receiver<String>,
}

impl Piped {
    pub fn spawn(mut command: Command) -> Piped {
        let (reader, writer) = std::io::pipe().expect("a pipe");
        command.stdin(Stdio::piped()).stdout(writer.try_clone().expect("a copy")).stderr(writer);
        let child = command.spawn().expect("the program starts");
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Piped { child, lines }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    #[track_caller]
    pub fn run(&mut self, line: &str) -> String {
        self.send(line);
        self.finish()
    }

    pub fn send(&mut self, line: &str) {
        let input = self.child.stdin.as_mut().expect("it is piped");
        writeln!(input, "{line}\n{MARKER_CODE}").expect("the console reads");
    }

    /// Waits until the line that was sent has run, and returns what it printed.
    #[track_caller]
    pub fn finish(&mut self) -> String {
        let mut printed = String::new();
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) if line.ends_with(MARKER) => return printed,
                Ok(line) => printed += &format!("{line}\n"),
                Err(error) => panic!("the console did not come back ({error}) after:\n{printed}"),
            }
        }
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
