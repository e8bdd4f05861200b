//! A record that a test wanted refused, and that was not.

use girb_trace::facts::What;
use girb_trace::{Convention, Role, SiteId, Style};

use super::evidence::{Evidence, Place};
use super::scene::{Scene, follows, mentions, source};
use crate::rules::expectations::Clue;

/// An assertion with one of these wants a refusal, and one that denies does not.
const WORDS: &[&str] =
    &["invalid?", "be_invalid", "RecordInvalid", "errors", "unprocessable", "422", "false"];

pub fn add<'a>(scene: &Scene<'_, 'a>, evidence: &mut Evidence<'a>) {
    let (past, program, code) = (scene.past, scene.past.program, scene.code());
    let is_about_validity =
        scene.asks(Convention::AsksValidity) || WORDS[2..6].iter().any(|it| code.contains(it));
    let is_negated = scene.denies() || code.contains(" !");
    if !is_about_validity || is_negated == WORDS.iter().any(|it| code.contains(it)) {
        return;
    }
    let adds = |&site: &SiteId| {
        let receiver =
            program.children(site).next().filter(|&it| program[it].role == Role::Receiver);
        program[site].message().is_some_and(|it| &*it.name == "add")
            && receiver.is_some_and(|it| source(program, it).ends_with("errors"))
    };
    let mut own = Clue::why_not(past, &scene.act, scene.nearby().into_iter().filter(adds));
    let words = format!("{} {code}", scene.failing.test.unwrap_or_default());
    let assigned = scene.facts().iter().rev().filter_map(|fact| match &fact.what {
        What::Assigned { record, name, value } => {
            Some((record.class(), name, value.at(fact.at.saturating_sub(1))))
        }
        _ => None,
    });
    let mut assigned: Vec<_> = assigned.take(200).collect();
    assigned.sort_by_key(|(_, name, _)| !mentions(&words, name));
    let declarations: Vec<SiteId> = program
        .ids()
        .filter(|&id| {
            follows(program, id, Convention::Validates)
                && program.scope_of(id).style != Style::Method
        })
        .collect();
    let passed = assigned.iter().flat_map(|(class, name, value)| {
        let checks = move |&&site: &&SiteId| {
            *program.scope_of(site).title == **class
                && mentions(&source(program, site), &format!(":{name}"))
        };
        declarations.iter().filter(checks).map(move |&site| (site, *name, *value))
    });
    for (site, name, value) in passed.take(2) {
        if !mentions(&words, name) {
            evidence.take(std::mem::take(&mut own));
        }
        evidence.remark(
            Place::Site(site),
            format!("this validation did not refuse {} for `{name}`", value.show()),
        );
    }
    evidence.take(own);
}
