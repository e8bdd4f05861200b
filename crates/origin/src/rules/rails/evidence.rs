//! What the rules for Rails have found.

use girb_trace::facts::{Declared, Fixture};
use girb_trace::{Program, SiteId};

use crate::edges::past::Sighting;
use crate::rules::expectations::Clue;

#[derive(Default)]
pub struct Evidence<'a> {
    /// Steps with something to say against them, the most telling first.
    pub clues: Vec<Clue<'a>>,
    /// Steps that the failure may depend on, each with a weight of at most 1.
    pub hints: Vec<(f32, Sighting<'a>)>,
    /// Suspects that go before those that are ranked, and after those outside the tests.
    pub leading: Vec<Remark>,
    pub trailing: Vec<Remark>,
    pub query: Option<Query>,
    pub ruling: Ruling,
    /// The application has code to write the column or variable that the failure is about, which did not run.
    pub is_write_missing: bool,
}

#[derive(Clone)]
pub struct Remark {
    pub place: Place,
    pub reason: String,
}

#[derive(Clone, PartialEq)]
pub enum Place {
    Site(SiteId),
    /// One line of a site that has many.
    Line(SiteId, u32),
    /// With the text of that line.
    Fixture(Declared, String),
}

/// What becomes of the origin that the value's chain gave.
#[derive(Default)]
pub enum Ruling {
    #[default]
    Stands,
    Withheld,
    /// With the value that was there.
    Moved(Remark, String),
}

pub struct Query {
    pub sql: String,
    pub site: SiteId,
    pub clauses: Vec<Clause>,
}

pub struct Clause {
    pub sql: String,
    pub site: Option<SiteId>,
    /// The scope or the method that added it.
    pub scope: Option<String>,
    pub verdict: Option<String>,
}

impl<'a> Evidence<'a> {
    pub fn lead(&mut self, sighting: Sighting<'a>, reason: String) {
        self.remark(Place::Site(sighting.moment.site), reason.clone());
        self.clues.push(Clue { sighting, reason });
    }

    pub fn remark(&mut self, place: Place, reason: String) {
        if self.leading.iter().all(|it| it.place != place) {
            self.leading.push(Remark { place, reason });
        }
    }

    /// The first leads, and the others are ranked. Says whether there were any.
    pub fn take(&mut self, clues: Vec<Clue<'a>>) -> bool {
        let mut clues = clues.into_iter();
        let Some(first) = clues.next() else { return false };
        self.lead(first.sighting, first.reason);
        self.clues.extend(clues);
        true
    }

    pub fn hint(&mut self, weight: f32, sightings: impl IntoIterator<Item = Sighting<'a>>) {
        self.hints.extend(sightings.into_iter().map(|it| (weight, it)));
    }

    pub fn is_telling(&self) -> bool {
        !self.leading.is_empty() || !self.clues.is_empty()
    }
}

impl Place {
    /// The line of a fixture that gives a column, or else that of its label.
    pub fn in_fixture(fixture: &Fixture, column: &str) -> Option<Place> {
        let (start, text) = fixture.source.as_ref()?;
        let gives = |line: &str| {
            let key = line.trim_start().split(':').next().unwrap_or_default();
            key == column || column.strip_suffix("_id") == Some(key)
        };
        let own = text.lines().zip(start.line..).skip(1).find(|(line, _)| gives(line));
        let (text, line) = own.or(text.lines().zip(start.line..).next())?;
        Some(Place::Fixture(Declared { path: start.path.clone(), line }, text.to_owned()))
    }
}

/// The outermost message on a line.
pub fn declaration(program: &Program, declared: &Declared) -> Option<SiteId> {
    let file = program.file_named(&declared.path)?;
    let mut own = program.ids().filter(|&id| std::ptr::eq(program.file_of(id), file));
    own.find(|&id| program[id].message().is_some() && program.line_of(id) == declared.line)
}
