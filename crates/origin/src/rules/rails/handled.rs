//! An exception that Rails or a `rescue` took before the test could see it.

use girb_trace::facts::{Fact, Handler, Response, What};
use girb_trace::{Exception, Program, SiteId, StepId};

use super::evidence::{Evidence, declaration};
use super::scene::{Beside, act, mentions, source};
use crate::edges::past::{Aspect, Past};
use crate::edges::{checks, conditions, records};
use crate::rules::raise_site::{RaiseSite, Thrown};
use crate::wording::because;

/// No program raises these on purpose.
const ACCIDENTS: &[&str] =
    &["NameError", "TypeError", "ZeroDivisionError", "KeyError", "FrozenError"];
/// A test that has one of these wants a refusal.
const REFUSALS: &str = "bad_request conflict error forbidden gone missing not_acceptable not_found \
    unauthorized unprocessable 400 401 403 404 406 409 410 422 500";

pub struct Handled {
    /// It, then its causes.
    pub errors: Vec<Exception>,
    /// Such as "`rescue_from`".
    pub by: String,
    pub handler: Option<SiteId>,
    /// The test failed because of it, so it is explained in the place of the failure.
    pub is_cause: bool,
    site: RaiseSite,
}

impl Handled {
    /// The answer to the request that it was raised in.
    pub fn response<'p>(&self, past: &'p Past) -> Option<&'p Response> {
        let ledger = past.ledger();
        let facts =
            ledger.facts.iter().filter(|it| matches!(it.what, What::Action | What::Response(_)));
        let is_later = |it: &&Fact| {
            it.at > self.site.at || (it.at == self.site.at && !matches!(it.what, What::Action))
        };
        if let What::Response(response) = &facts.into_iter().find(is_later)?.what {
            Some(response)
        } else {
            None
        }
    }

    pub fn beside(&self, program: &Program) -> Beside {
        let place = self.handler.map(|it| format!(" at {}", program.place(it))).unwrap_or_default();
        let words = format!("{}, which {}{place} handled", self.errors[0].classes[0], self.by);
        Beside { site: self.site, words }
    }
}

/// The one that most likely made a test fail in its own code.
pub fn before(past: &Past, errors: &[Exception]) -> Option<Handled> {
    let failure = RaiseSite::of(past, &Thrown::new(errors.first()?))?;
    let failing = failure.operation.map_or(past.trace.step(failure.after).site, |it| it.site);
    let steps = Some(act(past, failure.at)).filter(|_| past.program[failing].is_test)?;
    let is_unseen = |it: &Handled| errors.iter().all(|own| own.identity != it.errors[0].identity);
    let mut all: Vec<Handled> =
        by_rails(past, &steps).chain(by_rescue(past, &steps)).filter(is_unseen).collect();
    for handled in &mut all {
        let is_accident = handled.errors.iter().any(|it| Thrown::new(it).is_any(ACCIDENTS));
        let mut checks = checks::passed(past, handled.site.at..steps.end).peekable();
        let is_unchecked = checks.peek().is_none();
        let is_wanted = checks.any(|it| wants_refusal(past, past.trace.step(it).site));
        let is_refusal_wanted = wants_refusal(past, failing) && !is_accident;
        handled.is_cause =
            handled.is_cause && (is_accident || is_unchecked) && !is_wanted && !is_refusal_wanted;
    }
    // Of a job that is tried again and again, the first failure will do.
    let cause = all.iter().position(|it| it.is_cause);
    Some(all.swap_remove(cause.or((!all.is_empty()).then_some(0))?))
}

fn wants_refusal(past: &Past, assertion: SiteId) -> bool {
    let code = source(past.program, assertion);
    let is_about_status = ["response", "status", "reported"].iter().any(|it| mentions(&code, it));
    let code = code.lines().next().unwrap_or_default();
    is_about_status && REFUSALS.split(' ').any(|word| mentions(code, word))
}

fn handled(
    past: &Past,
    errors: Vec<Exception>,
    by: String,
    handler: Option<SiteId>,
) -> Option<Handled> {
    let site = errors.iter().rev().find_map(|it| RaiseSite::of(past, &Thrown::new(it)))?;
    errors[0].classes.first()?;
    Some(Handled { errors, by, handler, is_cause: true, site })
}

fn by_rails(past: &Past, steps: &std::ops::Range<StepId>) -> impl Iterator<Item = Handled> {
    let name = |site: SiteId| past.program[site].message().map(|it| format!("`{}`", it.name));
    past.ledger().during(steps).iter().filter_map(move |fact| {
        let What::Handled(errors, handler) = &fact.what else { return None };
        let (by, site) = match handler {
            Handler::ErrorPage => ("Rails' error page".to_owned(), None),
            Handler::Reporter => {
                let site = records::moment_of(past, fact).map(|it| it.site);
                ("`Rails.error`".to_owned(), site.filter(|&it| !past.program[it].is_test))
            }
            Handler::Declared(place) => {
                let site = declaration(past.program, place);
                (site.and_then(name).unwrap_or_else(|| "`rescue_from`".to_owned()), site)
            }
        };
        handled(past, errors.clone(), by, site)
    })
}

/// An application rescues much by design, so only accidents and Active Record's errors count.
fn by_rescue(past: &Past, steps: &std::ops::Range<StepId>) -> impl Iterator<Item = Handled> {
    past.trace.described_errors().filter_map(move |errors| {
        let raises = past.trace.raises().iter().rev().take_while(|it| it.at >= steps.start);
        let last =
            raises.filter(|it| it.at <= steps.end).find(|it| it.error == errors[0].identity)?;
        let clause =
            Some(past.trace.step(last.handler?).site).filter(|&it| !past.program[it].is_test)?;
        // One at the end of a line is there to give a default.
        let line = past.program.file_of(clause).excerpt(&past.program[clause].span).text;
        let thrown = Thrown::new(&errors[0]);
        let is_telling = line.trim_start().starts_with("rescue")
            && (thrown.is_any(ACCIDENTS) || thrown.is("ActiveRecord::ActiveRecordError"));
        let is_misspelt = thrown.is("NameError");
        let found =
            handled(past, errors, "a `rescue`".to_owned(), Some(clause)).filter(|_| is_telling)?;
        let has_failed = found.response(past).is_some_and(|it| it.status >= 500);
        Some(Handled { is_cause: is_misspelt || has_failed, ..found })
    })
}

/// Where it was raised and what took it, for one that need not be the cause.
pub(super) fn add<'a>(past: &Past<'a>, beside: Option<&Beside>, evidence: &mut Evidence<'a>) {
    let Some(Beside { site, words }) = beside else { return };
    if let Some(moment) = site.operation {
        let raise = moment.seeing(past.trace.value(site.after), Aspect::Running);
        evidence.lead(
            raise,
            format!("`{}` raised {words}{}", past.expression(raise), because(past, raise)),
        );
        evidence.hint(1.0, conditions::guard_of(past, moment).filter(|_| site.is_explicit(past)));
    }
}
