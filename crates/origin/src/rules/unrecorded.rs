//! Values that recorded code only read, after a library had made them.

use girb_trace::{Does, Home, Kind, Shape};

use crate::edges::flow::follow;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past, Sighting};
use crate::edges::places::Lookup;
use crate::edges::variables::last_write;

/// How many reads in a row are looked through, as in `config[:db][:port]`.
const DEPTH: usize = 8;

/// Says where a value came in from code that was not recorded, if its chain ends in a mere read.
pub fn unrecorded_source<'a>(past: &Past<'a>, end: Sighting<'a>) -> Option<String> {
    if !past.trace.gaps_between(None, end.moment.at).is_empty() || !is_mere_read(past, end) {
        return None;
    }
    let holder = |read: &Sighting<'a>| {
        let call = Invocation::at(past, read.moment).filter(|_| is_mere_read(past, *read))?;
        Some(follow(past, call.receiver.filter(|it| it.value.shape() != Shape::Module)?).end())
    };
    let entry = std::iter::successors(Some(end), holder).take(DEPTH).last()?;
    let (read, place) = (past.expression(end), past.program.place(entry.moment.site));
    let library = "a library or other code that was not recorded";
    if entry.moment.at == end.moment.at {
        return Some(format!("the value came from {library}, through `{read}` at {place}"));
    }
    matches!(past.site(entry).kind, Kind::Call(_) | Kind::Read(_)).then(|| {
        format!(
            "`{read}` only reads the value. It came from {library}, through `{}` at {place}",
            past.expression(entry)
        )
    })
}

fn is_mere_read<'a>(past: &Past<'a>, sighting: Sighting<'a>) -> bool {
    if sighting.aspect != Aspect::Result {
        return false;
    }
    if let Kind::Read(variable) = &past.site(sighting).kind {
        return variable.home == Home::Constant
            && last_write(past, sighting.moment, variable, None).is_none();
    }
    let call = Invocation::at(past, sighting.moment)
        .filter(|it| it.method(past).is_none() && !it.message.has_block);
    let Some((lookup, call)) = call.and_then(|call| Some((Lookup::of(&call)?, call))) else {
        return false;
    };
    // A lookup that misses is where its nil begins, and a class's own methods make things.
    lookup.member() == Some(sighting.value)
        || (!sighting.value.is_nil()
            && (lookup.key.is_some() || lookup.container.shape() != Shape::Module)
            && !call.does(Does::Duplicates))
}
