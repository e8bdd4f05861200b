//! A value in a row or in a statement, compared only where every database would agree.

use std::cmp::Ordering;

use super::tokens::{Kind, Token};
use crate::value::{Shape, Value};

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Null,
    /// A boolean is 1 or 0.
    Number(f64),
    Text(String),
    Unknown,
}

impl Cell {
    pub(super) fn written(tokens: &[Token]) -> Cell {
        match tokens {
            [minus, Token { kind: Kind::Number(number), .. }] if minus.is("-") => {
                Cell::Number(-number)
            }
            [only] => match &only.kind {
                Kind::Number(number) => Cell::Number(*number),
                Kind::Text(text) => Cell::Text(text.clone()),
                Kind::Group(inner) => Cell::written(inner),
                _ if only.is("null") => Cell::Null,
                _ if only.is("true false") => Cell::Number(f64::from(only.is("true"))),
                _ => Cell::Unknown,
            },
            _ => Cell::Unknown,
        }
    }

    pub fn of(value: Value) -> Cell {
        match value.shape() {
            _ if value.is_nil() => Cell::Null,
            _ if value.is_boolean() => Cell::Number(f64::from(value.is_truthy())),
            _ if value.kind() == "Numeric" => {
                value.text().parse().map_or(Cell::Unknown, Cell::Number)
            }
            Shape::String if value.size() == Some(value.text().len()) => {
                Cell::Text(value.text().into())
            }
            Shape::Symbol => Cell::Text(value.text().into()),
            Shape::Printed if value.class() == "Date" => Cell::Text(value.text().into()),
            _ => Cell::Unknown,
        }
    }

    /// Whether both stand for one value, as `"7"` in a parameter and 7 in its column do. Nothing if not known.
    pub fn is_same(&self, other: &Cell) -> Option<bool> {
        match (self, other) {
            (Cell::Unknown, _) | (_, Cell::Unknown) => None,
            (Cell::Null, _) | (_, Cell::Null) => Some(self == other),
            (Cell::Text(left), Cell::Text(right)) if !is_time(left) => {
                // Some databases ignore case.
                (left == right || left.to_lowercase() != right.to_lowercase())
                    .then_some(left == right)
            }
            _ => self.order(other).map(Ordering::is_eq),
        }
    }

    pub(super) fn order(&self, other: &Cell) -> Option<Ordering> {
        match (self, other) {
            (Cell::Text(left), Cell::Text(right)) => {
                // A date and its midnight are equal in some databases.
                let is_part = left != right && (left.starts_with(right) || right.starts_with(left));
                (is_time(left) && is_time(right) && !is_part).then(|| left.cmp(right))
            }
            _ => self.number()?.partial_cmp(&other.number()?),
        }
    }

    fn number(&self) -> Option<f64> {
        match self {
            Cell::Number(number) => Some(*number),
            Cell::Text(text) => text.parse().ok(),
            _ => None,
        }
    }
}

fn is_time(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, ..])
}

impl std::fmt::Display for Cell {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Cell::Null => write!(formatter, "NULL"),
            Cell::Number(number) => write!(formatter, "{number}"),
            Cell::Text(text) => write!(formatter, "'{}'", text.replace('\'', "''")),
            Cell::Unknown => write!(formatter, "?"),
        }
    }
}
