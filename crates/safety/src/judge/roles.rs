//! What an object is for: by its class where that is known, and else by its name.

use super::meaning::{Meaning, action_of};
use super::value::{HOLE, Value};
use super::vocabulary::{
    CLIENTS, COMPUTED_TOPICS, LOCAL_THINGS, MOSTLY_NOUNS, VENDORS, WORKERS, Words,
};
use crate::{listed, words_of};

const MEMORY_CLASSES: &str = "Hash Array Set Struct Data OpenStruct StringIO StringScanner Numeric Range Queue \
    Thread::Queue Digest::* OpenSSL::* CSV::Row CSV::Table Concurrent::Map ActionController::Parameters \
    ActiveModel::Errors ObjectSpace::WeakMap ENV STDOUT STDERR";
const RECORD_CLASSES: &str = "ActiveRecord::Base ActiveRecord::Relation Sequel::Model Sequel::Dataset Mongoid::* \
    Mongo::Collection";
const DATABASE_CLASSES: &str = "ActiveRecord::ConnectionAdapters::* ActiveRecord::Migration ActiveRecord::Schema \
    SQLite3::Database PG::Connection Mysql2::Client Trilogy Sequel::Database";
const STORE_CLASSES: &str = "Redis RedisClient Redis::Namespace Dalli::Client ActiveSupport::Cache::* Sidekiq::* \
    Resque Flipper Kredis Kredis::* Moneta Moneta::* LMDB::* PStore DBM GDBM SDBM";
const REMOTE_CLASSES: &str = "Net::HTTP Net::SMTP Net::FTP Net::SFTP Net::SSH Net::SCP Net::IMAP Net::POP3 \
    Net::LDAP Net::Telnet Faraday Faraday::Connection HTTParty HTTP HTTP::Client HTTPX HTTPClient RestClient \
    RestClient::* Excon Typhoeus Typhoeus::* Curl Curl::* Mechanize OpenURI Resolv Resolv::* DRb DRbObject Stripe::* \
    Aws::* Google::Cloud::* Google::Apis::* Octokit Octokit::* Twilio::* Slack::* OpenAI::* Anthropic::* \
    Elasticsearch::* Bunny Kafka ActiveResource::Base";
pub(super) const SOCKET_CLASSES: &str =
    "BasicSocket Socket TCPSocket TCPServer UDPSocket UNIXSocket UNIXServer";

/// Namespaces whose `start`, `run` and `enable` stay within the process.
static LOCAL_LIBRARIES: Words = Words::new(
    "GC ObjectSpace TracePoint Coverage Benchmark StackProf RubyProf MemoryProfiler Vernier Timecop Timeout Fiber \
     Mutex Monitor Proc Enumerator Random Time Date DateTime Regexp Encoding Warning I18n JSON YAML CSV Marshal \
     Ripper Prism RubyVM Process Dir File IO Nokogiri REXML Arel Faker WebMock Current Zlib Base64 Matrix",
);

static MEMORY_NAMES: Words = Words::new(
    "h hash hsh array arr set map opts options params config configuration settings headers attrs attributes data \
     env errors args kwargs defaults payload json metadata meta counts totals cookies flash str string text buffer \
     buf digest cipher stdout stderr memo acc lookup keys values names ids lines preferences methods variables \
     constants ancestors deliveries screen terminal tty",
);
/// What a client hands back or is made from, which is data although it is in the client's namespace.
const PARTS_OF_CLIENTS: &str =
    "error errors exception response result config configuration credentials headers";

pub(super) fn instance_of(class: &str) -> Option<Value> {
    let families = [
        ("String Symbol", Value::Text(HOLE.to_string())),
        (MEMORY_CLASSES, Value::Memory),
        ("Pathname", Value::Path(HOLE.to_string())),
        ("File Tempfile", Value::File),
        ("Thread", Value::Thread),
        ("Proc", Value::Object),
        ("URI::*", Value::Uri),
        (SOCKET_CLASSES, Value::Socket),
        ("ActiveRecord::Associations::CollectionProxy", Value::Collection { of_record: true }),
        (RECORD_CLASSES, Value::Record),
        (DATABASE_CLASSES, Value::Database),
        ("ActiveJob::Base Sidekiq::Job Sidekiq::Worker Interactor", Value::Service),
        (STORE_CLASSES, Value::Store),
        (REMOTE_CLASSES, Value::Remote { certain: true }),
    ];
    families.into_iter().find(|(classes, _)| listed(classes, class)).map(|(_, value)| value)
}

/// A variable of the program, from the ancestors of its class and else from its name.
pub(super) fn of_variable(name: &str, ancestors: &[String]) -> Value {
    let Some(class) = ancestors.first() else { return suggested_by(name) };
    let known = ancestors.iter().find_map(|class| instance_of(class));
    match known.unwrap_or_else(|| of_class(class)) {
        // A library's models have readers, and so has the client whose own method is being debugged.
        Value::Remote { .. } if name == "self" || !is_client(&words_of(class)) => {
            Value::Remote { certain: false }
        }
        Value::Local => Value::Object,
        Value::Unknown | Value::Record | Value::Holder | Value::Queue if !is_record(ancestors) => {
            match suggested_by(name) {
                Value::Unknown | Value::Record | Value::Local | Value::Holder | Value::Queue => {
                    Value::Object
                }
                Value::Remote { .. } => Value::Remote { certain: false },
                suggested => suggested,
            }
        }
        role => role,
    }
}

