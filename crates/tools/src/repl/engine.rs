//! QuickJS on a thread of its own, so that a busy script stalls nothing else.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use girb_model::ToolSpec;
use rquickjs::context::EvalOptions;
use rquickjs::function::IntoArgs;
use rquickjs::{Context, Ctx, FromJs, Function, Object, Persistent, Runtime};
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

const MEMORY_BYTES: usize = 256 << 20;
/// Lets a script be read and its end be reported when the variables have taken all the rest.
const SPARE_BYTES: usize = 32 << 20;
const SCRIPT_STACK_BYTES: usize = 4 << 20;
const THREAD_STACK_BYTES: usize = 16 << 20;
/// Reading a result can run the script's getters.
const REPORT_TIME: Duration = Duration::from_secs(3);

pub struct Job {
    /// The argument of `start` in runtime.js.
    pub task: Value,
    /// How long the script may compute. Waiting for its calls does not count.
    pub time: Duration,
    pub messages: UnboundedSender<Message>,
    pub replies: mpsc::Receiver<Reply>,
    pub cancel: CancellationToken,
}

pub enum Message {
    /// A call, as JSON.
    Call(String),
    /// `report` has an `error` if the script failed.
    Finished { report: Value, tools: Option<Vec<ToolSpec>> },
}

pub enum Reply {
    Result { id: u64, json: String },
    Stop(String),
}

/// Jobs are run in turn. The thread ends when the sender is dropped.
pub fn start() -> io::Result<mpsc::Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    std::thread::Builder::new().name("repl".into()).stack_size(THREAD_STACK_BYTES).spawn(|| {
        let engine = Engine::new().expect("the built-in scripts load");
        jobs.into_iter().for_each(|job| drop(job.messages.send(engine.run(&job))));
    })?;
    Ok(sender)
}

struct Clock {
    deadline: Instant,
    cancel: CancellationToken,
}

impl Clock {
    fn new(time: Duration, cancel: CancellationToken) -> Clock {
        Clock { deadline: Instant::now() + time, cancel }
    }

    fn has_run_out(&self) -> bool {
        self.cancel.is_cancelled() || Instant::now() > self.deadline
    }
}

enum Stop {
    /// The engine threw where no script could catch it: it was interrupted, or had no memory.
    Thrown,
    Because(String),
}

impl From<rquickjs::Error> for Stop {
    fn from(_: rquickjs::Error) -> Stop {
        Stop::Thrown
    }
}

/// The fields drop in this order, as QuickJS requires.
struct Engine {
    driver: Persistent<Object<'static>>,
    context: Context,
    runtime: Runtime,
    clock: Rc<RefCell<Clock>>,
}

