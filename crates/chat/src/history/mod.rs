//! The turns that a model is sent, and how they are made smaller.
//!
//! Sizes are in bytes, and whatever is cut goes to the journal.

mod exchange;
#[cfg(test)]
mod tests;

use girb_model::Message;
use girb_safety::gate::journal::{Journal, without_middle};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::exchange::{Exchange, NO_ANSWER, said};
use crate::context::{marked_as_data, split_data};

const SUMMARY_PREFACE: &str = include_str!("../../prompts/summary.md");
/// What is left of a folded text: its two ends, and where to find the rest.
pub const FOLDED_BYTES: usize = 240;
/// Enough for a summary, a question and one step, all folded.
pub const MIN_ROOM: usize = 2400;
const MAX_SUMMARY_BYTES: usize = 6000;
/// What a provider's format adds to each message, call and result.
const FRAMING_BYTES: usize = 50;
/// The only field of a result, or of arguments, that were cut.
const SHORTENED: &str = "shortened";

type Cut<'a> = &'a dyn Fn(String, usize) -> String;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub text: String,
    /// The id of the last turn that it covers.
    pub through: String,
}

#[derive(Debug, Clone, Default)]
pub struct History {
    pub summary: Option<Summary>,
    /// The last one is the question in progress, if there is one.
    pub exchanges: Vec<Exchange>,
}

impl History {
    pub fn messages(&self) -> Vec<Message> {
        let turns = self.exchanges.iter().flat_map(|exchange| exchange.messages.iter().cloned());
        self.opening().into_iter().chain(turns).collect()
    }

    pub fn size(&self) -> usize {
        let turns = self.exchanges.iter().map(|exchange| size_of(&exchange.messages));
        size_of(&self.opening()) + turns.sum::<usize>()
    }

    pub fn size_with(&self, next_message: String) -> usize {
        self.size() + size_of(&[Message::user(next_message)])
    }

    /// Folds earlier turns, oldest first. Returns how many must be summarised as well.
    ///
    /// It aims at half the room, so that many questions can then be appended and hit the cache.
    pub fn fold(&mut self, room: usize, journal: &Journal) -> usize {
        for message in self.exchanges.iter_mut().flat_map(|exchange| &mut exchange.messages) {
            if let Message::Assistant(message) = message {
                message.replay = None;
            }
        }
        let total = self.size();
        let Some((current, earlier)) = self.exchanges.split_last_mut() else { return 0 };
        let allowance = (room / 2).saturating_sub(size_of(&current.messages)).max(room / 4);
        let mut size = total - size_of(&current.messages);
        let messages = earlier.iter_mut().flat_map(|exchange| &mut exchange.messages);
        size = fold_until(messages, size, allowance, journal);
        if size <= allowance {
            return 0;
        }
        let mut kept = summary_limit(room);
        let recent = earlier.iter().rev().take_while(|exchange| {
            kept += size_of(&exchange.messages);
            kept <= allowance
        });
        let recent = recent.count();
        earlier.len() - recent
    }

    /// Puts `text` in the place of the first `count` turns, and of the summary before them.
    pub fn summarise(&mut self, count: usize, text: String) {
        if let Some(last) = self.exchanges.drain(..count).next_back() {
            self.summary = Some(Summary { text, through: last.id });
        }
    }

    /// Takes what is still too much from the question in progress, sparing its latest step longest.
    pub fn squeeze(&mut self, room: usize, journal: &Journal) {
        self.trim_summary(room, journal);
        let total = self.size();
        let Some(current) = self.exchanges.last_mut().filter(|_| total > room * 3 / 4) else {
            return;
        };
        let messages = &mut current.messages;
        let others = total - size_of(messages);
        let latest = messages.iter().rposition(|it| matches!(it, Message::Tool { .. }));
        let older = messages.iter_mut().take(latest.unwrap_or(0)).skip(1);
        fold_until(older, total, room / 2, journal);

        let fits = |messages: &[Message], limit: usize| {
            let mut trial = messages.to_vec();
            let cut = |text: String, limit| without_middle(&text, limit, Journal::LARGEST_ID);
            trial.iter_mut().for_each(|message| shorten(message, limit, &cut));
            others + size_of(&trial) <= room
        };
        // Older steps go before the latest is cut to nothing.
        while !fits(messages, (room / 8).max(FOLDED_BYTES)) && drop_oldest_step(messages, 2) {}
        while !fits(messages, FOLDED_BYTES) && drop_oldest_step(messages, 0) {}
        let limits = std::iter::successors(Some(room), |limit| Some(limit * 7 / 8));
        let mut limits = limits.take_while(|limit| *limit > FOLDED_BYTES);
        let limit = limits.find(|limit| fits(messages, *limit)).unwrap_or(FOLDED_BYTES);
        let cut = |text, limit| journal.cut(text, limit);
        messages.iter_mut().for_each(|message| shorten(message, limit, &cut));
    }

