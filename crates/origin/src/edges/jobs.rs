//! From a parameter of a job or a mailer to the argument that was queued for it.

use girb_trace::{Convention, Kind, Passing, Shape, Style, Value, bare};

use super::invocation::{Invocation, pairs};
use super::past::{Past, Sighting, Source, earlier};

/// How many uses of the class are looked through.
const USES: usize = 200;

/// The argument may have been serialised since, so it need not be the same object.
pub fn queued<'a>(past: &Past<'a>, parameter: Sighting<'a>) -> Option<Sighting<'a>> {
    let Kind::Parameter { name, passing, .. } = &past.site(parameter).kind else { return None };
    let scope = Some(past.program.scope_of(parameter.moment.site))
        .filter(|it| it.style == Style::Method)?;
    let class = past.self_at(parameter.moment)?.class();
    if &*scope.name != "perform" && !class.ends_with("Mailer") {
        return None;
    }
    let is_class = |it: Value| it.shape() == Shape::Module && it.text() == class;
    let queues = |name: &str| Convention::Enqueues.covers(name) || *name == *scope.name;
    let sites = past
        .program
        .ids()
        .filter(|&id| past.program[id].message().is_some_and(|it| queues(&it.name)));
    past.spend(past.program.ids().len() / 16);
    let mut ends: Vec<_> = sites
        .flat_map(|site| {
            earlier(past.trace.steps_of(site), parameter.moment.at).iter().rev().take(USES)
        })
        .filter(|&&id| id >= past.start)
        .collect();
    ends.sort_unstable_by_key(|&&id| std::cmp::Reverse(id));
    let running = Invocation::of_caller(past, parameter.moment.call).filter(|it| queues(&it.name));
    let calls =
        running.into_iter().chain(ends.into_iter().filter_map(|&id| Invocation::of_step(past, id)));
    let given = calls.filter_map(|call| {
        // As in `Job.set(wait: 5).perform_later`.
        let receivers =
            std::iter::successors(call.receiver, |it| Invocation::at(past, it.moment)?.receiver);
        receivers.map(|it| it.value).chain(call.object).find(|it| is_class(*it))?;
        match passing {
            Passing::Positional(index) => {
                call.positional().get(usize::try_from(*index).ok()?).copied()
            }
            Passing::Keyword => {
                pairs(&call.operands).into_iter().find(|it| bare(&it.0) == &**name).map(|it| it.1)
            }
            _ => None,
        }
    });
    let given: Vec<_> = given.collect();
    let alike = given.iter().find(|it| it.value.key() == parameter.value.key());
    alike.or(given.first().filter(|_| given.len() == 1)).copied()
}

pub fn source<'a>(past: &Past<'a>, parameter: Sighting<'a>) -> Option<Source<'a>> {
    let own = parameter.value;
    let is_copy = |it: Value| {
        it.is_transparent() && it.size().is_some() && it.show_at_length() == own.show_at_length()
    };
    queued(past, parameter).filter(|it| it.value == own || is_copy(it.value)).map(Source::Earlier)
}
