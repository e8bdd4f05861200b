//! What a call returns, for the calls whose result matters to a later one.

use super::Scope;
use super::call::Call;
use super::meaning::describes_client;
use super::roles;
use super::value::{HOLE, Value};
use crate::listed;

const SAME_OBJECT: &str = "dup clone freeze tap itself presence reload +@";
const QUERIES: &str = "all where not or order limit offset joins left_joins includes preload eager_load unscoped \
    distinct lock find find! find_by* find_each find_or_initialize_by in_batches first first! last last! take sole";
const CONVERSIONS: &str = "to_h to_hash to_set as_json to_unsafe_h merge deep_dup symbolize_keys stringify_keys \
    with_indifferent_access transform_values transform_keys group_by index_by tally to_i to_f";
const MAKE_LISTS: &str = "map flat_map filter_map pluck split scan chars bytes";
const KEEP_ELEMENTS: &str = "to_a select filter reject sort sort_by uniq compact reverse grep grep_v take drop each \
    each_with_index with_index lazy flatten -";
const PICK_ELEMENT: &str = "first last sample min max min_by max_by find detect [] fetch shift pop";
/// These give paths of code that is loaded, which is the project's or a gem's.
const CODE_PATHS: &str = "full_gem_path gem_dir";

pub(super) fn result_of(call: &Call<'_>, scope: &Scope) -> Value {
    let Call { receiver, name, arguments, .. } = *call;
    let loaded_code = || Value::Text(format!("{}/{HOLE}", project_root(scope)));
    match (receiver, name) {
        (_, "const_get") => call.first().map(constant_named),
        (_, "constantize" | "safe_constantize") => constant_named(receiver),
        (_, "source_location" | "const_source_location") => Value::list_of(loaded_code()),
        (_, "backtrace_locations" | "caller_locations") => Value::list_of(as_path(&loaded_code())),
        (_, "connection" | "lease_connection" | "with_connection" | "migration_context") => {
            Value::Database
        }
        (_, "to_sql") => Value::Text(format!("SELECT {HOLE}")),
        (Value::Constant(constant), "new") if constant.contains(HOLE) => receiver.clone(),
        _ if listed(SAME_OBJECT, name) => receiver.clone(),
        _ if listed(CODE_PATHS, name) => loaded_code(),
        _ if listed(CONVERSIONS, name) => Value::Memory,
        _ if listed(MAKE_LISTS, name) => Value::list_of(Value::Unknown),
        (Value::Constant(constant), _) => constant_result(constant, call, scope),
        (Value::Caller, "Pathname") => as_path(call.first()),
        (Value::Caller, "URI") => Value::Uri,
        (Value::Caller, "__dir__") => Value::Text(project_root(scope)),
        (Value::Text(_) | Value::Path(_), "to_s" | "to_sym" | "to_path") => receiver.to_text(),
        (Value::Text(_), "+" | "<<" | "concat") => {
            receiver.combine(call.first(), |a, b| format!("{a}{b}"))
        }
        (Value::Text(_), "strip" | "chomp" | "squish") | (Value::Uri, "merge" | "+") => {
            receiver.clone()
        }
        (Value::Text(_), _) => Value::Text(HOLE.to_string()),
        (Value::Path(_), "join" | "+" | "/") => {
            as_path(&arguments.iter().fold(receiver.clone(), append_path))
        }
        (Value::Path(_), "expand_path") => {
            as_path(&append_path(base_folder(arguments.first()), receiver))
        }
        (Value::Path(_), "realpath" | "cleanpath" | "path" | "absolute_path") => receiver.clone(),
        (Value::Path(path), "parent" | "dirname") => Value::Path(parent(path)),
        (Value::Path(path), "children" | "each_child" | "glob") => {
            Value::list_of(Value::Path(format!("{path}/{HOLE}")))
        }
        (Value::List(_), "first" | "last") if !arguments.is_empty() => receiver.clone(),
        (Value::List(_), _) if listed(PICK_ELEMENT, name) => receiver.element(),
        (Value::List(_), _) if listed(KEEP_ELEMENTS, name) => receiver.clone(),
        (Value::Record | Value::Collection { .. }, "to_a") => Value::list_of(receiver.element()),
        (Value::Record | Value::Collection { of_record: true }, _) if listed(QUERIES, name) => {
            Value::Record
        }
        (Value::Database, "[]" | "from") | (_, "where") => Value::Record,
        (Value::Remote { certain: true }, _) if !describes_client(call) => receiver.clone(),
        // As in `client.messages.create`, unless the client turns out to be a customer.
        (Value::Remote { certain: false }, _) if name.ends_with('s') && arguments.is_empty() => {
            receiver.clone()
        }
        (Value::Store, _) if listed(PICK_ELEMENT, name) => Value::Store,
        (Value::Method(..), "unbind" | "to_proc" | "curry" | "super_method" | "bind") => {
            receiver.clone()
        }
        (Value::Caller, "lambda" | "proc") => Value::Local,
        (Value::Caller, _) => roles::suggested_by(name),
        _ => member(call),
    }
}

