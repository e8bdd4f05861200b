//! Answers the recorder in each Ruby process. `ruby/lib/girb/recorder/channel.rb` is the other end.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use nix::sys::stat::Mode;
use tempfile::TempDir;
use tokio::sync::{mpsc, oneshot};

use crate::recording::{Notice, Recording};
use crate::wire::Fields;

const STOP: &str = "stop";
/// The rewriter and the slice recurse over the user's code.
pub const STACK_SIZE: usize = 32 << 20;

pub struct Server {
    folder: TempDir,
    requests: File,
    stopped: Option<oneshot::Receiver<()>>,
    pub notices: mpsc::UnboundedReceiver<Notice>,
}

impl Server {
    pub fn start(recording: Recording) -> io::Result<Server> {
        let folder = tempfile::Builder::new().prefix("girb-why-").tempdir()?;
        fs::set_permissions(folder.path(), Permissions::from_mode(0o700))?;
        let pipe = folder.path().join("requests");
        nix::unistd::mkfifo(&pipe, Mode::S_IRUSR | Mode::S_IWUSR)?;
        // Open for writing too, so that it does not end when a Ruby closes it.
        let requests = OpenOptions::new().read(true).write(true).open(pipe)?;
        let (lines, path) =
            (BufReader::new(requests.try_clone()?).lines(), folder.path().to_owned());
        let (notify, notices) = mpsc::unbounded_channel();
        let (done, stopped) = oneshot::channel();
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
            for name in lines.map_while(Result::ok).take_while(|name| name != STOP) {
                if !name.is_empty() {
                    // A process that was killed meanwhile needs no reply.
                    let _ = serve(&path.join(name), &recording, &notify);
                }
            }
            let _ = done.send(());
        })?;
        Ok(Server { folder, requests, stopped: Some(stopped), notices })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Waits until every message that has been announced is dealt with.
    pub async fn drain(&mut self) {
        if let Some(stopped) = self.stopped.take() {
            let _ = self.requests.write_all(format!("{STOP}\n").as_bytes());
            let _ = stopped.await;
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.requests.write_all(format!("{STOP}\n").as_bytes());
    }
}

fn serve(
    path: &Path,
    recording: &Recording,
    notify: &mpsc::UnboundedSender<Notice>,
) -> io::Result<()> {
    let message = fs::read(path).unwrap_or_default();
    let _ = fs::remove_file(path);
    // The program waits for a reply, and must get one even if the analysis has a bug.
    let answer =
        catch_unwind(AssertUnwindSafe(|| recording.state().answer(Fields(&message), notify)));
    let reply = answer.unwrap_or_else(|_| {
        recording.state().notes.insert("girb failed to analyse part of the recording".to_owned());
        None
    });
    let mut options = OpenOptions::new();
    let mut bell = options
        .write(true)
        .custom_flags(nix::libc::O_NONBLOCK)
        .open(path.with_extension("bell"))?;
    fs::write(path.with_extension("reply"), reply.unwrap_or_default())?;
    bell.write_all(b"\n")
}
