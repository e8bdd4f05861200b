//! The MCP server beside plain DAP and ripgrep, and what `repl` saves.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};
use std::time::Instant;

use girb_scripted_model::{ScriptedModel, Step, Wire};
use girb_testkit::{McpClient, Project, Ruby, Terminal, dev_cache, wait_until};
use serde_json::{Value, json};

use crate::GIRB;
use crate::clocks::{cpu_during, cpu_of_commands};
use crate::figures::{Figures, best, paired_bests};

const CART: &str = include_str!("../../tests/fixtures/mcp/cart.rb");
const TARGETS: usize = 20;
const CALLS_EACH: usize = 20;

pub fn measure(figures: &mut Figures) {
    let project = project(Ruby::newest());
    let start = best(21, || {
        let started = Instant::now();
        let _client = serve(&project);
        milliseconds_since(started)
    });
    figures.at_most("start to the reply to initialize", start, 30.0, " ms", "");
    let mut client = serve(&project);
    let bytes =
        json!(client.tools()).to_string().len() + client.greeting["instructions"].to_string().len();
    figures.at_most("schemas and instructions", bytes as f64, 14_000.0, " B", "outside Rails");

    investigation(figures);
    many_targets(&mut client, figures);
    drop(client);
    Ruby::all().iter().for_each(|ruby| round_trip(ruby, figures));
    search(figures);
}

fn project(ruby: &Ruby) -> Project {
    let project = Project::new(ruby);
    project.write("cart.rb", CART);
    project
}

fn serve(project: &Project) -> McpClient {
    let mut command = project.command(GIRB);
    command.arg("mcp");
    McpClient::start(command)
}

fn milliseconds_since(started: Instant) -> f64 {
    started.elapsed().as_secs_f64() * 1000.0
}

fn timed(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    milliseconds_since(started)
}

fn launch() -> Value {
    json!({"command": ["ruby", "cart.rb"], "breakpoints": ["cart.rb:10"], "wait": 120})
}

fn round_trip(ruby: &Ruby, figures: &mut Figures) {
    let project = project(ruby);
    let mut client = serve(&project);
    client.call("launch", launch());
    let mut dap = Dap::stopped_in(&project, ruby);
    let frame = dap.request("stackTrace", json!({"threadId": 1}))["stackFrames"][0]["id"].take();
    let evaluate = json!({"expression": "items.size", "frameId": frame, "context": "repl"});
    let (plain, girb) = paired_bests(
        201,
        || timed(|| assert_eq!(dap.request("evaluate", evaluate.clone())["result"], "3")),
        || {
            timed(|| {
                assert_eq!(
                    client.call("evaluate_code", json!({"code": "items.size"}))["result"],
                    "3"
                )
            })
        },
    );
    let name = format!("an evaluation, against DAP, Ruby {}", ruby.version);
    // No goal, since nobody feels this millisecond: the limit keeps it from growing.
    figures.at_most(&name, girb / plain, 5.0, "x", &format!("{girb:.2} ms, {plain:.2} ms"));
}

/// `rg` in a script against the ripgrep program, over a Ruby's whole library.
fn search(figures: &mut Figures) {
    let project = project(Ruby::newest());
    let library = Ruby::newest().bin_folder().with_file_name("lib/ruby");
    let mut client = serve(&project);
    let pattern = r"def \w+_missing\b";
    let code = format!("(await rg({pattern:?}, {library:?})).split('\\n').length");
    let (mut theirs, mut ours) = (0, 0);
    let (ripgrep, girb) = paired_bests(
        11,
        || {
            let mut command = project.command(dev_cache().join("mcp/bin/rg"));
            command.args(["--line-number", "--hidden", pattern]).arg(&library);
            cpu_of_commands(|| {
                theirs = command.output().expect("ripgrep runs").stdout.lines().count()
            })
        },
        || {
            cpu_during(client.pid(), || {
                let result = client.call("repl", json!({"code": code}));
                ours = result["result"].as_u64().expect("a count") as usize;
            })
        },
    );
    assert_eq!(ours, theirs, "both find the same lines");
    let detail = format!("{:.1} ms, {:.1} ms, {ours} matches", girb * 1e3, ripgrep * 1e3);
    figures.at_most("rg, against ripgrep", girb / ripgrep, 1.5, "x", &detail);
}

/// Every call is sent before any reply is read. A reply must name its own process and number.
fn many_targets(client: &mut McpClient, figures: &mut Figures) {
    let launches: Vec<u64> = (0..TARGETS).map(|_| client.begin("launch", launch())).collect();
    launches.into_iter().for_each(|id| drop(client.result_of(id).expect("it launches")));
    let targets = client.call("targets", json!({}))["targets"].take();
    let started = Instant::now();
    let mut calls = Vec::new();
    for number in 0..TARGETS * CALLS_EACH {
        let target = &targets[number % TARGETS];
        let arguments = json!({"code": format!("[$$, {number}]"), "target": target["target"]});
        calls.push((
            client.begin("evaluate_code", arguments),
            format!("[{}, {number}]", target["pid"]),
        ));
    }
    let is_right = |(id, expected): &(u64, String)| {
        client.result_of(*id).is_ok_and(|it| it["result"] == *expected)
    };
    let wrong = calls.iter().map(is_right).filter(|is_right| !is_right).count();
    assert_eq!(wrong, 0, "a wrong reply is no noise, so it is not measured again");
    let detail = format!("of {} in {:.0} ms", calls.len(), milliseconds_since(started));
    figures.at_most(
        &format!("wrong replies from {TARGETS} targets at once"),
        wrong as f64,
        0.0,
        "",
        &detail,
    );
}

