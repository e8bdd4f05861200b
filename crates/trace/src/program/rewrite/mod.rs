//! Rewrites Ruby so that its expressions log their values, and builds the sites that explain the log.
//!
//! Text is only ever inserted, and never a line break, so line numbers stay. All of it runs inline,
//! so `$~`, `binding`, `super`, refinements and backtraces are those of the original.

mod calls;
mod carrying;
mod control;
mod counting;
mod expressions;
mod orders;
mod pictures;
mod scopes;
mod sharing;
mod updates;
mod variables;

use std::ops::Range;

use ruby_prism::{ConstantId, Location, Options};
use rustc_hash::FxHashSet;

use self::carrying::{Logging, Passenger};
use self::orders::Order;
use self::pictures::Look;
use super::site::{ArmId, Implication, Implied, Kind, Name, Role, Site, SiteId};
use super::source::{File, Source};
use crate::batch::{SITE_BITS, mark};
use crate::summaries::{Does, Summary};

type Syntax<'pr> = ruby_prism::Node<'pr>;

const LOG: &str = "::Girb::Recorder::Log";
/// Deeper code is left as it is, so that no input can overflow the stack.
const MAX_DEPTH: usize = 200;
/// How many insertions go before a recorded expression.
const OPENINGS: usize = 3;
/// The keys of the first ids mean other things in the log.
pub const RESERVED_SITES: SiteId = mark::COUNT as SiteId / 2;

#[derive(Debug)]
pub struct Rewritten {
    pub code: Vec<u8>,
    /// The offset in `code` and the length of each insertion.
    pub insertions: Vec<(u32, u32)>,
    pub arms: Range<ArmId>,
    /// For a source that is measured: the number of its first counter, then for each its kind, and the
    /// line and column of its start and of its end.
    pub counters: Vec<u32>,
}

/// What all the sources of a run have in common.
pub struct Catalogue {
    pub sites: Vec<Site>,
    /// The names given to `attr_reader` and the like.
    pub readers: FxHashSet<Name>,
    pub writers: FxHashSet<Name>,
    /// Some refinement replaces an operator that rewritten code uses.
    has_refined_operators: bool,
    arms: ArmId,
    /// How many places take pictures, or hold on to shared state.
    slots: u32,
    counters: u32,
}

impl Default for Catalogue {
    fn default() -> Catalogue {
        let sites = (0..RESERVED_SITES)
            .map(|id| Site::alone(id, Kind::Nothing, Role::Part, 0..0))
            .collect();
        let (readers, writers) = Default::default();
        Catalogue {
            sites,
            readers,
            writers,
            has_refined_operators: false,
            arms: 1,
            slots: sharing::FIRST_SLOT,
            counters: 0,
        }
    }
}

pub fn rewrite(source: Source, index: u32, catalogue: &mut Catalogue) -> (File, Option<Rewritten>) {
    let (code, options) = (source.code.clone(), Options::default().partial_script(true).build());
    let parsed = ruby_prism::parse_with_options(&code, &options);
    let file = File::parsed(source, &parsed);
    let Some(program) = parsed.node().as_program_node().filter(|_| parsed.is_success()) else {
        return (file, None);
    };
    let (first, first_arm) = (catalogue.sites.len(), catalogue.arms);
    let mut rewriter = Rewriter {
        file: &file,
        index,
        sites: std::mem::take(&mut catalogue.sites),
        counters: vec![catalogue.counters],
        catalogue,
        // A template shares the variables of the binding that it runs in.
        tag: if file.source.template.is_some() { format!("{first}_") } else { String::new() },
        shares_constants: parsed.magic_comments().any(|it| it.key() == b"shareable_constant_value"),
        insertions: Vec::new(),
        open: Vec::new(),
        scopes: Vec::new(),
        namespace: Vec::new(),
        context: Context { is_test: file.source.is_test, ..Context::default() },
        latest: None,
        loggings: Vec::new(),
        carrier: None,
    };
    rewriter.top_level(&program);
    rewriter.carry(first as SiteId);
    let Rewriter { sites, insertions, counters, .. } = rewriter;
    catalogue.sites = sites;
    let (code, insertions) = apply(&code, insertions);
    let fits = catalogue.sites.len() < 1 << (SITE_BITS - 1);
    let uses_refinements = |site: &Site| {
        site.message().is_some_and(|it| Summary::by_name(&it.name).has(Does::UsesRefinements))
    };
    let is_refined =
        catalogue.has_refined_operators && catalogue.sites[first..].iter().any(uses_refinements);
    if fits && !is_refined && ruby_prism::parse_with_options(&code, &options).is_success() {
        return (
            file,
            Some(Rewritten { code, insertions, arms: first_arm..catalogue.arms, counters }),
        );
    }
    catalogue.sites.truncate(first);
    (file, None)
}

