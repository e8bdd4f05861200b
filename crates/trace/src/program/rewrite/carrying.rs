//! Spares a variable or a literal its own call of the tape, which costs more than the rest of its step.
//!
//! In `total = price(item); pay(total, 1)`, nothing can run between the end of `price` and the start of
//! `pay`. So the call that logs the result of `price` carries the steps of `total` and `1` as well. The log
//! is the same either way.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::orders::Order;
use super::{Rewriter, Syntax};
use crate::program::site::{Home, Kind, Site, SiteId};

/// Each takes room on the program's stack.
const CARRIED: usize = 8;

/// A call of the tape in the rewritten code.
pub(super) struct Logging {
    /// The insertion at the end of its arguments.
    room: usize,
    /// The local variable that is then set to its value, with no step of its own.
    assigned: Option<SiteId>,
    passenger: Option<Passenger>,
}

/// A step that an earlier call could log.
pub(super) struct Passenger {
    /// The logging that comes right before it.
    pub follows: usize,
    pub site: SiteId,
    pub order: Order,
    /// The insertions that make its own call.
    pub own: Vec<usize>,
}

/// What the source shows of a local variable.
struct Local {
    /// Of the parameter or the assignment that declares it.
    first: Range<u32>,
    is_set_again: bool,
    is_set_by_block: bool,
}

type Locals<'s> = FxHashMap<(SiteId, &'s str), Local>;

impl Rewriter<'_> {
    /// Leaves room in a call of the tape, whose closing parenthesis is to be inserted next.
    pub(super) fn leave_room(&mut self, offset: u32, passenger: Option<Passenger>) {
        self.carrier = Some(self.loggings.len());
        self.loggings.push(Logging { room: self.insertions.len(), assigned: None, passenger });
        self.insert(offset, "");
    }

    /// The start of a call, which nothing follows but that call.
    pub(super) fn offer(&mut self, passenger: Passenger) {
        let room = passenger.own[0];
        self.loggings.push(Logging { room, assigned: None, passenger: Some(passenger) });
    }

    /// The value that was just logged is about to be assigned by the site `write`.
    pub(super) fn note_assignment(&mut self, write: SiteId) {
        if let Some(carrier) = self.carrier {
            self.loggings[carrier].assigned = Some(write);
        }
    }

    /// Code that gives the value of an expression again, with no effect. An instance variable has none,
    /// as another thread may set it while the tape's call returns.
    pub(super) fn respelled(&self, syntax: &Syntax) -> Option<String> {
        let text = str::from_utf8(syntax.location().as_slice()).ok()?;
        let is_word = |it: &str| it.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        let is_plain = match syntax {
            Syntax::LocalVariableReadNode { .. } => self.can_spell(text),
            Syntax::SymbolNode { .. } => text.strip_prefix(':').is_some_and(is_word),
            Syntax::NilNode { .. }
            | Syntax::TrueNode { .. }
            | Syntax::FalseNode { .. }
            | Syntax::SelfNode { .. }
            | Syntax::IntegerNode { .. }
            | Syntax::FloatNode { .. } => true,
            _ => false,
        };
        is_plain.then(|| text.to_owned())
    }

    /// Moves each step that can be moved. `first` is the file's first site.
    pub(super) fn carry(&mut self, first: SiteId) {
        let (sites, insertions) = (&self.sites, &mut self.insertions);
        let locals = locals(sites, first);
        // By logging: the one that logs it, and how many that one carried before.
        let mut carriers: Vec<(usize, usize)> = Vec::with_capacity(self.loggings.len());
        for (index, logging) in self.loggings.iter().enumerate() {
            let carried = logging.passenger.as_ref().and_then(|passenger| {
                let (carrier, count) = carriers[passenger.follows];
                let Logging { room, assigned, .. } = self.loggings[carrier];
                let (offset, mut order) = (insertions[room].0, passenger.order.clone());
                if let Kind::Read(_) | Kind::ImplicitParameter(_) =
                    sites[passenger.site as usize].kind
                {
                    let variable = variable_of(sites, passenger.site)?;
                    locals
                        .get(&variable)
                        .filter(|it| it.is_steady(sites, passenger.site, offset))?;
                    let is_assigned =
                        assigned.and_then(|it| variable_of(sites, it)) == Some(variable);
                    order.value.take_if(|_| is_assigned);
                }
                (count < CARRIED).then_some(())?;
                insertions[room].1 += &order.to_string();
                passenger.own.iter().for_each(|&own| insertions[own].1.clear());
                Some((carrier, count + 1))
            });
            carriers.push(carried.unwrap_or((index, 0)));
        }
    }
}

