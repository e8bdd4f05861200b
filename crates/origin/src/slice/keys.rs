//! Where the keys of a hash came from.

use super::containers::Place;
use super::flow::Source;
use super::{Run, Sighting};
use crate::program::{Kind, Role};
use crate::trace::{EventId, Value};

impl<'a> Run<'a> {
    /// What recorded code gave to a hash as keys, oldest first.
    pub(super) fn keys_given(&self, hash: Value<'a>, before: EventId) -> Vec<Sighting<'a>> {
        let birth = self.trace.first_seen(hash).map(|id| self.sighting(id));
        let mut keys = birth.map(|birth| self.keys_at_birth(birth)).unwrap_or_default();
        for &id in self.trace.changes(hash, before).iter().take_while(|_| self.spend(4)) {
            let Some(call) = self.invocation(self.sighting(id).moment) else { continue };
            if call.is(&["clear", "replace"]) {
                keys.clear();
            } else if call.is(&["[]", "[]=", "store"]) {
                keys.extend(call.positional().first());
            }
        }
        keys
    }

    /// A hash keeps the first of several equal keys.
    pub(super) fn as_key(
        &self,
        hash: Value<'a>,
        key: Value<'a>,
        before: EventId,
    ) -> Option<Source<'a>> {
        let mut keys = self.keys_given(hash, before).into_iter();
        keys.find(|it| it.value == key).filter(|_| self.trace.dropped == 0).map(Source::Earlier)
    }

    fn keys_at_birth(&self, birth: Sighting<'a>) -> Vec<Sighting<'a>> {
        if matches!(self.node(birth).kind, Kind::Hash) {
            let operands = self.operands(birth.moment).into_iter();
            return operands.filter(|(role, _)| **role == Role::Key).map(|(_, it)| it).collect();
        }
        let key_of = |pair: Sighting<'a>| {
            let (_, key) = pair.value.members().next()?;
            self.inside(pair.value, &Place::Index(0), key, birth.moment.at)?.sighting()
        };
        match self.invocation(birth.moment) {
            Some(call) if call.is(&["group_by", "index_by", "transform_keys"]) => {
                self.mapped(&call)
            }
            Some(call) if call.is(&["to_h"]) => {
                self.block_results(&call).into_iter().filter_map(key_of).collect()
            }
            _ => Vec::new(),
        }
    }
}
