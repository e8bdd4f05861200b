//! Calls that no rule knows. The nearer the receiver is to the world outside, the less it takes to ask:
//! on a connection, a client, a store, a file or a record, a call runs only if it can be told to read.

use super::RiskKind::{self, DatabaseWrite, Opaque};
use super::call::Call;
use super::meaning::Meaning::{
    self, Changes, Computes, Fetches, Names, Reaches, Runs, Settles, Unclear,
};
use super::meaning::{acts_on_stored_data, changes_a_collection, is_in_memory, meaning_of};
use super::roles;
use super::value::Value;

/// The reading commands of Redis and its like, whose names are not English.
const STORE_READS: &str = "mget hget* hmget hkeys hvals *len *card *range zrange* zrevrange* *scan *scan_each *rank \
    *score zcount sismember smembers srandmember sinter sunion sdiff lindex lpos ttl pttl type exists hexists info \
    ping peek memory object pfcount bitcount xinfo xpending";
const DATABASE_READS: &str = "[] schema primary_key type_to_sql table_info ping info";
const RECORD_CHANGES_IN_MEMORY: &str = "increment decrement toggle reset lock []= add_error*";
/// What is worked out on a record in these words is usually stored too.
const RECORD_COMPUTATIONS_THAT_SAVE: &str =
    "generate_* verify verify_* merge_* apply_* make_* resolve";
/// These move within a file that is open, or let go of it.
const FILE_POSITIONS: &str = "close flush seek pread sysread readpartial readline set_encoding";
const COLLECTION_QUERIES: &str = "*? *= where not first last sum average pluck pick select group* sort* min* max* \
    map each* inject reduce join split to_* as_json attribute* build* parse* format* *_for *_on *_at";
/// Active Record's own, on a class that may be a model although it is called `Client` or `Job`.
const MODEL_QUERIES: &str = "find find! find_by* find_each find_in_batches find_or_initialize_by";

pub(super) fn effect_of(call: &Call<'_>) -> Option<RiskKind> {
    let meaning = meaning_of(call);
    let asks = match call.receiver {
        Value::Record | Value::Collection { of_record: true } => return on_record(call, meaning),
        Value::Constant(constant) => on_class(constant, call, meaning),
        Value::Remote { .. } => meaning >= Fetches || (takes_input(call) && !is_query(call)),
        Value::Service | Value::Store if call.may_save() => true,
        Value::Service => on_service(call, meaning),
        Value::Store => meaning >= Unclear && !call.is(STORE_READS),
        Value::Database => meaning >= Unclear && !call.is(DATABASE_READS),
        Value::Socket => meaning >= Unclear,
        Value::File => meaning >= Unclear && !call.is(FILE_POSITIONS),
        // A job or a message is more than a number.
        Value::Queue if call.is("clear") || (meaning == Changes && takes_input(call)) => {
            *call.first() != Value::Memory
        }
        // These may be Ruby's own: a string, a hash, an array or a queue.
        Value::Path(_) | Value::Holder | Value::Queue => {
            (meaning >= Unclear || starts(call)) && !changes_a_collection(call)
        }
        Value::Unknown | Value::Collection { .. } | Value::Uri => {
            let is_unclear = meaning == Unclear && !call.is_chained && !call.has_block;
            (meaning >= Changes || is_unclear) && !changes_a_collection(call)
        }
        Value::Local => meaning >= Settles && !call.is("log* record* trace* report* rotate accept"),
        Value::Caller if meaning >= Changes && acts_on_stored_data(call) => true,
        // A bare word may be a variable that is not known here.
        Value::Caller => {
            meaning >= Settles && (takes_input(call) || call.name.contains(['_', '!']))
        }
        // It may be a thread of messages.
        Value::Thread => meaning >= Settles,
        _ => meaning == Reaches && !call.is("write"),
    };
    asks.then_some(Opaque)
}

fn takes_input(call: &Call<'_>) -> bool {
    !call.arguments.is_empty()
}

/// For a `client` that may be a customer, with its orders.
fn is_query(call: &Call<'_>) -> bool {
    let is_operator = !call.name.starts_with(char::is_alphabetic);
    let is_sorting = call.is("order") && *call.first() != Value::Unknown;
    is_operator || is_sorting || is_in_memory(call) || call.is(COLLECTION_QUERIES)
}

/// Words that are nouns on most objects, as in `range.start`, and orders to one that works.
fn starts(call: &Call<'_>) -> bool {
    call.is("start work seed up down") && !call.is_chained
}

fn on_record(call: &Call<'_>, meaning: Meaning) -> Option<RiskKind> {
    match meaning {
        Computes | Names if call.is(RECORD_COMPUTATIONS_THAT_SAVE) && !call.is("*? *_for") => {
            Some(Opaque)
        }
        Computes | Names | Fetches => None,
        _ if call.is(RECORD_CHANGES_IN_MEMORY) => None,
        Changes | Settles => Some(DatabaseWrite),
        // A scope, as in `tagged(name).count`.
        Unclear if call.is_chained => None,
        Unclear | Runs | Reaches => Some(Opaque),
    }
}

fn on_service(call: &Call<'_>, meaning: Meaning) -> bool {
    meaning >= Unclear
        || starts(call)
        || call.is("fetch* retrieve* poll* pull* request_* visit get lookup index generate* apply print on_*")
}

fn on_class(constant: &str, call: &Call<'_>, meaning: Meaning) -> bool {
    let is_model = !constant.contains("::") && call.is(MODEL_QUERIES);
    match roles::of_class(constant) {
        _ if is_model || call.is("new prepend") => false,
        // It only builds the mail.
        _ if constant.ends_with("Mailer") => false,
        // Such a class keeps its values in a table.
        _ if constant.ends_with("Setting") && call.is("*=") && !call.is("== != === <= >=") => true,
        // Active Job's options.
        Value::Service if call.is("set") => false,
        Value::Remote { certain: false } => meaning >= Fetches,
        Value::Local if roles::is_local_library(constant) => meaning == Reaches,
        Value::Local => meaning >= Changes && meaning != Runs && !call.is("log* start"),
        role @ (Value::Service | Value::Store | Value::Database | Value::Remote { .. }) => {
            effect_of(&Call { receiver: &role, ..*call }).is_some()
        }
        // With nothing to work on, `Invoice.generate_monthly` works on what is stored.
        _ if call.is("generate_* merge_* apply_*") && !takes_input(call) => !call.is_chained,
        _ => meaning >= Changes || starts(call) || (meaning == Unclear && call.is_discarded),
    }
}
