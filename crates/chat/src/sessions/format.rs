//! A conversation as it is saved in `.girb/sessions/<id>.json`.

use std::collections::BTreeMap;

use girb_model::Message;
use girb_safety::Redactor;
use girb_safety::gate::journal::Journal;
use girb_safety::gate::{Gate, Redactable};
use girb_store::Document;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::girb_gem;
use crate::history::{Exchange, Summary};

/// The file is written whole at each step, so past this the oldest turns keep only question and answer.
const MAX_STEPS_BYTES: usize = 2 << 20;
/// How much of the output that was cut from its results is saved with one turn.
const MAX_OUTPUT_BYTES: usize = 512 << 10;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SavedConversation {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) summary: Option<Summary>,
    pub(crate) turns: Vec<SavedTurn>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SavedTurn {
    pub id: String,
    asked_at: String,
    model: String,
    pub question: String,
    answer: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_refused: bool,
    /// Left unparsed, as saving one turn only copies the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    steps: Option<Box<RawValue>>,
    /// False for a turn from a file of girb's, which passed the gate as it was saved.
    #[serde(skip)]
    is_exact: bool,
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
        Ok(SavedConversation { summary: None, turns })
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
        let Exchange { id, asked_at, model, question, answer, messages, is_refused } = exchange;
        let outputs = journal.cited_in(&serde_json::json!(messages).to_string(), MAX_OUTPUT_BYTES);
        let steps = to_raw_value(&Steps { messages, outputs }).ok();
        SavedTurn { id, asked_at, model, question, answer, is_refused, steps, is_exact: true }
    }

    /// The turn, through the gate. The output that it cites goes back into the journal.
    pub fn restore(&self, gate: &Gate) -> Exchange {
        let SavedTurn { id, asked_at, model, question, answer, is_refused, .. } = self.clone();
        let Steps { messages, outputs } = self.steps().unwrap_or_default();
        outputs.into_iter().for_each(|(id, text)| gate.journal.outputs.keep_as(id, text));
        gate.pass(Exchange { id, asked_at, model, question, answer, messages, is_refused })
            .into_inner()
    }

    fn steps(&self) -> Option<Steps> {
        serde_json::from_str(self.steps.as_ref()?.get()).ok()
    }
}

impl Redactable for SavedConversation {
    fn redact(&mut self, redactor: &Redactor) {
        self.summary.iter_mut().for_each(|summary| summary.text.redact(redactor));
        for turn in self.turns.iter_mut().filter(|turn| turn.is_exact) {
            turn.question.redact(redactor);
            turn.answer.redact(redactor);
            turn.steps = turn.steps().and_then(|mut steps| {
                steps.messages.redact(redactor);
                steps.outputs.values_mut().for_each(|output| output.redact(redactor));
                to_raw_value(&steps).ok()
            });
        }
    }
}
