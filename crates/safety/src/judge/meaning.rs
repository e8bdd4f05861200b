//! What a method's name says that it does.

use super::call::Call;
use super::value::Value;
use super::vocabulary::{
    ADVERBS, ALSO_NOUNS, CHANGING, COMPUTING, FETCHING, IN_MEMORY, MOSTLY_NOUNS, PLAIN_NOUNS,
    PREPOSITIONS, REACHING, RUNNING, SETTLING, STORED_THINGS, TWO_SIDED, VALUE_NOUNS, Words,
};
use crate::{listed, words_of};

/// From the most harmless to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    /// A predicate, an operator, a writer of an attribute, or a verb such as `calculate`.
    Computes,
    /// A noun or an adjective: `total`, `price_for(region)`, `published`.
    Names,
    Fetches,
    /// It is given arguments or its result is dropped, and its words say nothing.
    Unclear,
    Changes,
    Runs,
    Settles,
    Reaches,
}

/// Methods that only describe their receiver, whatever it is.
const INSPECTS: &str = "*? == != ! class singleton_class name inspect pretty_inspect to_s to_h hash object_id \
    ancestors superclass constants const_* *methods instance_variable* class_variable* included_modules method \
    instance_method source_location tap then dup itself default_* size count length";
/// How the names of a client's own settings end.
static SETTINGS: Words = Words::new(
    "config configuration options opts settings headers params host hostname port address url uri endpoint base \
     path prefix scheme timeout version builder adapter handlers middleware middlewares logger key token secret \
     credentials username region environment env mode retries proxy agent ssl id name namespace defaults",
);

/// Nouns when they stand alone, and verbs in `start_trial` and `mark_paid`.
const SHORT_NOUNS: &str = "start stop begin end mark set fix fill switch handle";

/// What Ruby's own collections and strings do to themselves.
static COLLECTION_CHANGES: Words = Words::new(
    "<< []= push pop shift unshift append prepend concat insert add delete delete_at delete_if clear replace fill \
     store update rotate remove truncate enq deq",
);

pub(super) fn changes_a_collection(call: &Call<'_>) -> bool {
    let has_input = !call.arguments.is_empty() || call.has_block;
    COLLECTION_CHANGES.has(call.name.trim_end_matches('!'))
        && (has_input || call.is("pop shift clear rotate! truncate deq"))
}

/// Whether a call on a client reads the client itself, and so makes no request.
pub(super) fn describes_client(call: &Call<'_>) -> bool {
    let words = words_of(call.name);
    let is_setting = call.arguments.is_empty()
        && (meaning_of(call) <= Meaning::Names || call.is("*_timeout"))
        && words.last().is_some_and(|last| SETTINGS.has(last));
    is_setting || call.is(INSPECTS) || call.is("last_request last_response last_error")
}

pub(super) fn meaning_of(call: &Call<'_>) -> Meaning {
    if call.is("<< []=") {
        return Meaning::Changes;
    }
    let is_plain_method = call.name.starts_with(|first: char| first.is_lowercase() || first == '_');
    if !is_plain_method || call.name.ends_with(['?', '=']) || is_in_memory(call) {
        return Meaning::Computes;
    }
    let words = words_of(call.name);
    // As in `validate_and_save`. In `find_by_email_and_login` the parts are columns.
    let is_compound = !words.iter().any(|word| PREPOSITIONS.has(word));
    let phrases = words.split(|word| is_compound && (word == "and" || word == "or"));
    phrases.map(|phrase| of_phrase(phrase, call)).max().unwrap_or(Meaning::Computes)
}

/// Whether a name says that it stores something, or acts on what is stored: `create_invoice`, `process_payment`.
pub(super) fn acts_on_stored_data(call: &Call<'_>) -> bool {
    match &words_of(call.name)[..] {
        [verb, .., last] => {
            listed("create update delete insert upsert", verb) || STORED_THINGS.has(last)
        }
        _ => false,
    }
}

pub(super) fn is_in_memory(call: &Call<'_>) -> bool {
    match call.name {
        "reject" => call.has_block || call.is_chained,
        // A list's `drop(1)`, a match's `begin(0)` and a time's `change(hour: 0)`.
        "drop" => matches!(call.arguments, [Value::Memory | Value::Unknown]),
        "begin" | "end" => matches!(call.arguments, [Value::Memory]),
        "change" => matches!(call.arguments, [Value::Options(_)]),
        name => IN_MEMORY.has(name),
    }
}

