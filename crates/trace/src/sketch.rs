//! Writes a trace by hand, so that what reads one can be tested without Ruby.
//!
//! Steps are named by their text in the source, and given in the order in which Ruby would log them.

use crate::batch::{Batch, SITE_BITS, mark};
use crate::failure::{Cause, Exception, Failure};
use crate::process::Delivery;
use crate::program::{Kind, SiteId, Source};
use crate::run::Run;
use crate::value::Identity;

/// A value. The number of an object is its identity.
#[derive(Debug, Clone)]
pub enum Fake {
    Nil,
    Boolean(bool),
    Integer(i64),
    Symbol(&'static str),
    Text(i64, &'static str),
    Array(i64, Vec<Fake>),
    Hash(i64, Vec<(Fake, Fake)>),
    /// With the name of its class.
    Object(i64, &'static str),
    /// An object that was given before, of which no picture is taken this time.
    Again(i64),
}

const MAIN: Fake = Fake::Object(1_000_000, "Object");
const ERROR: i64 = 1_000_001;
const PATH: &str = "main.rb";

#[derive(Default)]
pub struct Sketch {
    run: Run,
    pieces: Vec<i64>,
    entries: Vec<i64>,
    table: Vec<i64>,
    texts: Vec<u8>,
    /// The identity and the text of each object in the table.
    objects: Vec<(i64, String)>,
    pictures: i64,
    /// The calls that are running, and how many there have been.
    stack: Vec<i64>,
    calls: i64,
    subjects: Vec<i64>,
}

impl Sketch {
    /// Begins to run `code` as `main.rb`.
    pub fn of(code: &str) -> Sketch {
        let mut sketch = Sketch { pieces: vec![0, 0], ..Sketch::default() };
        let source = Source {
            ruby_path: PATH.into(),
            shown_path: PATH.into(),
            code: code.into(),
            ..Source::default()
        };
        sketch.run.add_source(source).expect("the code can be recorded");
        // Every row refers to a class, and every text to an encoding.
        sketch.objects.extend([(2_000_000, "Class".into()), (2_000_001, "UTF-8".into())]);
        sketch.table.extend([0, 6, 2_000_000, 0, 2, 5, 0, 7, 2_000_001, 0, 2, 5]);
        sketch.texts.extend(b"ClassUTF-8");
        sketch.enter(code)
    }

    /// Begins the method or block whose source starts with this.
    pub fn enter(mut self, start: &str) -> Sketch {
        let program = self.run.program();
        let is_it = |&id: &SiteId| {
            matches!(program[id].kind, Kind::Scope(_))
                && program.file_of(id).text(&program[id].span).starts_with(start)
        };
        let site = program.ids().rev().find(is_it).unwrap_or_else(|| panic!("no scope `{start}`"));
        let is_block = program.scope_of(site).style == crate::program::Style::Block;
        let outer = self.stack.last().copied().filter(|_| is_block).unwrap_or(0);
        self.calls += 1;
        self.stack.push(self.calls << SITE_BITS);
        let receiver = self.reference(&MAIN);
        self.log(&[(self.calls << SITE_BITS) + i64::from(site) * 2, receiver, outer, 1]);
        self
    }

    pub fn leave(mut self) -> Sketch {
        let call = self.stack.pop().expect("a call is running");
        self.log(&[call + mark::LEFT, 1]);
        self
    }

    /// `place` is an expression. `3:text` looks only on line 3, and `text#2` takes the second that fits.
    pub fn step(mut self, place: &str, value: Fake) -> Sketch {
        let (key, reference) = (self.key(place), self.reference(&value));
        self.log(&[key, reference]);
        self.picture(&value);
        self
    }

    /// A message without operands begins.
    pub fn start(mut self, place: &str) -> Sketch {
        let key = self.key(place);
        self.log(&[key + 1, 1]);
        self
    }

    /// Pictures an object, as after a message that may have changed it.
    pub fn look(mut self, value: Fake) -> Sketch {
        self.picture(&value);
        self
    }

    /// Some steps are dropped here.
    pub fn gap(mut self) -> Sketch {
        let end = self.pieces[self.pieces.len() - 2] + self.pieces[self.pieces.len() - 1];
        self.pieces.extend([end + 1000, 0]);
        self
    }

    pub fn finish(mut self) -> Run {
        self.deliver();
        self.run
    }

    /// Ends with an exception on a line. `subjects` are its receiver and its key, if it has them.
    pub fn raise(
        mut self,
        class: &'static str,
        message: &str,
        line: u32,
        subjects: &[Fake],
    ) -> Run {
        let error = self.reference(&Fake::Object(ERROR, class));
        self.log(&[mark::RAISED, error, 0, 1]);
        self.subjects = subjects.iter().map(|it| self.reference(it)).collect();
        let subjects = self.deliver();
        let exception = Exception {
            identity: Identity::Object(ERROR),
            classes: vec![class.to_owned()],
            message: message.to_owned(),
            receiver: subjects.first().copied(),
            key: subjects.get(1).copied(),
            name: message.split('\'').nth(1).unwrap_or_default().to_owned(),
            known_names: Vec::new(),
            unparsed: None,
            backtrace: vec![format!("{PATH}:{line}:in '<main>'")],
        };
        self.run.add_failure(Failure {
            process: 0,
            test: None,
            cause: Cause::Raised(vec![exception]),
        });
        self.run
    }

    fn deliver(&mut self) -> Vec<Identity> {
        let [pieces, entries, subjects, table]: [Vec<u8>; 4] =
            [&self.pieces, &self.entries, &self.subjects, &self.table]
                .map(|numbers| numbers.iter().flat_map(|it| it.to_le_bytes()).collect());
        let [lasting, recent] = [[&[][..]; 5], [&pieces, &entries, &subjects, &table, &self.texts]]
            .map(|fields| Batch::decode(fields).expect("a sketch is a batch").into());
        let process = self.run.add_process("1-1");
        self.run
            .add_steps(process, Delivery { predecessor: String::new(), number: 0, lasting, recent })
    }

    fn log(&mut self, entries: &[i64]) {
        self.entries.extend(entries);
        *self.pieces.last_mut().expect("there is a piece") += entries.len() as i64;
    }

    fn key(&self, place: &str) -> i64 {
        let program = self.run.program();
        let ordinal = place
            .rsplit_once('#')
            .and_then(|(text, ordinal)| Some((text, ordinal.parse::<usize>().ok()?)));
        let (place, ordinal) = ordinal.unwrap_or((place, 1));
        let numbered =
            place.split_once(':').and_then(|(line, text)| Some((line.parse::<u32>().ok()?, text)));
        let is_it = |&id: &SiteId| {
            !matches!(program[id].kind, Kind::Scope(_) | Kind::Group)
                && program.file_of(id).text(&program[id].span)
                    == numbered.map_or(place, |(_, text)| text)
                && numbered.is_none_or(|(line, _)| program.line_of(id) == line)
        };
        let site = program
            .ids()
            .filter(is_it)
            .nth(ordinal - 1)
            .unwrap_or_else(|| panic!("no site `{place}`"));
        self.stack.last().expect("a call is running") + i64::from(site) * 2
    }

    fn reference(&mut self, value: &Fake) -> i64 {
        let (shape, identity, class, text) = match *value {
            Fake::Integer(integer) => return integer * 2 + 1,
            Fake::Nil => (0, 0, "NilClass", "nil"),
            Fake::Boolean(true) => (0, 0, "TrueClass", "true"),
            Fake::Boolean(false) => (0, 0, "FalseClass", "false"),
            Fake::Symbol(name) => (1, 0, "Symbol", name),
            Fake::Text(id, _) => (2, id, "String", ""),
            Fake::Array(id, _) => (3, id, "Array", ""),
            Fake::Hash(id, _) => (4, id, "Hash", ""),
            Fake::Object(id, class) => (9, id, class, ""),
            Fake::Again(id) => (9, id, "Object", ""),
        };
        let known = self.objects.iter().find(|(id, name)| *id > 2_000_000 && name == class);
        let class =
            self.row(6, known.map_or(2_000_002 + self.objects.len() as i64, |it| it.0), 0, class);
        self.row(shape, identity, class, text)
    }

    fn row(&mut self, shape: i64, identity: i64, class: i64, text: &str) -> i64 {
        let known = self.objects.iter().position(|(id, own)| *id == identity && own == text);
        2 * known.unwrap_or_else(|| {
            self.table.extend([0, shape, identity, class, 2, text.len() as i64]);
            self.texts.extend(text.as_bytes());
            self.objects.push((identity, text.to_owned()));
            self.objects.len() - 1
        }) as i64
    }

    fn picture(&mut self, value: &Fake) {
        let (size, text, members): (usize, &str, Vec<&Fake>) = match value {
            Fake::Text(_, text) => (text.len(), text, Vec::new()),
            Fake::Array(_, elements) => (elements.len(), "", elements.iter().collect()),
            Fake::Hash(_, pairs) => {
                (pairs.len(), "", pairs.iter().flat_map(|(key, it)| [key, it]).collect())
            }
            _ => return,
        };
        let references: Vec<i64> = members.iter().map(|member| self.reference(member)).collect();
        let object = self.reference(value);
        self.table.extend([
            1,
            object,
            size as i64 * 2,
            2,
            text.len() as i64,
            references.len() as i64,
        ]);
        self.table.extend(references);
        self.texts.extend(text.as_bytes());
        self.log(&[mark::PICTURE, self.pictures]);
        self.pictures += 1;
        members.into_iter().for_each(|member| self.picture(member));
    }
}
