//! An instance variable that was read without ever being set: a near-named assignment that ran, or else the read.

use girb_trace::{Home, Kind, Shape, SiteId, StepId, Value, Variable, bare};

use crate::edges::containers::last_store;
use crate::edges::flow::Chain;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past, Sighting, earlier};
use crate::edges::variables::{controller_of, never_had};
use crate::wording::is_near;

/// How many of the latest runs of an assignment are examined.
const RUNS: usize = 5000;

pub fn explain<'a>(past: &Past<'a>, chain: &mut Chain<'a>) -> Option<String> {
    let read = chain.end();
    let (object, name) = variable_of(past, read)?;
    let Some(write) = near_named_write(past, object, &name, read.moment.at) else {
        return Some(why_unassigned(past, object, &name, read));
    };
    chain.steps.push(write);
    Some(match past.site(write).written()? {
        (written, Home::Local(_)) => {
            format!("this sets a local variable `{written}`, so `{name}` was never assigned")
        }
        (written, _) if written == name => {
            format!(
                "this sets `{name}` on another object, so the one that is read was never assigned"
            )
        }
        (written, _) => {
            format!("this sets `{written}`, but `{name}` is read, and that was never assigned")
        }
    })
}

/// The object and the instance variable, if that is what was read without ever being set.
fn variable_of<'a>(past: &Past<'a>, read: Sighting<'a>) -> Option<(Value<'a>, String)> {
    match (&past.site(read).kind, read.aspect) {
        (Kind::Read(variable), _) | (Kind::Write { variable, .. }, Aspect::Prior) => {
            let Variable { name, home: Home::Instance } = variable else { return None };
            Some((past.self_at(read.moment)?, name.to_string()))
        }
        (Kind::Call(message), Aspect::Result | Aspect::Prior)
            if past.program.is_reader(&message.name) =>
        {
            let (object, name) =
                (Invocation::at(past, read.moment)?.object?, format!("@{}", message.name));
            let is_plain = matches!(object.shape(), Shape::Object | Shape::Module);
            (is_plain && never_had(past, object, &name, read.moment.at)).then_some((object, name))
        }
        (Kind::Call(message), Aspect::Element) => {
            let reader =
                message.symbol_block.as_ref().filter(|name| past.program.is_reader(name))?;
            let (list, name) =
                (Invocation::at(past, read.moment)?.object?.guessed(), format!("@{reader}"));
            let lacks_it = |it: &Value<'a>| {
                it.shape() == Shape::Object && it.has_all_members() && it.member(&name).is_none()
            };
            Some((list.members().map(|(_, it)| it).find(lacks_it)?, name))
        }
        _ => None,
    }
}

fn near_named_write<'a>(
    past: &Past<'a>,
    object: Value<'a>,
    name: &str,
    before: StepId,
) -> Option<Sighting<'a>> {
    let (program, controller) = (past.program, controller_of(object));
    // A misspelt name is set, and never read.
    let is_misspelt = |written: &str| {
        let is_similar = is_near(written, name) || is_qualified(written, name);
        (strsim::osa_distance(written, name) == 1 && name.len() > 3)
            || (is_similar && !program.is_reader(bare(written)) && !program.is_read(written))
    };
    let latest = |site: SiteId| {
        let Kind::Write { variable, .. } = &program[site].kind else { return None };
        let runs = Some(earlier(past.trace.steps_of(site), before)).filter(|it| !it.is_empty())?;
        let is_on_relative = match variable.home {
            Home::Local(_) if bare(name) == &*variable.name => false,
            Home::Instance if *variable.name == *name => true,
            Home::Instance if is_misspelt(&variable.name) => false,
            _ => return None,
        };
        runs.iter().rev().take(RUNS).map(|&id| past.sighting(id)).find(|write| {
            let Some(owner) = past.self_at(write.moment).filter(|_| !write.value.is_nil()) else {
                return false;
            };
            let is_own = owner == object || Some(owner) == controller;
            let is_relative = owner.text() == object.class() || owner.class() == object.text();
            if is_on_relative { !is_own && is_relative } else { is_own }
        })
    };
    program.ids().filter_map(latest).max_by_key(|write| write.moment.at)
}

/// Whether one name is the other with words in front, as `@home_address` is to `@address`.
fn is_qualified(left: &str, right: &str) -> bool {
    let extends =
        |long, short| bare(long).strip_suffix(bare(short)).is_some_and(|it| it.ends_with('_'));
    extends(left, right) || extends(right, left)
}

fn why_unassigned<'a>(
    past: &Past<'a>,
    object: Value<'a>,
    name: &str,
    read: Sighting<'a>,
) -> String {
    let program = past.program;
    if let Some(later) =
        last_store(past, object, name, past.trace.end()).filter(|it| it.moment.at > read.moment.at)
    {
        return format!(
            "`{name}` was read before it was assigned, at {}",
            program.place(later.moment.site)
        );
    }
    let owner = match object.shape() {
        Shape::Module => object.show(),
        _ => format!("this {}", controller_of(object).unwrap_or(object).class()),
    };
    let writes = program.writes_of(name);
    let nearest =
        writes.iter().find(|&&id| program[id].file == past.site(read).file).or(writes.first());
    let skipped = nearest.map(|&id| format!("; {} did not run for it", program.place(id)));
    format!("`{name}` was never assigned on {owner}{}", skipped.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use crate::testing::origin;

    #[test]
    fn a_near_name_that_is_set_and_never_read_is_the_origin() {
        let run = Sketch::of("@itmes = 1\n@items.size")
            .step("1", Integer(1))
            .step("@itmes = 1", Integer(1))
            .step("@items", Nil)
            .raise("NoMethodError", "undefined method 'size' for nil", 2, &[Nil]);
        let reason = "this sets `@itmes`, but `@items` is read, and that was never assigned";
        assert_eq!(origin(&run), Some((1, reason.to_owned())));
    }
}
