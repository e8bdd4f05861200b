//! Values as answers show them. An object with no picture is shown by what its own code assigned to it.

use girb_trace::{Home, Shape, StepId, Value, shortened};

use super::Timeline;
use crate::edges::containers::last_store;
use crate::edges::past::earlier;

const FIELDS: usize = 4;
const OBJECTS_IN_A_LIST: usize = 4;
/// How many of an object's first changes are searched for the names of its fields.
const FIRST_CHANGES: usize = 32;
const MESSAGE_LENGTH: usize = 160;

impl<'a> Timeline<'a> {
    pub fn show(&self, step: StepId) -> String {
        let value = self.trace.value(step);
        let members = value.members().map(|(_, member)| member);
        let is_list_of_objects = value.class() == "Array"
            && value.has_all_members()
            && members.len() <= OBJECTS_IN_A_LIST
            && members.clone().any(|member| member.shape() == Shape::Object);
        match is_list_of_objects {
            true => {
                format!("[{}]", Vec::from_iter(members.map(|it| self.show_at(it, step))).join(", "))
            }
            false => self.show_at(value, step),
        }
    }

    /// Such as `#<KeyError: key not found: :a>`.
    pub fn raised(&self, index: usize) -> String {
        let raise = &self.trace.raises()[index];
        // Only an exception that became a failure was asked for its message.
        let own = self
            .run
            .failures()
            .iter()
            .filter(|it| std::ptr::eq(&self.run.processes()[it.process], self.process));
        let mut errors = own.flat_map(|it| it.cause.errors());
        let told = errors.find(|it| it.identity == raise.error);
        match (self.trace.find(raise.error, raise.at), told) {
            (Some(error), Some(told)) => {
                format!("#<{}: {}>", error.class(), shortened(told.message.trim(), MESSAGE_LENGTH))
            }
            (Some(error), None) => error.show_at_length(),
            (None, _) => "an exception".to_owned(),
        }
    }

    fn show_at(&self, value: Value<'a>, step: StepId) -> String {
        let has_picture = value.shape() != Shape::Object || value.size().is_some();
        let fields = if has_picture { Vec::new() } else { self.assigned_fields(value, step) };
        match fields.is_empty() {
            true => value.show_at_length(),
            false => format!("#<{} {}, …>", value.class(), fields.join(", ")),
        }
    }

    /// Those that nothing unseen can have set since: no dropped step, and no library that was given the object.
    fn assigned_fields(&self, object: Value<'a>, step: StepId) -> Vec<String> {
        let mut names = Vec::new();
        for &change in earlier(object.changes(), step + 1).iter().take(FIRST_CHANGES) {
            if let Some((name, Home::Instance)) = self.program[self.site(change)].written()
                && !names.contains(&name)
            {
                names.push(name);
            }
        }
        let (past, touched) = (self.past_at(step), earlier(object.touches(), step + 1).last());
        let fields = names.into_iter().filter_map(|name| {
            let write = last_store(&past, object, name, step + 1);
            let write = write.filter(|it| it.value.shape() != Shape::Object)?;
            let is_sure = touched.is_none_or(|&it| it < write.moment.at)
                && self.trace.gaps_between(Some(write.moment.at), step).is_empty();
            is_sure.then(|| format!("{name}={}", write.value.at(step).show()))
        });
        fields.take(FIELDS).collect()
    }
}
