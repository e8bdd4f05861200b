//! A `WHERE` clause, and what it says of a row whose values are known.

use std::cmp::Ordering;
use std::ops::Range;

use super::cell::Cell;
use super::tokens::{Kind, Token, leaves};

const KEYWORDS: &str = "and or not is null in like ilike between escape true false select from where exists \
    distinct as on join inner left outer case when then else end lower upper coalesce";

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub table: Option<String>,
    pub name: String,
}

#[derive(Debug, Clone)]
pub struct Condition {
    /// In its statement.
    pub span: Range<usize>,
    /// The names in it that may be columns.
    pub names: Vec<String>,
    pub form: Form,
}

#[derive(Debug, Clone)]
pub enum Form {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Test(Column, Test),
    /// Such as `1=0`.
    Constant(bool),
    /// Such as a subquery or a function.
    Opaque,
}

#[derive(Debug, Clone)]
pub enum Test {
    IsNull,
    Among(Vec<Cell>),
    /// Holds if the column compares with the value in one of these ways.
    Compares(Cell, Vec<Ordering>),
    Between(Cell, Cell),
    Like(String),
}

/// A comparison with NULL is neither true nor false, and so is its opposite. The order is that of `AND`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    False,
    Null,
    Unknown,
    True,
}

impl Answer {
    pub fn excludes(self) -> bool {
        self < Answer::Unknown
    }

    fn of(holds: Option<bool>) -> Answer {
        holds.map_or(Answer::Unknown, |holds| if holds { Answer::True } else { Answer::False })
    }
}

impl Column {
    /// Reads one from the start of the tokens, and gives the rest.
    pub(super) fn read(tokens: &[Token]) -> Option<(Column, &[Token])> {
        let (table, name, rest) = match tokens {
            [_, dot, _, next, ..] if dot.is(".") && next.is(".") => {
                return Column::read(&tokens[2..]);
            }
            [table, dot, name, rest @ ..] if dot.is(".") => (Some(table.name()?), name, rest),
            [name, rest @ ..] if !name.is(KEYWORDS) => (None, name, rest),
            _ => return None,
        };
        Some((Column { table: table.map(str::to_owned), name: name.name()?.to_owned() }, rest))
    }
}

impl Condition {
    pub(super) fn read(tokens: &[Token]) -> Option<Condition> {
        let span = tokens.first()?.span.start..tokens.last()?.span.end;
        let mut is_in_between = false;
        let is_and = |it: &Token| {
            is_in_between |= it.is("between");
            it.is("and") && !std::mem::take(&mut is_in_between)
        };
        let either: Vec<_> = tokens.split(|it| it.is("or")).collect();
        let both: Vec<_> = tokens.split(is_and).collect();
        let all = |parts: &[&[Token]]| parts.iter().filter_map(|it| Condition::read(it)).collect();
        let form = match tokens {
            _ if tokens.iter().any(|it| it.is("case select")) => Form::Opaque,
            _ if either.len() > 1 => Form::Any(all(&either)),
            _ if both.len() > 1 => Form::All(all(&both)),
            [Token { kind: Kind::Group(inner), .. }] => return Condition::read(inner),
            [not, rest @ ..] if not.is("not") && !rest.first()?.is("not") => {
                Form::Not(Box::new(Condition::read(rest)?))
            }
            _ => test(tokens, &span).unwrap_or(Form::Opaque),
        };
        Some(Condition { span, names: names(tokens), form })
    }

    /// The conditions that must all hold.
    pub fn parts(&self) -> Vec<&Condition> {
        match &self.form {
            Form::All(parts) => parts.iter().flat_map(Condition::parts).collect(),
            _ => vec![self],
        }
    }

    pub fn answer(&self, row: &dyn Fn(&Column) -> Cell) -> Answer {
        let answers =
            |parts: &[Condition]| parts.iter().map(|it| it.answer(row)).collect::<Vec<_>>();
        match &self.form {
            Form::All(parts) => answers(parts).into_iter().min().unwrap_or(Answer::Unknown),
            Form::Any(parts) => answers(parts).into_iter().max().unwrap_or(Answer::Unknown),
            // Null may hide an unknown part that is false.
            Form::Not(inner) => match (inner.answer(row), &inner.form) {
                (Answer::True, _) => Answer::False,
                (Answer::False, _) => Answer::True,
                (Answer::Null, Form::Test(..)) => Answer::Null,
                _ => Answer::Unknown,
            },
            Form::Test(column, test) => test.answer(&row(column)),
            Form::Constant(holds) => Answer::of(Some(*holds)),
            Form::Opaque => Answer::Unknown,
        }
    }

