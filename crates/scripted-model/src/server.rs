//! The listener, and the state that it shares with the test.

use std::collections::VecDeque;
use std::io;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::reply::{self, Reply};
use crate::step::{Action, Breakage};
use crate::wire::{self, Exchange, Fault};
use crate::{Received, Step, Wire, http};

/// Reached only by a test that is failing, so it can be generous to a loaded machine.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct ScriptedModel {
    address: SocketAddr,
    shared: Arc<Shared>,
    listener: Option<JoinHandle<()>>,
}

struct Shared {
    wire: Wire,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    steps: VecDeque<Step>,
    fallback: Option<Step>,
    models: Vec<String>,
    byte_limit: Option<usize>,
    keyless: bool,
    requests: Vec<Received>,
    disconnects: usize,
    stopped: bool,
}

impl ScriptedModel {
    /// The key that the server accepts.
    pub const KEY: &str = "scripted-key-7f3a9c51e2d84b60";
    /// The usage that every reply reports. Ollama reports no cached tokens.
    pub const INPUT_TOKENS: u64 = reply::INPUT_TOKENS;
    pub const CACHED_TOKENS: u64 = reply::CACHED_TOKENS;
    pub const OUTPUT_TOKENS: u64 = reply::OUTPUT_TOKENS;

    pub fn start(wire: Wire, steps: impl IntoIterator<Item = Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free loopback port");
        let address = listener.local_addr().expect("the listener's address");
        let state = State {
            steps: steps.into_iter().collect(),
            models: vec![wire.model().into()],
            keyless: wire == Wire::Ollama,
            ..State::default()
        };
        let shared = Arc::new(Shared { wire, state: Mutex::new(state), changed: Condvar::new() });
        let accepting = Arc::clone(&shared);
        let listener = thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if accepting.state().stopped {
                    break;
                }
                let shared = Arc::clone(&accepting);
                // An error means that the client left, which tests do on purpose.
                thread::spawn(move || shared.serve(stream).ok());
            }
        });
        Self { address, shared, listener: Some(listener) }
    }

    /// The URL that the provider's own `*_BASE_URL` variable would hold.
    pub fn base_url(&self) -> String {
        format!("http://{}{}", self.address, self.shared.wire.dialect().profile().base_path)
    }

    /// The variables that point girb at this server, model and key included.
    pub fn env(&self) -> Vec<(String, String)> {
        let profile = self.shared.wire.dialect().profile();
        let mut env = vec![
            ("GIRB_MODEL".into(), format!("{}/{}", profile.provider, profile.model)),
            (profile.url_variable.into(), self.base_url()),
        ];
        env.extend(profile.key_variable.map(|name| (name.into(), Self::KEY.into())));
        env
    }

    pub fn push(&self, step: Step) {
        self.shared.state().steps.push_back(step);
    }

    /// Plays `step` whenever the script is empty. Without it, such a request is rejected.
    pub fn repeat(&self, step: Step) {
        self.shared.state().fallback = Some(step);
    }

    /// Serves `name` too, beside [`Wire::model`].
    pub fn add_model(&self, name: &str) {
        self.shared.state().models.push(name.into());
    }

    /// Accepts requests without a key, as a local server does.
    pub fn allow_any_key(&self) {
        self.shared.state().keyless = true;
    }

    /// Rejects a larger body as too long for the model's context.
    pub fn limit_request_bytes(&self, bytes: usize) {
        self.shared.state().byte_limit = Some(bytes);
    }

    /// Every model call so far, rejected ones included.
    pub fn requests(&self) -> Vec<Received> {
        self.shared.state().requests.clone()
    }

    /// Why each rejected request was rejected.
    pub fn rejections(&self) -> Vec<String> {
        self.requests().into_iter().filter_map(|request| request.rejection).collect()
    }

    /// Waits until `count` requests have arrived, and returns all that have.
    pub fn wait_for_requests(&self, count: usize) -> Vec<Received> {
        self.wait_for("requests", count, |state| state.requests.len());
        self.requests()
    }

    /// Waits until the client has left `count` hanging replies.
    pub fn wait_for_disconnects(&self, count: usize) {
        self.wait_for("disconnects", count, |state| state.disconnects);
    }

    fn wait_for(&self, what: &str, wanted: usize, count: impl Fn(&State) -> usize) {
        let (state, _) = (self.shared.changed)
            .wait_timeout_while(self.shared.state(), PATIENCE, |state| count(state) < wanted)
            .unwrap_or_else(PoisonError::into_inner);
        assert!(count(&state) >= wanted, "waited for {wanted} {what}, and saw {}", count(&state));
    }
}