/// The same ten steps at an `(rdbg)` prompt: one for each model call, and then as one script.
fn investigation(figures: &mut Figures) {
    let debug = |command: &str| ("run_debug_command", json!({"command": command}));
    let evaluate = |code: &str| ("evaluate_code", json!({"code": code}));
    let steps = [
        ("search_code", json!({"pattern": r"PRICES\["})),
        ("read_file", json!({"path": "cart.rb"})),
        debug("break cart.rb:6 if: !PRICES.key?(item)"),
        debug("continue"),
        evaluate("item"),
        evaluate("PRICES.keys"),
        debug("up"),
        evaluate("sum"),
        debug("frame 3"),
        evaluate("items"),
    ];
    let script = r#"
        const place = (await rg('PRICES\\[')).split(':').slice(0, 2).join(':');
        o.source = cat('cart.rb');
        dbg(`break ${place} if: !PRICES.key?(item)`); o.stop = dbg('continue');
        o.item = rb('item'); o.keys = rb('PRICES.keys');
        dbg('up'); o.sum = rb('sum');
        dbg('frame 3'); o.items = rb('items'); o"#;
    let (plain_calls, plain_bytes) =
        investigate(steps.map(|(name, it)| Step::call(name, it)).into());
    let (calls, bytes) = investigate(vec![Step::call("repl", json!({"code": script}))]);
    let detail = format!("{plain_calls} without repl");
    figures.at_most("model calls for ten steps with repl", calls as f64, 3.0, "", &detail);
    let detail = format!("{bytes} B, {plain_bytes} B");
    figures.at_most(
        "bytes sent, against step by step",
        bytes as f64 / plain_bytes as f64,
        0.33,
        "x",
        &detail,
    );
}

/// The number of model calls, and the bytes of all their requests.
fn investigate(steps: Vec<Step>) -> (usize, usize) {
    let mut project = project(Ruby::newest());
    let model = ScriptedModel::start(Wire::ChatCompletions, steps);
    model.push(Step::text("Concluded."));
    for (name, value) in model.env() {
        project.set_env(&name, value);
    }
    let mut terminal = Terminal::spawn(project.command(GIRB).args(["exec", "rdbg", "cart.rb"]));
    terminal.expect_prompt(|line| line.starts_with("(rdbg"));
    terminal.type_line("qq why does this fail?");
    terminal.expect("Concluded.");
    let requests = model.requests();
    let seen =
        requests.last().expect("there is one").body["messages"].to_string().replace('\\', "");
    for value in [r#""Tea"""#, r#"["tea", "jam"]"#, r#""7""#, r#"["tea", "jam", "Tea"]"#] {
        assert!(seen.contains(value), "the model was not shown {value}:\n{seen}");
    }
    (requests.len(), requests.iter().map(|request| request.body.to_string().len()).sum())
}

/// The debug gem's own protocol, with nothing of girb in between.
struct Dap {
    program: Child,
    stream: BufReader<UnixStream>,
    sequence: u64,
}

impl Dap {
    fn stopped_in(project: &Project, ruby: &Ruby) -> Dap {
        let socket = project.home().join("dap");
        let mut command = project.command(ruby.bin_folder().join("rdbg"));
        command.arg("--open").arg(format!("--sock-path={}", socket.display())).arg("cart.rb");
        let program =
            command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("rdbg runs");
        let mut stream = None;
        wait_until("rdbg listens", || {
            stream = UnixStream::connect(&socket).ok();
            stream.is_some()
        });
        let mut dap =
            Dap { program, stream: BufReader::new(stream.expect("connected")), sequence: 0 };
        dap.request("initialize", json!({"adapterID": "rdbg"}));
        dap.request("launch", json!({"localfs": true, "nonstop": true}));
        let source = json!({"path": project.root().join("cart.rb")});
        dap.request("setBreakpoints", json!({"source": source, "breakpoints": [{"line": 10}]}));
        dap.request("configurationDone", json!({}));
        while dap.receive()["body"]["reason"] != "breakpoint" {}
        dap
    }

    fn request(&mut self, command: &str, arguments: Value) -> Value {
        self.sequence += 1;
        let request = json!({"type": "request", "seq": self.sequence, "command": command, "arguments": arguments});
        let request = request.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{request}", request.len());
        self.stream.get_mut().write_all(framed.as_bytes()).expect("rdbg reads");
        loop {
            let mut message = self.receive();
            if message["request_seq"] == self.sequence {
                return message["body"].take();
            }
        }
    }

    fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(self.stream.read_line(&mut header).expect("rdbg writes") > 0, "rdbg has gone");
        }
        // A newer rdbg greets the client with a line of its own first.
        let (_, length) = header.rsplit_once("Content-Length: ").expect(&header);
        let length = length.trim().parse().expect("a length");
        let mut body = vec![0; length];
        self.stream.read_exact(&mut body).expect("a whole message");
        serde_json::from_slice(&body).expect("JSON")
    }
}

impl Drop for Dap {
    fn drop(&mut self) {
        let _ = self.program.kill().and(self.program.wait());
    }
}
