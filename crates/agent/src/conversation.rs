//! The messages so far. They are only appended to, so that providers' caches keep hitting.

use girb_model::{AssistantMessage, Message};

#[derive(Debug, Default)]
pub struct Conversation {
    messages: Vec<Message>,
}

impl Conversation {
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub fn push(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// Ends a turn that the model did not, so that it will not take the question up again.
    pub fn close_turn(&mut self, text: String) {
        self.push(Message::Assistant(AssistantMessage { text, ..AssistantMessage::default() }));
    }

    /// Takes back a question that no model has answered.
    pub fn withdraw_question(&mut self) {
        self.messages.pop();
    }
}
