//! An exception, and where the recorded code was when it was raised.

use super::{Moment, Run};
use crate::trace::{EventId, Shape, Value};

const ASSERTIONS: &[&str] = &[
    "Minitest::Assertion",
    "RSpec::Expectations::ExpectationNotMetError",
    "RSpec::Mocks::MockExpectationError",
    "Test::Unit::AssertionFailedError",
];

/// An exception, with what Ruby knows about it.
pub struct Thrown<'a> {
    pub error: Value<'a>,
    pub receiver: Option<Value<'a>>,
    pub key: Option<Value<'a>>,
    /// Its class, then that class's ancestors.
    pub classes: Vec<String>,
    pub message: String,
    /// What a NameError missed, and the near names that exist.
    pub name: String,
    pub corrections: Vec<String>,
    pub backtrace: Vec<(String, u32)>,
}

impl Thrown<'_> {
    pub fn is(&self, class: &str) -> bool {
        self.classes.iter().any(|own| own == class)
    }

    pub fn is_assertion(&self) -> bool {
        ASSERTIONS.iter().any(|class| self.is(class))
    }

    pub(super) fn is_about_arity(&self) -> bool {
        let starts = ["wrong number of arguments", "missing keyword", "unknown keyword"];
        self.is("ArgumentError") && starts.iter().any(|start| self.message.starts_with(start))
    }

    pub(super) fn mentions_class_of(&self, value: Value) -> bool {
        let words = self.message.split(|c: char| !c.is_alphanumeric() && c != ':' && c != '_');
        words.into_iter().any(|word| {
            word == value.class()
                || (value.shape() == Shape::Scalar
                    && value.kind() != "Numeric"
                    && word == value.text())
        })
    }

    pub(super) fn mentions(&self, value: Value) -> bool {
        let is_text = matches!(value.shape(), Shape::String | Shape::Symbol | Shape::Scalar);
        let text = value.text();
        is_text
            && (self.message.contains(&value.key())
                || (text.len() > 2 && self.message.contains(&*text)))
    }
}

/// Where recorded code was when an exception was raised.
#[derive(Clone, Copy)]
pub struct Scene {
    /// The last event of the innermost recorded frame.
    pub after: EventId,
    pub at: EventId,
    /// The operation that failed, if one was under way.
    pub operation: Option<Moment>,
    pub line: u32,
}

impl Run<'_> {
    pub fn scene(&self, thrown: &Thrown) -> Option<Scene> {
        let raise = self.trace.raises.iter().find(|raise| raise.error == thrown.error.identity());
        // Ruby does not announce a stack overflow.
        let last = self.trace.end().checked_sub(1).filter(|_| thrown.is("SystemStackError"));
        let (innermost, at) =
            raise.map_or((last, self.trace.end()), |raise| (raise.after, raise.at));
        let callers = std::iter::successors(innermost, |&after| {
            self.trace.frame(self.trace.event(after).frame).called_after
        });
        // A method that refuses its arguments is in the backtrace, but never began.
        let backtrace = thrown.backtrace.iter().skip(usize::from(thrown.is_about_arity()));
        let mut recorded = backtrace.filter(|(path, _)| self.program.file_named(path).is_some());
        recorded.find_map(|(path, line)| {
            let covers = |node| self.program.covers(node, path, *line);
            let is_here =
                |&after: &EventId| self.trace.under_way(self.program, after).is_some_and(covers);
            let is_around = |&after: &EventId| {
                let event = self.trace.event(after);
                let has_ended = self.result_of(event.frame).is_some_and(|it| it.moment.at == after);
                covers(self.program[event.node].scope) && !has_ended
            };
            let after = callers.clone().take(64).find(|it| is_here(it) || is_around(it))?;
            let operation = self.under_way(after, at).filter(|_| is_here(&after));
            Some(Scene { after, at, operation, line: *line })
        })
    }

    /// Where a thread was last seen.
    pub fn scene_of_thread(&self, thread: Value) -> Option<Scene> {
        let frames = self.trace.frames_of_thread(thread).iter().rev();
        let (after, at) = (frames.map(|&it| self.trace.frame(it).last).next()?, self.trace.end());
        let line = self.program.line_of(self.trace.event(after).node);
        Some(Scene { after, at, operation: self.under_way(after, at), line })
    }
}
