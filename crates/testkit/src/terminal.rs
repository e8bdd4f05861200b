//! A program on a real pseudo-terminal, seen through a terminal emulator.

use std::io::{Read, Write};
use std::num::NonZero;
use std::process::Command;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Only a failing test waits this long, so it can allow for a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);
/// Tall enough that nothing scrolls away.
const ROWS: u16 = 600;
const CURSOR_QUERY: &[u8] = b"\x1b[6n";

type Keyboard = Arc<Mutex<Box<dyn Write + Send>>>;

struct Display {
    emulator: vt100::Parser,
    raw: Vec<u8>,
    closed: bool,
}

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    _master: Box<dyn MasterPty + Send>,
    keyboard: Keyboard,
    display: Arc<(Mutex<Display>, Condvar)>,
    /// How much of the screen's text earlier waits have passed over.
    seen: usize,
    patience: Duration,
}

impl Terminal {
    pub fn spawn(command: &Command) -> Terminal {
        Terminal::spawn_with_width(command, 100)
    }

    pub fn spawn_with_width(command: &Command, columns: u16) -> Terminal {
        let size = PtySize { rows: ROWS, cols: columns, ..PtySize::default() };
        let pair = native_pty_system().openpty(size).expect("a pseudo-terminal");
        let child = pair.slave.spawn_command(builder_for(command)).expect("the program starts");
        let keyboard = Arc::new(Mutex::new(pair.master.take_writer().expect("a writer")));
        let length = |cells| NonZero::new(cells).expect("a terminal has cells");
        let emulator = vt100::Parser::new(length(ROWS), length(columns), 0);
        let display = Display { emulator, raw: Vec::new(), closed: false };
        let display = Arc::new((Mutex::new(display), Condvar::new()));
        let reader = pair.master.try_clone_reader().expect("a reader");
        thread::spawn({
            let (display, keyboard) = (display.clone(), keyboard.clone());
            move || emulate(reader, &display, &keyboard)
        });
        Terminal { child, _master: pair.master, keyboard, display, seen: 0, patience: PATIENCE }
    }

    pub fn set_patience(&mut self, patience: Duration) {
        self.patience = patience;
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().expect("a process id")
    }

    pub fn press(&mut self, keys: &str) {
        send(&self.keyboard, keys.as_bytes());
    }

    pub fn type_line(&mut self, line: &str) {
        self.press(&format!("{line}\r"));
    }

    /// Waits for `marker` to appear after the previous one, and returns the text up to its end.
    #[track_caller]
    pub fn expect(&mut self, marker: &str) -> String {
        let seen = self.seen;
        let text = self.wait(&format!("{marker:?}"), |display| {
            let screen = display.emulator.screen().contents();
            let fresh = screen.get(screen.floor_char_boundary(seen)..)?;
            fresh.find(marker).map(|start| fresh[..start + marker.len()].to_owned())
        });
        self.seen += text.len();
        text
    }

    /// Waits until the line with the cursor, after the previous marker, satisfies `is_prompt`.
    /// Returns the text before that line.
    #[track_caller]
    pub fn expect_prompt(&mut self, is_prompt: impl Fn(&str) -> bool) -> String {
        let seen = self.seen;
        let (text, length) = self.wait("a prompt", |display| {
            let screen = display.emulator.screen();
            let (row, column) = screen.cursor_position();
            let above = screen.contents_between(0, 0, row, 0);
            let line = screen.contents_between(row, 0, row, column);
            if above.len() < seen || !is_prompt(&line) {
                return None;
            }
            let text = above[above.floor_char_boundary(seen)..].to_owned();
            Some((text, above.len() + line.trim_end().len()))
        });
        self.seen = length;
        text
    }

    /// Waits for the program to end, and returns its exit code.
    #[track_caller]
    pub fn expect_exit(&mut self) -> u32 {
        self.wait("the end of the program", |display| display.closed.then_some(()));
        self.child.wait().expect("an exit status").exit_code()
    }

    pub fn screen(&self) -> String {
        self.lock().emulator.screen().contents()
    }

    /// Everything that the program wrote, with its control sequences.
    pub fn raw_output(&self) -> String {
        String::from_utf8_lossy(&self.lock().raw).into_owned()
    }

    fn lock(&self) -> MutexGuard<'_, Display> {
        self.display.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    #[track_caller]
    fn wait<T>(&self, wanted: &str, check: impl Fn(&Display) -> Option<T>) -> T {
        let deadline = Instant::now() + self.patience;
        let mut display = self.lock();
        loop {
            if let Some(found) = check(&display) {
                return found;
            }
            let left = deadline.saturating_duration_since(Instant::now());
            if display.closed || left.is_zero() {
                let screen = display.emulator.screen().contents();
                drop(display);
                panic!("never saw {wanted}. The screen:\n{screen}");
            }
            display = self.display.1.wait_timeout(display, left).expect("the emulator lives").0;
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let (Ok(None), Some(pid)) = (self.child.try_wait(), self.child.process_id()) {
            // The child leads its own session, so its group holds only what it started.
            let group = nix::unistd::Pid::from_raw(pid as i32);
            let _ = nix::sys::signal::killpg(group, nix::sys::signal::SIGKILL);
            let _ = self.child.wait();
        }
    }
}

fn builder_for(command: &Command) -> CommandBuilder {
    let mut builder = CommandBuilder::new(command.get_program());
    builder.args(command.get_args());
    builder.env_clear();
    for (name, value) in command.get_envs() {
        builder.env(name, value.unwrap_or_default());
    }
    builder.cwd(command.get_current_dir().expect("commands come from a Project"));
    builder
}

fn send(keyboard: &Keyboard, bytes: &[u8]) {
    let mut keyboard = keyboard.lock().expect("no writer panicked");
    // A program that has ended is reported by the next wait, with the screen.
    let _ = keyboard.write_all(bytes).and_then(|()| keyboard.flush());
}

fn emulate(mut reader: impl Read, shared: &(Mutex<Display>, Condvar), keyboard: &Keyboard) {
    let mut buffer = [0; 8192];
    loop {
        let count = reader.read(&mut buffer).unwrap_or(0);
        let Ok(mut display) = shared.0.lock() else { return };
        for piece in buffer[..count].split_inclusive(|&byte| byte == b'n') {
            display.emulator.process(piece);
            display.raw.extend_from_slice(piece);
            // Reline asks where the cursor is, and waits for the reply.
            if display.raw.ends_with(CURSOR_QUERY) {
                let (row, column) = display.emulator.screen().cursor_position();
                send(keyboard, format!("\x1b[{};{}R", row + 1, column + 1).as_bytes());
            }
        }
        display.closed = count == 0;
        shared.1.notify_all();
        if count == 0 {
            return;
        }
    }
}
