//! `girb query`: asks a saved run one question.

use std::process::ExitCode;

use girb_recorder::query::{Query, Question, ask};
use girb_recorder::saved::{Folder, LAST};
use girb_terminal::visible;

use crate::screen;

#[derive(clap::Args)]
pub struct Args {
    /// An id that `girb runs` lists, `last`, or the path of a run's file
    #[arg(long, global = true, default_value = LAST)]
    run: String,

    /// Keep only the tests whose name contains this
    #[arg(long, global = true, value_name = "TEXT")]
    test: Option<String>,

    /// Print the answer as JSON
    #[arg(long, global = true)]
    json: bool,

    /// Give at most this many results
    #[arg(long, global = true, value_name = "N", default_value_t = 50)]
    limit: usize,

    /// Leave out this many results at the start
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    offset: usize,

    #[command(subcommand)]
    question: Asked,
}

#[derive(clap::Subcommand)]
enum Asked {
    /// Every value that an expression had on a line
    Values {
        #[arg(value_name = "FILE:LINE")]
        place: String,
        /// As the line writes it, or a variable; by default, what the line computes
        #[arg(value_name = "EXPR")]
        expression: Option<String>,
    },
    /// Every call of a method, with its arguments and its result
    Calls {
        /// `Class#method` or `Class.method`
        method: String,
    },
    /// Where a value came from
    Origin {
        #[arg(value_name = "FILE:LINE")]
        place: String,
        /// As the line writes it, or a variable
        #[arg(value_name = "EXPR")]
        expression: String,
        /// Which of its values; by default, the last
        #[arg(long, value_name = "N")]
        step: Option<u64>,
    },
    /// Why a line did not run
    Skipped {
        #[arg(value_name = "FILE:LINE")]
        place: String,
    },
    /// One call, line by line with its values
    Trace {
        /// A step in the call, or a method for its last call
        #[arg(value_name = "STEP|METHOD")]
        call: String,
    },
}

pub fn run(Args { run, test, json, limit, offset, question }: Args) -> anyhow::Result<ExitCode> {
    let question = match question {
        Asked::Values { place, expression } => Question::Values { place, expression },
        Asked::Calls { method } => Question::Calls { method },
        Asked::Origin { place, expression, step } => Question::Origin { place, expression, step },
        Asked::Skipped { place } => Question::Skipped { place },
        Asked::Trace { call } => Question::Trace { call },
    };
    let steps = Folder::around(&std::env::current_dir()?).open(&run)?.steps()?;
    let answer = ask(&steps, &Query { question, test, offset, limit });
    // Freeing a million steps takes longer than most questions.
    std::mem::forget(steps);
    let answer = answer.map_err(|reason| anyhow::anyhow!(visible(&reason)))?;
    screen::print(match json {
        true => serde_json::to_string_pretty(&answer)? + "\n",
        false => answer.render(|offset| format!("--offset {offset}")),
    })?;
    Ok(ExitCode::SUCCESS)
}