impl Engine {
    fn new() -> rquickjs::Result<Engine> {
        let runtime = Runtime::new()?;
        runtime.set_max_stack_size(SCRIPT_STACK_BYTES);
        let context = Context::full(&runtime)?;
        let driver = context.with(|js| {
            let rewrite: Function = js.eval(include_str!("rewrite.js"))?;
            let values: Object = js.eval(include_str!("values.js"))?;
            let runtime: Function = js.eval(include_str!("runtime.js"))?;
            runtime.call((rewrite, values)).map(|driver: Object| Persistent::save(&js, driver))
        })?;
        let clock = Rc::new(RefCell::new(Clock::new(Duration::ZERO, CancellationToken::new())));
        let watched = clock.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || watched.borrow().has_run_out())));
        Ok(Engine { driver, context, runtime, clock })
    }

    fn run(&self, job: &Job) -> Message {
        self.clock.replace(Clock::new(job.time, job.cancel.clone()));
        let outcome = self.evaluate(job);
        let timed_out = self.clock.borrow().has_run_out();
        self.runtime.set_memory_limit(MEMORY_BYTES + SPARE_BYTES);
        self.discard_jobs();
        self.clock.replace(Clock::new(REPORT_TIME, CancellationToken::new()));
        let problem = match outcome {
            Err(Stop::Because(problem)) => Some(problem),
            Err(Stop::Thrown) if timed_out => Some(format!(
                "The script computed for over {} s, and was stopped. Look for an endless loop.",
                job.time.as_secs_f64()
            )),
            Ok(()) if !self.ask("ranOutOfMemory").unwrap_or(true) => None,
            Ok(()) | Err(Stop::Thrown) => Some(self.free_memory()),
        };
        let unread = problem.as_deref().unwrap_or("The result could not be read.");
        let report = self.context.with(|js| self.call(&js, "report", (problem.as_deref(),)).ok());
        let report = report.and_then(|json: String| serde_json::from_str(&json).ok());
        self.clock.replace(Clock::new(REPORT_TIME, CancellationToken::new()));
        let tools = self.ask::<String>("registeredTools").ok();
        Message::Finished {
            report: report.unwrap_or_else(|| json!({"error": unread})),
            tools: tools.and_then(|json| serde_json::from_str(&json).ok()),
        }
    }

    fn evaluate(&self, job: &Job) -> Result<(), Stop> {
        let code: Option<String> =
            self.context.with(|js| self.call(&js, "start", (job.task.to_string(),)))?;
        self.runtime.set_memory_limit(MEMORY_BYTES);
        if let Some(code) = code {
            self.context.with(|js| self.begin(&js, code))?;
        }
        loop {
            self.context.with(|js| match js.drain_jobs() {
                Ok(()) => Ok(()),
                Err(error) => self.call(&js, "fail", (error.into_value(&js)?,)),
            })?;
            if self.clock.borrow().has_run_out() {
                return Err(Stop::Thrown);
            }
            for call in self.ask::<Vec<String>>("takeCalls")? {
                let _ = job.messages.send(Message::Call(call));
            }
            if self.ask("isFinished")? {
                return Ok(());
            }
            if !self.ask("isWaiting")? {
                let problem = "The script waits for a promise that can never settle.";
                return Err(Stop::Because(problem.to_owned()));
            }
            let waiting_since = Instant::now();
            let reply = job.replies.recv().unwrap_or(Reply::Stop("It was interrupted.".into()));
            self.clock.borrow_mut().deadline += waiting_since.elapsed();
            match reply {
                Reply::Result { id, json } => {
                    self.context.with(|js| self.call::<_, ()>(&js, "deliver", (id, json)))?;
                }
                Reply::Stop(problem) => return Err(Stop::Because(problem)),
            }
        }
    }

    fn begin(&self, js: &Ctx<'_>, code: String) -> rquickjs::Result<()> {
        let mut options = EvalOptions::default();
        (options.promise, options.strict) = (true, false);
        options.filename = Some("script".to_owned());
        match js.eval_with_options::<rquickjs::Value, _>(code.replace('\0', "\\0"), options) {
            Ok(evaluation) => self.call(js, "follow", (evaluation,)),
            Err(_) => self.call(js, "fail", (js.catch(),)),
        }
    }

    /// With no stack, each job fails before it can run any code or queue another.
    fn discard_jobs(&self) {
        self.runtime.set_max_stack_size(1);
        self.context.with(|js| {
            while let Err(error) = js.drain_jobs() {
                drop(error.into_value(&js));
            }
        });
        self.runtime.set_max_stack_size(SCRIPT_STACK_BYTES);
    }

    /// Drops as few variables as it takes for the next script to have room.
    fn free_memory(&self) -> String {
        let steps = [
            ("new", "Its own variables were dropped, and earlier ones are kept."),
            ("named", "The variables that it names were dropped."),
            ("all", "All variables were dropped."),
        ];
        let enough = steps.iter().find(|(which, _)| {
            let _ = self.context.with(|js| self.call::<_, ()>(&js, "dropVariables", (*which,)));
            self.runtime.run_gc();
            (self.runtime.memory_usage().malloc_size as usize) < MEMORY_BYTES - SPARE_BYTES / 8
        });
        let (_, dropped) = enough.unwrap_or(&steps[2]);
        format!("The script needed over {} MB, and was stopped. {dropped}", MEMORY_BYTES >> 20)
    }

    fn ask<T: for<'js> FromJs<'js>>(&self, name: &str) -> rquickjs::Result<T> {
        self.context.with(|js| self.call(&js, name, ()))
    }

    fn call<'js, A: IntoArgs<'js>, T: FromJs<'js>>(
        &self,
        js: &Ctx<'js>,
        name: &str,
        arguments: A,
    ) -> rquickjs::Result<T> {
        let function: Function = self.driver.clone().restore(js)?.get(name)?;
        function.call(arguments).inspect_err(|_| drop(js.catch()))
    }
}
