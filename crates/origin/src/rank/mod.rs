//! Ranks suspects. `influences` and `lines` score the lines of the slice. `leads`, `words` and `spectrum`
//! gather the `signals` against each method that ran, and `methods` orders those.

pub mod influences;
pub mod leads;
mod lines;
pub mod methods;
mod signals;
mod spectrum;
mod words;

use girb_trace::{Does, Kind, Program, Role, Run, Segment, SiteId, Style, Summary};
use rustc_hash::FxHashSet;

use self::influences::Influence;
use self::leads::Lead;
use self::methods::Ranked;

pub const SUSPECTS: usize = 5;
/// With fewer methods in play, lines tell more than methods, and a bad value's birth is nearly always the fault.
const MANY_METHODS: usize = 10;
/// So many passing tests tell even few methods apart.
const MANY_TESTS: u32 = 5;
/// Among few methods, one this likely goes before any line, if passing tests have had a say.
const LIKELY: f32 = 0.2;
/// Among many, a bad value is often made by design. So an origin is stated only for an accident, and where
/// passing tests ran it too, only if no other method is this likely.
const RIVAL: f32 = 0.35;
/// A method less likely than this makes way for a line outside any method, such as a constant's.
const UNLIKELY: f32 = 0.03;
/// A method less likely than this is named, and no more is said of it.
const REMOTE: f32 = 0.08;
const LEADING_LINES: usize = 3;

type Suspect = (SiteId, String);

/// What may be to blame for one failure.
#[derive(Default)]
pub struct Candidates {
    pub origin: Option<Suspect>,
    /// The earliest step outside the tests that the bad value passed through.
    pub entry: Option<Suspect>,
    /// Neither an assertion nor a `raise` ended it.
    pub is_accident: bool,
    /// The slice begins at the very part that is wrong, so its lines count even among many methods.
    pub is_narrow: bool,
    pub unseen_writes: Vec<SiteId>,
    pub influences: Vec<Influence>,
    pub leads: Vec<Lead>,
}

impl Candidates {
    pub fn has_many_methods(&self) -> bool {
        self.leads.len() >= MANY_METHODS
    }
}

#[derive(Default)]
pub struct Ranking {
    /// The candidate origin is to be stated as one.
    pub has_origin: bool,
    /// Each with its reason, best first.
    pub suspects: Vec<Suspect>,
    /// The first suspect's method with its chance, where that is what put it first.
    pub first_method: Option<(SiteId, f32)>,
    /// The sites of that method that tell most, the suspect first.
    pub telling: Vec<SiteId>,
    /// The suspects that stand for an unlikely method, and for nothing more.
    pub remote: Vec<SiteId>,
}

impl Ranking {
    pub fn led_by(self, program: &Program, leading: &[Suspect]) -> Ranking {
        if leading.is_empty() {
            return self;
        }
        let mut seen = FxHashSet::default();
        let all = leading.iter().cloned().chain(self.suspects);
        let suspects = all.filter(|it| seen.insert(program.place(it.0))).take(SUSPECTS).collect();
        Ranking { suspects, ..Ranking::default() }
    }
}

/// A symbol or a key on its own says less than the message that it is given to, so that is shown in its place.
fn shown_for<'a>(
    program: &Program,
    influence: &'a Influence,
    all: &'a [Influence],
) -> &'a Influence {
    let site = &program[influence.site];
    let is_name = matches!(site.kind, Kind::Literal)
        && site.role == Role::Positional
        && program[site.parent].message().is_some_and(|message| {
            Summary::by_name(&message.name).has(Does::ByKey)
                || program.expression(influence.site).starts_with(':')
        });
    is_name.then(|| all.iter().find(|it| it.site == site.parent)).flatten().unwrap_or(influence)
}

