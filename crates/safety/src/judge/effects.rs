//! What one call does to the world outside the process.

use super::RiskKind::{
    self, DatabaseWrite, Dynamic, FileWrite, Job, Mail, Network, ReadOutside, Signal, Subprocess,
};
use super::call::{Call, RECORD_BANGS_IN_MEMORY};
use super::meaning::{Meaning, describes_client, meaning_of};
use super::results::{append_path, glob_pattern};
use super::roles::{self, SOCKET_CLASSES};
use super::value::{HOLE, Value};
use super::{Scope, guesses, opaque, paths, sql};
use crate::listed;

/// Constants, their methods, and what those do.
const CONSTANT_RULES: &[(&str, &str, RiskKind)] = &[
    (
        "File IO",
        "write binwrite copy_stream delete unlink rename truncate chmod lchmod chown lchown",
        FileWrite,
    ),
    ("File", "link symlink mkfifo utime lutime atomic_write", FileWrite),
    ("Dir", "mkdir rmdir delete unlink mktmpdir", FileWrite),
    ("FileUtils FileUtils::*", FILE_UTILITIES, FileWrite),
    ("Tempfile PStore YAML::Store Zlib::GzipWriter DBM GDBM SDBM", "new open create", FileWrite),
    ("Process", "spawn exec fork _fork daemon", Subprocess),
    ("IO File", "popen", Subprocess),
    ("Open3 PTY", "popen* capture* pipeline* spawn getpty", Subprocess),
    (
        "Bundler::CLI Gem::GemRunner Rails::Command Rails::Generators",
        "start new invoke",
        Subprocess,
    ),
    ("Gem Bundler", "install system exec *_system *_exec", Subprocess),
    (
        "TTY::Command Terrapin::* Mixlib::ShellOut ChildProcess POSIX::Spawn*",
        "new build spawn popen*",
        Subprocess,
    ),
    (
        "Git Launchy MiniMagick::* FFMPEG::* Open4",
        "open init clone new read popen* convert",
        Subprocess,
    ),
    ("Netrc", "read", ReadOutside),
    ("ObjectSpace", "dump_all", FileWrite),
    ("Geocoder Net::Ping::* Whois", "search coordinates address new lookup whois", Network),
    ("Delayed::Job Resque Que", "enqueue*", Job),
    ("YAML Psych", "unsafe_load* load_stream", Dynamic),
    ("JSON", "unsafe_load", Dynamic),
    ("Oj", "load object_load", Dynamic),
    ("Process", "kill exit!", Signal),
    ("Signal", "trap", Signal),
    ("Thread", "kill exit", Signal),
    (SOCKET_CLASSES, "new open tcp* udp* unix* getaddrinfo gethostbyname getaddress", Network),
    ("Addrinfo IPSocket", "tcp udp ip getaddrinfo getaddress", Network),
    ("URI", "open", Network),
    ("PG PG::Connection Mysql2::Client Trilogy Sequel Mongo::Client", "connect new open", Network),
    (
        "ActiveRecord::Tasks::* DatabaseCleaner DatabaseCleaner::*",
        "create* drop* purge* load* truncate* clean*",
        DatabaseWrite,
    ),
    ("RubyVM::InstructionSequence", "compile* new load*", Dynamic),
    ("Fiddle Fiddle::* FFI::*", "new dlopen", Dynamic),
    ("IO", "new open for_fd sysopen", Dynamic),
    ("Rake::Task", "[]", Dynamic),
];
const FILE_UTILITIES: &str = "rm rm_* rmdir rmtree remove* cp cp_* copy* mv move mkdir* mkpath makedirs touch ln* \
    link* symlink chmod* chown* install safe_unlink";
/// Constants and their methods that read the path in their first argument.
const READERS: &[(&str, &str)] = &[
    ("File IO CSV", "read binread readlines foreach table"),
    ("Dir", "glob [] entries children each_child foreach open new chdir"),
    ("Pathname", "glob"),
    ("YAML Psych JSON TOML TomlRB", "load_file* safe_load_file unsafe_load_file parse_file"),
    ("Zlib::GzipReader Zip::File Find Digest::*", "open find file"),
];

const KERNEL_RULES: &[(&str, RiskKind)] = &[
    ("system exec spawn fork ` sh popen3 capture2 capture2e capture3", Subprocess),
    ("trap exit!", Signal),
    ("syscall", Dynamic),
    ("rm rm_f rm_r rm_rf cp cp_r mv mkdir mkdir_p ln_s chmod", FileWrite),
];