/// Once dropped, the port refuses connections.
impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.shared.state().stopped = true;
        // A connection wakes the listener from `accept`.
        if let (Ok(_), Some(listener)) = (TcpStream::connect(self.address), self.listener.take()) {
            listener.join().ok();
        }
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let request = http::read_request(&mut stream)?;
        let received = Received {
            wire: self.wire,
            arrived: Instant::now(),
            bytes: request.body.len(),
            body: serde_json::from_slice(&request.body).unwrap_or_default(),
            path: request.path,
            headers: request.headers,
            rejection: None,
        };
        let dialect = self.wire.dialect();
        let models = self.state().models.clone();
        if let Some(listing) = dialect.listing(&received, &models) {
            return http::respond(&mut stream, 200, &listing.to_string(), &[]);
        }
        if !received.path.contains(dialect.profile().endpoint) {
            let (status, body) = dialect.other_endpoint(&received);
            return http::respond(&mut stream, status, &body, &[]);
        }
        let (serial, step) = self.admit(&received);
        self.play(&mut stream, step, &Exchange { request: &received, serial })
    }

    /// Records the request and picks its step under one lock, so that both are in the same order.
    fn admit(&self, received: &Received) -> (usize, Step) {
        let mut state = self.state();
        let mut record = received.clone();
        let step = state.next_step(received).unwrap_or_else(|fault| {
            let (status, body) = self.wire.dialect().error(&fault);
            record.rejection = Some(body.to_string());
            Step::status(status, body, &[])
        });
        state.requests.push(record);
        self.changed.notify_all();
        (state.requests.len(), step)
    }

    fn play(&self, stream: &mut TcpStream, step: Step, exchange: &Exchange) -> io::Result<()> {
        let (reply, breakage) = match step.0 {
            Action::Computed(compute) => {
                return self.play(stream, compute(exchange.request), exchange);
            }
            Action::Status { code, body, headers } => {
                return http::respond(stream, code, &body, &headers);
            }
            Action::Hang => return self.hang(stream),
            Action::Reply(reply) => (reply, None),
            Action::Break(text, breakage) => (Reply { text, ..Reply::default() }, Some(breakage)),
        };
        let dialect = self.wire.dialect();
        let frames = dialect.frames(&reply, exchange);
        http::start_stream(stream, dialect.profile().content_type)?;
        frames.through_text.iter().try_for_each(|frame| http::write_chunk(stream, frame))?;
        match breakage {
            None => frames.rest.iter().try_for_each(|frame| http::write_chunk(stream, frame))?,
            Some(Breakage::Error) => http::write_chunk(stream, &dialect.overloaded_frame())?,
            Some(Breakage::End) => {}
            Some(Breakage::Cut) => return Ok(()),
            Some(Breakage::Hang) => return self.hang(stream),
        }
        http::write_chunk(stream, "")
    }

    fn hang(&self, stream: &mut TcpStream) -> io::Result<()> {
        let until_closed = io::copy(stream, &mut io::sink());
        self.state().disconnects += 1;
        self.changed.notify_all();
        until_closed.map(drop)
    }
}

impl State {
    fn next_step(&mut self, request: &Received) -> Result<Step, Fault> {
        let dialect = request.wire.dialect();
        let key = dialect.key(request).unwrap_or_default();
        if !self.keyless && key != ScriptedModel::KEY {
            return Err(Fault::WrongKey(key.into()));
        }
        let model = dialect.model(request);
        if !self.models.iter().any(|known| known == model) {
            return Err(Fault::UnknownModel(model.into()));
        }
        if let Some(limit) = self.byte_limit.filter(|&limit| request.bytes > limit) {
            return Err(Fault::TooLong { tokens: request.bytes.div_ceil(4), limit: limit / 4 });
        }
        wire::check(request).map_err(Fault::Invalid)?;
        let step = self.steps.pop_front().or_else(|| self.fallback.clone());
        step.ok_or_else(|| Fault::Invalid("the script has no step left".into()))
    }
}
