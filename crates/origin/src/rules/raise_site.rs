//! An exception, and where the recorded code was when it was raised.

use std::ops::Range;

use girb_trace::{Does, Exception, Program, Shape, SiteId, StepId, Style, Summary, Value};

use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Moment, Past, Sighting};

const ASSERTIONS: &[&str] = &[
    "Minitest::Assertion",
    "RSpec::Expectations::ExpectationNotMetError",
    "Test::Unit::AssertionFailedError",
];

const MOCKS: &[&str] =
    &["MockExpectationError", "Mocha::ExpectationError", "RSpec::Mocks::MockExpectationError"];
/// Mocha raises the test framework's own class, and begins its message with one of these.
const MOCHAS_WORDS: &[&str] = &["not all expectations were satisfied", "unexpected invocation"];

/// An exception, with its backtrace as paths and lines.
pub struct Thrown<'a> {
    pub exception: &'a Exception,
    pub backtrace: Vec<(&'a str, u32)>,
}

/// Where recorded code was when an exception was raised.
#[derive(Clone, Copy)]
pub struct RaiseSite {
    /// The last step of the innermost recorded call.
    pub after: StepId,
    pub at: StepId,
    /// The operation that failed, if one was under way.
    pub operation: Option<Moment>,
    pub line: u32,
}

pub fn parse_backtrace(lines: &[String]) -> Vec<(&str, u32)> {
    let places = lines.iter().filter_map(|line| {
        let place = line.split_once(":in ").map_or(line.as_str(), |(place, _)| place);
        let (path, line) = place.rsplit_once(':')?;
        Some((path, line.parse().ok()?))
    });
    places.collect()
}

impl<'a> Thrown<'a> {
    pub fn new(exception: &'a Exception) -> Thrown<'a> {
        Thrown { exception, backtrace: parse_backtrace(&exception.backtrace) }
    }

    pub fn message(&self) -> &'a str {
        &self.exception.message
    }

    pub fn is(&self, class: &str) -> bool {
        self.exception.classes.iter().any(|own| own == class)
    }

    pub fn is_any(&self, classes: &[&str]) -> bool {
        classes.iter().any(|class| self.is(class))
    }

    pub fn is_assertion(&self) -> bool {
        self.is_any(ASSERTIONS) || self.is_any(MOCKS)
    }

    pub fn is_about_mock(&self) -> bool {
        let is_mochas = || MOCHAS_WORDS.iter().any(|words| self.message().starts_with(words));
        self.is_any(MOCKS) || (self.is_assertion() && is_mochas())
    }

    pub fn is_about_arity(&self) -> bool {
        let starts = ["wrong number of arguments", "missing keyword", "unknown keyword"];
        self.is("ArgumentError") && starts.iter().any(|start| self.message().starts_with(start))
    }

    pub fn is_raised_in(&self, program: &Program) -> bool {
        self.backtrace.first().is_some_and(|(path, _)| program.file_named(path).is_some())
    }

    pub fn mentions_class_of(&self, value: Value) -> bool {
        let is_word = value.shape() == Shape::Scalar && value.kind() != "Numeric";
        let mut words =
            self.message().split(|c: char| !c.is_alphanumeric() && c != ':' && c != '_');
        words.any(|word| word == value.class() || (is_word && word == value.text()))
    }

    pub fn mentions(&self, value: Value) -> bool {
        let is_text = matches!(value.shape(), Shape::String | Shape::Symbol | Shape::Scalar);
        let text = value.guessed().text();
        is_text
            && (self.message().contains(&value.key())
                || (text.len() > 2 && self.message().contains(&*text)))
    }
}

