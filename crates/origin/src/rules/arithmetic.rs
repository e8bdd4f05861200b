//! The one small change to a calculation that would have given the number which a test expected.

use girb_trace::sql::Cell;
use girb_trace::{Kind, Role, SiteId, Value};

use super::expectations::Clue;
use crate::edges::flow::follow;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past, Sighting};
use crate::edges::records::Attribute;
use crate::edges::variables::last_write;

const TERMS: usize = 300;
const DEPTH: usize = 40;
const OPERATORS: [&str; 4] = ["+", "-", "*", "/"];
const ROUNDINGS: [&str; 3] = ["round", "floor", "ceil"];
/// Many changes give a small number by chance.
const SMALL: f64 = 9.0;
/// If changes at more places would do, none of them is singled out.
const PLACES: usize = 2;

#[derive(Clone, Copy)]
struct Number {
    amount: f64,
    is_whole: bool,
}

struct Term<'a> {
    sighting: Sighting<'a>,
    number: Number,
    /// With the indexes of its operands. Empty for what is not computed here.
    operator: &'static str,
    operands: Vec<usize>,
    /// For a column, the other numbers in its row.
    neighbours: Vec<(String, Number)>,
}

/// It holds for every run of one site.
#[derive(Clone, Copy)]
enum Change<'t> {
    Operator(&'static str),
    Swap,
    Only(usize),
    /// Another column in the place of this one, or joined to it by an operator.
    Column(&'t str, Option<&'static str>),
}

impl Number {
    fn of(value: Value) -> Option<Number> {
        let amount = value.text().parse().ok().filter(|_| value.kind() == "Numeric")?;
        Some(Number { amount, is_whole: value.class() == "Integer" })
    }

    fn equals(self, other: Number) -> bool {
        (self.amount - other.amount).abs() <= 1e-9 * other.amount.abs()
    }
}

fn apply(operator: &str, operands: &[Number]) -> Option<Number> {
    let is_whole = operands.iter().all(|it| it.is_whole);
    let (amount, is_whole) = match (operator, operands) {
        ("sum" | "+", _) => (operands.iter().map(|it| it.amount).sum(), is_whole),
        ("-", [left, right]) => (left.amount - right.amount, is_whole),
        ("*", [left, right]) => (left.amount * right.amount, is_whole),
        ("/", [left, right]) if is_whole => ((left.amount / right.amount).floor(), true),
        ("/" | "fdiv", [left, right]) => (left.amount / right.amount, false),
        ("round", [only]) => (only.amount.round(), true),
        ("round", [only, digits]) => {
            let scale = 10_f64.powf(digits.amount);
            ((only.amount * scale).round() / scale, only.is_whole)
        }
        ("floor", [only]) => (only.amount.floor(), true),
        ("ceil", [only]) => (only.amount.ceil(), true),
        ("to_i", [only]) => (only.amount.trunc(), true),
        ("to_f" | "to_d", [only]) => (only.amount, false),
        ("max", _) => (operands.iter().map(|it| it.amount).reduce(f64::max)?, is_whole),
        ("min", _) => (operands.iter().map(|it| it.amount).reduce(f64::min)?, is_whole),
        _ => return None,
    };
    Some(Number { amount, is_whole })
}

/// Adds a number after those that it was computed from.
fn gather<'a>(
    past: &Past<'a>,
    start: Sighting<'a>,
    depth: usize,
    terms: &mut Vec<Term<'a>>,
) -> Option<usize> {
    const KNOWN: [&str; 14] = [
        "+", "-", "*", "/", "sum", "fdiv", "round", "floor", "ceil", "to_i", "to_f", "to_d", "max",
        "min",
    ];
    let (number, chain) = (Number::of(start.value)?, follow(past, start));
    let column = chain
        .steps
        .iter()
        .filter(|it| !past.site(**it).is_test)
        .find_map(|it| Some((*it, Attribute::at(past, *it)?)));
    // What the application wrote there was computed, and what a test did is simply data.
    let column = column
        .filter(|_| past.site(chain.end()).is_test || Attribute::at(past, chain.end()).is_some());
    let sighting = column.map_or(chain.end(), |(read, _)| read);
    let neighbours = column.map(|(_, it)| neighbours(past, &it)).unwrap_or_default();
    let mut term = Term { sighting, number, operator: "", operands: Vec::new(), neighbours };
    let is_open = depth < DEPTH && terms.len() < TERMS && sighting.aspect == Aspect::Result;
    if let Some((name, operands)) = is_open.then(|| operation(past, sighting)).flatten()
        && let Some(operator) = KNOWN.into_iter().find(|it| *it == name)
        && let Some(numbers) =
            operands.iter().map(|it| Number::of(it.value)).collect::<Option<Vec<_>>>()
        && apply(operator, &numbers).is_some_and(|it| it.equals(number))
    {
        term.operands = operands
            .into_iter()
            .map(|it| gather(past, it, depth + 1, terms))
            .collect::<Option<_>>()?;
        term.operator = operator;
    }
    terms.push(term);
    Some(terms.len() - 1)
}

fn neighbours(past: &Past, read: &Attribute) -> Vec<(String, Number)> {
    let row = past.ledger().row(&read.model.table, read.id, past.ledger().time_of(read.at));
    let others = read
        .model
        .columns
        .iter()
        .filter(|it| *it != read.column && **it != read.model.key && !it.ends_with("_id"));
    let numbers = others.filter_map(|name| match row.cell(name) {
        Cell::Number(amount) => {
            Some((name.clone(), Number { amount, is_whole: amount.fract() == 0.0 }))
        }
        _ => None,
    });
    numbers.collect()
}

