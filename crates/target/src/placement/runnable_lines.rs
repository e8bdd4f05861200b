//! Which lines of a Ruby file run, and the loops around them.

use std::ops::Range;

use girb_protocol::debugger::{LoopExit, Spot};
use ruby_prism::{self as prism, Location, Visit};

#[derive(Debug, Clone)]
struct Span {
    bytes: Range<usize>,
    first_line: usize,
    last_line: usize,
}

impl Span {
    fn of(location: &Location) -> Span {
        Span {
            bytes: location.start() as usize..location.end() as usize,
            first_line: location.start_line() as usize,
            last_line: location.end_line() as usize,
        }
    }

    fn holds(&self, other: &Span) -> bool {
        let (outer, inner) = (&self.bytes, &other.bytes);
        outer.start <= inner.start && inner.end <= outer.end && outer != inner
    }
}

struct Statement {
    span: Span,
    /// Whether it is a call with a block, as `items.each { … }` is.
    takes_block: bool,
    /// Where the statement after it starts.
    next_line: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Method,
    Block,
    While,
}

struct Body {
    span: Span,
    kind: Kind,
}

/// Why a line was not used as it was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Header,
    NoCode,
}

/// Both lists have outer entries before the ones inside them.
#[derive(Default)]
pub struct Outline {
    statements: Vec<Statement>,
    bodies: Vec<Body>,
}

impl Outline {
    pub fn of(source: &[u8]) -> Outline {
        let mut outline = Outline::default();
        outline.visit(&prism::parse(source).node());
        let position = |span: &Span| (span.bytes.start, usize::MAX - span.bytes.end);
        outline.statements.sort_by_key(|statement| position(&statement.span));
        outline.bodies.sort_by_key(|body| position(&body.span));
        outline
    }

    /// The debugger can stop on such a line, as the method or block returns.
    pub fn closes_frame(&self, line: usize) -> bool {
        let closes = |body: &Body| body.span.last_line == line && body.span.first_line < line;
        self.bodies.iter().any(|body| body.kind != Kind::While && closes(body))
    }

    /// `None` if there is no code at or after the line.
    pub fn spot(&self, line: usize) -> Option<(Spot, Option<Move>)> {
        let opened_here = || self.bodies.iter().filter(|body| body.span.first_line == line);
        let mut inside = opened_here().filter_map(|body| self.first_in(&body.span));
        if let Some(first) = inside.find(|statement| statement.span.first_line > line) {
            return Some((self.spot_of(first, false), Some(Move::Header)));
        }
        let Some(own) = self.statements.iter().find(|it| it.span.first_line == line) else {
            return Some((self.spot_of(self.nearest(line)?, false), Some(Move::NoCode)));
        };
        // In `total += items.sum { … }` inside a loop, it is that loop's hits that are wanted.
        let block = opened_here().find(|body| {
            let is_iteration = own.takes_block && own.span.bytes.end == body.span.bytes.end;
            let is_only_loop = self.loop_around(&own.span).is_none();
            body.kind == Kind::Block && own.span.holds(&body.span) && (is_iteration || is_only_loop)
        });
        Some(match block.and_then(|block| self.first_in(&block.span)) {
            Some(first) => (self.spot_of(first, true), None),
            None => (self.spot_of(self.loop_body_on_line(own).unwrap_or(own), false), None),
        })
    }

    /// As in `x += 1 while x < 9`.
    fn loop_body_on_line(&self, own: &Statement) -> Option<&Statement> {
        let is_it = |body: &&Body| body.kind == Kind::While && body.span.bytes == own.span.bytes;
        self.first_in(&self.bodies.iter().find(is_it)?.span)
    }

    fn first_in(&self, span: &Span) -> Option<&Statement> {
        self.statements.iter().find(|statement| span.holds(&statement.span))
    }

    /// The next statement of the construct that the line is in, or else that construct's last.
    fn nearest(&self, line: usize) -> Option<&Statement> {
        let covers = |it: &&Statement| (it.span.first_line..=it.span.last_line).contains(&line);
        let Some(container) = self.statements.iter().rfind(covers) else {
            return self.statements.iter().find(|it| it.span.first_line > line);
        };
        let mut last: Option<&Statement> = None;
        for statement in self.statements.iter().filter(|it| container.span.holds(&it.span)) {
            if statement.span.first_line > line {
                return Some(statement);
            }
            if last.is_none_or(|last| !last.span.holds(&statement.span)) {
                last = Some(statement);
            }
        }
        last.or(Some(container))
    }

