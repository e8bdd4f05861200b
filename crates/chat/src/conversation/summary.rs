//! Writes the notes that stand in for old turns.

use girb_model::{Message, Provider, Request, Usage};
use girb_safety::cutting::clipped;
use girb_toolbox::{Event, ToolContext};

use crate::context::marked_as_data;
use crate::history::{FOLDED_BYTES, History, summary_limit};

const SUMMARISE: &str = include_str!("../../prompts/summarise.md");
/// Notes shorter than this are not worth a model call.
const MIN_WRITTEN_BYTES: usize = 800;
const BYTES_PER_WORD: usize = 8;

/// Notes on the first `count` turns and the summary before them. Without the model's help, an outline.
pub async fn write(
    history: &History,
    count: usize,
    room: usize,
    context: &ToolContext,
    model: &dyn Provider,
) -> (String, Option<Usage>) {
    let limit = summary_limit(room);
    if limit < MIN_WRITTEN_BYTES {
        return (outline(history, count, limit), None);
    }
    let journal = &context.gate().journal;
    let share = (room / 2 / count).max(2 * FOLDED_BYTES);
    let turns = history.exchanges[..count]
        .iter()
        .map(|exchange| format!("\n## Turn\n{}\n", journal.cut(exchange.digest(journal), share)));
    let earlier = history.summary.as_ref().map_or("None.", |summary| &summary.text);
    let record = format!("## Earlier notes\n{earlier}\n{}", turns.collect::<String>());
    let request = Request {
        system: SUMMARISE.replace("{words}", &(limit / BYTES_PER_WORD).to_string()),
        messages: vec![Message::user(marked_as_data(
            &context.gate().pass_text(&record, room * 3 / 4),
        ))],
        ..Request::default()
    };
    context.emit(Event::Waiting);
    let reply = model.complete(&context.gate().pass(request), &|_| {}).await;
    let reply = reply.inspect_err(|error| context.diagnose(|| format!("no summary: {error}"))).ok();
    let notes = reply.as_ref().and_then(|reply| reply.whole_text().ok());
    let notes =
        notes.map_or_else(|| outline(history, count, limit), |it| context.gate().redact(it));
    (notes, reply.map(|reply| reply.usage))
}

/// The latest questions and the starts of their answers, as many as fit.
fn outline(history: &History, count: usize, limit: usize) -> String {
    let start = |text: &str| clipped(text, limit / 4).replace('\n', " ");
    let turns = history.exchanges[..count].iter().map(|exchange| {
        let answer = exchange.answer.as_deref().unwrap_or("none");
        format!("Q: {} A: {}", start(&exchange.question), start(answer))
    });
    let earlier = history.summary.iter().flat_map(|it| it.text.lines().map(str::to_owned));
    let mut lines: Vec<String> = earlier.chain(turns).collect();
    let mut size = 0;
    let fitting = lines.iter().rev().take_while(|line| {
        size += line.len() + 1;
        size <= limit
    });
    let first = lines.len() - fitting.count();
    lines.split_off(first).join("\n")
}
