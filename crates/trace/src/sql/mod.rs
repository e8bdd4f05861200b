//! What an SQL statement reads or writes.
//!
//! A statement may be of any dialect, and may hold what a program wrote by hand. So this is no parser, which would
//! refuse it whole: it reads the parts that it knows, and leaves the others unknown.

mod cell;
mod condition;
mod tokens;

pub use cell::Cell;
pub use condition::{Answer, Column, Condition, Form, Test};
use tokens::{Kind, Token, leaves, tokens};

const AFTER_CONDITIONS: &str = "group order limit offset having returning union for window ;";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verb {
    Select,
    Insert,
    Update,
    Delete,
    /// A transaction or a savepoint, as are the next two.
    Begin,
    Commit,
    Rollback,
    Other,
}

pub type Row = Vec<(String, Cell)>;

#[derive(Debug, Clone)]
pub struct Sql {
    pub text: String,
    pub verb: Verb,
    /// The first that it names.
    pub table: Option<String>,
    /// The rows of an `INSERT`, or as one row what an `UPDATE` sets.
    pub rows: Vec<Row>,
    pub condition: Option<Condition>,
    /// The columns that its joins set equal.
    pub links: Vec<[Column; 2]>,
}

impl Verb {
    pub fn writes(self) -> bool {
        matches!(self, Verb::Insert | Verb::Update | Verb::Delete)
    }
}

impl Sql {
    /// `binds` take the places of `?` and `$1`.
    pub fn read(template: &str, binds: &[Cell]) -> Sql {
        let text = with_binds(template, binds);
        let all = tokens(&text);
        let verbs = [
            ("select with", Verb::Select),
            ("insert", Verb::Insert),
            ("update", Verb::Update),
            ("delete", Verb::Delete),
            ("begin savepoint start", Verb::Begin),
            ("commit release", Verb::Commit),
            ("rollback", Verb::Rollback),
        ];
        let verb = verbs.iter().find(|(words, _)| all.first().is_some_and(|it| it.is(words)));
        let verb = verb.map_or(Verb::Other, |(_, verb)| *verb);
        // A count of distinct or limited rows wraps the query.
        let inner = after(&all, "from").first().and_then(Token::group);
        let tokens = inner.filter(|_| verb == Verb::Select).unwrap_or(&all);
        let table = Column::read(after(tokens, "from into update")).map(|(it, _)| it.name);
        let rows = match verb {
            Verb::Insert => inserted(tokens),
            Verb::Update => vec![assigned(until(after(tokens, "set"), "where returning from"))],
            _ => Vec::new(),
        };
        let condition = Condition::read(until(after(tokens, "where"), AFTER_CONDITIONS));
        Sql { verb, table, rows, condition, links: links(until(tokens, "where")), text }
    }
}

fn with_binds(template: &str, binds: &[Cell]) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    let tokens = if binds.is_empty() { Vec::new() } else { tokens(template) };
    for token in leaves(&tokens) {
        if let Kind::Bind(index) = token.kind {
            text += &template[copied..token.span.start];
            text += &binds.get(index).unwrap_or(&Cell::Unknown).to_string();
            copied = token.span.end;
        }
    }
    text + &template[copied..]
}

fn after<'a>(tokens: &'a [Token], words: &str) -> &'a [Token] {
    tokens.iter().position(|it| it.is(words)).map_or(&[], |index| &tokens[index + 1..])
}

fn until<'a>(tokens: &'a [Token], words: &str) -> &'a [Token] {
    &tokens[..tokens.iter().position(|it| it.is(words)).unwrap_or(tokens.len())]
}

fn inserted(tokens: &[Token]) -> Vec<Row> {
    let Some(names) = until(tokens, "values").iter().find_map(Token::group) else {
        return vec![Row::new()];
    };
    let lists = until(after(tokens, "values"), "on as returning").iter().filter_map(Token::group);
    let rows = lists.map(|values| {
        let names = names.iter().filter_map(Token::name).map(str::to_owned);
        names.zip(values.split(|it| it.is(",")).map(Cell::written)).collect()
    });
    rows.collect()
}

