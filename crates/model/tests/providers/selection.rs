//! Which provider, model and server the settings choose.

use girb_model::{ErrorKind, Selection, connect, listing};
use girb_scripted_model::{ScriptedModel, Step, Wire};

use crate::support::*;

const KEY: &str = ScriptedModel::KEY;

/// `settings` holds `NAME=value` words. Every provider is pointed at `server`, to be safe.
fn settings(settings: &str, server: &ScriptedModel) -> Selection {
    let url = server.base_url();
    let text = format!(
        "OPENAI_BASE_URL=URL ANTHROPIC_BASE_URL=URL GEMINI_BASE_URL=URL OPENROUTER_BASE_URL=URL {settings}"
    );
    let text = text.replace("=URL", &format!("={url}")).replace("=KEY", &format!("={KEY}"));
    selection(&text.split_whitespace().filter_map(|word| word.split_once('=')).collect::<Vec<_>>())
}

#[tokio::test]
async fn the_provider_follows_from_the_name_or_from_what_is_configured() {
    let all = "OPENAI_API_KEY=k ANTHROPIC_API_KEY=k GEMINI_API_KEY=k OPENROUTER_API_KEY=k OLLAMA_HOST=URL";
    let named = [
        ("gpt-4o", "openai/gpt-4o"),
        ("o3-mini", "openai/o3-mini"),
        ("claude-opus-5-5", "anthropic/claude-opus-5-5"),
        ("gemini-2.5-flash", "gemini/gemini-2.5-flash"),
        ("qwen3", "ollama/qwen3"),
        ("gpt-oss:20b", "ollama/gpt-oss:20b"),
        ("my-own", "ollama/my-own"),
        ("ollama/hf.co/a/b:Q4", "ollama/hf.co/a/b:Q4"),
        ("openrouter/openai/gpt-6-sol", "openrouter/openai/gpt-6-sol"),
        ("meta-llama/llama-4", "openrouter/meta-llama/llama-4"),
        ("meta-llama/llama-4 GIRB_BASE_URL=URL", "compatible/meta-llama/llama-4"),
    ];
    let server = ScriptedModel::start(Wire::ChatCompletions, []);
    for (model, expected) in named {
        let connection =
            connect(&settings(&format!("{all} GIRB_MODEL={model}"), &server)).await.unwrap();
        assert_eq!((&*connection.provider.info().id(), connection.notice), (expected, None));
    }

    let unnamed = [
        (all, "openai/gpt-6.1-sol"),
        ("OPENAI_API_KEY= ANTHROPIC_API_KEY=k GEMINI_API_KEY=k", "anthropic/claude-sonnet-5-5"),
        ("GEMINI_API_KEY=k GIRB_MODEL=auto", "gemini/gemini-3.8-flash"),
        ("OPENAI_API_KEY=k GOOGLE_API_KEY=k GIRB_MODEL=gemini/", "gemini/gemini-3.8-flash"),
        ("OPENROUTER_API_KEY=k", "openrouter/anthropic/claude-sonnet-5.5"),
        ("OPENAI_API_KEY=k GIRB_API_KEY=sk-ant-k", "anthropic/claude-sonnet-5-5"),
        ("OPENAI_API_KEY=k GIRB_BASE_URL=URL", "compatible/scripted"),
    ];
    for (env, expected) in unnamed {
        let connection = connect(&settings(env, &server)).await.unwrap();
        assert_eq!(connection.provider.info().id(), expected);
        assert!(connection.notice.unwrap().contains(expected));
    }
}

#[tokio::test]
async fn a_wrong_setting_says_what_to_change() {
    let server = ScriptedModel::start(Wire::ChatCompletions, []);
    let cases = [
        ("GIRB_MODEL=claude-opus-5 OPENAI_API_KEY=k", "Set ANTHROPIC_API_KEY"),
        ("GIRB_MODEL=antropic/claude OPENAI_API_KEY=k", "one of: openai, anthropic"),
        ("GIRB_MODEL=compatible/x OPENAI_BASE_URL=", "Set GIRB_BASE_URL"),
        ("GIRB_BASE_URL=localhost:8080", "GIRB_BASE_URL must be a URL"),
        ("GIRB_API_KEY=whose", "Set GIRB_MODEL"),
        ("OPENAI_API_KEY=“k”", "OPENAI_API_KEY holds"),
        ("OPENAI_API_KEY=k GIRB_REQUEST_TIMEOUT=-1", "GIRB_REQUEST_TIMEOUT must be"),
        ("OPENAI_API_KEY=k GIRB_MAX_RETRIES=many", "GIRB_MAX_RETRIES must be"),
        ("GIRB_BASE_URL=URL/wrong", "Check GIRB_BASE_URL"),
    ];
    for (env, words) in cases {
        let error = connect(&settings(env, &server)).await.err().unwrap();
        assert!(
            error.kind == ErrorKind::Configuration && error.message.contains(words),
            "{error:?}"
        );
    }
    let error = connect(&settings("GOOGLE_API_KEY=k", &server)).await.err().unwrap();
    assert_eq!(error.kind, ErrorKind::NotConfigured);
}

