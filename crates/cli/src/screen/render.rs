//! Turns events into terminal text.

use std::time::Instant;

use girb_protocol::console::Terminal;
use girb_terminal::{MarkdownStream, Screen, Tone, display_width, one_line};
use girb_toolbox::{CallSummary, Confirmation, Event, describe_usage};

const ERASE_LINE: &str = "\r\x1b[K";
const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
/// How long a tool's line may be in a pipe, which has no width of its own.
const UNBOUNDED_WIDTH: usize = 200;
const MAX_FINDINGS: usize = 8;

/// A line that is drawn over, and erased before anything lasting is written.
enum Status {
    Waiting {
        since: Instant,
        frame: usize,
    },
    /// A console cannot print while it runs a tool, so this one does not move.
    Running,
}

pub struct Renderer {
    screen: Screen,
    animated: bool,
    markdown: MarkdownStream,
    status: Option<Status>,
    /// Whether a confirmation prompt is waiting for its answer.
    prompting: bool,
    /// Lines that came meanwhile, which would have broken into the prompt.
    held: String,
}

impl Renderer {
    pub fn new(terminal: Terminal) -> Renderer {
        let screen = Screen { width: terminal.width, color: terminal.color };
        Renderer {
            screen,
            animated: terminal.animated,
            markdown: MarkdownStream::new(screen),
            status: None,
            prompting: false,
            held: String::new(),
        }
    }

    pub fn event(&mut self, event: Event) -> String {
        match event {
            Event::Text(text) => {
                // The spinner stays until there is something to put in its place.
                let text = self.markdown.push(&text);
                if text.is_empty() { text } else { self.clear_status() + &text }
            }
            Event::ToolStarted { .. } if self.prompting => String::new(),
            Event::ToolFinished(call) if self.prompting => {
                self.held += &self.call_line(&call, self.width());
                String::new()
            }
            Event::Diff(diff) if self.prompting => {
                self.held += &self.screen.diff(&diff);
                String::new()
            }
            other => self.settle() + &self.lines_for(other),
        }
    }

    pub fn tick(&mut self) -> String {
        let Some(Status::Waiting { since, frame }) = &mut self.status else { return String::new() };
        *frame += 1;
        let elapsed = match since.elapsed().as_secs() {
            0..3 => String::new(),
            seconds => format!(" {seconds}s · Ctrl+C stops"),
        };
        let text = format!("{} Thinking…{elapsed}", SPINNER[*frame % SPINNER.len()]);
        format!("{ERASE_LINE}{}", self.screen.paint(Tone::Dim, &one_line(&text, self.width())))
    }

    /// Ends whatever line is in progress.
    pub fn settle(&mut self) -> String {
        let prompt = if self.prompting { self.answered(false) } else { String::new() };
        prompt + &self.clear_status() + &self.markdown.finish()
    }

    pub fn confirmation(&mut self, confirmation: &Confirmation) -> String {
        let heading =
            format!("{} needs your approval ({}):", confirmation.tool, confirmation.reason());
        let mut text = self.settle() + &self.line(Tone::Warning, &heading);
        for line in self.screen.ruby(confirmation.action.trim_end()).lines() {
            text += &format!("    {line}\n");
        }
        text + &self.question(confirmation)
    }

    /// Starts a line that waits for the user's answer.
    pub fn question(&mut self, confirmation: &Confirmation) -> String {
        self.prompting = true;
        let (more, keys) = match confirmation.can_roll_back {
            true => ("; r: run, then roll back its SQL", "y/N/a/r"),
            false => ("", "y/N/a"),
        };
        let hint = self.line(Tone::Dim, &format!("a: this kind, for the whole question{more}"));
        format!("{hint}Allow it? [{keys}] ")
    }

    /// `ended_line` is false when the input ended without the user's own Enter.
    pub fn answered(&mut self, ended_line: bool) -> String {
        self.prompting = false;
        format!("{}{}", if ended_line { "" } else { "\n" }, std::mem::take(&mut self.held))
    }

    fn lines_for(&mut self, event: Event) -> String {
        match event {
            Event::Waiting => self.start_waiting(),
            Event::Retrying { reason, delay } => {
                let message = format!(
                    "{}; trying again in {:.1} s",
                    reason.trim_end_matches('.'),
                    delay.as_secs_f64()
                );
                self.line(Tone::Warning, &message) + &self.start_waiting()
            }
            Event::ToolStarted { name, subject } if self.animated => {
                self.status = Some(Status::Running);
                let line = one_line(&format!("○ {name} {subject}"), self.width());
                self.screen.paint(Tone::Dim, &line)
            }
            Event::ToolFinished(call) => self.call_line(&call, self.width()),
            Event::Diff(diff) => self.screen.diff(&diff),
            Event::Report { title, body } => {
                let body: String = body.lines().map(|it| format!("  {it}\n")).collect();
                self.line(Tone::Strong, &title) + &self.screen.wrapped(&body, 2)
            }
            Event::Notice(message) => self.line(Tone::Dim, &message),
            Event::Warning(message) => self.problem(Tone::Warning, &message),
            Event::Error(message) => self.problem(Tone::Error, &message),
            Event::Interrupted { findings } => self.interrupted(&findings),
            Event::Spent { model, usage } => {
                self.line(Tone::Dim, &format!("{model} · {}", describe_usage(&usage)))
            }
            Event::Text(_) | Event::Diagnostic(_) | Event::ToolStarted { .. } => String::new(),
        }
    }

    fn start_waiting(&mut self) -> String {
        self.status = self.animated.then(|| Status::Waiting { since: Instant::now(), frame: 0 });
        self.tick()
    }

    fn clear_status(&mut self) -> String {
        self.status.take().map_or("", |_| ERASE_LINE).to_owned()
    }

    fn interrupted(&self, findings: &[CallSummary]) -> String {
        // The terminal may have echoed ^C.
        let start = if self.animated { ERASE_LINE } else { "" };
        let heading =
            if findings.is_empty() { "Interrupted." } else { "Interrupted. Found so far:" };
        let latest = &findings[findings.len().saturating_sub(MAX_FINDINGS)..];
        let lines = latest.iter().map(|call| self.call_line(call, self.width() * 3));
        format!("{start}{}{}", self.line(Tone::Warning, heading), lines.collect::<String>())
    }

    /// Fits the call and its outcome in `width`. Each gets half the room, and what the other leaves.
    fn call_line(&self, call: &CallSummary, width: usize) -> String {
        let (mark, tone) = if call.failed { ("✗", Tone::Error) } else { ("●", Tone::Accent) };
        let name = one_line(&call.name, width / 2);
        let room = width.saturating_sub(display_width(&format!("{mark} {name}  → ")));
        let outcome_width = display_width(&one_line(&call.outcome, room));
        let subject = one_line(&call.subject, room - outcome_width.min(room / 2));
        let outcome = one_line(&call.outcome, room.saturating_sub(display_width(&subject)));
        let parts = [
            self.screen.paint(tone, &format!("{mark} {name}")),
            subject,
            self.screen.paint(Tone::Dim, &format!("→ {outcome}")),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ") + "\n"
    }

    fn problem(&self, tone: Tone, message: &str) -> String {
        self.line(tone, &format!("girb: {}", one_line(message, 1000)))
    }

    fn line(&self, tone: Tone, text: &str) -> String {
        self.screen.paint(tone, &self.screen.wrapped(text, 0)) + "\n"
    }

    /// One short of the window, as filling the last column makes some terminals wrap.
    fn width(&self) -> usize {
        self.screen.width.map_or(UNBOUNDED_WIDTH, |width| width.saturating_sub(1))
    }
}
