//! A test may fail only because of an exception that it never saw.

use std::path::Path;

use girb_trace::Exception;

use super::{Finding, error_of, raised, raised_at};
use crate::edges::past::Past;
use crate::presenting::location;
use crate::report::{Handled, Request};
use crate::rules::rails::handled;
use crate::rules::raise_site::parse_backtrace;

pub(super) fn explain(
    past: &Past,
    errors: &[Exception],
    directory: &Path,
    blank: Finding,
) -> Finding {
    let program = past.program;
    let Some(handled) = handled::before(past, errors) else {
        return raised(past, errors, None, directory, blank);
    };
    let place = |errors: &[Exception]| {
        raised_at(program, &parse_backtrace(&errors[0].backtrace), directory)
    };
    let beside = handled.beside(program);
    let mut finding = match handled.is_cause {
        true => Finding { wrappers: 0, ..raised(past, &handled.errors, None, directory, blank) },
        false => raised(past, errors, Some(&beside), directory, blank),
    };
    if let Some(site) = handled.handler {
        finding.remarks.trail_with(program, site, format!("the test never saw {}", beside.words));
    }
    finding.failure.raised_at = place(errors);
    finding.failure.request = handled.response(past).map(|it| Request {
        method: it.method.clone(),
        path: it.path.clone(),
        status: it.status,
    });
    finding.failure.handled = error_of(&handled.errors).map(|error| Handled {
        error,
        raised_at: place(&handled.errors),
        by: handled.by,
        handler: handled.handler.map(|site| location(program, site)),
    });
    finding
}
