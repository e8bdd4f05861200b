//! The front end for a person at a terminal.

mod editor;
mod render;
mod stdio;
pub mod stdout;

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use async_trait::async_trait;
use girb_protocol::console::{Stream, Terminal};
use girb_toolbox::{Confirmation, Decision, Event, Frontend};

pub use editor::{Editor, Entry};
use render::Renderer;
pub use stdio::Stdio;
pub use stdout::{of_stdout, print, tell};

const SPINNER_INTERVAL: Duration = Duration::from_millis(100);

/// Where text goes and answers come from: a console's probe, or girb's own streams.
#[async_trait]
pub trait Surface: Send + Sync + 'static {
    fn write(&self, text: &str, stream: Stream);

    /// Drops what has been typed and not yet read.
    fn discard_input(&self);

    /// `None` at the end of input.
    async fn read_line(&self) -> Option<String>;
}

/// Shows one question's events.
pub struct Presenter {
    surface: Arc<dyn Surface>,
    interactive: bool,
    renderer: Mutex<Renderer>,
}

impl Presenter {
    pub fn new(surface: Arc<dyn Surface>, terminal: Terminal) -> Arc<Presenter> {
        let renderer = Mutex::new(Renderer::new(terminal));
        let presenter =
            Arc::new(Presenter { surface, interactive: terminal.interactive, renderer });
        if terminal.animated {
            tokio::spawn(animate(Arc::downgrade(&presenter)));
        }
        presenter
    }

    /// Leaves the cursor at the start of a clean line. Nothing is drawn afterwards.
    pub fn finish(&self) {
        self.draw(Renderer::settle);
    }

    fn draw(&self, render: impl FnOnce(&mut Renderer) -> String) {
        let mut renderer = self.renderer.lock().expect("not poisoned");
        let text = render(&mut renderer);
        if !text.is_empty() {
            self.surface.write(&text, Stream::Stdout);
        }
    }
}

async fn animate(presenter: Weak<Presenter>) {
    loop {
        tokio::time::sleep(SPINNER_INTERVAL).await;
        let Some(presenter) = presenter.upgrade() else { return };
        presenter.draw(Renderer::tick);
    }
}

#[async_trait]
impl Frontend for Presenter {
    fn emit(&self, event: Event) {
        let Event::Diagnostic(message) = event else {
            return self.draw(|renderer| renderer.event(event));
        };
        self.draw(Renderer::settle);
        let line = format!("[girb] {}\n", girb_terminal::visible(&message));
        self.surface.write(&line, Stream::Stderr);
    }

    async fn confirm(&self, confirmation: &Confirmation) -> Decision {
        if !self.interactive {
            return Decision::Unavailable("there is no terminal to ask at".to_owned());
        }
        // Keys that were pressed before the question was shown are no answer to it.
        self.surface.discard_input();
        self.draw(|renderer| renderer.confirmation(confirmation));
        loop {
            let answer = self.surface.read_line().await;
            self.draw(|renderer| renderer.answered(answer.is_some()));
            match decision_for(&answer.unwrap_or_default(), confirmation) {
                Some(decision) => return decision,
                None => self.draw(|renderer| renderer.question(confirmation)),
            }
        }
    }
}

fn decision_for(answer: &str, confirmation: &Confirmation) -> Option<Decision> {
    // A Japanese input method types full-width letters.
    let narrow = |letter| match letter {
        'ａ'..='ｚ' => char::from(b'a' + (u32::from(letter) - u32::from('ａ')) as u8),
        _ => letter,
    };
    match &*answer.trim().to_lowercase().chars().map(narrow).collect::<String>() {
        "y" | "yes" => Some(Decision::Allow),
        "a" | "all" | "always" => Some(Decision::AllowKind),
        "r" | "rollback" | "roll back" if confirmation.can_roll_back => Some(Decision::RollBack),
        "" | "n" | "no" => Some(Decision::Deny),
        _ => None,
    }
}
