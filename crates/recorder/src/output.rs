//! Keeps the start and the end of what a command prints.

use std::fs::File;
use std::io::{self, IsTerminal, PipeWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use girb_target::output_ends::Ends;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::Command;
use tokio::task::JoinHandle;

use crate::Output;

const HEAD: usize = 16 * 1024;
const TAIL: usize = 48 * 1024;
/// A process that the command left running may hold the pipe open for ever.
const LINGER: Duration = Duration::from_millis(500);

pub struct Capture {
    ends: Arc<Mutex<Ends>>,
    reader: Option<JoinHandle<()>>,
}

impl Default for Capture {
    fn default() -> Capture {
        Capture { ends: Arc::new(Ends::new(HEAD, TAIL).into()), reader: None }
    }
}

/// Gives the command its standard output and error, and returns what keeps each.
pub fn connect(command: &mut Command, output: Output) -> io::Result<(Capture, Capture)> {
    let [own_stdout, own_stderr] = [io::stdout().as_fd(), io::stderr().as_fd()]
        .map(|stream| stream.try_clone_to_owned().map(File::from));
    let (own_stdout, own_stderr) = (own_stdout?, own_stderr?);
    let identity = |file: &File| file.metadata().ok().map(|it| (it.dev(), it.ino()));
    let are_merged = identity(&own_stdout) == identity(&own_stderr);
    let tap = |own: File| match output {
        Output::Stream => Ok(None),
        // A program behaves differently without its terminal.
        Output::StreamAndCapture if own.is_terminal() => Ok(None),
        Output::StreamAndCapture => Capture::start(Some(own)).map(Some),
        Output::Capture | Output::CaptureWithInput => Capture::start(None).map(Some),
    };
    let (mut stdout, mut stderr) = (Capture::default(), Capture::default());
    if let Some((capture, pipe)) = tap(own_stdout)? {
        stdout = capture;
        command.stdout(pipe.try_clone()?);
        // Through two pipes, the lines would lose their order.
        if are_merged && output == Output::StreamAndCapture {
            command.stderr(pipe);
            return Ok((stdout, stderr));
        }
    }
    if let Some((capture, pipe)) = tap(own_stderr)? {
        stderr = capture;
        command.stderr(pipe);
    }
    Ok((stdout, stderr))
}

impl Capture {
    /// Also returns the pipe to write to. It breaks when `copy` does.
    fn start(mut copy: Option<File>) -> io::Result<(Capture, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        let mut stream = pipe::Receiver::from_owned_fd(reader.into())?;
        let ends = Capture::default().ends;
        let kept = ends.clone();
        let reader = tokio::spawn(async move {
            let mut buffer = vec![0; 32 * 1024];
            while let Ok(count @ 1..) = stream.read(&mut buffer).await {
                kept.lock().unwrap_or_else(PoisonError::into_inner).push(&buffer[..count]);
                if copy.as_mut().is_some_and(|copy| copy.write_all(&buffer[..count]).is_err()) {
                    return;
                }
            }
        });
        Ok((Capture { ends, reader: Some(reader) }, writer))
    }

    pub async fn finish(&mut self) {
        if let Some(mut reader) = self.reader.take() {
            let _ = tokio::time::timeout(LINGER, &mut reader).await;
            reader.abort();
        }
    }

    pub fn text(&self) -> String {
        self.ends.lock().unwrap_or_else(PoisonError::into_inner).text()
    }
}
