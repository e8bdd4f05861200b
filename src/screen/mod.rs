//! The front end for a person at a terminal.

mod render;
mod silent;
mod stdio;
pub mod stdout;

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use async_trait::async_trait;
use girb_agent::{Confirmation, Decision, Event, Frontend};
use girb_protocol::console::{Stream, Terminal};

use render::Renderer;
pub use silent::Silent;
pub use stdio::Stdio;
pub use stdout::{of_stdout, print};

const SPINNER_INTERVAL: Duration = Duration::from_millis(100);

/// Where text goes and answers come from: a console's probe, or girb's own streams.
#[async_trait]
pub trait Surface: Send + Sync + 'static {
    fn write(&self, text: &str, stream: Stream);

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
        self.draw(|renderer| renderer.confirmation(confirmation));
        let answer = self.surface.read_line().await;
        self.draw(|renderer| renderer.answered(answer.is_some()));
        match answer.unwrap_or_default().trim().to_lowercase().as_str() {
            "y" | "yes" => Decision::Allow,
            "a" | "all" | "always" => Decision::AllowKind,
            "r" | "rollback" | "roll back" => Decision::RollBack,
            _ => Decision::Deny,
        }
    }
}
