//! Saved and long conversations, and what they must not leak.

mod durability;
mod long;
mod probe;
mod rejected;
mod released;
mod saved;
mod secrets;

use std::path::PathBuf;

use girb_scripted_model::{Step, Wire};
use girb_testkit::{Piped, Project, Ruby};
use serde_json::Value;

use crate::support::*;

fn on_wire(wire: Wire) -> Scenario {
    Scenario::in_project(Project::new(Ruby::newest()), wire)
}

fn saving_as(id: &str) -> Scenario {
    on_wire(Wire::ChatCompletions).with_env("GIRB_SESSION", id)
}

impl Scenario {
    fn piped(&self) -> Piped {
        Piped::spawn(self.girb(&[]))
    }

    fn script(&self, steps: impl IntoIterator<Item = Step>) {
        steps.into_iter().for_each(|step| self.model.push(step));
    }

    /// Asks, has the model answer `About QUESTION.`, and returns what was printed.
    #[track_caller]
    fn ask(&self, console: &mut Piped, question: &str) -> String {
        self.model.push(Step::text(format!("About {question}.")));
        let printed = console.run(&format!("qq {question}"));
        assert_contains!(printed, format!("About {question}."));
        printed
    }

    /// Has the model call `get_session_history`, and returns the result.
    #[track_caller]
    fn recall(&self, console: &mut Piped, arguments: Value) -> Value {
        self.model.push(Step::call("get_session_history", arguments));
        self.ask(console, "recall");
        self.model.requests().pop().unwrap().tool_results().remove(0)
    }

    #[track_caller]
    fn last_body(&self) -> String {
        assert_eq!(self.model.rejections(), Vec::<String>::new());
        self.model.requests().pop().expect("the model was called").body.to_string()
    }

    fn switched_to(self, wire: Wire) -> Scenario {
        let Scenario { project, .. } = self.without_model();
        Scenario::in_project(project, wire)
    }

    fn session_path(&self, id: &str) -> PathBuf {
        self.project.root().join(format!(".girb/sessions/{id}.json"))
    }

    /// The questions that have an answer in the file.
    #[track_caller]
    fn answered_in(&self, id: &str) -> Vec<String> {
        let saved: Value = self.project.read(self.session_path(id)).parse().unwrap();
        let turns = saved["turns"].as_array().unwrap().iter().filter(|it| it["answer"].is_string());
        turns.map(|turn| turn["question"].as_str().unwrap().to_owned()).collect()
    }

    /// What `girb sessions` prints on both streams, and its exit code.
    fn sessions(&self, arguments: &[&str]) -> (String, i32) {
        let output = self.girb(&["sessions"]).args(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (text, output.status.code().unwrap())
    }
}