    /// A model may write more than it was asked to, and the room may have shrunk since.
    fn trim_summary(&mut self, room: usize, journal: &Journal) {
        if let Some(summary) = &mut self.summary {
            summary.text = journal.cut(std::mem::take(&mut summary.text), summary_limit(room));
        }
    }

    /// Two messages, since some chat templates insist that the roles alternate.
    fn opening(&self) -> Vec<Message> {
        let Some(summary) = &self.summary else { return Vec::new() };
        let text = format!("{SUMMARY_PREFACE}{}", marked_as_data(&summary.text));
        vec![Message::user(text), said("Understood.")]
    }
}

pub fn summary_limit(room: usize) -> usize {
    (room / 8).min(MAX_SUMMARY_BYTES)
}

fn size_of(messages: &[Message]) -> usize {
    let text_size = |text: &str| {
        let escapes = text.bytes().map(|byte| match byte {
            b'"' | b'\\' | b'\n' | b'\t' | b'\r' => 1,
            0..0x20 => 5,
            _ => 0,
        });
        FRAMING_BYTES + text.len() + escapes.sum::<usize>()
    };
    let part_size = |name: &str, value: &Value| name.len() + text_size(&value.to_string());
    let sizes = messages.iter().map(|message| match message {
        Message::User { text, .. } => text_size(text),
        Message::Assistant(message) => {
            let calls = message.calls.iter().map(|it| part_size(&it.name, &it.arguments));
            let replayed = message.replay.as_ref().map_or(0, |it| it.data.to_string().len());
            replayed.max(text_size(&message.text) + calls.sum::<usize>())
        }
        Message::Tool { results } => {
            results.iter().map(|it| part_size(&it.name, &it.content)).sum()
        }
    });
    sizes.sum()
}

/// Folds the program's state and tools' results until `size` is down to `goal`. Returns the new size.
fn fold_until<'a>(
    messages: impl Iterator<Item = &'a mut Message>,
    mut size: usize,
    goal: usize,
    journal: &Journal,
) -> usize {
    let cut = |text, limit| journal.cut(text, limit);
    for message in messages {
        if size <= goal {
            break;
        }
        size -= size_of(std::slice::from_ref(message));
        match message {
            Message::User { text, .. } => *text = shortened(text, FOLDED_BYTES, usize::MAX, &cut),
            Message::Tool { .. } => shorten(message, FOLDED_BYTES, &cut),
            Message::Assistant(_) => {}
        }
        size += size_of(std::slice::from_ref(message));
    }
    size
}

/// Removes the first reply and its results or its nudge, if more than `spared` messages follow the question.
fn drop_oldest_step(messages: &mut Vec<Message>, spared: usize) -> bool {
    if messages.len() <= 1 + spared {
        return false;
    }
    let has_results = matches!(messages.get(2), Some(Message::Tool { .. }));
    messages.drain(1..=1 + usize::from(has_results));
    true
}

fn shorten(message: &mut Message, limit: usize, cut: Cut) {
    match message {
        Message::User { text, .. } => *text = shortened(text, limit, limit, cut),
        Message::Assistant(message) => {
            message.text = cut(std::mem::take(&mut message.text), limit);
            message.calls.iter_mut().for_each(|it| shorten_value(&mut it.arguments, limit, cut));
        }
        Message::Tool { results } => {
            results.iter_mut().for_each(|result| shorten_value(&mut result.content, limit, cut));
        }
    }
}

/// The state and the question are cut apart, so that the state stays inside its tag.
fn shortened(text: &str, state_limit: usize, question_limit: usize, cut: Cut) -> String {
    let (state, question) = split_data(text);
    let state = state.map(|state| marked_as_data(&cut(state.to_owned(), state_limit)));
    state.unwrap_or_default() + &cut(question.to_owned(), question_limit)
}

fn shorten_value(value: &mut Value, limit: usize, cut: Cut) {
    let is_alone = value.as_object().is_some_and(|fields| fields.len() == 1);
    let already_cut = value[SHORTENED].as_str().filter(|_| is_alone);
    let text = already_cut.map_or_else(|| value.to_string(), str::to_owned);
    if text.len() > limit {
        *value = json!({SHORTENED: cut(text, limit)});
    }
}
