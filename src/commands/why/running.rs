//! Runs the command, and outlives the signals that end it.

use girb_recorder::{Options, Recorded, Run};
use nix::sys::signal::Signal;
use tokio::signal::unix::{SignalKind, signal};

pub async fn to_the_end(options: Options) -> anyhow::Result<Recorded> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    let mut run = Run::start(options)?;
    // A terminal sends Ctrl+C to the command as well, and a second one would cut short its clean-up.
    let mut terminal_interrupts = std::fs::File::open("/dev/tty").is_ok();
    loop {
        let received = tokio::select! {
            recorded = run.finish() => return Ok(recorded?),
            _ = interrupt.recv() => Signal::SIGINT,
            _ = terminate.recv() => Signal::SIGTERM,
            _ = hang_up.recv() => Signal::SIGHUP,
        };
        if received != Signal::SIGINT || !std::mem::take(&mut terminal_interrupts) {
            run.signal(received);
        }
    }
}