fn of_phrase(mut words: &[String], call: &Call<'_>) -> Meaning {
    while words.len() > 1 && ADVERBS.has(&words[0]) {
        words = &words[1..];
    }
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return Meaning::Computes };
    // Nobody reads a value in order to drop it.
    let has_arguments = !call.arguments.is_empty() || call.is_discarded;
    let ends_as_value = words.len() > 1 && (VALUE_NOUNS.has(last) || PREPOSITIONS.has(last));
    let Some(action) = action_of(first) else {
        let is_on_stored_thing = words.len() > 1 && STORED_THINGS.has(last) && !call.is_chained;
        return match first {
            // `booking.check_in` is as often a date.
            _ if is_on_stored_thing
                && TWO_SIDED.has(first)
                && (first != "check" || has_arguments) =>
            {
                Meaning::Changes
            }
            // As clients that mirror an API's paths have it: `meeting_create(…)`.
            _ if has_arguments && is_noun_then_verb(words) => Meaning::Changes,
            _ if FETCHING.has(first) => Meaning::Fetches,
            _ if COMPUTING.has(first) => Meaning::Computes,
            // What is worked out again replaces what was stored: `rehash_password`.
            _ if first.len() > 5
                && first.strip_prefix("re").is_some_and(|it| COMPUTING.has(it)) =>
            {
                Meaning::Changes
            }
            // A verb that is in no list.
            _ if first.len() > 5
                && listed("*ize *ify", first)
                && !first.ends_with("size")
                && !ends_as_value =>
            {
                Meaning::Unclear
            }
            _ if !has_arguments
                || ends_as_value
                || PLAIN_NOUNS.has(first)
                || words.iter().any(|word| is_noun(word)) =>
            {
                Meaning::Names
            }
            _ => Meaning::Unclear,
        };
    };
    let is_noun = match has_arguments {
        _ if call.name.ends_with('!') || last == "now" => false,
        // `message_verifier(:a).verified(token)`.
        true if call.is_chained && words.len() > 1 && MOSTLY_NOUNS.has(first) => true,
        // `credit_limit(month)` is a question, and `update_status(:paid)` or `transfer_to(other)` an order.
        true => ends_as_value && may_be_noun(first) && action == Meaning::Settles && last != "to",
        false => is_attribute(words, action, call),
    };
    match action {
        _ if is_noun => Meaning::Names,
        // `run_import` and `start_sync`.
        _ if listed("run perform start trigger", first) && REACHING.has(last) => Meaning::Reaches,
        action => action,
    }
}

fn is_noun_then_verb(words: &[String]) -> bool {
    matches!(words, [first, .., last]
        if listed("create update delete destroy restore insert", last)
            && !COMPUTING.has(first)
            && !PREPOSITIONS.has(first))
}

fn may_be_noun(verb: &str) -> bool {
    MOSTLY_NOUNS.has(verb) || ALSO_NOUNS.has(verb) || listed(SHORT_NOUNS, verb)
}

/// Whether a name that starts with an acting verb, and is given no arguments, is that of a value.
fn is_attribute(words: &[String], action: Meaning, call: &Call<'_>) -> bool {
    match words {
        [word] if listed(SHORT_NOUNS, word) => word != "stop" || call.is_chained,
        // `cancel_at_period_end`; and `flag_as_spam`, `add_to_queue`.
        [_, second, ..] if listed("at on", second) => true,
        [.., last] if listed("at date url path", last) => true,
        [_, second, _, ..] if listed("as to from with for out", second) => false,
        [_, second] if listed("off out up down all", second) => false,
        // `publish_date` is a column, but `clear_errors` and `rebuild_index` are not.
        [verb, .., last] if VALUE_NOUNS.has(last) || PREPOSITIONS.has(last) => {
            may_be_noun(verb)
                || listed("url path date time params callbacks reason price", last)
                || (action != Meaning::Changes && !listed("balance total subtotal score tax", last))
        }
        [verb, ..] => MOSTLY_NOUNS.has(verb) || (may_be_noun(verb) && call.is_chained),
        [] => false,
    }
}

/// What a verb does, also after `re` or `un`.
pub(super) fn action_of(word: &str) -> Option<Meaning> {
    let kinds = [
        (&REACHING, Meaning::Reaches),
        (&SETTLING, Meaning::Settles),
        (&RUNNING, Meaning::Runs),
        (&CHANGING, Meaning::Changes),
    ];
    let find = |word: &str| kinds.iter().find(|(verbs, _)| verbs.has(word)).map(|kind| kind.1);
    let stem = word.strip_prefix("re").or_else(|| word.strip_prefix("un"));
    find(word).or_else(|| find(stem.filter(|_| word != "remark")?))
}

/// By the endings that English gives to nouns, adjectives and participles.
fn is_noun(word: &str) -> bool {
    let endings = "s ed ing ion ment ity ance ence ness ship er or al ive able est ent age ly";
    VALUE_NOUNS.has(word)
        || PREPOSITIONS.has(word)
        || (word.len() > 3 && endings.split(' ').any(|ending| word.ends_with(ending)))
}
