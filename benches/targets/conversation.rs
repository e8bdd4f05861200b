//! The core's memory over a long conversation.

use std::process::Command;

use girb_scripted_model::{ScriptedModel, Step, Wire};
use girb_testkit::{Piped, Project, Ruby, cores_of};
use serde_json::json;

use crate::GIRB;
use crate::figures::Figures;

/// By then the history has been compacted several times.
const EARLY: usize = 150;
const LATE: usize = 500;
/// The allocator gives back a save's buffers only at times, so the peak over so many questions counts.
const SAMPLED: usize = 30;

pub fn measure(figures: &mut Figures) {
    for (kind, id) in [("unsaved", ""), ("saved", "long")] {
        let model = ScriptedModel::start(Wire::ChatCompletions, []);
        model.repeat(Step::from_fn(|request| {
            let messages = request.body["messages"].as_array().expect("messages");
            if request.forbids_tool_calls() || messages[messages.len() - 1]["role"] == "tool" {
                return Step::text("Nothing is wrong with these rows. ".repeat(10));
            }
            Step::call("evaluate_code", json!({"code": "puts Array.new(600) { rand }"}))
        }));
        let mut project = Project::new(Ruby::newest());
        for (name, value) in model.env() {
            project.set_env(&name, value);
        }
        project.set_env("GIRB_SESSION", id);
        project.write(".girbrc", "Girb.configure { |c| c.context_tokens = 32_000 }");
        let mut console = Piped::spawn(project.command(GIRB));
        let [early, late] = [0..EARLY, EARLY..LATE].map(|numbers| {
            let mut peak = 0.0;
            for number in numbers.clone() {
                assert!(console.run(&format!("qq question {number}")).contains("Nothing is wrong"));
                if number + SAMPLED >= numbers.end {
                    peak = resident_megabytes(cores_of(console.pid())[0]).max(peak);
                }
            }
            peak
        });
        let name = format!("memory, question {LATE} over {EARLY}, {kind}");
        let detail = format!("{late:.1} MB against {early:.1} MB");
        figures.at_most(&name, late / early, 1.1, "x", &detail);
    }
}

pub fn resident_megabytes(process: u32) -> f64 {
    let listing = Command::new("ps").args(["-o", "rss=", "-p", &process.to_string()]).output();
    let listing = String::from_utf8(listing.expect("ps").stdout).expect("text");
    listing.trim().parse::<f64>().expect("a size in KiB") * 1024.0 / 1e6
}
