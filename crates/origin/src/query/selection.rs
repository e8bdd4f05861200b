//! The part of a run that a question is about, and the page of its answer.

use girb_trace::{Program, Run, Segment, SiteId, StepId};

use super::Refusal;
use super::answer::{Answer, Row, When, counted};
use crate::timeline::Timeline;

const NEAR_NAMES: usize = 4;

pub struct Selection<'a> {
    run: &'a Run,
    pub program: &'a Program,
    /// One for each process.
    pub timelines: Vec<Timeline<'a>>,
    test: Option<&'a str>,
    offset: usize,
    limit: usize,
}

/// A step, and the process that made it.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub timeline: &'a Timeline<'a>,
    pub step: StepId,
}

impl At<'_> {
    pub fn when(self) -> When {
        When::new(self.timeline.number(self.step), self.timeline.test_at(self.step))
    }
}

impl<'a> Selection<'a> {
    pub fn new(
        run: &'a Run,
        test: Option<&'a str>,
        offset: usize,
        limit: usize,
    ) -> Result<Selection<'a>, Refusal> {
        let names = run.processes().iter().flat_map(|it| it.segments()).map(|it| &*it.name);
        if let Some(test) = test.filter(|test| !names.clone().any(|name| name.contains(test))) {
            return Err(format!(
                "no test of this run has {test:?} in its name{}",
                near(test, names)
            ));
        }
        let timelines = (0..run.processes().len()).map(|index| Timeline::new(run, index));
        Ok(Selection {
            run,
            program: run.program(),
            timelines: timelines.collect(),
            test,
            offset,
            limit,
        })
    }

    /// The chosen ones among the steps that `find` gives for each process.
    pub fn steps(&'a self, find: impl Fn(&'a Timeline<'a>) -> Vec<StepId>) -> Vec<At<'a>> {
        let all = self
            .timelines
            .iter()
            .flat_map(|timeline| find(timeline).into_iter().map(move |step| At { timeline, step }));
        let is_chosen = |at: &At| {
            self.test.is_none() || at.timeline.test_at(at.step).is_some_and(|it| self.has(it))
        };
        all.filter(is_chosen).collect()
    }

    pub fn numbered(&'a self, number: u64) -> Result<At<'a>, Refusal> {
        let (process, step) = self.run.step_numbered(number).ok_or_else(|| {
            format!("this run has no step {number}; `values` and `calls` give the numbers of steps")
        })?;
        Ok(At { timeline: &self.timelines[process], step })
    }

    /// How often a site ran in steps that were not kept.
    pub fn unseen_runs(&self, site: SiteId) -> u64 {
        let in_process = |timeline: &Timeline| match self.test {
            None => timeline.unseen_runs(site, None),
            Some(_) => {
                let chosen = timeline.process.segments().iter().filter(|it| self.has(it));
                chosen.map(|test| timeline.unseen_runs(site, Some(test))).sum()
            }
        };
        self.timelines.iter().map(in_process).sum()
    }

    /// Only the matches on the page are put into words.
    pub fn answer<T>(&self, about: String, matches: &[T], row: impl Fn(&T) -> Row) -> Answer {
        let results = matches.iter().skip(self.offset).take(self.limit).map(row).collect();
        let (total, offset) = (matches.len() as u64, self.offset);
        Answer { total, kept: None, about, results, notes: Vec::new(), offset }
    }

    /// For matches of which `unseen` more were only counted.
    pub fn counted_answer<T>(
        &self,
        [subject, noun]: [&str; 2],
        unseen: u64,
        matches: &[T],
        row: impl Fn(&T) -> Row,
    ) -> Answer {
        let (kept, total) = (matches.len() as u64, matches.len() as u64 + unseen);
        let mut answer = self.answer(format!("{subject}: {}", counted(total, noun)), matches, row);
        if unseen > 0 {
            (answer.total, answer.kept) = (total, Some(kept));
            answer.notes.push(format!(
                "{unseen} of these were only counted, as steps of passing tests and of the middle \
                 of a long run are dropped; {kept} were kept"
            ));
        }
        answer
    }

    fn has(&self, test: &Segment) -> bool {
        self.test.is_none_or(|text| test.name.contains(text))
    }
}

/// The end of a refusal, with the names that are most like the one that was given.
pub fn near<'a>(given: &str, names: impl Iterator<Item = &'a str>) -> String {
    let last_part =
        |name: &str| name.rsplit(['/', '#', ' ']).next().unwrap_or_default().to_lowercase();
    let score = |name: &str| {
        strsim::normalized_damerau_levenshtein(name, given)
            + strsim::normalized_damerau_levenshtein(&last_part(name), &last_part(given))
    };
    let mut scored: Vec<(f64, &str)> = names.map(|name| (score(name), name)).collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0).then(left.1.cmp(right.1)));
    scored.dedup();
    let best = scored.first().map_or(0.0, |(score, _)| *score);
    let nearest = scored.iter().take(NEAR_NAMES).filter(|(score, _)| *score >= best * 0.7);
    match nearest.map(|(_, name)| *name).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => names,
        names => format!("; the nearest: {names}"),
    }
}