/// Returns the code, and the offset and length of each insertion in it.
fn apply(original: &[u8], mut insertions: Vec<(u32, String)>) -> (Vec<u8>, Vec<(u32, u32)>) {
    // The sort is stable, and insertions at one offset were made in the order that nests them.
    insertions.retain(|(_, text)| !text.is_empty());
    insertions.sort_by_key(|(offset, _)| *offset);
    let (mut code, mut spans, mut copied) = (Vec::new(), Vec::new(), 0);
    for (offset, text) in insertions {
        code.extend(&original[copied..offset as usize]);
        copied = offset as usize;
        let start = code.len();
        // In `puts"a" + b`, a parenthesis right after the name would end the arguments early.
        let ends_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_?!".contains(byte);
        let after_name = code.last().is_some_and(|byte| ends_name(byte) || !byte.is_ascii());
        if after_name && !text.starts_with([')', ']']) {
            code.push(b' ');
        }
        code.extend(text.as_bytes());
        spans.push((start as u32, (code.len() - start) as u32));
    }
    code.extend(&original[copied..]);
    (code, spans)
}

struct Rewriter<'a> {
    file: &'a File,
    index: u32,
    sites: Vec<Site>,
    catalogue: &'a mut Catalogue,
    counters: Vec<u32>,
    tag: String,
    /// Ruby then treats a constant's value by how it is written.
    shares_constants: bool,
    insertions: Vec<(u32, String)>,
    /// The sites whose children are being visited.
    open: Vec<SiteId>,
    scopes: Vec<SiteId>,
    namespace: Vec<String>,
    context: Context,
    /// The expression whose step was arranged last.
    latest: Option<SiteId>,
    loggings: Vec<Logging>,
    /// The logging after which nothing can have run yet.
    carrier: Option<usize>,
}

/// What holds for the code that is being visited, and is put back when its scope ends.
#[derive(Clone, Copy, Default)]
struct Context {
    arm: ArmId,
    /// How many logging statements the scope has so far.
    steps: usize,
    /// The scope has had a block, which another thread may run.
    has_blocks: bool,
    /// No thread can come in here, so nothing may be called.
    is_atomic: bool,
    /// The last line on which a statement of the scope was counted for Coverage.
    counted_line: u32,
    is_test: bool,
    in_singleton_class: bool,
    /// `self` is a class or a module, as far as the source shows.
    self_is_shared: bool,
}

/// Code around a recorded expression.
#[derive(Default)]
struct Extras {
    /// Statements to run before it.
    before: String,
    /// Encloses the expression itself.
    around: (&'static str, &'static str),
    /// Statements to run between it and its step.
    after: String,
    /// What to picture as its step is logged.
    look: Look,
    /// Statements to run after that.
    last: String,
}

fn span_of(location: &Location) -> Range<u32> {
    location.start()..location.end()
}

