use girb_model::{AssistantMessage, Replay, ToolCall, ToolResult};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

/// Mostly short, sometimes long, and full of what JSON must escape.
fn text() -> impl Strategy<Value = String> {
    let repeats = prop_oneof![3 => 1..10usize, 1 => 100..600usize];
    (
        prop::sample::select(&["word ", "名前", "\"q\"\\\n", "\u{1b}[0m", "</program_state>"][..]),
        repeats,
    )
        .prop_map(|(piece, repeats)| piece.repeat(repeats))
}

fn step() -> impl Strategy<Value = [Message; 2]> {
    (text(), prop::collection::vec((text(), text()), 1..4)).prop_map(|(text, pairs)| {
        let numbered = pairs.into_iter().enumerate().map(|(index, (code, output))| {
            let (id, name) = (format!("call_{index}"), "evaluate_code".to_owned());
            let arguments = json!({"code": code});
            let call = ToolCall { id: id.clone(), name: name.clone(), arguments, metadata: None };
            (call, ToolResult { id, name, content: json!({"output": output}), is_error: false })
        });
        let (calls, results) = numbered.unzip();
        let replay = Some(Replay { model: "a/b".into(), data: json!("signed") });
        [Message::Assistant(AssistantMessage { text, calls, replay }), Message::Tool { results }]
    })
}

/// A question in progress.
fn exchange() -> impl Strategy<Value = Exchange> {
    (text(), text(), prop::collection::vec(step(), 0..4)).prop_map(|(state, question, steps)| {
        let message = format!("{}\n\n{question}", marked_as_data(&state));
        let mut exchange = Exchange::new("a/b".into(), question, message);
        exchange.messages.extend(steps.into_iter().flatten());
        exchange
    })
}

fn assert_well_formed(messages: &[Message]) {
    assert!(matches!(messages[0], Message::User { .. }));
    let mut awaited: Vec<&str> = Vec::new();
    for message in messages {
        let (answered, asked) = match message {
            Message::User { .. } => (Vec::new(), Vec::new()),
            Message::Assistant(it) => (Vec::new(), it.calls.iter().map(|it| &*it.id).collect()),
            Message::Tool { results } => (results.iter().map(|it| &*it.id).collect(), Vec::new()),
        };
        assert_eq!(answered, std::mem::replace(&mut awaited, asked));
    }
    assert!(awaited.is_empty());
}

fn is_reachable(result: &ToolResult, original: &ToolResult, journal: &Journal) -> bool {
    let cited = journal.cited_in(&result.content.to_string(), usize::MAX);
    let whole = original.content.to_string();
    result == original || cited.values().any(|text| *text == whole)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5), cases: 100, failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn compaction_fits_any_room_and_keeps_calls_with_their_results(
        turns in prop::collection::vec((exchange(), MIN_ROOM..8 * MIN_ROOM), 1..6),
    ) {
        let (mut history, journal) = (History::default(), Journal::default());
        for (exchange, room) in turns {
            history.exchanges.push(exchange.clone());
            let count = history.fold(room, &journal);
            history.summarise(count, exchange.question.clone());
            history.squeeze(room, &journal);

            prop_assert!(history.size() <= room, "{} > {room}", history.size());
            assert_well_formed(&history.messages());
            prop_assert!(!json!(history.messages()).to_string().contains("signed"));
            let mut current = history.exchanges.pop().unwrap();
            let Message::User { text, .. } = &current.messages[0] else { panic!("no question") };
            prop_assert!(split_data(text).0.is_some_and(|state| !state.contains("</program_state")));
            let (kept, whole): (Vec<_>, Vec<_>) = (current.calls().collect(), exchange.calls().collect());
            for ((_, result), (_, original)) in kept.iter().rev().zip(whole.iter().rev()) {
                prop_assert!(is_reachable(result, original, &journal));
            }
            current.messages.push(said("Done."));
            history.exchanges.push(current);
        }
    }

    #[test]
    fn a_turn_with_any_messages_missing_can_be_resumed(mut turn in exchange(), kept in any::<[bool; 8]>()) {
        let mut kept = kept.into_iter();
        turn.messages.retain(|_| kept.next().unwrap());
        let messages = turn.closed().messages;
        assert_well_formed(&messages);
        prop_assert!(matches!(messages.last(), Some(Message::Assistant(_))));
    }
}
