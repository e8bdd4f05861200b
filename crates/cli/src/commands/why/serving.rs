//! Shows a server's failing requests as they happen.

use std::io;
use std::sync::Arc;

use girb_recorder::{Report, RequestObserver};
use girb_safety::gate::Gate;
use girb_tools::runs::redacted;

use super::printing::{Format, style_for};
use crate::screen::stdout::write;

pub struct LiveRequests {
    pub format: Format,
    pub gate: Arc<Gate>,
}

impl RequestObserver for LiveRequests {
    fn failed(&self, report: &Report, is_repeat: bool) {
        let report = self.redacted(report);
        let text = |style| match is_repeat {
            true => report.render_headlines(style),
            false => format!("\n{}\n", report.render(style)),
        };
        // The server must run on, whatever has become of the terminal.
        let _ = match self.format {
            Format::Text => write(io::stdout(), text(style_for(io::stdout()))),
            _ => write(io::stderr(), text(style_for(io::stderr()))),
        };
    }

    fn redacted(&self, report: &Report) -> Report {
        redacted(report, &self.gate)
    }
}