/// It depends on every test of the run, also on those that came after the failure.
pub fn rank(run: &Run, test: Option<&Segment>, candidates: &Candidates) -> Ranking {
    let program = run.program();
    let methods = methods::rank(run, test, &candidates.leads);
    let lines = lines_by_score(run, &candidates.influences);
    let is_large = test.is_some() && methods.len() >= MANY_METHODS;
    let holds = |it: &Ranked, site: SiteId| program.method_of(site) == it.lead.method;
    let origin = candidates.origin.clone().filter(|&(site, _)| {
        let is_usual = run.coverage().of(program[site].arm).passed > 0;
        let has_rival = || !holds(&methods[0], site) && methods[0].chance >= RIVAL;
        !is_large
            || (candidates.is_accident && !program[site].is_test && !(is_usual && has_rival()))
    });
    let of_method = |it: &Ranked| {
        let birth = candidates.origin.clone().filter(|&(site, _)| holds(it, site));
        birth.unwrap_or_else(|| methods::line_and_reason(run, test, it.lead, &lines))
    };
    let of_line = |it: &&Influence| with_reason(run, it);
    let own: Vec<&Influence> =
        lines.iter().copied().filter(|it| !program.is_library(it.site)).collect();
    let unseen = candidates.unseen_writes.iter().filter(|&&site| !program.is_generated(site));
    let unseen = unseen.map(|&site| {
        (site, "this may have set it, but the recording does not show that".to_owned())
    });

    let mut suspects: Vec<Suspect> = origin.iter().cloned().collect();
    let first_methods = methods.iter().take(SUSPECTS);
    if is_large || (test.is_some() && run.coverage().tests().passed >= MANY_TESTS) {
        let is_loose = |it: &&&Influence| {
            !program[it.site].is_test
                && program.scope_of(program.method_of(it.site)).style == Style::Body
        };
        let loose = own.iter().take(LEADING_LINES).find(is_loose).map(of_line);
        suspects.extend(first_methods.map(of_method));
        if methods.get(SUSPECTS - 1).is_some_and(|it| it.chance < UNLIKELY) {
            suspects.splice(suspects.len() - 1..suspects.len() - 1, loose);
        }
        let narrow = own.iter().filter(|it| candidates.is_narrow && !program[it.site].is_test);
        let (mut methods_seen, start) = (FxHashSet::default(), origin.iter().len());
        let narrow = narrow.filter(|it| methods_seen.insert(program.method_of(it.site)));
        suspects.splice(start..start, narrow.take(LEADING_LINES).map(of_line));
        let birth = candidates.origin.clone().filter(|&(site, _)| !program[site].is_test);
        let birth =
            birth.or_else(|| candidates.entry.clone().filter(|_| candidates.origin.is_some()));
        let place = suspects.len().min(LEADING_LINES - 1);
        suspects.splice(place..place, birth);
        suspects.extend(unseen);
    } else if test.is_some() && run.coverage().tests().passed > 0 && !candidates.is_narrow {
        suspects.extend(
            unseen.chain(first_methods.take_while(|it| it.chance >= LIKELY).map(of_method)),
        );
    } else {
        let first_methods: Vec<_> =
            methods.iter().filter(|it| program.is_library(it.lead.method)).collect();
        let is_found = origin.as_ref().is_some_and(|(site, _)| !program.is_library(*site));
        let surprises =
            own.iter().filter(|it| it.is_surprising && !first_methods.is_empty()).take(2);
        suspects.extend(unseen.chain(surprises.map(of_line)));
        suspects.extend(
            first_methods
                .iter()
                .copied()
                .take(if is_found { SUSPECTS - 2 } else { SUSPECTS })
                .map(of_method),
        );
    }
    let mut seen = FxHashSet::default();
    let distinct = suspects.into_iter().chain(own.iter().map(of_line)).filter(|&(site, _)| {
        let place = if program.is_library(site) { program.method_of(site) } else { site };
        seen.insert((program[site].file, program.line_of(place)))
    });
    let suspects: Vec<Suspect> = distinct.take(SUSPECTS).collect();
    let first = methods.first().filter(|it| {
        program.file_of(it.lead.method).source.template.is_none()
            && (is_large || origin.is_none())
            && suspects.first().is_some_and(|&(site, _)| holds(it, site))
    });
    let telling = first.into_iter().flat_map(|it| {
        let (own, method) = (suspects[0].0, it.lead.method);
        let unusual = test.and_then(|test| methods::unusual_branch(run, test, method));
        let in_slice = lines.iter().map(|it| it.site).filter(move |&site| holds(it, site));
        [own, unusual.map_or(own, |it| it.0)].into_iter().chain(in_slice)
    });
    let remote = methods.iter().take(SUSPECTS).filter(|it| it.chance < REMOTE);
    let is_birth =
        |site| [&candidates.origin, &candidates.entry].into_iter().flatten().any(|it| it.0 == site);
    Ranking {
        has_origin: origin.is_some(),
        first_method: first.map(|it| (it.lead.method, it.chance)),
        telling: telling.collect(),
        remote: remote.map(|it| of_method(it).0).filter(|&site| !is_birth(site)).collect(),
        suspects,
    }
}

fn lines_by_score<'a>(run: &Run, influences: &'a [Influence]) -> Vec<&'a Influence> {
    let program = run.program();
    let written = influences.iter().filter(|it| !program.is_generated(it.site));
    let mut scored: Vec<_> =
        written.map(|it| (lines::score(lines::SIGNALS, program, run.coverage(), it), it)).collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0).then(right.1.site.cmp(&left.1.site)));
    scored.into_iter().map(|(_, it)| shown_for(program, it, influences)).collect()
}

fn with_reason(run: &Run, line: &Influence) -> Suspect {
    let remark =
        if spectrum::is_untested(run, line.site) { "; no passing test ran this" } else { "" };
    (line.site, format!("{}{remark}", line.reason))
}
