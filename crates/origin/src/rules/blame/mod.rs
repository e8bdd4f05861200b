//! From an exception to the value that it is about.

mod assertions;
mod guards;
mod inputs;
mod names;
mod operands;
mod receivers;

use girb_trace::Role;

use super::fault::{Blame, Fault};
use super::raise_site::{RaiseSite, Thrown};
use crate::edges::invocation::Invocation;
use crate::edges::past::Past;

pub fn blame<'a>(past: &Past<'a>, thrown: &Thrown, site: RaiseSite) -> Blame<'a> {
    if thrown.is("NameError")
        && !thrown.is("NoMethodError")
        && let Some(blame) = names::unknown(past, thrown, site)
    {
        return blame;
    }
    let Some(moment) = site.operation.filter(|_| !thrown.is("SystemStackError")) else {
        return Blame::Unclear;
    };
    let call = Invocation::at(past, moment);
    let receiver = thrown.exception.receiver.and_then(|it| past.trace.find(it, moment.time));
    let found = if site.is_explicit(past) {
        guards::guarded(past, moment)
    } else if thrown.is_assertion() {
        call.and_then(|call| assertions::asserted(past, &call))
            .map(|it| Blame::on(it, Fault::Unexpected))
    } else if thrown.is_about_arity() {
        call.map(|call| wrong_arguments(thrown, &call))
    } else if let Some(receiver) = receiver {
        receivers::by_receiver(past, thrown, receiver, moment, call.as_ref())
    } else {
        operands::by_operands(past, thrown, moment, call.as_ref())
    };
    found.unwrap_or(Blame::Unclear)
}

fn wrong_arguments<'a>(thrown: &Thrown, call: &Invocation<'a>) -> Blame<'a> {
    match call.with_role(&Role::DoubleSplat).chain(call.with_role(&Role::Splat)).next() {
        Some(spread) => Blame::on(spread, Fault::Rejected),
        None => Blame::Code(
            call.moment.site,
            format!("this call does not fit `{}`: {}", call.name, thrown.message()),
        ),
    }
}