    fn loop_around(&self, span: &Span) -> Option<&Body> {
        self.bodies.iter().rfind(|body| body.span.holds(span)).filter(|it| it.kind != Kind::Method)
    }

    fn spot_of(&self, statement: &Statement, in_block: bool) -> Spot {
        let r#loop = self.loop_around(&statement.span).map(|body| self.exit_of(&body.span));
        Spot { line: statement.span.first_line, in_block, r#loop }
    }

    fn exit_of(&self, looped: &Span) -> LoopExit {
        let scope = self.bodies.iter().rfind(|it| it.kind != Kind::While && it.span.holds(looped));
        let around = self.statements.iter().rev().filter(|statement| {
            let span = &statement.span;
            (span.holds(looped) || span.bytes == looped.bytes)
                && scope.is_none_or(|scope| scope.span.holds(span))
        });
        let next_line = around.filter_map(|it| it.next_line).find(|line| *line > looped.last_line);
        LoopExit { next_line, scope_end: scope.map(|scope| scope.span.last_line) }
    }

    fn note_body(&mut self, location: &Location, kind: Kind) {
        self.bodies.push(Body { span: Span::of(location), kind });
    }
}

/// Defines visitor methods that note a body and go on into it.
macro_rules! bodies {
    ($($method:ident $node:ident $kind:ident),+) => {$(
        fn $method(&mut self, node: &prism::$node<'pr>) {
            self.note_body(&node.location(), Kind::$kind);
            prism::$method(self, node);
        }
    )+};
}

impl<'pr> Visit<'pr> for Outline {
    bodies!(
        visit_def_node DefNode Method,
        visit_lambda_node LambdaNode Method,
        visit_block_node BlockNode Block,
        visit_for_node ForNode While,
        visit_while_node WhileNode While,
        visit_until_node UntilNode While
    );

    fn visit_statements_node(&mut self, node: &prism::StatementsNode<'pr>) {
        let nodes: Vec<_> = node.body().iter().collect();
        for (index, statement) in nodes.iter().enumerate() {
            self.statements.push(Statement {
                span: Span::of(&statement.location()),
                takes_block: statement.as_call_node().is_some_and(|call| call.block().is_some()),
                next_line: nodes.get(index + 1).map(|next| next.location().start_line() as usize),
            });
        }
        prism::visit_statements_node(self, node);
    }

    /// The test of an `elsif` runs too, though it is in no list of statements.
    fn visit_if_node(&mut self, node: &prism::IfNode<'pr>) {
        if let Some(branch) = node.subsequent().and_then(|branch| branch.as_if_node()) {
            let span = Span::of(&branch.predicate().location());
            self.statements.push(Statement { span, takes_block: false, next_line: None });
        }
        prism::visit_if_node(self, node);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "\
def total(rows)
  sum = 0
  rows.each do |row|
    # A comment.
    sums << row.sum { _1.price }
    if sum > 9
      log(sum,
          row)
    elsif sum < 0
      row.each { |item| check(item) }
    end
  end
  while sum > 0
    sum -= 1
  end
end
3.times { |i| puts i }
x += 1 while x < 9

";

    fn check(line: usize) -> String {
        let Some((spot, moved)) = Outline::of(SOURCE.as_bytes()).spot(line) else {
            return "none".into();
        };
        let exit = spot.r#loop.map(|exit| (exit.next_line, exit.scope_end));
        format!("{} {moved:?} {} {exit:?}", spot.line, if spot.in_block { "block" } else { "line" })
    }

    #[test]
    fn a_header_moves_into_its_body() {
        assert_eq!(check(1), "2 Some(Header) line None");
        assert_eq!(check(3), "5 Some(Header) line Some((Some(13), Some(16)))");
        assert_eq!(check(13), "14 Some(Header) line Some((None, Some(16)))");
    }

    #[test]
    fn a_line_without_code_moves_within_its_construct() {
        assert!(check(4).starts_with("5 Some(NoCode)"));
        assert!(check(8).starts_with("7 Some(NoCode)"));
        assert!(check(12).starts_with("6 Some(NoCode)"));
        assert!(check(9).starts_with("9 None"));
        assert_eq!(check(19), "none");
    }

    #[test]
    fn a_block_on_the_line_is_meant_only_if_it_is_the_loop() {
        assert_eq!(check(5), "5 None line Some((Some(13), Some(16)))");
        assert_eq!(check(10), "10 None block Some((None, Some(12)))");
        assert_eq!(check(17), "17 None block Some((Some(18), None))");
        assert_eq!(check(18), "18 None line Some((None, None))");
    }
}
