//! `girb dap`: replays a run for an editor, over the Debug Adapter Protocol on standard input and output.

mod client;
mod launch;
mod session;
mod sources;

use std::process::ExitCode;

use girb_recorder::replay::Replay;
use serde_json::{Value, json};

use self::client::{Client, Request};
use self::launch::Launched;
use self::session::Session;

pub fn run() -> anyhow::Result<ExitCode> {
    let runtime = super::runtime()?;
    let outcome = runtime.block_on(serve(Client::on_stdio()));
    // A read of standard input may still be waiting.
    runtime.shutdown_background();
    outcome.map(|()| ExitCode::SUCCESS)
}

async fn serve(mut client: Client) -> anyhow::Result<()> {
    while let Some(request) = client.next().await? {
        match &*request.command {
            "initialize" => {
                client.first_line = u32::from(request.arguments["linesStartAt1"] != false);
                client.respond(&request, Ok(capabilities())).await?
            }
            "launch" => {
                let launched = tokio::select! {
                    launched = launch::launch(&request.arguments) => launched,
                    left = client.leaves() => return Ok(left?),
                };
                match launched.map_err(|error| format!("{error:#}")) {
                    Ok(launched) if replay(&mut client, &request, &launched).await? => break,
                    Ok(_) => {}
                    Err(reason) => client.respond(&request, Err(reason)).await?,
                }
            }
            _ => client.respond(&request, Err("no run has been launched".to_owned())).await?,
        }
    }
    Ok(())
}

/// Says whether there was something to replay.
async fn replay(
    client: &mut Client,
    launch: &Request,
    launched: &Launched,
) -> anyhow::Result<bool> {
    let replay = match Replay::open(&launched.steps, launch.arguments["test"].as_str()) {
        Ok(replay) => replay,
        Err(reason) => return Ok(client.respond(launch, Err(reason)).await.map(|()| false)?),
    };
    let mut session = Session::new(replay, launched, client.first_line);
    client.respond(launch, Ok(json!({}))).await?;
    for (category, output) in launched.output.iter().filter(|(_, output)| !output.is_empty()) {
        client.tell("output", json!({"category": category, "output": output})).await?;
    }
    // Only now can a breakpoint be checked against the run.
    client.tell("initialized", json!({})).await?;
    while let Some(request) = client.next().await? {
        client.respond(&request, session.answer(&request.command, &request.arguments)).await?;
        for (event, body) in session.events.drain(..) {
            client.tell(event, body).await?;
        }
    }
    Ok(true)
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsStepBack": true,
        "supportsDataBreakpoints": true,
        "supportsExceptionInfoRequest": true,
        "supportsEvaluateForHovers": true,
        "supportsTerminateRequest": true,
    })
}
