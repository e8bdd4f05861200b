//! What holds on every wire.

use girb_model::{AssistantMessage, Finish, Image, Message, Progress, Request, Thinking, ToolCall};
use girb_scripted_model::{ScriptedModel, Step, Wire};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn parallel_calls_and_their_results_make_a_round_trip() {
    for wire in Wire::ALL {
        let answer = "`名前` is **nil**, because it was never set.";
        let peer = Peer::start(wire, [two_calls(), Step::text(answer)]).await;
        let mut messages = vec![Message::user("why?")];

        let calls = peer.advance(&mut messages).await.message.calls;
        assert!(!calls[0].id.is_empty() && calls[0].id != calls[1].id, "{wire:?}: {calls:?}");
        let reply = peer.advance(&mut messages).await;

        assert_eq!((&*reply.message.text, reply.finish), (answer, Finish::Complete), "{wire:?}");
        assert_eq!(peer.streamed(), answer, "{wire:?}");
        assert!(peer.progress().len() > 1, "{wire:?} did not stream");
        let requests = peer.server.requests();
        assert_eq!(requests.len(), 2, "{wire:?}: {:?}", peer.server.rejections());
        assert_eq!(requests[1].system(), SYSTEM, "{wire:?}");
        assert_eq!(requests[1].tool_names(), ["evaluate_code"], "{wire:?}");
        assert_eq!(requests[1].last_user_text(), "why?", "{wire:?}");
        let echoes = ["1 + 1", "\"名前\".size"].map(|code| json!({"echo": {"code": code}}));
        assert_eq!(requests[1].tool_results(), echoes, "{wire:?}");
    }
}

#[tokio::test]
async fn a_saved_conversation_goes_on_with_any_provider() {
    for first in Wire::ALL {
        let peer = Peer::start(first, [two_calls(), two_calls()]).await;
        let mut messages = vec![Message::user("why?")];
        peer.advance(&mut messages).await;
        peer.advance(&mut messages).await;
        let saved = serde_json::to_string(&messages).unwrap();

        for second in Wire::ALL {
            let peer = Peer::start(second, [Step::text("done")]).await;
            peer.advance(&mut serde_json::from_str(&saved).unwrap()).await;
            let requests = peer.server.requests();
            assert_eq!(requests.len(), 1, "{first:?} to {second:?}: {:?}", requests[0].rejection);
            assert_eq!(requests[0].tool_results().len(), 2, "{first:?} to {second:?}");
        }
    }
}

#[tokio::test]
async fn odd_and_repeated_call_ids_are_made_acceptable() {
    let long = "x".repeat(90);
    for wire in Wire::ALL {
        let peer = Peer::start(wire, [Step::text("done")]).await;
        let mut messages = vec![Message::user("why?")];
        for id in ["functions.evaluate_code:0", "call_0", "call_0", &long] {
            let (name, arguments) = ("evaluate_code".into(), json!({"code": id}));
            let calls = vec![ToolCall { id: id.into(), name, arguments, metadata: None }];
            let message = AssistantMessage { calls, ..AssistantMessage::default() };
            let (finish, usage) = (Finish::Complete, Default::default());
            messages.extend(with_results(&girb_model::Reply { message, finish, usage }));
        }
        peer.advance(&mut messages).await;
        let body = peer.server.requests()[0].body.to_string();
        assert_eq!(body.matches("echo").count(), 4, "{wire:?}: {body}");
    }
}

#[tokio::test]
async fn an_interrupted_or_empty_turn_leaves_a_history_that_is_accepted() {
    for wire in Wire::ALL {
        let peer = Peer::start(wire, [two_calls(), Step::text(""), Step::text("done")]).await;
        let mut messages = vec![Message::user("why?")];
        peer.advance(&mut messages).await;
        // The results are lost, as if the turn had been interrupted.
        messages.pop();
        messages.extend([Message::user(" "), Message::user("and now?")]);
        assert_eq!(peer.advance(&mut messages).await.message.text, "", "{wire:?}");
        messages.push(Message::user("well?"));

        assert_eq!(peer.advance(&mut messages).await.message.text, "done", "{wire:?}");
        assert_eq!(peer.server.rejections(), [""; 0], "{wire:?}");
    }
}

#[tokio::test]
async fn an_edited_turn_is_sent_as_edited() {
    for wire in Wire::ALL {
        let peer = Peer::start(wire, [Step::text("the original"), Step::text("done")]).await;
        let mut message = peer.ask().await.unwrap().message;
        message.text = "the edit".into();
        let mut messages =
            vec![Message::user("why?"), Message::Assistant(message), Message::user("so?")];
        peer.advance(&mut messages).await;
        let body = peer.server.requests()[1].body.to_string();
        assert!(body.contains("the edit") && !body.contains("the original"), "{wire:?}: {body}");
    }
}