#[tokio::test]
async fn each_providers_own_variables_reach_its_server() {
    let cases = [
        (
            Wire::ChatCompletions,
            "OPENAI_BASE_URL= OPENAI_API_BASE=URL OPENAI_API_KEY=KEY GIRB_MODEL=scripted",
        ),
        (
            Wire::ChatCompletions,
            "OPENAI_BASE_URL= OPENAI_API_BASE=URL OPENAI_API_KEY=KEY GIRB_MODEL=openai/scripted",
        ),
        (Wire::ChatCompletions, "GIRB_BASE_URL=URL/chat/completions/ GIRB_API_KEY=KEY"),
        (Wire::Anthropic, "ANTHROPIC_BASE_URL=URL/v1/ ANTHROPIC_API_KEY=KEY"),
        (Wire::Gemini, "GEMINI_BASE_URL= GEMINI_API_BASE=URL/v1beta GEMINI_API_KEY=KEY"),
        (Wire::Ollama, "OLLAMA_API_BASE=URL/v1"),
    ];
    for (wire, env) in cases {
        let server = ScriptedModel::start(wire, [Step::text("a")]);
        let selection = settings(env, &server);
        assert_eq!(Peer::selecting(server, &selection).await.ask().await.err(), None, "{env}");
    }
}

#[tokio::test]
async fn ollama_host_may_be_a_listening_address() {
    let server = ScriptedModel::start(Wire::Ollama, []);
    let url = server.base_url();
    let (_, port) = url.rsplit_once(':').unwrap();
    for host in ["127.0.0.1", "0.0.0.0", ""] {
        let connection = connect(&selection(&[("OLLAMA_HOST", &format!("{host}:{port}"))])).await;
        assert_eq!(connection.unwrap().provider.info().id(), "ollama/scripted:latest");
    }
}

#[tokio::test]
async fn ollamas_default_is_its_largest_model_that_calls_tools() {
    let server = ScriptedModel::start(Wire::Ollama, []);
    server.add_model("large");
    server.add_model("larger-embed");
    let provider = connect(&settings("OLLAMA_HOST=URL", &server)).await.unwrap().provider;
    assert_eq!((&*provider.info().name, provider.info().context_tokens), ("large", Some(8192)));
}

#[tokio::test]
async fn the_fields_win_over_the_environment_and_a_query_is_kept() {
    let server = ScriptedModel::start(Wire::ChatCompletions, [Step::text("a")]);
    let selection = Selection {
        model: Some("scripted".into()),
        base_url: Some(format!("{}?api-version=1", server.base_url())),
        api_key: Some(format!("{KEY}\n")),
        ..settings("GIRB_MODEL=other GIRB_BASE_URL=URL/other GIRB_API_KEY=other", &server)
    };
    let peer = Peer::selecting(server, &selection).await;
    peer.ask().await.unwrap();
    assert_eq!(peer.server.requests()[0].path, "/v1/chat/completions?api-version=1");
}

#[tokio::test]
async fn openais_key_is_not_sent_to_a_server_of_ones_own() {
    let env = [("GIRB_API_KEY", ""), ("OPENAI_API_KEY", KEY)];
    let peer = Peer::with_env(Wire::ChatCompletions, [Step::text("a")], &env).await;
    peer.server.allow_any_key();
    peer.ask().await.unwrap();
    assert_eq!(peer.server.requests()[0].header("authorization"), None);
}

#[tokio::test]
async fn a_proxy_is_used_except_for_loopback() {
    let proxy = ScriptedModel::start(Wire::ChatCompletions, [Step::text("through the proxy")]);
    let proxy_url = proxy.base_url().replace("://", "://user:hunter2@");
    let mut env = vec![("HTTP_PROXY", &*proxy_url)];
    let local = Peer::with_env(Wire::ChatCompletions, [Step::text("direct")], &env).await;
    assert_eq!(local.ask().await.unwrap().message.text, "direct");

    // Only the proxy sees this name, which is reserved never to resolve.
    env.push(("GIRB_BASE_URL", "http://model.invalid/v1"));
    let remote = Peer::with_env(Wire::ChatCompletions, [], &env).await;
    assert_eq!(remote.ask().await.unwrap().message.text, "through the proxy");
    let request = &proxy.requests()[0];
    assert_eq!(request.path, "http://model.invalid/v1/chat/completions");
    assert!(request.header("proxy-authorization").is_some());
}

#[test]
fn every_key_is_a_secret_and_none_is_printed() {
    let env = [
        ("GEMINI_API_KEY", "gemini-key"),
        ("GIRB_API_KEY", "girb-key"),
        ("OLLAMA_API_KEY", "ollama"),
        ("OPENAI_API_KEY", "none"),
        ("HOME", "/home/someone"),
    ];
    let selection = Selection { api_key: Some("field-key".into()), ..selection(&env) };
    assert_eq!(selection.secrets(), ["field-key", "gemini-key", "girb-key"]);
    assert!(!format!("{selection:?}").contains("key"));
}

#[tokio::test]
async fn the_listing_has_the_configured_providers_strongest_first() {
    let server = ScriptedModel::start(Wire::Ollama, []);
    let env = "ANTHROPIC_API_KEY=k OLLAMA_HOST=URL OPENAI_API_BASE=URL";
    let listing = listing(&settings(env, &server)).await;

    let ids: Vec<_> = listing.models.iter().map(|model| model.info.id()).collect();
    let rank = |id: &str| ids.iter().position(|listed| listed == id).unwrap();
    assert!(rank("anthropic/claude-opus-5-5") < rank("anthropic/claude-haiku-4-5"));
    assert_eq!(rank("ollama/scripted:latest"), ids.len() - 1);
    assert!(!ids.iter().any(|id| id.starts_with("gemini/")), "{ids:?}");
    let haiku = &listing.models[rank("anthropic/claude-haiku-4-5")];
    assert_eq!((haiku.info.context_tokens, haiku.reads_images), (Some(200_000), Some(true)));
    assert!(listing.errors[0].message.contains("OPENAI_API_BASE"), "{:?}", listing.errors);
}
