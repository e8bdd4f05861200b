//! Keeps the start and the end of what a command prints.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::task::JoinHandle;

const HEAD: usize = 16 * 1024;
const TAIL: usize = 48 * 1024;
/// A process that the command left running may hold the pipe open for ever.
const LINGER: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Ends {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    omitted: usize,
}

impl Ends {
    fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(HEAD - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.omitted += self.tail.drain(..self.tail.len().saturating_sub(TAIL)).len();
    }

    fn text(&self) -> String {
        let mut bytes = self.head.clone();
        if self.omitted > 0 {
            bytes.extend(format!("\n[{} bytes left out]\n", self.omitted).bytes());
        }
        bytes.extend(&self.tail);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[derive(Default)]
pub struct Capture {
    ends: Arc<Mutex<Ends>>,
    reader: Option<JoinHandle<()>>,
}

impl Capture {
    pub fn of(stream: Option<impl AsyncRead + Unpin + Send + 'static>) -> Capture {
        let ends = Arc::<Mutex<Ends>>::default();
        let kept = ends.clone();
        let reader = stream.map(|mut stream| {
            tokio::spawn(async move {
                let mut buffer = vec![0; 32 * 1024];
                while let Ok(count @ 1..) = stream.read(&mut buffer).await {
                    kept.lock().unwrap_or_else(PoisonError::into_inner).push(&buffer[..count]);
                }
            })
        });
        Capture { ends, reader }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_loses_its_middle() {
        let mut ends = Ends::default();
        ends.push(b"first");
        ends.push(&vec![b'.'; HEAD + TAIL]);
        ends.push(b"last");
        let text = ends.text();
        assert!(text.starts_with("first") && text.ends_with("last"));
        assert!(text.contains("\n[9 bytes left out]\n"));
    }
}
