//! Guesses for calls that no rule names, from the words of the name and the look of the arguments.

use super::RiskKind::{
    self, DatabaseWrite, FileWrite, Job, Mail, Network, ReadOutside, Subprocess,
};
use super::call::Call;
use super::value::Value;
use super::{Scope, paths};
use crate::{listed, words_of};

/// Keyword arguments that say where the work goes.
const TELLING_OPTIONS: &[(&str, RiskKind)] = &[
    ("to_file output_file output_path outfile out save_to save_path", FileWrite),
    ("in_processes", Subprocess),
    ("topic routing_key queue_url bucket", Network),
];

/// Words that write wherever they stand in a name, as in `bulk_insert` or `find_one_and_update`.
const WRITING_WORDS: &str = "insert upsert update delete destroy persist write";
/// What such a name starts with if it only builds, checks or describes.
const BUILDING_WORDS: &str =
    "build can should validate prepare compile to last after before on params attributes";
const BULK_WORDS: &str = "bulk batch multi mass soft hard force and";
/// Verbs with which a method of a record usually saves it.
const RECORD_VERBS: &str = "add remove grant revoke reset regenerate confirm archive unarchive restore recover \
    activate deactivate enable disable lock unlock ban suspend approve cancel publish unpublish mark move \
    undiscard follow unfollow subscribe unsubscribe invite enroll rotate backfill sync anonymize update delete destroy";
const RECORD_METHODS_IN_MEMORY: &str =
    "restore_attributes reset lock remove_instance_variable add_error*";
const SAVING_WORDS: &str = "save write export dump serialize render store generate download copy";
const LOADING_WORDS: &str = "load read open parse import foreach";
const FETCHING_WORDS: &str = "fetch get post put download open load read request call scrape crawl ping visit \
    connect send upload";

pub(super) fn is_telling_option(key: &str) -> bool {
    TELLING_OPTIONS.iter().any(|(keys, _)| listed(keys, key))
}

pub(super) fn guess(call: &Call<'_>, scope: &Scope) -> Option<RiskKind> {
    if call.name.ends_with(['?', '=']) {
        return None;
    }
    let words = words_of(call.name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    if words.first().is_some_and(|first| listed(BUILDING_WORDS, first)) {
        return None;
    }
    by_arguments(call, &words, scope).or_else(|| by_name(call, &words))
}

fn by_arguments(call: &Call<'_>, words: &[&str], scope: &Scope) -> Option<RiskKind> {
    let says = |verbs: &str| words.iter().any(|word| listed(verbs, word));
    let texts: Vec<String> = call.arguments.iter().flat_map(Value::spellings).collect();
    let is_address = |text: &String| text.starts_with("http://") || text.starts_with("https://");
    if says(FETCHING_WORDS) && texts.iter().any(is_address) {
        return Some(Network);
    }
    let mut files = texts.iter().filter(|text| is_file_name(text)).peekable();
    // `render "show.html"` names its template.
    if says(SAVING_WORDS) && files.peek().is_some() && !listed("render render_to_string", call.name)
    {
        return Some(FileWrite);
    }
    if says(LOADING_WORDS) && files.any(|path| !paths::stays_inside(path, scope)) {
        return Some(ReadOutside);
    }
    let options = call.arguments.last().filter(|_| !listed("new build merge*", call.name))?;
    TELLING_OPTIONS.iter().find(|(keys, _)| options.option(keys).is_some()).map(|rule| rule.1)
}

fn by_name(call: &Call<'_>, words: &[&str]) -> Option<RiskKind> {
    let is_record = *call.receiver == Value::Record;
    match *words {
        ["send" | "resend" | "deliver", .., last]
            if listed("email emails mail instructions", last) =>
        {
            Some(Mail)
        }
        ["send" | "resend" | "deliver", .., last]
            if listed("sms notification* webhook* alert* invit* receipt reminder*", last) =>
        {
            Some(Network)
        }
        ["broadcast", _, ..] | ["download"] | ["run" | "perform" | "make", "request"] => {
            Some(Network)
        }
        ["enqueue", .., "job"] => Some(Job),
        ["delay"] if is_record => Some(Job),
        ["save" | "write" | "export", .., last] if listed("file disk screenshot page", last) => {
            Some(FileWrite)
        }
        ["persist"] | ["create", "fixtures"] | ["fabricate", ..] => Some(DatabaseWrite),
        [.., before, verb] if listed(BULK_WORDS, before) && listed(WRITING_WORDS, verb) => {
            Some(DatabaseWrite)
        }
        _ if !is_record || listed(RECORD_METHODS_IN_MEMORY, call.name) => None,
        ["regenerate", ..] | ["mark", "as", ..] => Some(DatabaseWrite),
        // Without arguments, a longer name is as likely a column: `lock_version`, `invite_code`.
        [_, _, ..] if call.arguments.is_empty() => None,
        [verb, ..] if listed(RECORD_VERBS, verb) => Some(DatabaseWrite),
        _ => None,
    }
}

/// Such as `out/report.csv` or `.env`, and not `a.b`, `1.50` or `ann@example.com`.
fn is_file_name(text: &str) -> bool {
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_extension = (2..=7).contains(&extension.len())
        && extension.starts_with(|first: char| first.is_ascii_lowercase())
        && extension.chars().all(|letter| letter.is_ascii_alphanumeric());
    is_extension && !text.contains([' ', '@', ':', '\n']) && !listed("com org net io", extension)
}