/// Names that mean the same on any receiver that is not plain data.
const TELLING_NAMES: &[(&str, RiskKind)] = &[
    (
        "save save! save_changes update! update_all update_column update_columns update_attribute* update_counters \
         update_one update_many create create! create_or_find_by* find_or_create* first_or_create* create_list \
         insert! insert_all* insert_one insert_many upsert upsert_all import! destroy destroy! destroy_* \
         delete_all delete_by delete_one delete_many touch touch_all increment! decrement! toggle! increment_counter \
         decrement_counter reset_counters purge purge_later attach discard discard! really_destroy! reindex \
         create_table* drop_table* truncate_tables add_column remove_column rename_column change_column* add_index \
         remove_index rename_table alter_table migrate load_seed exec_insert exec_update exec_delete flushall flushdb",
        DatabaseWrite,
    ),
    (
        "perform_later perform_async perform_in perform_at perform_bulk perform_all_later enqueue_at \
         deliver_later*",
        Job,
    ),
    ("deliver deliver! deliver_now* send_email* send_mail* send_reset_* send_confirmation*", Mail),
    (
        "send_sms* send_notification* broadcast_to charge! refund! put_object delete_object* \
         upload upload_file",
        Network,
    ),
    (
        "unlink rmtree rmdir mkdir mkpath make_symlink make_link binwrite chmod chown write_file save_as",
        FileWrite,
    ),
    ("kill", Signal),
    ("perform_now perform_inline perform_sync invoke_task", Dynamic),
];
const SERVICES: &str = "*Notifier *Webhook Analytics";
const HTTP_VERBS: &str = "get post put patch delete head request";
const REMOTE_ACTIONS: &str = "get_* post_* put_* create create_* update update_* delete_* send_* list_* fetch_* request_* call \
    start connect execute query search index publish charge refund capture purchase chat upload* download* exec! notify* ping capture_* \
    fetch list retrieve authorize void cancel trigger track produce deliver invoke submit subscribe login sync* report";
const STORE_WRITES: &str = "write* delete* clear cleanup increment decrement set setex setnx mset del expire* incr* \
    decr* append hset hmset hdel hincrby lpush rpush lpop rpop lrem ltrim sadd srem spop zadd zrem* zincrby xadd \
    getset getdel rename eval* publish flush* call push push_bulk retry* enqueue enable* disable* []= \
    hincr* *push *pushx *pop zpop* *move *store *trim *del *setnx msetnx psetex pexpire* persist unlink pfadd geoadd setbit kill";
const SQL_RUNNERS: &str = "execute execute_batch* exec exec_query exec_params query run select_all select_rows \
    select_one select_value select_values find_by_sql prepare";
const STREAM_WRITES: &str =
    "write write_nonblock syswrite pwrite puts print printf putc << truncate";

pub(super) fn effect_of(call: &Call<'_>, scope: &Scope) -> Option<RiskKind> {
    known_effect(call, scope).or_else(|| opaque::effect_of(call).filter(|_| !is_known_read(call)))
}

/// Calls that the rules here have judged in full, by their arguments.
fn is_known_read(call: &Call<'_>) -> bool {
    match call.receiver {
        Value::Database => call.is(SQL_RUNNERS) || call.is("<<"),
        Value::Path(_) => call.is("open glob"),
        Value::Remote { .. } => describes_client(call) || call.is("new"),
        Value::Constant(constant) => {
            describes_client(call) || roles::instance_of(constant).is_some()
        }
        _ => call.is(SQL_RUNNERS) && call.has_text(sql::is_query),
    }
}

