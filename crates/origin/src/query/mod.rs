//! Questions about any part of a run. docs/runs.md says what each answers.

mod answer;
mod calls;
mod lines;
mod origin;
mod selection;
mod skipped;
mod trace;
mod values;

use girb_trace::Run;

pub use self::answer::Answer;
use self::selection::Selection;
pub(crate) use self::values::last_on_lines;

#[derive(Debug, Clone)]
pub enum Question {
    Values {
        place: String,
        expression: Option<String>,
    },
    Calls {
        method: String,
    },
    Origin {
        place: String,
        expression: String,
        step: Option<u64>,
    },
    Skipped {
        place: String,
    },
    /// A step's number, or a method.
    Trace {
        call: String,
    },
}

#[derive(Debug, Clone)]
pub struct Query {
    pub question: Question,
    /// Keeps the tests whose name contains it.
    pub test: Option<String>,
    pub offset: usize,
    pub limit: usize,
}

/// Why a run cannot answer a question.
pub type Refusal = String;

pub fn ask(run: &Run, query: &Query) -> Result<Answer, Refusal> {
    let selection = Selection::new(run, query.test.as_deref(), query.offset, query.limit)?;
    match &query.question {
        Question::Values { place, expression } => {
            values::answer(&selection, place, expression.as_deref().map(str::trim))
        }
        Question::Calls { method } => calls::answer(&selection, method.trim()),
        Question::Origin { place, expression, step } => {
            origin::answer(&selection, place, expression.trim(), *step)
        }
        Question::Skipped { place } => skipped::answer(&selection, place),
        Question::Trace { call } => trace::answer(&selection, call.trim()),
    }
}