#[tokio::test]
async fn malformed_arguments_arrive_as_their_text_and_can_be_answered() {
    for wire in Wire::ALL {
        let broken = r#"{"code": "User.delete_all"#;
        let peer =
            Peer::start(wire, [Step::raw_call("evaluate_code", broken), Step::text("")]).await;
        let mut messages = vec![Message::user("why?")];
        let reply = peer.advance(&mut messages).await;
        let arguments = &reply.message.calls[0].arguments;
        assert!(arguments.as_str().unwrap().contains("User.delete_all"), "{wire:?}: {arguments}");
        peer.advance(&mut messages).await;
        assert_eq!(peer.server.rejections(), [""; 0], "{wire:?}");
    }
}

#[tokio::test]
async fn a_reply_cut_by_the_token_limit_keeps_its_text_and_loses_the_cut_call() {
    for wire in Wire::ALL {
        let step = Step::truncated("So far")
            .and_call("evaluate_code", json!({"code": "1"}))
            .and_call("evaluate_code", r#"{"code": "Us"#);
        let peer = Peer::start(wire, [step, Step::text("done")]).await;
        let mut messages = vec![Message::user("why?")];
        let reply = peer.advance(&mut messages).await;
        assert_eq!((&*reply.message.text, reply.finish), ("So far", Finish::Truncated), "{wire:?}");
        let arguments: Vec<_> =
            reply.message.calls.into_iter().map(|call| call.arguments).collect();
        assert_eq!(arguments, [json!({"code": "1"})], "{wire:?}");
        peer.advance(&mut messages).await;
    }
}

#[tokio::test]
async fn a_reply_that_ends_for_an_unknown_reason_is_unfinished_and_makes_no_call() {
    for wire in Wire::ALL {
        let step =
            Step::ended_by("ESCALATION", "So far").and_call("evaluate_code", json!({"code": "1"}));
        let reply = Peer::start(wire, [step]).await.ask().await.unwrap();
        assert!(
            matches!(&reply.finish, Finish::Unfinished(reason) if reason.contains("ESCALATION")),
            "{wire:?}: {reply:?}"
        );
        assert_eq!((&*reply.message.text, reply.message.calls.len()), ("So far", 0), "{wire:?}");
        assert!(reply.whole_text().unwrap_err().message.contains("ESCALATION"));
    }
}

#[tokio::test]
async fn a_compatible_servers_own_word_for_a_normal_end_is_complete() {
    for word in ["eos", "eos_token", "end_turn", "COMPLETE"] {
        let peer = Peer::start(Wire::ChatCompletions, [Step::ended_by(word, "All.")]).await;
        assert_eq!(peer.ask().await.unwrap().whole_text(), Ok("All."), "{word}");
    }
}

#[tokio::test]
async fn a_refusal_is_reported_with_a_reason() {
    for wire in Wire::ALL.into_iter().filter(|&wire| wire != Wire::Ollama) {
        let finish = Peer::start(wire, [Step::refusal()]).await.ask().await.unwrap().finish;
        assert!(
            matches!(&finish, Finish::Refused(reason) if !reason.is_empty()),
            "{wire:?}: {finish:?}"
        );
    }
}

#[tokio::test]
async fn tool_calls_can_be_forbidden() {
    for wire in Wire::ALL {
        let peer = Peer::start(wire, [two_calls(), Step::text("a"), Step::text("b")]).await;
        let mut messages = vec![Message::user("why?")];
        peer.advance(&mut messages).await;
        peer.send(Request { forbid_tool_calls: true, ..request(&messages, &tools()) })
            .await
            .unwrap();
        peer.send(Request { forbid_tool_calls: true, ..request(&messages[..1], &[]) })
            .await
            .unwrap();

        let requests = peer.server.requests();
        assert!(!requests[0].forbids_tool_calls() && requests[1].forbids_tool_calls(), "{wire:?}");
        assert_eq!(requests[1].body.to_string().matches("echo").count(), 2, "{wire:?}");
    }
}

#[tokio::test]
async fn images_reach_the_model() {
    for wire in Wire::ALL {
        let peer = Peer::start(wire, [Step::text("a pixel")]).await;
        let image = Image { media_type: "image/png".into(), base64: "iVBORw0KGgo=".into() };
        peer.advance(&mut vec![Message::User { text: "what?".into(), images: vec![image] }]).await;
        assert!(peer.server.requests()[0].body.to_string().contains("iVBORw0KGgo="), "{wire:?}");
    }
}

#[tokio::test]
async fn no_temperature_is_sent_unless_asked_and_taken() {
    for (wire, takes_it) in Wire::ALL.into_iter().zip([true, false, false, true, true]) {
        let peer = Peer::start(wire, [Step::text("a"), Step::text("b")]).await;
        peer.ask().await.unwrap();
        let messages = [Message::user("why?")];
        peer.send(Request { temperature: Some(0.25), ..request(&messages, &[]) }).await.unwrap();

        let sent =
            |index: usize| peer.server.requests()[index].body.to_string().contains("temperature");
        assert_eq!((sent(0), sent(1)), (false, takes_it), "{wire:?}");
    }
}

#[tokio::test]
async fn thinking_is_set_to_the_nearest_level_that_the_model_has() {
    let cases = [
        (Wire::ChatCompletions, "scripted", Thinking::Max, "/reasoning_effort", json!("high")),
        (Wire::Responses, "gpt-6.1-sol", Thinking::Minimal, "/reasoning/effort", json!("low")),
        (
            Wire::Anthropic,
            "claude-sonnet-5-5",
            Thinking::Max,
            "/output_config/effort",
            json!("max"),
        ),
        (
            Wire::Anthropic,
            "claude-haiku-4-5",
            Thinking::Medium,
            "/thinking/budget_tokens",
            json!(8192),
        ),
        (
            Wire::Gemini,
            "gemini-3.8-flash",
            Thinking::Max,
            "/generationConfig/thinkingConfig/thinkingLevel",
            json!("high"),
        ),
    ];
    for (wire, model, thinking, pointer, expected) in cases {
        let peer = Peer::with_env(wire, [Step::text("a")], &[("GIRB_MODEL", model)]).await;
        peer.server.add_model(model);
        let messages = [Message::user("why?")];
        peer.send(Request { thinking: Some(thinking), ..request(&messages, &[]) }).await.unwrap();
        let body = &peer.server.requests()[0].body;
        assert_eq!(body.pointer(pointer), Some(&expected), "{body}");
    }
}

#[tokio::test]
async fn a_setting_that_an_unknown_model_rejects_is_dropped() {
    for (wire, model) in [(Wire::Anthropic, "claude-unheard-9"), (Wire::Ollama, "ollama/plain")] {
        let peer = Peer::with_env(wire, [Step::text("done")], &[("GIRB_MODEL", model)]).await;
        peer.server.add_model(model.trim_start_matches("ollama/"));
        let messages = [Message::user("why?")];
        let thinking = (wire == Wire::Ollama).then_some(Thinking::High);
        let request = Request { temperature: Some(0.5), thinking, ..request(&messages, &[]) };
        assert_eq!(peer.send(request).await.unwrap().message.text, "done");
        assert_eq!(peer.server.rejections().len(), 1, "{wire:?}");
        assert_eq!(peer.progress(), [Progress::Text("done".into())]);
    }
}

#[tokio::test]
async fn usage_is_counted_alike_and_priced_where_the_price_is_known() {
    // 600 fresh, 400 cached and 50 output tokens, at each model's price for a million.
    let micro_dollars = [None, Some(1740.0), Some(1780.0), Some(667.5), None];
    for (wire, expected) in Wire::ALL.into_iter().zip(micro_dollars) {
        let usage = Peer::start(wire, [Step::text("a")]).await.ask().await.unwrap().usage;
        let cached = if wire == Wire::Ollama { 0 } else { ScriptedModel::CACHED_TOKENS };
        assert_eq!(
            (usage.input_tokens, usage.cached_tokens, usage.output_tokens),
            (ScriptedModel::INPUT_TOKENS, cached, ScriptedModel::OUTPUT_TOKENS),
            "{wire:?}"
        );
        assert_eq!(usage.cost_usd.map(|cost| (cost * 1e7).round() / 10.0), expected, "{wire:?}");
    }
}

#[tokio::test]
async fn a_model_newer_than_the_catalogue_works_at_an_unknown_cost() {
    let models = [
        (Wire::Responses, "gpt-9"),
        (Wire::Anthropic, "claude-opus-9"),
        (Wire::Gemini, "gemini-9-pro"),
    ];
    for (wire, model) in models {
        let peer =
            Peer::with_env(wire, [two_calls(), Step::text("a")], &[("GIRB_MODEL", model)]).await;
        peer.server.add_model(model);
        let mut messages = vec![Message::user("why?")];
        peer.advance(&mut messages).await;
        assert_eq!(peer.advance(&mut messages).await.usage.cost_usd, None, "{model}");
        assert_eq!(peer.provider.info().context_tokens, None, "{model}");
        assert_eq!(peer.server.rejections(), [""; 0], "{model}");
    }
}
