//! From the read of a variable to its write.

use girb_trace::{Home, Kind, Shape, SiteId, StepId, Value, Variable};

use super::containers::{element, inside, last_store, nested};
use super::makers::maker;
use super::past::{Moment, Past, Sighting, Source, earlier};
use super::places::Place;

/// Rails copies a controller's or a mailer's instance variables into its view.
pub fn controller_of(view: Value<'_>) -> Option<Value<'_>> {
    view.guessed().member("@_controller").filter(|controller| !controller.is_nil())
}

pub fn source<'a>(past: &Past<'a>, read: Sighting<'a>, variable: &Variable) -> Option<Source<'a>> {
    let Sighting { moment, value, .. } = read;
    match last_write(past, moment, variable, Some(value)) {
        Some(write) => {
            // The latest write of shared state is never dropped.
            let is_shared = matches!(variable.home, Home::Global | Home::Constant)
                || (variable.home == Home::Instance
                    && past.self_at(moment).is_some_and(|it| it.shape() == Shape::Module));
            let is_doubtful = !is_shared
                && !value.is_unique()
                && may_hide_write(past, moment, variable, Some(write.moment.at));
            Some(Source::checked(Some(write), value)?.doubted_if(is_doubtful))
        }
        None => {
            (value.is_nil() && was_never_assigned(past, moment, variable)).then_some(Source::Here)
        }
    }
}

/// `expected` tells constants of one name apart.
pub fn last_write<'a>(
    past: &Past<'a>,
    moment: Moment,
    variable: &Variable,
    expected: Option<Value<'a>>,
) -> Option<Sighting<'a>> {
    let writes = match variable.home {
        Home::Local(depth) => {
            &past.trace.call(past.trace.outwards(moment.call).nth(depth as usize)?).writes
        }
        Home::Global | Home::Constant => past.trace.shared_writes(&variable.name),
        Home::Instance => {
            let object = past.self_at(moment)?;
            let own = last_store(past, object, &variable.name, moment.at);
            return own
                .or_else(|| last_store(past, controller_of(object)?, &variable.name, moment.at));
        }
    };
    let is_wanted = |&id: &StepId| {
        let written = past.program[past.trace.step(id).site].written();
        written.is_some_and(|(name, _)| name == &*variable.name)
            && (variable.home != Home::Constant
                || expected.is_none_or(|value| past.trace.value(id) == value))
            && !past.kept_its_value(past.sighting(id).moment)
    };
    let mut latest = earlier(writes, moment.at).iter().rev().copied().take_while(|_| past.spend(1));
    latest.find(is_wanted).map(|id| past.sighting(id))
}

/// The sites in the source that can set a variable which is read at a site.
pub fn writers(past: &Past, read: SiteId, name: &str) -> Vec<SiteId> {
    let (program, method) = (past.program, past.program.method_of(read));
    let is_local = name.starts_with(|first: char| first.is_lowercase() || first == '_');
    program
        .writes_of(name)
        .iter()
        .copied()
        .filter(|&id| !is_local || program.is_within(id, method))
        .collect()
}

/// Whether the variable may have been set in a gap since a step.
fn may_hide_write(past: &Past, moment: Moment, variable: &Variable, since: Option<StepId>) -> bool {
    !past.trace.gaps_between(since, moment.at).is_empty()
        && writers(past, moment.site, &variable.name)
            .into_iter()
            .any(|it| past.process.ran_unseen(past.program, it))
}

fn was_never_assigned(past: &Past, moment: Moment, variable: &Variable) -> bool {
    match variable.home {
        Home::Local(depth) => {
            let owner = past.trace.outwards(moment.call).nth(depth as usize);
            let entry = owner.and_then(|owner| past.trace.call(owner).entry);
            entry.is_some() && !may_hide_write(past, moment, variable, entry)
        }
        Home::Instance => {
            past.self_at(moment).is_some_and(|it| never_had(past, it, &variable.name, moment.at))
        }
        Home::Global | Home::Constant => !may_hide_write(past, moment, variable, None),
    }
}

/// Whether an instance variable without a recorded write really had none.
pub fn never_had<'a>(past: &Past<'a>, object: Value<'a>, name: &str, at: StepId) -> bool {
    let last = object.at(past.trace.end()).guessed();
    if object.has_all_members() || (last.has_all_members() && last.member(name).is_none()) {
        return object.member(name).is_none();
    }
    let is_complete =
        past.trace.gaps_between(object.first_seen().or(Some(past.start)), at).is_empty();
    // Code that was not recorded may have set it, unless a recorded write came later.
    let later =
        || last_store(past, object, name, past.trace.end()).is_some_and(|it| it.moment.at > at);
    is_complete && (last.member(name).is_none() || later())
}

/// The source of a variable that a pattern or a multiple assignment bound to a part of `source`.
pub fn target<'a>(
    past: &Past<'a>,
    bound: Sighting<'a>,
    source: SiteId,
    index: Option<i64>,
) -> Option<Source<'a>> {
    let Sighting { moment, value, .. } = bound;
    // The list of `a, b, c = 1, 2` has no step of its own.
    if matches!(past.program[source].kind, Kind::Destructure) {
        return Some(Source::Here);
    }
    let whole = past.latest_within(source, moment.previous)?;
    if whole.value == value {
        return Some(Source::Earlier(whole));
    }
    let container = whole.value.guessed();
    // A pattern follows its subject, and takes a record apart. `a, b = record` does not.
    let is_pattern = past.program[source].span.start < past.site(bound).span.start;
    if let (true, Shape::Record, Some(index)) = (is_pattern, container.shape(), index) {
        let index = if index < 0 { container.members().len() as i64 + index } else { index };
        let (name, _) = container.members().nth(usize::try_from(index).ok()?)?;
        return element(past, container, &Place::Key(name.key()), value, moment.at);
    }
    let is_beyond = |index: i64| container.size().is_some_and(|size| index >= size as i64);
    if value.is_nil() && index.is_some_and(|it| container.shape() != Shape::Array || is_beyond(it))
    {
        return Some(Source::Here);
    }
    let name = past.site(bound).written().map(|(name, _)| format!(":{name}"))?;
    let place = match (index, container.member(&name)) {
        (Some(index), _) => Place::Index(index),
        (None, Some(member)) if member == value => Place::Key(name),
        (None, _) => Place::Any,
    };
    inside(past, container, &place, value, moment.at)
        .or_else(|| nested(past, container, value, moment.at))
        .or_else(|| {
            Some(maker(past, container, value, moment.at).map_or(Source::Here, Source::Earlier))
        })
}
