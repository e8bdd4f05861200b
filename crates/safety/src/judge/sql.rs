//! Whether SQL only reads.

use crate::listed;

/// The verbs of statements that may only read.
pub const READS: &str = "select with explain show describe desc values table pragma";
const WRITES: &str = "insert update delete replace merge drop alter create truncate grant revoke vacuum reindex copy";
/// Words that make a statement write although it starts as a query.
pub const WRITES_WITHIN: &str = "insert update delete merge into drop alter create setval nextval set_config \
    pg_terminate_backend pg_cancel_backend lo_export lo_unlink lo_import lo_create lo_creat lo_from_bytea lo_put lowrite";

pub(super) fn only_reads(sql: &str) -> bool {
    without_quotes_and_comments(sql)
        .split(';')
        .filter(|statement| !statement.trim().is_empty())
        .all(|statement| {
            let mut words = words(statement);
            let verb = words.next().unwrap_or_default();
            listed(READS, verb)
                && !(verb == "pragma" && statement.contains('='))
                && (verb == "show" || !words.any(|word| listed(WRITES_WITHIN, word)))
        })
}

/// Whether text that is passed to a receiver of unknown class is SQL that writes.
pub(super) fn is_write(text: &str) -> bool {
    let is_sql = words(&without_quotes_and_comments(text))
        .next()
        .is_some_and(|v| listed(WRITES, v) || listed(READS, v));
    is_sql && !only_reads(text)
}

/// Whether such text is SQL that only reads.
pub(super) fn is_query(text: &str) -> bool {
    !text.trim().is_empty() && only_reads(text)
}

fn words(sql: &str) -> impl Iterator<Item = &str> {
    sql.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

fn without_quotes_and_comments(mut sql: &str) -> String {
    let mut bare = String::new();
    while let Some(character) = sql.chars().next() {
        let pairs = [("'", "'"), ("\"", "\""), ("`", "`"), ("--", "\n"), ("/*", "*/")];
        let skipped = pairs
            .iter()
            .find_map(|(open, close)| Some(sql.strip_prefix(open)?.split_once(close)?.1));
        bare.push(if skipped.is_some() { ' ' } else { character.to_ascii_lowercase() });
        sql = skipped.unwrap_or(&sql[character.len_utf8()..]);
    }
    bare
}
