//! Calls that fill each position of their result from a known place, and with nil if that is missing.

use super::containers::Place;
use super::flow::Source;
use super::invocation::Invocation;
use super::lookups::Lookup;
use super::{Aspect, Run, Sighting};
use crate::program::Role;
use crate::trace::{Shape, Value};

/// These run their block once for each element, from the first.
const GOES_IN_ORDER: &[&str] = &["collect", "each", "filter_map", "flat_map", "map", "sum", "to_h"];

fn has_splat(call: &Invocation) -> bool {
    call.with_role(&Role::Splat).next().is_some()
}

impl<'a> Run<'a> {
    /// The elements that `values_at` took, under their indexes in `list`.
    pub(super) fn picked(
        &self,
        list: Value<'a>,
        call: &Invocation<'a>,
    ) -> Option<Vec<(Option<String>, Sighting<'a>)>> {
        let holder = call.object.filter(|it| it.is_collection() && call.is(&["values_at"]))?;
        let keys = call.positional();
        let is_unchanged = self.trace.changes(list, self.trace.end()).is_empty();
        if has_splat(call) || list.size() != Some(keys.len()) || !is_unchanged {
            return None;
        }
        let picks = list.members().zip(keys).map(|((index, element), key)| {
            let lookup = Lookup::by_key(holder, key.value);
            let is_missed =
                element.is_nil() && holder.has_all_members() && lookup.member().is_none();
            let source = self.inside(holder, &lookup.place, element, call.moment.at);
            let source = source.filter(|_| !is_missed).and_then(Source::sighting);
            (Some(index.key()), source.unwrap_or(call.moment.seeing(element, Aspect::Element)))
        });
        Some(picks.collect())
    }

    /// A cell of the rows that `zip` made, when a call goes through them in order.
    pub(super) fn zipped(
        &self,
        call: &Invocation<'a>,
        row: usize,
        column: i64,
        value: Value<'a>,
    ) -> Option<Source<'a>> {
        let rows = call.object?;
        let maker = if call.is(&["zip"]) {
            call.moment
        } else {
            let is_in_order =
                call.is(GOES_IN_ORDER) && self.trace.changes(rows, call.moment.at).is_empty();
            self.sighting(self.trace.first_seen(rows).filter(|_| is_in_order)?).moment
        };
        let zip = self.invocation(maker).filter(|it| it.is(&["zip"]) && !has_splat(it))?;
        let list = zip.receiver_and_arguments().nth(usize::try_from(column).ok()?)?.value;
        let is_as_described = self.trace.changes(list, self.trace.end()).last() < Some(&maker.at);
        let size = list.size().filter(|_| is_as_described && list.shape() == Shape::Array)?;
        if value.is_nil() && row >= size {
            return Some(Source::Earlier(maker.seeing(value, Aspect::Element)));
        }
        list.members().nth(row).filter(|(_, cell)| *cell == value)?;
        self.element(list, &Place::Index(row as i64), value, maker.at)
    }
}