fn is_record(ancestors: &[String]) -> bool {
    ancestors.iter().any(|class| listed(RECORD_CLASSES, class))
}

/// A guess from the name of a class that no rule knows.
pub(super) fn of_class(class: &str) -> Value {
    let namespace = class.split("::").next().unwrap_or_default();
    let own_name = class.rsplit("::").next().unwrap_or_default();
    let words = words_of(own_name);
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return Value::Unknown };
    let outer = words_of(namespace);
    let is_vendor = VENDORS.has(&outer.concat()) || (outer.len() > 1 && is_client(&outer));
    let is_namespaced = own_name != class;
    // `CreateOrder`, `Orders::Cancel`; but `Refund` and `ImportRow` may be records.
    let is_order = action_of(first).is_some() && !MOSTLY_NOUNS.has(first);
    match suggested_by(own_name) {
        _ if is_local_library(class) || listed(PARTS_OF_CLIENTS, last) => Value::Local,
        Value::Local => Value::Local,
        _ if is_vendor || (is_namespaced && last == "client") => Value::Remote { certain: true },
        Value::Holder | Value::Queue if is_namespaced || words.len() > 1 => Value::Store,
        // Its instances have rules of their own only if it is really Ruby's.
        Value::Memory | Value::Path(_) | Value::Uri | Value::Thread => Value::Unknown,
        Value::Unknown | Value::Record if is_order && words.len() > 1 => Value::Service,
        suggested => suggested,
    }
}

pub(super) fn is_local_library(class: &str) -> bool {
    class.split("::").next().is_some_and(|namespace| LOCAL_LIBRARIES.has(namespace))
}

/// A guess from the name of a reader. `order.gateway` and `user.github` are as often text as clients.
pub(super) fn of_reader(name: &str) -> Value {
    match suggested_by(name) {
        Value::Remote { .. } => Value::Remote { certain: false },
        suggested => suggested,
    }
}

/// A guess from the name of a variable, for when its class is not known.
pub(super) fn suggested_by(name: &str) -> Value {
    let words = words_of(name);
    let Some(last) = words.last().map(String::as_str) else { return Value::Unknown };
    let is_qualified = words.len() > 1;
    match last {
        _ if MEMORY_NAMES.has(last) => Value::Memory,
        "path" | "pathname" | "dir" | "directory" | "folder" => Value::Path(HOLE.to_string()),
        "file" | "tempfile" | "logfile" => Value::File,
        "thread" => Value::Thread,
        "user" | "record" | "dataset" | "relation" => Value::Record,
        "uri" | "url" => Value::Uri,
        "socket" | "sock" => Value::Socket,
        "db" | "database" | "connection" | "conn" | "pg" | "mysql" | "sqlite" | "mongo" => {
            Value::Database
        }
        "redis" | "memcache" | "memcached" | "dalli" | "repo" | "repository" | "store"
        | "storage" | "datastore" | "kv" | "dao" | "vault" | "disk" | "ledger" | "journal"
        | "outbox" => Value::Store,
        "queue" if is_qualified && !listed("priority work", &words[0]) => Value::Store,
        "index" if words[0] == "search" || VENDORS.has(&words[0]) => Value::Store,
        "queue" => Value::Queue,
        "cache" | "index" | "session" | "registry" | "pool" | "table" => Value::Holder,
        _ if is_client(&words) => Value::Remote { certain: true },
        "client" | "bucket" | "webhook" | "producer" | "remote" | "analytics" => {
            Value::Remote { certain: false }
        }
        _ if LOCAL_THINGS.has(last) || is_about_computing(&words) => Value::Local,
        _ if WORKERS.has(last) || is_doer(last) => Value::Service,
        _ => Value::Unknown,
    }
}

fn is_client(words: &[String]) -> bool {
    match words {
        // A customer, in many applications.
        [before, last] if last == "client" => !listed("current new other first last", before),
        [_, .., last] if last == "client" => true,
        [.., last] => CLIENTS.has(last) || VENDORS.has(last),
        [] => false,
    }
}

/// Such as `PricingService`, `CalculateTotal` and `discount`.
fn is_about_computing(words: &[String]) -> bool {
    let verbs = "calculate compute estimate format parse validate normalize convert build find";
    let acts = |word: &String| action_of(word) > Some(Meaning::Runs) || is_doer(word);
    let is_background = words.last().is_some_and(|last| listed("job worker task", last));
    (listed(verbs, &words[0]) || words.iter().any(|word| COMPUTED_TOPICS.has(word)))
        && !words.iter().any(acts)
        && !is_background
}

/// Such as `importer`, `notifier` and `shipper`: one who does what an acting verb says.
fn is_doer(word: &str) -> bool {
    let Some(stem) = word.strip_suffix("er").or_else(|| word.strip_suffix("or")) else {
        return false;
    };
    let shorter = &stem[..stem.len().saturating_sub(1)];
    let verbs = [stem.to_owned(), format!("{stem}e"), format!("{shorter}y"), shorter.to_owned()];
    let acts = |verb: &String| action_of(verb).is_some() || listed("fetch poll load", verb);
    let is_person = listed("buyer seller payer subscriber follower caller editor creator", word);
    stem.len() > 3 && !is_person && verbs.iter().any(acts)
}