    /// The columns that its comparisons read.
    pub fn columns(&self) -> Vec<&Column> {
        match &self.form {
            Form::All(parts) | Form::Any(parts) => {
                parts.iter().flat_map(Condition::columns).collect()
            }
            Form::Not(inner) => inner.columns(),
            Form::Test(column, _) => vec![column],
            Form::Constant(_) | Form::Opaque => Vec::new(),
        }
    }
}

impl Test {
    fn answer(&self, cell: &Cell) -> Answer {
        let compare = |other: &Cell, holds: &dyn Fn() -> Option<bool>| match other {
            Cell::Null => Answer::Null,
            _ => Answer::of(holds()),
        };
        match (self, cell) {
            (_, Cell::Unknown) => Answer::Unknown,
            (Test::IsNull, _) => Answer::of(Some(*cell == Cell::Null)),
            (_, Cell::Null) => Answer::Null,
            (Test::Among(values), _) => {
                let answers = values.iter().map(|it| compare(it, &|| cell.is_same(it)));
                answers.max().unwrap_or(Answer::False)
            }
            (Test::Compares(other, ways), _) => {
                compare(other, &|| Some(ways.contains(&cell.order(other)?)))
            }
            (Test::Between(low, high), _) => compare(low, &|| Some(cell.order(low)?.is_ge()))
                .min(compare(high, &|| Some(cell.order(high)?.is_le()))),
            (Test::Like(pattern), Cell::Text(text)) => {
                let is_like = fits(pattern, text);
                let is_sure = is_like == fits(&pattern.to_lowercase(), &text.to_lowercase());
                Answer::of(is_sure.then_some(is_like))
            }
            (Test::Like(_), _) => Answer::Unknown,
        }
    }
}

/// For a pattern whose only wildcard is `%`.
fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('%') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('%').unwrap_or(("", rest));
    let inside = text.strip_prefix(start).and_then(|it| it.strip_suffix(end));
    inside.is_some_and(|inside| {
        middle.split('%').try_fold(inside, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
    })
}

fn names(tokens: &[Token]) -> Vec<String> {
    let leaves = leaves(tokens);
    let is_table = |index: usize| leaves.get(index + 1).is_some_and(|it| it.is("."));
    let named =
        leaves.iter().enumerate().filter(|(index, it)| !it.is(KEYWORDS) && !is_table(*index));
    named.filter_map(|(_, it)| it.name().map(str::to_owned)).collect()
}

fn test(tokens: &[Token], span: &Range<usize>) -> Option<Form> {
    if let [Token { kind: Kind::Number(left), .. }, sign, Token { kind: Kind::Number(right), .. }] =
        tokens
    {
        return sign.is("=").then_some(Form::Constant(left == right));
    }
    let (column, rest) = Column::read(tokens)?;
    let is_negated = rest.iter().take(2).any(|it| it.is("not != <>"));
    let (sign, rest) = rest[usize::from(rest.first()?.is("not"))..].split_first()?;
    let test = match rest {
        [.., null] if sign.is("is") && null.is("null") && rest.len() <= 2 => Test::IsNull,
        _ if sign.is("= != <>") => Test::Among(vec![Cell::written(rest)]),
        [list] if sign.is("in") => {
            let list = list.group().filter(|it| !it.iter().any(|it| it.is("select")))?;
            Test::Among(list.split(|it| it.is(",")).map(Cell::written).collect())
        }
        _ if sign.is("between") => {
            let and = rest.iter().position(|it| it.is("and"))?;
            Test::Between(Cell::written(&rest[..and]), Cell::written(&rest[and + 1..]))
        }
        [Token { kind: Kind::Text(pattern), .. }, ..] if sign.is("like") => {
            let is_plain =
                !pattern.contains(['_', '\\']) && rest.get(1).is_none_or(|it| it.is("escape"));
            is_plain.then(|| Test::Like(pattern.clone()))?
        }
        _ if sign.is("< <= > >=") => {
            let ways =
                [("< <=", Ordering::Less), ("<= >=", Ordering::Equal), ("> >=", Ordering::Greater)];
            let ways = ways.into_iter().filter(|(signs, _)| sign.is(signs)).map(|(_, way)| way);
            Test::Compares(Cell::written(rest), ways.collect())
        }
        _ => return None,
    };
    let form = Form::Test(column, test);
    if !is_negated {
        return Some(form);
    }
    Some(Form::Not(Box::new(Condition { span: span.clone(), names: names(tokens), form })))
}