fn assigned(tokens: &[Token]) -> Row {
    let assignments = tokens.split(|it| it.is(",")).filter_map(Column::read);
    assignments.map(|(column, rest)| (column.name, Cell::written(after(rest, "=")))).collect()
}

fn links(tokens: &[Token]) -> Vec<[Column; 2]> {
    let joins = tokens.split(|it| it.is("on")).skip(1).filter_map(|join| {
        let (left, rest) = Column::read(join)?;
        Some([left, Column::read(rest.get(1..).filter(|_| rest[0].is("="))?)?.0])
    });
    joins.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(text: &str) -> Cell {
        Cell::Text(text.to_owned())
    }

    #[test]
    fn binds_take_their_places_but_not_inside_a_string() {
        let binds = [text("it's"), Cell::Null];
        let sql = Sql::read(r#"UPDATE "a" SET "b" = ?, c = '?' WHERE d = ?"#, &binds);
        assert_eq!(sql.text, r#"UPDATE "a" SET "b" = 'it''s', c = '?' WHERE d = NULL"#);
        assert_eq!(sql.rows, [[("b".to_owned(), text("it's")), ("c".to_owned(), text("?"))]]);
        assert_eq!(Sql::read("SELECT $2, $1", &binds).text, "SELECT NULL, 'it''s'");
    }

    #[test]
    fn an_insert_has_its_table_and_rows_in_any_dialect() {
        let sql = Sql::read(
            "/* x */ INSERT INTO `s`.`a` (`b`) VALUES (-1), (now()) ON DUPLICATE (z)",
            &[],
        );
        assert_eq!((sql.verb, sql.table.as_deref()), (Verb::Insert, Some("a")));
        assert_eq!(
            sql.rows,
            [[("b".to_owned(), Cell::Number(-1.0))], [("b".to_owned(), Cell::Unknown)]]
        );
    }

    #[test]
    fn a_condition_is_answered_only_where_every_database_would_agree() {
        use Answer::*;
        let row = |column: &Column| match &*column.name {
            "n" => Cell::Number(5.0),
            "s" => text("Paid"),
            "day" => text("2024-03-01"),
            "gone" => Cell::Null,
            _ => Cell::Unknown,
        };
        for (condition, answer) in [
            ("n > 5", False),
            (r#"("t"."n" >= '5') AND gone IS NULL"#, True),
            ("n BETWEEN 1 AND 4 OR s = 'Paid'", True),
            ("n NOT IN (4, 5) AND f(x)", False),
            ("gone != 1", Null),
            ("NOT (gone = 1 AND other = 2)", Unknown),
            ("gone IS NOT NULL", False),
            ("s = 'paid'", Unknown),
            ("s LIKE '%ai%'", True),
            ("s LIKE 'x%'", False),
            ("s > 'a'", Unknown),
            ("day < '2024-02-28'", False),
            ("day >= '2024-03-01 00:00:00'", Unknown),
            ("n IN (SELECT id FROM u WHERE n = 1)", Unknown),
            ("n = 4 + 1", Unknown),
            ("1=0", False),
        ] {
            let sql = Sql::read(&format!("SELECT * FROM t WHERE {condition} ORDER BY n"), &[]);
            assert_eq!(sql.condition.unwrap().answer(&row), answer, "{condition}");
        }
    }

    #[test]
    fn what_is_cut_short_or_nested_without_end_is_read_as_far_as_it_goes() {
        let whole =
            "SELECT 'é' FROM t JOIN u ON u.id = t.u_id WHERE NOT (a NOT IN (1) AND b IS NOT NULL)";
        assert_eq!(Sql::read(whole, &[]).links.len(), 1);
        for (end, _) in whole.char_indices().skip(6) {
            assert_eq!(Sql::read(&whole[..end], &[Cell::Null]).verb, Verb::Select);
        }
        let deep = format!("SELECT 1 FROM t WHERE {}", "NOT (".repeat(100_000));
        assert_eq!(Sql::read(&deep, &[]).table.as_deref(), Some("t"));
    }
}
