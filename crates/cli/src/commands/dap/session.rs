//! The requests about one run. It is shown as one thread, with the steps of all in their order.

use girb_recorder::replay::{self, Breakpoints, Exception, Move, Replay, Stop, Variable, Watch};
use serde_json::{Value, json};

use super::launch::Launched;
use super::sources::Sources;

const THREAD: u32 = 1;

type Reply = Result<Value, String>;

pub struct Session<'a> {
    replay: Replay<'a>,
    sources: Sources<'a>,
    first_line: u32,
    breakpoints: Breakpoints,
    /// By `dataId`.
    watches: Vec<Watch>,
    /// By `variablesReference`, less one, until the next move.
    holders: Vec<Holder<'a>>,
    /// To be sent after the reply.
    pub events: Vec<(&'static str, Value)>,
}

#[derive(Clone, Copy)]
enum Holder<'a> {
    Frame(usize),
    Object(replay::Value<'a>),
}

impl<'a> Session<'a> {
    pub fn new(replay: Replay<'a>, launched: &'a Launched, first_line: u32) -> Session<'a> {
        Session {
            replay,
            sources: Sources::new(launched.steps.program().files(), &launched.directories),
            first_line,
            breakpoints: Breakpoints::default(),
            watches: Vec::new(),
            holders: Vec::new(),
            events: Vec::new(),
        }
    }

    pub fn answer(&mut self, command: &str, arguments: &Value) -> Reply {
        let frame = number(&arguments["frameId"]).unwrap_or(1).saturating_sub(1);
        match command {
            "configurationDone" => self.stopped(if self.replay.failure().is_some() {
                Stop::Failure
            } else {
                Stop::Start
            }),
            "stepIn" => self.go(Move::In),
            "next" => self.go(Move::Over),
            "stepOut" => self.go(Move::Out),
            "stepBack" => self.go(Move::Back),
            "continue" => self.go(Move::Continue),
            "reverseContinue" => self.go(Move::Reverse),
            "pause" | "setExceptionBreakpoints" => Ok(json!({})),
            "threads" => Ok(
                json!({"threads": [{"id": THREAD, "name": self.replay.test().unwrap_or("the run")}]}),
            ),
            "stackTrace" => Ok(self.stack(arguments)),
            "scopes" => {
                let reference = self.hold(Holder::Frame(frame));
                Ok(
                    json!({"scopes": [{"name": "Variables", "presentationHint": "locals", "variablesReference": reference, "expensive": false}]}),
                )
            }
            "variables" => self.variables(arguments),
            "evaluate" => {
                self.evaluate(frame, arguments["expression"].as_str().unwrap_or_default())
            }
            "exceptionInfo" => self.exception(),
            "source" => Ok(
                json!({"content": self.sources.text(arguments).ok_or("the run has no such file")?}),
            ),
            "setBreakpoints" => Ok(self.set_breakpoints(arguments)),
            "dataBreakpointInfo" => Ok(self.offer_watch(frame, arguments)),
            "setDataBreakpoints" => Ok(self.set_watches(arguments)),
            _ => Err(format!("a replay cannot do `{command}`")),
        }
    }

    fn go(&mut self, how: Move) -> Reply {
        let (stop, has_skipped) = self.replay.go(how, &self.breakpoints);
        self.holders.clear();
        if has_skipped {
            let output = "This passed over steps that were not kept.\n";
            self.events.push(("output", json!({"category": "console", "output": output})));
        }
        self.stopped(stop)
    }

    fn stopped(&mut self, stop: Stop) -> Reply {
        let (reason, description) = match stop {
            Stop::Step => ("step", None),
            Stop::Breakpoint => ("breakpoint", None),
            Stop::Write => ("data breakpoint", None),
            Stop::Failure => ("exception", Some("Paused at a failure")),
            Stop::Start => ("entry", Some("Paused at the start of the recording")),
            Stop::End => ("pause", Some("Paused at the end of the recording")),
        };
        let mut body = json!({"reason": reason, "threadId": THREAD, "allThreadsStopped": true});
        description.inspect(|text| body["description"] = json!(text));
        self.replay.failure().inspect(|errors| body["text"] = json!(class_of(errors)));
        self.events.push(("stopped", body));
        Ok(json!({}))
    }

    fn stack(&mut self, arguments: &Value) -> Value {
        let frames = self.replay.frames();
        let levels = number(&arguments["levels"]).filter(|&it| it > 0).unwrap_or(usize::MAX);
        let wanted = frames.iter().zip(1..).skip(number(&arguments["startFrame"]).unwrap_or(0));
        let described = wanted.take(levels).map(|(frame, id): (_, usize)| {
            let (source, line) =
                (self.sources.describe(frame.file), frame.line - 1 + self.first_line);
            json!({"id": id, "name": frame.name, "source": source, "line": line, "column": 1})
        });
        json!({"stackFrames": Value::from_iter(described), "totalFrames": frames.len()})
    }

    fn variables(&mut self, arguments: &Value) -> Reply {
        let variables = match self.holder(arguments).ok_or("that belongs to an earlier stop")? {
            Holder::Frame(frame) => self.replay.variables(frame),
            Holder::Object(object) => Variable::inside(object),
        };
        let described = variables.iter().map(|variable| {
            let mut described = self.describe(variable, "value");
            described["name"] = json!(variable.name);
            described
        });
        Ok(json!({"variables": Value::from_iter(described)}))
    }

    fn evaluate(&mut self, frame: usize, expression: &str) -> Reply {
        let found = self.replay.evaluate(frame, expression).ok_or_else(|| {
            format!("`{expression}` has no recorded value here, and a replay runs no code")
        })?;
        Ok(self.describe(&found, "result"))
    }

    fn describe(&mut self, variable: &Variable<'a>, field: &str) -> Value {
        let holder = variable.value.filter(|value| value.members().len() > 0);
        let reference = holder.map_or(0, |object| self.hold(Holder::Object(object)));
        let class = variable.value.map_or("", replay::Value::class);
        json!({field: variable.text, "type": class, "variablesReference": reference})
    }

    fn exception(&self) -> Reply {
        let errors = self.replay.failure().ok_or("the replay does not stand at a failure")?;
        let message = errors.first().map_or("the command was still running", |it| &it.message);
        let details = details(errors).unwrap_or_else(|| json!({}));
        Ok(
            json!({"exceptionId": class_of(errors), "description": message, "breakMode": "unhandled", "details": details}),
        )
    }

    fn set_breakpoints(&mut self, arguments: &Value) -> Value {
        let files = self.sources.named(&arguments["source"]);
        self.breakpoints.lines.retain(|(file, _)| !files.contains(file));
        let wanted = arguments["breakpoints"].as_array().into_iter().flatten();
        let placed = wanted.map(|breakpoint| {
            let line = breakpoint["line"].as_u64().and_then(|it| u32::try_from(it).ok());
            let line = line.unwrap_or(u32::MAX).saturating_add(1 - self.first_line);
            let places = files
                .iter()
                .filter_map(|&file| Some((file, self.replay.stopping_line(file, line)?)));
            let places: Vec<(u32, u32)> = places.collect();
            self.breakpoints.lines.extend(&places);
            match places.last() {
                Some((_, line)) => json!({"verified": true, "line": line - 1 + self.first_line}),
                None => json!({"verified": false, "message": "The run recorded no code here."}),
            }
        });
        json!({"breakpoints": Value::from_iter(placed)})
    }

    fn offer_watch(&mut self, frame: usize, arguments: &Value) -> Value {
        let name = arguments["name"].as_str().unwrap_or_default();
        let watch = match self.holder(arguments).unwrap_or(Holder::Frame(frame)) {
            Holder::Frame(frame) => self.replay.watch_variable(frame, name),
            Holder::Object(object) => self.replay.watch_member(object, name),
        };
        let Some(watch) = watch else {
            return json!({"dataId": null, "description": format!("No write of {name} was recorded.")});
        };
        self.watches.push(watch);
        json!({"dataId": self.watches.len().to_string(), "description": name, "accessTypes": ["write"]})
    }

    fn set_watches(&mut self, arguments: &Value) -> Value {
        let wanted = arguments["breakpoints"].as_array().into_iter().flatten();
        let watch = |it: &Value| {
            self.watches.get(it["dataId"].as_str()?.parse::<usize>().ok()?.checked_sub(1)?)
        };
        self.breakpoints.watches = wanted.clone().filter_map(watch).cloned().collect();
        json!({"breakpoints": Value::from_iter(wanted.map(|it| json!({"verified": watch(it).is_some()})))})
    }

    fn hold(&mut self, holder: Holder<'a>) -> usize {
        self.holders.push(holder);
        self.holders.len()
    }

    fn holder(&self, arguments: &Value) -> Option<Holder<'a>> {
        self.holders.get(number(&arguments["variablesReference"])?.checked_sub(1)?).copied()
    }
}

fn number(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

fn class_of(errors: &[Exception]) -> &str {
    errors.first().and_then(|error| error.classes.first()).map_or("Timeout", String::as_str)
}

fn details(errors: &[Exception]) -> Option<Value> {
    let (error, causes) = errors.split_first()?;
    Some(json!({
        "typeName": class_of(errors),
        "message": error.message,
        "stackTrace": error.backtrace.join("\n"),
        "innerException": Vec::from_iter(details(causes)),
    }))
}
