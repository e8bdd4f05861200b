//! Says what Ruby code, a debugger command or a read would do to the user's system, without running it.

mod call;
mod debugger;
mod effects;
mod guesses;
mod meaning;
mod opaque;
mod paths;
mod results;
mod roles;
mod sql;
#[cfg(test)]
mod tests;
mod value;
mod vocabulary;
mod walk;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

pub use self::debugger::judge_debugger_command;
pub use self::paths::judge_read;
pub use self::sql::{READS as SQL_READS, WRITES_WITHIN as SQL_WRITES_WITHIN};

/// Longer code is not parsed, and asks.
pub const MAX_CODE_BYTES: usize = 64 * 1024;
/// Parsing and walking recurse, and each byte can open another level. Only the pages touched take memory.
const STACK_PER_CODE_BYTE: usize = 8 * 1024;
const BASE_STACK: usize = 32 * 1024 * 1024;

/// A kind of action that the user is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RiskKind {
    FileWrite,
    Subprocess,
    Network,
    DatabaseWrite,
    Mail,
    Job,
    Signal,
    ReadOutside,
    Dynamic,
    /// A call that no rule knows, and that its receiver or its name does not show to be a read.
    Opaque,
}

impl fmt::Display for RiskKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::FileWrite => "file writes",
            Self::Subprocess => "subprocesses",
            Self::Network => "network calls",
            Self::DatabaseWrite => "database writes",
            Self::Mail => "sending mail",
            Self::Job => "enqueuing jobs",
            Self::Signal => "signals",
            Self::ReadOutside => "reads outside the project",
            Self::Dynamic => "code too dynamic to judge",
            Self::Opaque => "calls that may act outside the process",
        })
    }
}

/// One reason to ask before acting.
#[derive(Clone, Debug, PartialEq)]
pub struct Risk {
    pub kind: RiskKind,
    /// The offending source text or path.
    pub evidence: String,
}

/// What is known about the place where an action would run.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    /// The project, its gems and Ruby's library.
    pub readable: Vec<PathBuf>,
    /// For a variable (`x`, `@x`, `self`), the names of its class's ancestors. May be empty.
    pub local_classes: BTreeMap<String, Vec<String>>,
}

/// The risks of evaluating `code`. None means that it may just run.
pub fn judge_ruby(code: &str, scope: &Scope) -> Vec<Risk> {
    let too_dynamic = |evidence: String| vec![Risk { kind: RiskKind::Dynamic, evidence }];
    if code.len() > MAX_CODE_BYTES {
        return too_dynamic(format!(
            "{} bytes of code, where up to {MAX_CODE_BYTES} are judged",
            code.len()
        ));
    }
    let thread =
        std::thread::Builder::new().stack_size(BASE_STACK + code.len() * STACK_PER_CODE_BYTE);
    std::thread::scope(|threads| {
        thread.spawn_scoped(threads, || walk::risks(code, scope)).ok()?.join().ok()
    })
    .unwrap_or_else(|| too_dynamic(code.to_owned()))
}
