//! A nil that was read from a record: which column held it, and how that came about.

use crate::edges::flow::Chain;
use crate::edges::past::{Aspect, Past};
use crate::edges::records::{Attribute, Writer};

/// For a chain that ends at the message which made or saved the record.
pub fn left_nil<'a>(past: &Past<'a>, chain: &Chain<'a>) -> Option<String> {
    let [.., read, write] = chain.steps[..] else { return None };
    let attribute = Attribute::at(past, read).filter(|_| write.aspect == Aspect::Stored)?;
    let (expression, column, class) =
        (past.expression(write), attribute.column, attribute.record.class());
    Some(match attribute.writer(past) {
        Writer::Assignment(_, given) if !given.is_nil() => {
            format!("`{expression}` gave `{column}` {}, which Rails cast to nil", given.show())
        }
        Writer::Assignment(..) => format!("`{expression}` set `{column}` to nil in this {class}"),
        _ => format!("`{expression}` left `{column}` nil in this {class}"),
    })
}

/// Names the key of the association that the nil came out of.
pub fn with_key<'a>(past: &Past<'a>, chain: &Chain<'a>, reason: String) -> String {
    let (_, before) = chain.steps.split_last().unzip();
    let reads = before.unwrap_or_default().iter().filter_map(|it| Attribute::at(past, *it));
    match reads.into_iter().find_map(|it| Some((it.association?, it.column))) {
        Some((association, key)) => {
            format!("{reason}; `{}` is nil because its key `{key}` is", association.name)
        }
        None => reason,
    }
}