impl Rewriter<'_> {
    fn name(&self, id: &ConstantId) -> Name {
        self.file.decode(id.as_slice()).into()
    }

    fn insert(&mut self, offset: u32, text: impl Into<String>) {
        self.insertions.push((offset, text.into()));
    }

    /// One of the current scope's own variables: `g` the log, `f` the frame, `v` the last value.
    fn own(&self, letter: char) -> String {
        format!("__girb{}{letter}{}", self.tag, self.scopes.len())
    }

    fn site<T>(
        &mut self,
        kind: Kind,
        role: Role,
        span: Range<u32>,
        children: impl FnOnce(&mut Self, SiteId) -> T,
    ) -> T {
        let id = self.sites.len() as SiteId;
        let parent = self.open.last().copied().unwrap_or(id);
        let scope = match kind {
            Kind::Scope(_) => id,
            _ => self.scopes.last().copied().unwrap_or(id),
        };
        let Context { arm, is_test, .. } = self.context;
        let alone = Site::alone(id, kind, role, span);
        self.sites.push(Site { file: self.index, parent, scope, arm, is_test, ..alone });
        self.open.push(id);
        let result = children(self, id);
        self.open.pop();
        self.carrier = None;
        self.sites[id as usize].end = self.sites.len() as SiteId;
        result
    }

    /// The statement that logs a run of orders.
    fn log(&self, run: &str) -> String {
        if run.is_empty() {
            return String::new();
        }
        format!("{}.step(nil,{}{run});", self.own('g'), self.own('f'))
    }

    /// A site that is no expression in the source. Returns the order that logs `value` for it.
    fn leaf_order(&mut self, kind: Kind, role: Role, span: Range<u32>, value: &str) -> String {
        self.context.steps += 1;
        self.site(kind, role, span, |_, id| Order::step(id * 2, value).to_string())
    }

    /// The same, as a statement.
    fn leaf(&mut self, kind: Kind, role: Role, span: Range<u32>, value: &str) -> String {
        let order = self.leaf_order(kind, role, span, value);
        self.log(&order)
    }

    fn recorded(&mut self, kind: Kind, role: Role, syntax: &Syntax, parts: impl FnOnce(&mut Self)) {
        self.recorded_with(kind, role, syntax, |this| {
            parts(this);
            Extras { look: this.look_at_value(), ..Extras::default() }
        });
    }

    fn recorded_with(
        &mut self,
        kind: Kind,
        role: Role,
        syntax: &Syntax,
        parts: impl FnOnce(&mut Self) -> Extras,
    ) {
        let span = span_of(&syntax.location());
        let (is_call, follows) = (matches!(kind, Kind::Call(_)), self.carrier);
        self.carrier = self.site(kind, role, span.clone(), |this, id| {
            let (opening, steps) = (this.insertions.len(), this.context.steps);
            (0..OPENINGS).for_each(|_| this.insert(span.start, ""));
            let Extras { before, around: (left, right), after, look, last } = parts(this);
            let follows = follows.filter(|_| !this.context.is_atomic);
            // An operand's step shows which call is under way. A call without one needs its own.
            if is_call && this.context.steps == steps {
                let (order, own) = (Order::step(id * 2 + 1, "nil"), vec![opening + 1]);
                this.insertions[opening + 1].1 = this.log(&order.to_string());
                if let Some(follows) = follows {
                    this.offer(Passenger { follows, site: id, order, own });
                }
            }
            (this.context.steps, this.latest) = (this.context.steps + 1, Some(id));
            let [log, frame, value] = ['g', 'f', 'v'].map(|letter| this.own(letter));
            let is_bare = after.is_empty() && last.is_empty() && !this.context.is_atomic;
            let opener = if is_bare { format!("{log}.step(") } else { format!("{value}=") };
            // Before Ruby 3.3, `puts (a; b)` needs the second pair of parentheses.
            this.insertions[opening].1 = format!("(({before}");
            this.insertions[opening + 2].1 = format!("{opener}({left}");
            if this.context.is_atomic {
                let entry = format!("{LOG}::EVENTS << {frame} + {} << {value}", id * 2);
                this.insert(span.end, format!("{right});{entry};{value}))"));
                return None;
            }
            let (order, further) = this.looking(id * 2, look);
            let call = if is_bare { String::new() } else { format!(";{after}{log}.step({value}") };
            let closing = this.insertions.len();
            this.insert(span.end, format!("{right}){call},{frame}{order}{further}"));
            let passenger = follows.zip(this.respelled(syntax)).map(|(follows, code)| Passenger {
                follows,
                site: id,
                order: Order { value: Some(code), ..order },
                own: vec![opening, opening + 2, closing, closing + 2],
            });
            this.leave_room(span.end, passenger);
            this.insert(
                span.end,
                if is_bare { ")))".to_owned() } else { format!(");{last}{value}))") },
            );
            this.carrier.filter(|_| last.is_empty())
        });
    }

    /// The child of the open site that was visited last, if it always ends with a step of its own.
    fn previous_operand(&self) -> Option<SiteId> {
        let latest = self.latest?;
        let node = &self.sites[latest as usize];
        (Some(&node.parent) == self.open.last() && node.end as usize == self.sites.len())
            .then_some(latest)
    }

    fn imply(&mut self, after: SiteId, site: SiteId, value: Implication) {
        self.sites[after as usize].implies = Some(Box::new(Implied { site, value }));
        self.latest = Some(site);
    }

    /// The site whose children are being visited.
    fn current(&mut self) -> &mut Site {
        let id = *self.open.last().expect("a site is open");
        &mut self.sites[id as usize]
    }

    /// Whether nothing uses the value of a site that would be added with this role.
    fn is_discarded(&self, role: &Role) -> bool {
        let around = self.open.iter().rev().map(|&id| &self.sites[id as usize]);
        let mut role = role;
        for parent in around {
            let passes_on = matches!(
                parent.kind,
                Kind::Group | Kind::Branch | Kind::PatternBranch | Kind::Logic | Kind::Rescue
            );
            if *role != Role::Value || !passes_on {
                break;
            }
            role = &parent.role;
        }
        matches!(role, Role::Discarded | Role::Ensure)
    }
}