fn operation<'a>(past: &Past<'a>, result: Sighting<'a>) -> Option<(String, Vec<Sighting<'a>>)> {
    if let Kind::Write { variable, operator: Some(operator) } = &past.site(result).kind {
        let prior = last_write(past, result.moment, variable, None)?;
        return Some((
            operator.to_string(),
            vec![prior, past.operand(result.moment, &Role::Assigned)?],
        ));
    }
    let call = Invocation::at(past, result.moment)?;
    let operands = match &*call.name {
        "sum" => call.block_results(past),
        "max" | "min" => {
            past.operands(call.receiver?.moment).into_iter().map(|(_, it)| it).collect()
        }
        _ => call.receiver_and_arguments().collect(),
    };
    Some((call.name.into_owned(), operands)).filter(|it| it.1.len() <= TERMS)
}

fn result(terms: &[Term], site: SiteId, change: Change) -> Option<Number> {
    let mut numbers: Vec<Number> = Vec::new();
    for term in terms {
        let operands: Vec<Number> = term.operands.iter().map(|&it| numbers[it]).collect();
        numbers.push(match change {
            Change::Column(name, operator) if term.sighting.moment.site == site => {
                let (_, other) = term.neighbours.iter().find(|it| it.0 == name)?;
                operator.map_or(Some(*other), |it| apply(it, &[term.number, *other]))?
            }
            _ if term.operator.is_empty() => term.number,
            _ if term.sighting.moment.site != site => apply(term.operator, &operands)?,
            Change::Operator(other) => apply(other, &operands)?,
            Change::Swap => apply(term.operator, &[operands[1], operands[0]])?,
            Change::Only(index) => operands[index],
            Change::Column(..) => return None,
        });
    }
    numbers.pop()
}

fn changes<'t>(term: &'t Term) -> Vec<Change<'t>> {
    let others = |all: &[&'static str]| {
        all.iter().copied().filter(|it| *it != term.operator).map(Change::Operator).collect()
    };
    match (term.operator, term.operands.len()) {
        ("+" | "-" | "*" | "/", _) => {
            [others(&OPERATORS), vec![Change::Swap, Change::Only(0), Change::Only(1)]].concat()
        }
        ("round" | "floor" | "ceil" | "to_i", 1) => others(&ROUNDINGS),
        ("max" | "min", _) => others(&["max", "min"]),
        _ => term
            .neighbours
            .iter()
            .flat_map(|(name, _)| [None, Some("*")].map(|it| Change::Column(name, it)))
            .collect(),
    }
}

pub fn clues<'a>(past: &Past<'a>, actual: Sighting<'a>, expected: Value<'a>) -> Vec<Clue<'a>> {
    let Some(wanted) = Number::of(expected).filter(|it| it.amount.abs() > SMALL) else {
        return Vec::new();
    };
    let mut terms = Vec::new();
    if gather(past, actual, 0, &mut terms).is_none_or(|root| terms[root].number.equals(wanted)) {
        return Vec::new();
    }
    let mut computed: Vec<&Term> =
        terms.iter().filter(|it| !past.site(it.sighting).is_test).collect();
    computed.sort_by_key(|it| it.sighting.moment.site);
    computed.dedup_by_key(|it| it.sighting.moment.site);
    let mended = computed.into_iter().filter_map(|term| {
        let mends = |change: &Change| {
            result(&terms, term.sighting.moment.site, *change).is_some_and(|it| it.equals(wanted))
        };
        let how = match changes(term).into_iter().find(mends)? {
            Change::Operator(other) => {
                format!("with `{other}` in the place of `{}`", term.operator)
            }
            Change::Column(name, None) => format!("with `{name}` in its place"),
            Change::Column(name, Some(operator)) => format!("with `{operator} {name}` after it"),
            Change::Swap => "with its sides swapped".to_owned(),
            Change::Only(index) => format!("with its {} side alone", ["left", "right"][index]),
        };
        let (expression, value) = (past.expression(term.sighting), term.sighting.value.show());
        let reason = format!(
            "`{expression}` gave {value}; {how}, the same arithmetic gives the expected {}",
            expected.show()
        );
        Some(Clue { sighting: term.sighting, reason })
    });
    Some(mended.collect::<Vec<_>>()).filter(|it| it.len() <= PLACES).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::{last, past};

    fn mended(expected: i64) -> Vec<String> {
        let run = Sketch::of("$price + $count - $credit\n$wanted")
            .step("$price", Integer(30))
            .step("$count", Integer(4))
            .step("$price + $count", Integer(34))
            .step("$credit", Integer(7))
            .step("$price + $count - $credit", Integer(27))
            .step("$wanted", Integer(expected))
            .finish();
        let past = past(&run);
        let found =
            clues(&past, last(&past, "$price + $count - $credit"), last(&past, "$wanted").value);
        found.into_iter().map(|it| it.reason).collect()
    }

    #[test]
    fn an_operator_is_named_only_if_another_would_give_the_expected_number() {
        let reason = "`$price + $count` gave 34; with `*` in the place of `+`, the same arithmetic gives the expected 113";
        assert_eq!(mended(113), [reason]);
        assert!(mended(114).is_empty());
    }
}
