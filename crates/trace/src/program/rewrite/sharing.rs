//! Where the rewritten code holds on to writes of state that outlives a test.
//! `ruby/lib/girb/recorder/shared_state.rb` is the other end.

use super::{Rewriter, Syntax};
use crate::program::site::{Home, Kind, Message};
use crate::summaries::{Does, Summary, Use};

/// A place that writes under a key has so many slots.
const KEYS: u32 = 16;
/// Those before it hold on to SQL statements.
pub(super) const FIRST_SLOT: u32 = 128;

/// A place that writes shared state, or may.
pub(super) struct Sharing {
    /// What leads to the changed object, if only the run can show whether that is shared.
    root: Option<String>,
    /// The variable that its key comes from.
    key: Option<String>,
    /// Its value may be the changed object.
    gives_object: bool,
}

impl Rewriter<'_> {
    /// The statement that keeps this part of the log when its test is dropped.
    pub(super) fn share(&mut self, Sharing { root, key, gives_object }: &Sharing) -> String {
        let [log, frame, value] = ['g', 'f', 'v'].map(|letter| self.own(letter));
        let slot = self.catalogue.slots;
        self.catalogue.slots += if key.is_some() { KEYS } else { 1 };
        let key = key.as_deref().unwrap_or("nil");
        let Some(root) = root else {
            return format!("{log}.share({slot},{frame},self,{value},{key});");
        };
        let result = if *gives_object { &value } else { "nil" };
        format!(
            "{log}.resting?({slot})||{log}.alter?({slot},{root},{result})&&{log}.share({slot},{frame},self,{value},{key});"
        )
    }

    pub(super) fn sharing_of_variable(&self, home: Home) -> Option<Sharing> {
        let scope = self.scopes.last().map(|&id| &self.sites[id as usize].kind);
        let root = match home {
            Home::Local(_) => return None,
            Home::Instance if !self.context.self_is_shared => {
                let is_new = matches!(scope, Some(Kind::Scope(it)) if it.is_initializer());
                Some((!is_new && !self.context.is_test).then(|| "self".to_owned())?)
            }
            _ => None,
        };
        Some(Sharing { root, key: None, gives_object: false })
    }

    pub(super) fn sharing_of_message(
        &self,
        message: &Message,
        receiver: Option<&Syntax>,
        first_argument: Option<Syntax>,
    ) -> Option<Sharing> {
        let summary = Summary::by_name(&message.name);
        let written = receiver.map(|it| self.file.decode(it.location().as_slice()));
        let constant = written.as_deref().map_or("", |it| it.trim_start_matches("::"));
        let is_outward = Use::of(constant, &message.name).is_some_and(Use::changes_surroundings);
        let defines = self.context.is_test
            && receiver.is_some()
            && summary.has_any(&[Does::Defines, Does::Sends]);
        if !(is_outward || defines || summary.has(Does::Changes) || message.operator.is_some()) {
            return None;
        }
        let is_shared =
            is_outward || receiver.map_or(self.context.self_is_shared, |it| self.is_shared(it));
        let has_key = is_outward || summary.has_any(&[Does::SetsByKey, Does::ByKey]);
        let root = || receiver.and_then(|it| self.root(it)).unwrap_or("self".to_owned());
        Some(Sharing {
            root: (!is_shared).then(root),
            key: first_argument.filter(|_| has_key).and_then(|it| self.root(&it)),
            gives_object: !message.assigns && message.operator.is_none(),
        })
    }

    /// The variable that a chain of messages starts from.
    fn root(&self, syntax: &Syntax) -> Option<String> {
        let mut start = syntax.as_call_node().map(|call| call.receiver());
        while let Some(call) = start.as_ref().and_then(|it| it.as_ref()?.as_call_node()) {
            start = Some(call.receiver());
        }
        let start = start.as_ref().map_or(Some(syntax), Option::as_ref)?;
        let local = start.as_local_variable_read_node().map(|it| it.name());
        let name = local.or_else(|| Some(start.as_instance_variable_read_node()?.name()))?;
        Some(self.name(&name).to_string()).filter(|name| self.can_spell(name))
    }

    /// Whether an expression reaches into state that outlives a test.
    fn is_shared(&self, syntax: &Syntax) -> bool {
        match syntax {
            Syntax::ConstantReadNode { .. }
            | Syntax::ConstantPathNode { .. }
            | Syntax::GlobalVariableReadNode { .. }
            | Syntax::ClassVariableReadNode { .. } => true,
            Syntax::InstanceVariableReadNode { .. } | Syntax::SelfNode { .. } => {
                self.context.self_is_shared
            }
            _ => {
                let calls = std::iter::successors(syntax.as_call_node(), |it| {
                    it.receiver()?.as_call_node()
                });
                let mut is_made = false;
                let first = calls
                    .inspect(|it| {
                        is_made |= Summary::by_name(&self.name(&it.name()))
                            .has_any(&[Does::Duplicates, Does::Maps])
                    })
                    .last();
                !is_made
                    && first.is_some_and(|it| {
                        it.receiver().map_or(self.context.self_is_shared, |it| self.is_shared(&it))
                    })
            }
        }
    }
}