fn known_effect(call: &Call<'_>, scope: &Scope) -> Option<RiskKind> {
    let when = |names: &str, kind: RiskKind| call.is(names).then_some(kind);
    if call.name == "reopen" && call.has_text(|path| !path.starts_with(HOLE)) {
        return Some(FileWrite);
    }
    if call.is("dump*") && call.arguments.iter().skip(1).any(|target| *target == Value::File) {
        return Some(FileWrite);
    }
    let by_receiver = match call.receiver {
        // Named like plain data, but the `delete` of that takes an argument.
        Value::Memory if call.is("delete") && call.arguments.is_empty() => Some(DatabaseWrite),
        Value::Memory | Value::Options(_) | Value::List(_) | Value::Text(_)
            if call.is("create") =>
        {
            return None;
        }
        Value::Memory | Value::Options(_) | Value::List(_) | Value::Text(_) => {
            return call.first_match(TELLING_NAMES);
        }
        Value::Constant(constant) => return constant_effect(constant, call, scope),
        // A variable that is not known here, as in `upload.size`.
        Value::Caller if call.is_chained && meaning_of(call) == Meaning::Names => return None,
        Value::Caller => kernel_effect(call, scope),
        Value::Path(_) => return path_effect(call, scope),
        Value::File if call.is("delete") => Some(FileWrite),
        Value::File => when(STREAM_WRITES, FileWrite),
        Value::Socket => {
            when(STREAM_WRITES, Network).or(when("send sendmsg connect* read* recv* gets", Network))
        }
        Value::Uri => when("open read", Network),
        Value::Thread => when("raise terminate exit", Signal),
        Value::Remote { .. } if call.is(SQL_RUNNERS) && call.has_text(sql::is_write) => {
            Some(DatabaseWrite)
        }
        Value::Remote { certain: true } => {
            (!describes_client(call) && !call.is("new *=")).then_some(Network)
        }
        Value::Remote { certain: false } if call.may_save() || call.is("update update_column*") => {
            Some(DatabaseWrite)
        }
        Value::Remote { certain: false } => {
            when(HTTP_VERBS, Network).or(when(REMOTE_ACTIONS, Network))
        }
        Value::Store if call.name.ends_with('?') => None,
        Value::Store if call.is("config") => call
            .has_text(|it| it != "get")
            .then_some(DatabaseWrite)
            .filter(|_| !call.arguments.is_empty()),
        Value::Store => when(STORE_WRITES, DatabaseWrite)
            .or(when("fetch*", DatabaseWrite).filter(|_| call.has_block)),
        Value::Database => database_effect(call),
        Value::Record if call.name.ends_with('!') && !call.is(RECORD_BANGS_IN_MEMORY) => {
            Some(DatabaseWrite)
        }
        // Assigning to an association saves at once.
        Value::Record
            if call.is("*s=") && matches!(call.first(), Value::List(_) | Value::Record) =>
        {
            Some(DatabaseWrite)
        }
        Value::Record => when("delete insert import truncate create_* *_ids=", DatabaseWrite),
        Value::Collection { .. } if call.is("<< push append concat replace clear delete") => {
            Some(DatabaseWrite)
        }
        Value::Unknown if call.is("*_ids=") => Some(DatabaseWrite),
        Value::Unknown
            if call.is("*s=")
                && matches!(call.first(), Value::List(_))
                && roles::of_reader(call.name) == Value::Unknown =>
        {
            Some(DatabaseWrite)
        }
        Value::Unknown | Value::Local if call.is("puts syswrite pwrite write_nonblock") => {
            Some(FileWrite)
        }
        Value::Unknown | Value::Local | Value::Holder | Value::Queue | Value::Collection { .. }
            if call.may_save() =>
        {
            Some(DatabaseWrite)
        }
        _ => None,
    };
    by_receiver.or_else(|| effect_by_name(call)).or_else(|| guesses::guess(call, scope))
}

/// For receivers of unknown class, where the name and the arguments are all there is to go by.
fn effect_by_name(call: &Call<'_>) -> Option<RiskKind> {
    let has_arguments = !call.arguments.is_empty();
    let is_address = |text: &str| text.starts_with("http://") || text.starts_with("https://");
    match call.name {
        // Only a hash takes a block here.
        "update" if !call.has_block => Some(DatabaseWrite),
        // `delete` of a hash, an array or a string takes an argument, and their `insert` takes two.
        "delete" | "delete!" if !has_arguments => Some(DatabaseWrite),
        "insert" if matches!(call.arguments, [Value::Options(_)]) => Some(DatabaseWrite),
        "write" if has_arguments => Some(FileWrite),
        "open" if call.has_text(|mode| listed("w wb w+ a ab a+ r+ w:* a:*", mode)) => {
            Some(FileWrite)
        }
        "broadcast" if has_arguments => Some(Network),
        "get" | "visit" | "post" | "put" | "patch" if call.has_text(|it| it.starts_with('/')) => {
            Some(Network)
        }
        _ if call.is(HTTP_VERBS) && (call.has_text(is_address) || *call.first() == Value::Uri) => {
            Some(Network)
        }
        _ if call.is(SQL_RUNNERS) && call.has_text(sql::is_write) => Some(DatabaseWrite),
        _ => call.first_match(TELLING_NAMES),
    }
}

fn kernel_effect(call: &Call<'_>, scope: &Scope) -> Option<RiskKind> {
    match call.name {
        "open" if !call.arguments.is_empty() => {
            open_effect(call.first(), &call.arguments[1..], scope)
        }
        "load" | "require" | "require_relative" if call.has_text(|name| name.starts_with(HOLE)) => {
            (!call.arguments.is_empty()).then_some(Dynamic)
        }
        "load" | "require_relative" => read_effect(call.first(), scope),
        "require" if call.has_text(|name| name.starts_with(['/', '.', '~'])) => {
            read_effect(call.first(), scope)
        }
        _ => call.first_match(KERNEL_RULES),
    }
}

