//! Why a collection lacked what was asked of it: where that was taken out, or never put in.

use super::containers::Place;
use super::flow::Chain;
use super::invocation::Invocation;
use super::{Aspect, Run, Sighting};
use crate::program::{Home, Kind};
use crate::trace::{EventId, Shape, Value};

/// These take out many elements at once. Taking them one at a time is how a queue is meant to end.
const SWEEPS: &[&str] =
    &["clear", "compact!", "delete_if", "filter!", "keep_if", "reject!", "select!", "slice!"];
/// These give a hash with no key that their receiver lacks.
const ADDS_NO_KEY: &[&str] =
    &["clone", "compact", "dup", "except", "filter", "reject", "select", "transform_values"];
/// How many copies of a hash are looked through.
const COPIES: usize = 8;

impl<'a> Run<'a> {
    /// Goes on from a lookup that gave nil to the change that left it nothing to find.
    pub(super) fn taken_out(&self, chain: &mut Chain<'a>, call: &Invocation<'a>) -> Option<String> {
        let lookup = self.lookup(call).filter(|_| chain.end().aspect != Aspect::Element)?;
        let (container, at) = (lookup.container, call.moment.at);
        let (change, loss) = match (&lookup.place, lookup.key) {
            (Place::Key(name), Some(key)) => {
                (self.removal(container, name, at)?, format!("removed the key {}", key.show()))
            }
            _ => (self.emptying(container, at)?, format!("emptied the {}", container.class())),
        };
        chain.steps.push(change);
        let [change, read] =
            [change.moment, call.moment].map(|it| self.program.expression(it.node));
        Some(format!("`{change}` {loss}, so `{read}` gives nil"))
    }

    /// The sweep that left a collection as empty as it was at `before`.
    fn emptying(&self, collection: Value<'a>, before: EventId) -> Option<Sighting<'a>> {
        let (&last, earlier) = self.trace.changes(collection, before).split_last()?;
        let sweep = self.invocation(self.sighting(last).moment).filter(|call| call.is(SWEEPS))?;
        // The size is known only at the failure. The lookup itself may be a change, such as `pop`.
        let is_unchanged =
            self.trace.changes(collection, self.trace.end()).last().is_some_and(|&id| id <= before);
        let is_empty = sweep.is(&["clear"])
            || (is_unchanged
                && collection.size() == Some(0)
                && !self.sighting(last).value.is_nil());
        let had_elements = match earlier.last() {
            Some(&id) => {
                let effect = self.change(id);
                !(effect.stored.is_empty() && effect.copied.is_empty())
            }
            None => {
                let birth = self.trace.event(self.trace.first_seen(collection)?).node;
                !matches!(&*self.program.expression(birth), "[]" | "{}")
            }
        };
        (collection.is_collection() && is_empty && had_elements)
            .then(|| sweep.moment.seeing(collection, Aspect::Changed))
    }

    /// Ends the chain at the lookup, when its value is only the default that `Hash.new` was given.
    pub(super) fn defaulted(&self, chain: &mut Chain<'a>) -> Option<String> {
        let (index, hash, key) = chain.steps.windows(2).enumerate().find_map(|(index, pair)| {
            let read = self.invocation(pair[0].moment).filter(|call| call.is(&["[]"]))?;
            let lookup = self.lookup(&read).filter(|it| it.container.shape() == Shape::Hash)?;
            let birth = self.sighting(self.trace.first_seen(lookup.container)?);
            let maker = self.invocation(birth.moment).filter(|call| call.is(&["new"]))?;
            let is_default = maker.positional().first()?.moment.at == pair[1].moment.at;
            is_default.then_some((index, lookup.container, lookup.key?))
        })?;
        chain.steps.truncate(index + 1);
        let read = chain.end();
        let fact = self
            .near_key(hash, key)
            .unwrap_or_else(|| format!("the hash had no key {}", key.show()));
        let expression = self.program.expression(read.moment.node);
        Some(format!("`{expression}` gave the default, {}; {fact}", read.value.show()))
    }

    pub(super) fn without_key(
        &self,
        chain: &mut Chain<'a>,
        key: Value<'a>,
        mut before: EventId,
    ) -> Option<String> {
        for _ in 0..COPIES {
            let copy = chain.end();
            if let Some(removal) = self.removal(copy.value, &key.key(), before) {
                self.end_at_change(chain, removal);
                let expression = self.program.expression(removal.moment.node);
                return Some(format!("`{expression}` removed the key {}", key.show()));
            }
            if !self.original(copy, key).is_some_and(|it| self.continue_with(chain, it)) {
                break;
            }
            before = copy.moment.at;
        }
        let birth = chain.end();
        // Such as ENV, which no recorded code makes.
        let is_given = matches!(&self.node(birth).kind, Kind::Read(it) if it.home == Home::Constant)
            && self.trace.dropped == 0;
        let hint = self.near_key(birth.value, key).map(|it| format!("; {it}")).unwrap_or_default();
        let subject = match self.node(birth).kind {
            Kind::Hash => "this hash".to_owned(),
            Kind::Read(_) => format!("`{}`", self.program.expression(birth.moment.node)),
            _ => format!("the hash from `{}`", self.program.expression(birth.moment.node)),
        };
        (chain.is_proven() || is_given)
            .then(|| format!("{subject} has no key {}{hint}", key.show()))
    }

    /// The hash that another was copied from, if the key was already missing there.
    fn original(&self, copy: Sighting<'a>, key: Value<'a>) -> Option<Sighting<'a>> {
        let call = self.invocation(copy.moment).filter(|_| copy.aspect == Aspect::Result)?;
        let name = key.key();
        let lacks_key = |hash: &Sighting<'a>| {
            hash.value.shape() == Shape::Hash
                && hash.value.has_all_members()
                && hash.value.member(&name).is_none()
                && self
                    .removal(hash.value, &name, self.trace.end())
                    .is_none_or(|it| it.moment.at < copy.moment.at)
        };
        if call.is(&["merge"]) {
            // Either side could have brought the key, so only one that lost it is to blame.
            let mut sides = call.receiver_and_arguments().filter(lacks_key);
            return sides.find(|side| self.has_lost(*side, &name));
        }
        let asks_for_key = call.is(&["slice"]) && call.arguments().any(|it| it.value.key() == name);
        call.receiver.filter(|it| (call.is(ADDS_NO_KEY) || asks_for_key) && lacks_key(it))
    }

    /// Whether a key was removed from a hash, or left out when the hash was made from another.
    fn has_lost(&self, hash: Sighting<'a>, key: &str) -> bool {
        let maker = self.invocation(self.follow(hash).end().moment);
        let original = maker.filter(|call| call.is(ADDS_NO_KEY) || call.is(&["slice"]));
        self.removal(hash.value, key, hash.moment.at).is_some()
            || original.and_then(|call| call.object?.member(key)).is_some()
    }
}
