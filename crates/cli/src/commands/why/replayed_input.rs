//! Keeps what the first run reads from a file or a pipe, for the tries of a fix to read again.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;
use std::time::Duration;

use nix::unistd::dup2_stdin;
use tempfile::NamedTempFile;
use tokio::sync::oneshot;

const MAX_BYTES: u64 = 256 << 20;
/// Whoever writes to the pipe may never close it.
const REST_PATIENCE: Duration = Duration::from_secs(2);

pub struct ReplayedInput(NamedTempFile);

impl ReplayedInput {
    /// `None` for a terminal. A pipe is replaced with one of girb's own, which the command inherits.
    pub fn keep() -> io::Result<Option<ReplayedInput>> {
        let mut input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let kind = input.metadata()?.file_type();
        if kind.is_char_device() {
            return Ok(None);
        }
        let mut kept = NamedTempFile::new()?;
        if kind.is_file() {
            let start = input.stream_position()?;
            io::copy(&mut (&input).take(MAX_BYTES + 1), &mut kept)?;
            input.seek(SeekFrom::Start(start))?;
        } else {
            let ((reader, writer), copy) = (io::pipe()?, kept.reopen()?);
            dup2_stdin(reader)?;
            std::thread::spawn(move || pass_on(input, writer, copy));
        }
        Ok(Some(ReplayedInput(kept)))
    }

    /// Takes in what the first run left unread, as a fixed program may get further.
    pub async fn complete(&self) -> io::Result<PathBuf> {
        let (sender, drained) = oneshot::channel();
        std::thread::spawn(|| {
            sender.send(io::copy(&mut io::stdin().take(MAX_BYTES + 1), &mut io::sink()))
        });
        tokio::time::timeout(REST_PATIENCE, drained).await.ok();
        if self.0.as_file().metadata()?.len() > MAX_BYTES {
            let problem = format!("--fix cannot repeat over {} MB of input", MAX_BYTES >> 20);
            return Err(io::Error::other(problem));
        }
        Ok(self.0.path().to_owned())
    }
}

fn pass_on(mut input: File, mut output: impl Write, mut copy: File) -> io::Result<()> {
    let (mut buffer, mut total) = (vec![0; 64 * 1024], 0);
    loop {
        let count = match input.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            count => count?,
        };
        if total <= MAX_BYTES {
            copy.write_all(&buffer[..count])?;
        }
        total += count as u64;
        output.write_all(&buffer[..count])?;
    }
}
