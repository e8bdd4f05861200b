//! The prompts of `girb attach` and `girb why`, with line editing and a history for the run.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use girb_protocol::console::Stream;
use nix::sys::termios::{SetArg, Termios, tcgetattr, tcsetattr};
use rustyline::error::ReadlineError;
use rustyline::{
    Cmd, ConditionalEventHandler, DefaultEditor, Event, EventContext, EventHandler, KeyEvent,
    RepeatCount,
};
use tokio::sync::oneshot;

use super::{Stdio, Surface};

/// What a terminal sends for Ctrl+Space.
const ASK_KEY: char = '\0';

pub enum Entry {
    /// One that was sent with Ctrl+Space starts with `qq`.
    Line(String),
    Interrupted,
    End,
}

pub struct Editor {
    stdio: Arc<Stdio>,
    /// It is never saved, as a typed line may hold a secret.
    history: Vec<String>,
}

impl Editor {
    pub fn new(stdio: Arc<Stdio>) -> Editor {
        Editor { stdio, history: Vec::new() }
    }

    /// Whether Ctrl+C comes as an [`Entry`]. Otherwise it is a signal.
    pub fn edits(&self) -> bool {
        let terminal = self.stdio.terminal();
        terminal.interactive && terminal.animated
    }

    /// While [`Editor::edits`], drop the future only when girb is about to end.
    pub async fn read(&mut self, prompt: &'static str) -> Entry {
        if !self.edits() {
            return self.read_plain(prompt).await;
        }
        let _mode = tcgetattr(io::stdin()).map(RestoredMode);
        let (history, (sender, edited)) = (self.history.clone(), oneshot::channel());
        std::thread::spawn(move || sender.send(edit(prompt, history)));
        match edited.await {
            Ok(Ok(line)) => {
                self.history.push(line.clone());
                Entry::Line(line)
            }
            Ok(Err(ReadlineError::Interrupted)) => Entry::Interrupted,
            _ => Entry::End,
        }
    }

    async fn read_plain(&self, prompt: &str) -> Entry {
        self.stdio.write(prompt, Stream::Stdout);
        let line = self.stdio.read_line().await;
        if line.is_none() || !self.stdio.terminal().interactive {
            self.stdio.write(line.as_deref().unwrap_or("\n"), Stream::Stdout);
        }
        match line {
            Some(line) if line.contains(ASK_KEY) => Entry::Line(asking(&line.replace(ASK_KEY, ""))),
            Some(line) => Entry::Line(line),
            None => Entry::End,
        }
    }
}

/// An editor holds the handler of Ctrl+C for as long as it lives, so each line gets a new one.
fn edit(prompt: &str, history: Vec<String>) -> rustyline::Result<String> {
    let mut editor = DefaultEditor::new()?;
    for line in history {
        editor.add_history_entry(line)?;
    }
    let asked = Arc::new(AtomicBool::new(false));
    let handler = EventHandler::Conditional(Box::new(Ask(asked.clone())));
    editor.bind_sequence(KeyEvent::from(ASK_KEY), handler);
    let line = editor.readline(prompt)?;
    Ok(if asked.load(Ordering::Relaxed) { asking(&line) } else { line })
}

fn asking(line: &str) -> String {
    if line.split_whitespace().next() == Some("qq") { line.into() } else { format!("qq {line}") }
}

struct Ask(Arc<AtomicBool>);

impl ConditionalEventHandler for Ask {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, _: &EventContext) -> Option<Cmd> {
        self.0.store(true, Ordering::Relaxed);
        Some(Cmd::AcceptLine)
    }
}

/// Takes the terminal out of raw mode if girb ends in the middle of a line.
struct RestoredMode(Termios);

impl Drop for RestoredMode {
    fn drop(&mut self) {
        tcsetattr(io::stdin(), SetArg::TCSANOW, &self.0).ok();
    }
}