impl RaiseSite {
    pub fn of(past: &Past, thrown: &Thrown) -> Option<RaiseSite> {
        let (program, raises) = (past.program, past.trace.raises());
        // One exception may be raised again and again, also by earlier tests.
        let (earlier, own) =
            raises.split_at(raises.partition_point(|raise| raise.at <= past.start));
        let raise =
            own.iter().chain(earlier).find(|raise| raise.error == thrown.exception.identity);
        // Ruby does not announce a stack overflow.
        let last = past.trace.end().checked_sub(1).filter(|_| thrown.is("SystemStackError"));
        let (innermost, at) =
            raise.map_or((last, past.trace.end()), |raise| (raise.after, raise.at));
        // A method that refuses its arguments is in the backtrace, but never began.
        let backtrace = thrown.backtrace.iter().skip(usize::from(thrown.is_about_arity()));
        let mut recorded = backtrace.filter(|(path, _)| program.file_named(path).is_some());
        let found = recorded.find_map(|(path, line)| {
            let covers = |site| program.covers(site, path, *line);
            let is_here =
                |&after: &StepId| past.trace.under_way(program, after).is_some_and(covers);
            let is_around = |&after: &StepId| covers(program[past.trace.step(after).site].scope);
            let after =
                past.trace.stack_at(innermost).take(64).find(|it| is_here(it) || is_around(it))?;
            let operation = past.under_way(after, at).filter(|_| is_here(&after));
            Some(RaiseSite { after, at, operation, line: *line })
        });
        // A backtrace can be set to anything.
        let found = found.or_else(|| Some(RaiseSite::after(past, innermost?, at)));
        // Mocks are checked once the test's own code has ended.
        let after = at.checked_sub(1).filter(|&it| it >= past.start && thrown.is_about_mock());
        found.or(after.map(|it| RaiseSite { operation: None, ..RaiseSite::after(past, it, at) }))
    }

    pub fn after(past: &Past, after: StepId, at: StepId) -> RaiseSite {
        let operation = past.under_way(after, at);
        let line =
            past.program.line_of(operation.map_or(past.trace.step(after).site, |it| it.site));
        RaiseSite { after, at, operation, line }
    }

    /// The operation that failed, or else the last step before the raise.
    pub fn failing<'a>(self, past: &Past<'a>) -> Sighting<'a> {
        let last = past.sighting(self.after);
        self.operation.map_or(last, |moment| moment.seeing(last.value, Aspect::Running))
    }

    /// Where it was raised in a helper of the tests, the call of that in the test itself.
    pub fn caller_of_helper(self, past: &Past) -> Option<SiteId> {
        let (program, trace) = (past.program, past.trace);
        let is_in_helper = |site: SiteId| {
            let scope = program.scope_of(program.method_of(site));
            scope.style == Style::Method && !scope.name.starts_with("test")
        };
        let stack = trace.stack_at(Some(self.after)).take(64);
        let mut sites = stack.filter_map(|it| trace.under_way(program, it));
        sites.next().filter(|&it| program[it].is_test && is_in_helper(it))?;
        sites.find(|&it| program[it].is_test && !is_in_helper(it))
    }

    pub fn is_explicit(self, past: &Past) -> bool {
        self.operation.and_then(|moment| Invocation::at(past, moment)).is_some_and(|call| {
            call.does(Does::Raises)
                && call.receiver.is_none_or(|it| it.value.shape() == Shape::Module)
        })
    }

    /// The steps in which a test framework, having found a failure, was only putting it into words.
    pub fn printing(self, past: &Past, thrown: &Thrown) -> Range<StepId> {
        let callees =
            self.operation.filter(|_| thrown.is_assertion()).map_or(&[][..], |it| past.callees(it));
        let describes = |call: &&u32| {
            past.scope(**call).is_some_and(|it| {
                it.style == Style::Method && Summary::by_name(&it.name).has(Does::Describes)
            })
        };
        let first = callees.iter().find(describes).and_then(|&call| past.trace.call(call).entry);
        first.unwrap_or(self.at)..self.at
    }
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::explained;

    #[test]
    fn a_backtrace_may_have_colons_in_its_paths_and_lines_of_no_place() {
        let lines = ["a:b.rb:3:in 'A#b'", "c.rb:4", "nowhere"].map(str::to_owned);
        assert_eq!(parse_backtrace(&lines), [("a:b.rb", 3), ("c.rb", 4)]);
    }

    #[test]
    fn what_a_framework_calls_to_print_a_failure_is_no_suspect() {
        let run = Sketch::of("def inspect = $cents / 100\nassert $money")
            .step("$money", Object(1, "Money"))
            .enter("def inspect")
            .step("$cents", Integer(150))
            .step("$cents / 100", Integer(1))
            .leave()
            .raise("Minitest::Assertion", "no", 2, &[]);
        let lines: Vec<u32> = explained(&run).suspects.iter().map(|it| it.location.line).collect();
        assert_eq!(lines, [2]);
    }
}