fn member(call: &Call<'_>) -> Value {
    let name = call.name;
    let is_plural =
        name.ends_with('s') && !listed("*ss *us", name) || listed("children people", name);
    match (roles::of_reader(name), call.receiver) {
        // What a plain object holds is no association.
        (Value::Unknown, Value::Object | Value::Memory) if is_plural => Value::Unknown,
        (Value::Unknown | Value::Local, owner) if is_plural => {
            Value::Collection { of_record: *owner == Value::Record }
        }
        (suggested, _) => suggested,
    }
}

fn constant_result(constant: &str, call: &Call<'_>, scope: &Scope) -> Value {
    let first = call.first();
    let home = || Value::Text("~".to_owned());
    match (constant, call.name) {
        ("Rails" | "Bundler", "root") => Value::Path(project_root(scope)),
        ("Rails", "cache") | ("Sidekiq", "redis") => Value::Store,
        ("Dir", "pwd" | "getwd") => Value::Text(".".to_owned()),
        ("Pathname", "pwd") => Value::Path(".".to_owned()),
        ("Pathname", "new") => as_path(first),
        ("Pathname", "glob") => Value::list_of(as_path(first)),
        ("Dir", "glob" | "[]") => Value::list_of(glob_pattern(call)),
        ("Dir", "home") => home(),
        ("ENV", "[]" | "fetch") if first.spellings() == ["HOME"] => home(),
        ("File", "join") => {
            let join = |path: Value, part: &Value| path.combine(part, |a, b| format!("{a}/{b}"));
            call.arguments.iter().skip(1).fold(first.clone(), join)
        }
        ("File", "expand_path" | "absolute_path" | "realpath") => {
            append_path(base_folder(call.arguments.get(1)), first)
        }
        ("File", "dirname") if call.arguments.len() == 1 => {
            first.combine(first, |path, _| parent(path))
        }
        ("Thread", "list") => Value::list_of(Value::Thread),
        ("Thread", "main" | "current" | "start") => Value::Thread,
        ("URI", "parse" | "join") => Value::Uri,
        ("ERB", "new") => Value::either(
            first.spellings().iter().map(|text| Value::Template(ruby_in_template(text))),
        ),
        ("JSON" | "YAML", "parse" | "load" | "safe_load" | "load_file") => Value::Memory,
        ("Rails", "error") => Value::Remote { certain: false },
        ("Flipper", "[]") | ("Kredis", _) => Value::Store,
        ("Marshal", "dump") => Value::Dumped,
        ("Object" | "Kernel", "new") => Value::Unknown,
        (_, name) => match roles::instance_of(constant) {
            Some(remote @ Value::Remote { .. }) if !describes_client(call) => remote,
            Some(instance) if listed("new open current instance", name) => instance,
            None if listed("new instance", name) => roles::of_class(constant),
            _ if listed(QUERIES, name) => Value::Record,
            _ => member(call),
        },
    }
}

/// The pattern of `Dir.glob`, under its `base:` if it has one.
pub(super) fn glob_pattern(call: &Call<'_>) -> Value {
    let patterns = call
        .first()
        .map(|value| if let Value::List(_) = value { value.element() } else { value.clone() });
    append_path(
        base_folder(call.arguments.last().and_then(|options| options.option("base"))),
        &patterns,
    )
}

/// The folder that `Rails.root` and `__dir__` are taken to be.
pub(super) fn project_root(scope: &Scope) -> String {
    let around_cwd = scope.readable.iter().find(|root| scope.cwd.starts_with(root));
    around_cwd.or(scope.readable.first()).unwrap_or(&scope.cwd).display().to_string()
}

fn constant_named(name: &Value) -> Value {
    Value::either(
        name.spellings()
            .iter()
            .map(|name| Value::Constant(name.trim_start_matches("::").to_owned())),
    )
}

fn as_path(value: &Value) -> Value {
    Value::either(value.spellings().into_iter().map(Value::Path))
}

fn base_folder(given: Option<&Value>) -> Value {
    given.cloned().unwrap_or_else(|| Value::Text(String::new()))
}

/// As `Pathname#join` does, an absolute part replaces what came before it.
pub(super) fn append_path(path: Value, part: &Value) -> Value {
    path.combine(part, |path, part| {
        if path.is_empty() || part.starts_with(['/', '~']) {
            part.to_owned()
        } else {
            format!("{path}/{part}")
        }
    })
}

fn parent(path: &str) -> String {
    if path.ends_with(HOLE) { path.to_owned() } else { format!("{path}/..") }
}

fn ruby_in_template(template: &str) -> String {
    if template.contains(HOLE) {
        return HOLE.to_string();
    }
    let tags = template.split("<%").skip(1).filter_map(|tag| tag.split("%>").next());
    tags.map(|code| code.trim_matches(['=', '-'])).collect::<Vec<_>>().join("\n")
}
