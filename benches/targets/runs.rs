//! What saving a run costs, and how soon a saved one answers.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use girb_testkit::{Project, Ruby};
use serde_json::{Value, json};

use crate::GIRB;
use crate::figures::{Figures, best, paired_bests};

const RUNS: usize = 5;
const STEPS_BACK: usize = 50;

/// Each turn of the loop makes more than 20 steps, so the run makes over a million.
const LONG: &str = r#"class Line
  def initialize(price) = @price = price
  def total(count)
    return 0 if count > 99
    count > 5 ? @price * count - 1 : @price * count
  end
end
totals = Hash.new(0)
50_000.times do |index|
  amount = Line.new(index).total(index % 9)
  totals["key#{index % 10}"] += amount
end
totals.fetch("key10")
"#;

const SHORT: &str = "order = { \"total\" => 5 }\nputs order[:total] + 1\n";

const QUESTIONS: [&[&str]; 5] = [
    &["values", "main.rb:10"],
    &["calls", "Line#total"],
    &["origin", "main.rb:11", "amount"],
    &["skipped", "main.rb:4"],
    &["trace", "Line#total"],
];

pub fn measure(figures: &mut Figures) {
    let project = Project::new(Ruby::newest());
    for (name, program) in [("a short run", SHORT), ("a million steps", LONG)] {
        project.write("main.rb", program);
        let (unsaved, saved) = paired_bests(
            RUNS,
            || milliseconds(&project, &["why", "--no-model", "--no-save", "main.rb"], 1),
            || milliseconds(&project, &["why", "--no-model", "main.rb"], 1),
        );
        let (added, detail) =
            ((saved / unsaved - 1.0) * 100.0, format!("{unsaved:.0} ms to {saved:.0} ms"));
        figures.at_most(&format!("time added by saving {name}"), added, 10.0, "%", &detail);
    }
    let listed =
        project.command(GIRB).args(["runs", "list", "--json"]).output().expect("it starts");
    let listed: Value = serde_json::from_slice(&listed.stdout).expect("a list");
    let megabytes = listed[0]["bytes"].as_f64().expect("a size") / 1e6;
    figures.at_most("the file of a million steps", megabytes, 20.0, " MB", "");
    for question in QUESTIONS {
        let time = best(RUNS, || milliseconds(&project, &[&["query"], question].concat(), 0));
        figures.at_most(&format!("`{}` from a cold start", question[0]), time, 200.0, " ms", "");
    }
    let time = best(RUNS, || slowest_step_back(&project));
    figures.at_most("a step back, with its stack and variables", time, 20.0, " ms", "");
}

fn milliseconds(project: &Project, arguments: &[&str], status: i32) -> f64 {
    let started = Instant::now();
    let output = project.command(GIRB).args(arguments).output().expect("it starts");
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    started.elapsed().as_secs_f64() * 1000.0
}

fn slowest_step_back(project: &Project) -> f64 {
    let mut command = project.command(GIRB);
    let mut girb =
        command.arg("dap").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
    let mut editor =
        Editor { replies: BufReader::new(girb.stdout.take().expect("it is piped")), girb };
    for request in ["initialize", "launch", "configurationDone"] {
        editor.request(request, json!({}));
    }
    let times = (0..STEPS_BACK).map(|_| {
        let started = Instant::now();
        editor.request("stepBack", json!({"threadId": 1}));
        let frame =
            editor.request("stackTrace", json!({"threadId": 1}))["stackFrames"][0]["id"].take();
        let scope = editor.request("scopes", json!({"frameId": frame}))["scopes"][0].take();
        assert!(editor.request("variables", scope)["variables"][1].is_object());
        started.elapsed().as_secs_f64() * 1000.0
    });
    let slowest = times.fold(0.0, f64::max);
    editor.request("disconnect", json!({}));
    editor.girb.wait().expect("it ends");
    slowest
}

struct Editor {
    girb: Child,
    replies: BufReader<ChildStdout>,
}

impl Editor {
    fn request(&mut self, command: &str, arguments: Value) -> Value {
        let body = json!({"seq": 1, "type": "request", "command": command, "arguments": arguments})
            .to_string();
        let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.girb
            .stdin
            .as_mut()
            .expect("it is piped")
            .write_all(message.as_bytes())
            .expect("it reads");
        loop {
            let header: Vec<String> =
                (&mut self.replies).lines().take(2).map_while(Result::ok).collect();
            let length =
                header[0].rsplit(' ').next().and_then(|it| it.parse().ok()).expect("a length");
            let mut reply: Value =
                serde_json::from_reader((&mut self.replies).take(length)).expect("JSON");
            if reply["type"] == "response" {
                assert_eq!(reply["success"], true, "{reply}");
                return reply["body"].take();
            }
        }
    }
}