fn constant_effect(constant: &str, call: &Call<'_>, scope: &Scope) -> Option<RiskKind> {
    let is = |constants: &str, names: &str| listed(constants, constant) && call.is(names);
    if is("File CSV", "open") || is("File", "new") {
        return open_effect(call.first(), call.arguments.get(1..).unwrap_or_default(), scope);
    }
    if is("Zip::File", "open") && call.arguments.len() > 1 {
        return Some(FileWrite);
    }
    if let Some(&(.., kind)) =
        CONSTANT_RULES.iter().find(|(constants, names, _)| is(constants, names))
    {
        return Some(kind);
    }
    if READERS.iter().any(|(constants, names)| is(constants, names)) {
        return read_effect(&glob_pattern(call), scope);
    }
    if is("Logger ActiveSupport::Logger", "new") {
        return matches!(call.first(), Value::Text(path) | Value::Path(path) if path != "/dev/null").then_some(FileWrite);
    }
    if is("SQLite3::Database", "new open") {
        return call.has_text(|path| path != ":memory:").then_some(FileWrite);
    }
    // Loading makes objects of any class, and runs their hooks.
    if is("Marshal", "load restore") {
        return (*call.first() != Value::Dumped).then_some(Dynamic);
    }
    if constant.contains(HOLE) {
        return (!describes_client(call) && !call.is("new")).then_some(Dynamic);
    }
    match roles::instance_of(constant) {
        _ if listed("Kernel Object", constant) => kernel_effect(call, scope),
        Some(Value::Path(_) | Value::File | Value::Uri) => None,
        Some(instance) => effect_of(&Call { receiver: &instance, ..*call }, scope),
        None if call.may_save() || call.is("delete insert import truncate") => Some(DatabaseWrite),
        None if roles::of_class(constant) == (Value::Remote { certain: true }) => {
            known_effect(&Call { receiver: &Value::Remote { certain: true }, ..*call }, scope)
        }
        None if listed(SERVICES, constant) && (call.is(HTTP_VERBS) || call.is(REMOTE_ACTIONS)) => {
            Some(Network)
        }
        None => effect_by_name(call).or_else(|| guesses::guess(call, scope)),
    }
}

fn path_effect(call: &Call<'_>, scope: &Scope) -> Option<RiskKind> {
    match call.name {
        "open" => open_effect(call.receiver, call.arguments, scope),
        "glob" => read_effect(&append_path(call.receiver.clone(), call.first()), scope),
        "delete" if call.arguments.is_empty() => Some(FileWrite),
        _ if call.is("write rename truncate utime") => Some(FileWrite),
        _ if call
            .is("read binread readlines each_line children each_child each_entry entries find") =>
        {
            read_effect(call.receiver, scope)
        }
        _ => call.first_match(TELLING_NAMES),
    }
}

fn database_effect(call: &Call<'_>) -> Option<RiskKind> {
    if call.is(SQL_RUNNERS) || call.is("<<") {
        return call.has_text(|text| !sql::only_reads(text)).then_some(DatabaseWrite);
    }
    if call.may_save() && !call.is("verify! reconnect!") {
        return Some(DatabaseWrite);
    }
    // A variable named `conn` is as often an HTTP connection.
    let rules = [
        (
            "insert delete truncate define rollback up down create_* drop_* add_* remove_* rename_* change_*",
            DatabaseWrite,
        ),
        (HTTP_VERBS, Network),
    ];
    call.first_match(&rules)
}

fn open_effect(path: &Value, rest: &[Value], scope: &Scope) -> Option<RiskKind> {
    let only_reads = |mode: &Value| match mode {
        Value::Text(mode) => mode.starts_with('r') && !mode.contains(['+', HOLE]),
        Value::Constant(flag) => flag == "File::RDONLY",
        _ => false,
    };
    let mode = match rest.first() {
        Some(options @ Value::Options(_)) => options.option("mode flags"),
        positional => positional,
    };
    match read_effect(path, scope) {
        Some(kind @ (Subprocess | Network)) => Some(kind),
        _ if mode.is_some_and(|mode| !mode.alternatives().iter().all(only_reads)) => {
            Some(FileWrite)
        }
        other => other,
    }
}

fn read_effect(path: &Value, scope: &Scope) -> Option<RiskKind> {
    path.spellings().iter().find_map(|path| match path {
        _ if path.starts_with('|') => Some(Subprocess),
        _ if path.contains("://") => Some(Network),
        _ => (!paths::stays_inside(path, scope)).then_some(ReadOutside),
    })
}
