//! Runs the command, and outlives the signals that end it.

use std::io;

use girb_recorder::{Recorded, Run};
use nix::sys::signal::Signal;
use tokio::signal::unix::{self, SignalKind};

pub struct Signals {
    interrupt: unix::Signal,
    terminate: unix::Signal,
    hang_up: unix::Signal,
    /// The latest that was received.
    pub last: Option<Signal>,
}

impl Signals {
    pub fn listen() -> io::Result<Signals> {
        Ok(Signals {
            interrupt: unix::signal(SignalKind::interrupt())?,
            terminate: unix::signal(SignalKind::terminate())?,
            hang_up: unix::signal(SignalKind::hangup())?,
            last: None,
        })
    }

    pub async fn next(&mut self) -> Signal {
        *self.last.insert(tokio::select! {
            _ = self.interrupt.recv() => Signal::SIGINT,
            _ = self.terminate.recv() => Signal::SIGTERM,
            _ = self.hang_up.recv() => Signal::SIGHUP,
        })
    }
}

/// Gives nothing if `sooner` finishes first.
pub async fn to_the_end(
    run: &mut Run,
    signals: &mut Signals,
    sooner: impl Future<Output = ()>,
) -> anyhow::Result<Option<Recorded>> {
    let mut sooner = std::pin::pin!(sooner);
    // A terminal sends Ctrl+C to the command as well, and a second one would cut short its clean-up.
    let mut terminal_interrupts = std::fs::File::open("/dev/tty").is_ok();
    loop {
        let received = tokio::select! {
            recorded = run.finish() => return Ok(Some(recorded?)),
            () = &mut sooner => return Ok(None),
            received = signals.next() => received,
        };
        if received != Signal::SIGINT || !std::mem::take(&mut terminal_interrupts) {
            run.signal(received);
        }
    }
}
