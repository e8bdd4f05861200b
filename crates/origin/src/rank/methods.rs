//! Orders the methods that ran before a failure, and gives each a line and a reason.

use girb_trace::{Run, Segment, SiteId};

use super::influences::Influence;
use super::leads::Lead;
use super::signals::{Signal, chances};
use super::spectrum;

pub struct Ranked<'a> {
    pub lead: &'a Lead,
    /// That it is the faulty one, if one of these is.
    pub chance: f32,
}

/// The most likely first.
pub fn rank<'a>(run: &Run, test: Option<&Segment>, leads: &'a [Lead]) -> Vec<Ranked<'a>> {
    let mut methods: Vec<_> = leads.iter().map(|lead| (lead.method, lead.evidence)).collect();
    if let Some(test) = test {
        spectrum::weigh(run, test, &mut methods);
    }
    let scores: Vec<f32> = methods.iter().map(|(_, evidence)| evidence.score()).collect();
    let mut ranked: Vec<_> =
        leads.iter().zip(chances(&scores)).map(|(lead, chance)| Ranked { lead, chance }).collect();
    ranked.sort_by(|left, right| right.chance.total_cmp(&left.chance));
    ranked
}

/// `lines` are the slice's, the most suspicious first.
pub fn line_and_reason(
    run: &Run,
    test: Option<&Segment>,
    lead: &Lead,
    lines: &[&Influence],
) -> (SiteId, String) {
    let program = run.program();
    let in_slice = lines.iter().find(|it| program.method_of(it.site) == lead.method);
    let unusual = test.and_then(|test| unusual_branch(run, test, lead.method));
    let (site, reason) = match (in_slice, &lead.wrong_part) {
        (Some(line), _) if line.is_surprising => (line.site, Some(line.reason.clone())),
        (_, Some((site, words))) => {
            (*site, Some(format!("{words}, the first value with the wrong part")))
        }
        (Some(line), _) => (line.site, Some(line.reason.clone())),
        _ if lead.evidence[Signal::OnStack] > 0.0 => {
            (lead.method, Some("it was running".to_owned()))
        }
        _ => (unusual.as_ref().map_or(lead.method, |it| it.0), None),
    };
    let remark = match unusual {
        _ if spectrum::is_untested(run, site) => Some("no passing test ran this".to_owned()),
        Some((_, words)) => Some(words),
        None => lead.new_kind.clone(),
    };
    let words = reason.into_iter().chain(remark).reduce(|all, more| format!("{all}; {more}"));
    (site, words.unwrap_or_else(|| "it ran before the failure".to_owned()))
}

/// Where a case or a guard is missing, this is the way that the unforeseen value took.
pub fn unusual_branch(run: &Run, test: &Segment, method: SiteId) -> Option<(SiteId, String)> {
    let (program, coverage) = (run.program(), run.coverage());
    let passing = |site: SiteId| coverage.of(program[site].arm).passed;
    let rarest = spectrum::branches_taken(run, test, method)
        .into_iter()
        .min_by_key(|&site| passing(site))?;
    let (taken, entered, line) = (passing(rarest), passing(method), program.line_of(rarest));
    let words = match taken {
        0 if spectrum::is_untested(run, rarest) => {
            format!("no passing test took the branch at line {line}")
        }
        0 => return None,
        _ => format!("{taken} of its {entered} passing tests took the branch at line {line}"),
    };
    (entered > 0 && taken * 4 <= entered).then_some((rarest, words))
}
