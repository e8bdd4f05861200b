//! SQL as text, with the queries that differ only in their values counted as one.

use std::sync::LazyLock;

use girb_chat::context::frame::place;
use girb_protocol::rails::{LoggedStatement, QueryLog, Statement};
use girb_target::project::Project;
use regex::Regex;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\s*/\*.*?\*/").expect("valid"));
static VALUES: LazyLock<Regex> = LazyLock::new(|| {
    let value = r"(?:'(?:[^']|'')*'|\$?\b\d[\d.]*\b|\?)";
    Regex::new(&format!(r"{value}(?:\s*,\s*{value})*")).expect("valid")
});

pub fn text(statement: &Statement) -> String {
    let sql = COMMENT.replace_all(&statement.sql, "");
    let sql = sql.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    if statement.binds.is_empty() { sql } else { format!("{sql} [{}]", statement.binds.join(", ")) }
}

/// One line to a query, in the order that they first ran. Past `limit`, the most repeated are kept.
pub fn lines(log: &QueryLog, limit: usize, project: &Project) -> Vec<String> {
    let mut groups: Vec<_> = grouped(&log.statements).into_iter().enumerate().collect();
    groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.runs));
    groups.truncate(limit);
    groups.sort_by_key(|(position, _)| *position);
    let shown: usize = groups.iter().map(|(_, group)| group.runs).sum();
    let rest = (log.total > shown).then(|| format!("… and {} more", log.total - shown));
    groups.iter().map(|(_, group)| line(group, project)).chain(rest).collect()
}

fn grouped(statements: &[LoggedStatement]) -> Vec<LoggedStatement> {
    let mut groups: Vec<(String, LoggedStatement)> = Vec::new();
    for logged in statements {
        let sql = COMMENT.replace_all(&logged.statement.sql, "");
        let shape = VALUES.replace_all(&sql, "?").into_owned();
        let Some((_, group)) = groups.iter_mut().find(|(known, _)| *known == shape) else {
            groups.push((shape, logged.clone()));
            continue;
        };
        group.runs += logged.runs;
        group.cached += logged.cached;
        group.call_site = group.call_site.take().or_else(|| logged.call_site.clone());
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

fn line(group: &LoggedStatement, project: &Project) -> String {
    let sql = text(&group.statement);
    if group.runs == 1 {
        return if group.cached == 0 { sql } else { format!("{sql} (from the query cache)") };
    }
    let cached =
        if group.cached == 0 { String::new() } else { format!(" ({} cached)", group.cached) };
    let site = group.call_site.as_ref().map(|site| format!(" from {}", place(site, project)));
    format!("{} times{cached}{}, first as: {sql}", group.runs, site.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of(statements: &[&str], limit: usize) -> Vec<String> {
        let logged = |sql: &&str| LoggedStatement {
            statement: Statement { sql: sql.to_string(), binds: Vec::new() },
            runs: 1,
            cached: 0,
            call_site: None,
        };
        let statements: Vec<_> = statements.iter().map(logged).collect();
        lines(&QueryLog { total: statements.len(), statements }, limit, &Project::default())
    }

    #[test]
    fn queries_that_differ_only_in_values_count_as_one() {
        let statements = [
            "SELECT * FROM t1 WHERE id IN (1, 2) AND name = 'O''Hara' /*action='a'*/",
            "SELECT * FROM t2 WHERE id IN (1, 2) AND name = 'Ann'",
            "SELECT * FROM t1 WHERE id IN (37) AND name = 'Bo' /*action='b'*/",
        ];
        let expected = [
            "2 times, first as: SELECT * FROM t1 WHERE id IN (1, 2) AND name = 'O''Hara'",
            statements[1],
        ];
        assert_eq!(lines_of(&statements, 10), expected);
    }

    #[test]
    fn a_repeat_is_kept_however_late_it_comes() {
        let statements = ["SELECT a", "SELECT b", "SELECT c", "SELECT d, 1", "SELECT d, 2"];
        let expected = ["SELECT a", "2 times, first as: SELECT d, 1", "… and 2 more"];
        assert_eq!(lines_of(&statements, 2), expected);
    }
}