impl Local {
    /// Whether it can be read at `offset`, and no other thread can set it between there and the site `read`.
    fn is_steady(&self, sites: &[Site], read: SiteId, offset: u32) -> bool {
        let site = &sites[read as usize];
        let is_own = matches!(&site.kind, Kind::Read(it) if it.home == Home::Local(0));
        self.first.start < offset
            && !self.is_set_by_block
            && (is_own || (!self.is_set_again && self.first.end <= site.span.start))
    }
}

/// The scope and the name of the local variable that a site reads or sets.
fn variable_of(sites: &[Site], id: SiteId) -> Option<(SiteId, &str)> {
    let site = &sites[id as usize];
    let (name, home) = match &site.kind {
        Kind::Read(variable) => (&*variable.name, variable.home),
        _ => site.written()?,
    };
    let Home::Local(depth) = home else { return None };
    let outer = |scope: SiteId, _| sites[sites[scope as usize].parent as usize].scope;
    Some(((0..depth).fold(site.scope, outer), name))
}

fn locals(sites: &[Site], first: SiteId) -> Locals<'_> {
    let mut locals = Locals::default();
    for (site, id) in sites[first as usize..].iter().zip(first..) {
        let Some(variable) = site.written().and_then(|_| variable_of(sites, id)) else { continue };
        let around = std::iter::successors(Some(site), |it| Some(&sites[it.parent as usize]));
        let mut around = around.take_while(|it| !matches!(it.kind, Kind::Scope(_)));
        let is_set_again =
            locals.contains_key(&variable) || around.any(|it| matches!(it.kind, Kind::Loop));
        let blank = Local { first: site.span.clone(), is_set_again, is_set_by_block: false };
        let local = locals.entry(variable).or_insert(blank);
        local.is_set_again = is_set_again;
        local.is_set_by_block |= variable.0 != site.scope;
        if site.span.start < local.first.start {
            local.first = site.span.clone();
        }
    }
    locals
}

#[cfg(test)]
mod tests {
    use crate::program::{Program, Source};

    /// The variables and literals that have a call of their own.
    fn uncarried(code: &str) -> String {
        let source = Source { code: code.into(), ..Source::default() };
        let code = Program::default().add(source).expect("it parses").code.clone();
        let code = String::from_utf8(code).unwrap();
        let logged = code.split(".step((").filter_map(|it| Some(it.split_once("),__girbf")?.0));
        let is_word = |it: &&str| it.chars().all(|it| it.is_alphanumeric() || "@:".contains(it));
        logged.filter(is_word).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn steps_ride_with_the_one_before_until_other_code_may_run() {
        assert_eq!(uncarried("def a(b, c) = (d = b.e(c, nil, :f); d.g(self) if c)"), "");
        assert_eq!(uncarried("def a(b, c) = @d.e(b, *c, b)"), "@d c b");
        assert_eq!(uncarried("def a(b, c) = b&.d(c)"), "c");
        assert_eq!(uncarried("def a(b, c) = b[c] += c.d"), "c");
        assert_eq!(uncarried("def a(b) = begin b.c; rescue; retry; end"), "b");
    }

    #[test]
    fn a_variable_is_not_read_before_it_is_declared_or_while_a_thread_may_set_it() {
        assert_eq!(uncarried("def a(b) = (b.c; d = b unless d)"), "d");
        assert_eq!(uncarried("def a(b) = (c { b = 1 }; b.d)"), "b");
        assert_eq!(uncarried("def a(b) = (c { b.d }; b = 1)"), "b");
        assert_eq!(uncarried("def a = while (b = 1) do c { b.d } end"), "b");
        assert_eq!(uncarried("def a = (b = 1; c { b.d })"), "");
    }
}
