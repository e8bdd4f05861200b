//! A conversation as it is saved in `.girb/sessions/<id>.json`.

use std::collections::BTreeMap;

use girb_model::Message;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::girb_gem;
use crate::conversation::{Exchange, Summary};
use crate::gate::Gate;
use crate::journal::Journal;
use crate::store::Document;

/// The file is written whole at each step, so past this the oldest turns keep only question and answer.
const MAX_STEPS_BYTES: usize = 2 << 20;
/// How much of the output that was cut from its results is saved with one turn.
const MAX_OUTPUT_BYTES: usize = 512 << 10;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SavedConversation {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) summary: Option<Summary>,
    pub(crate) turns: Vec<SavedTurn>,
    /// The girb gem's files have not passed the gate.
    #[serde(skip)]
    pub(super) is_imported: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SavedTurn {
    pub id: String,
    asked_at: String,
    model: String,
    pub question: String,
    answer: Option<String>,
    /// Left unparsed, as saving one turn only copies the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    steps: Option<Box<RawValue>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Steps {
    messages: Vec<Message>,
    /// Whole texts, by the ids that the messages give for them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    outputs: BTreeMap<usize, String>,
}

impl Document for SavedConversation {
    const FOLDER: &str = "sessions";
    const VERSION: u64 = 1;

    fn upgrade(_version: u64, json: &[u8]) -> serde_json::Result<SavedConversation> {
        let exchanges = girb_gem::read(json)?.into_iter();
        let turns = exchanges.map(|it| SavedTurn::new(it, &Journal::default())).collect();
        Ok(SavedConversation { summary: None, turns, is_imported: true })
    }
}

impl SavedConversation {
    pub fn question_count(&self) -> usize {
        self.turns.len()
    }

    /// Adds a turn, or replaces an earlier state of it.
    pub(super) fn put(&mut self, turn: SavedTurn) {
        match self.turns.iter_mut().find(|known| known.id == turn.id) {
            Some(known) => *known = turn,
            None => self.turns.push(turn),
        }
        let mut size = 0;
        for turn in self.turns.iter_mut().rev() {
            if size > MAX_STEPS_BYTES {
                turn.steps = None;
            }
            size += turn.steps.as_ref().map_or(0, |steps| steps.get().len());
        }
    }
}

impl SavedTurn {
    pub fn new(exchange: Exchange, journal: &Journal) -> SavedTurn {
        let Exchange { id, asked_at, model, question, answer, messages } = exchange;
        let outputs = journal.cited_in(&serde_json::json!(messages).to_string(), MAX_OUTPUT_BYTES);
        let steps = to_raw_value(&Steps { messages, outputs }).ok();
        SavedTurn { id, asked_at, model, question, answer, steps }
    }

    /// The turn, through the gate. The output that it cites goes back into the journal.
    pub fn restore(&self, gate: &Gate, journal: &Journal) -> Exchange {
        let SavedTurn { id, asked_at, model, question, answer, steps } = self.clone();
        let steps = steps.and_then(|steps| serde_json::from_str(steps.get()).ok());
        let Steps { messages, outputs } = steps.unwrap_or_default();
        outputs.into_iter().for_each(|(id, text)| journal.outputs.keep_as(id, text));
        Exchange { id, asked_at, model, question, answer, messages }.redacted(gate)
    }
}
