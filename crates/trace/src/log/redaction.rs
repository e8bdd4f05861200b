//! Takes the secrets out of a log. Sites move with the source, so that each still spans its code.

use std::ops::Range;
use std::sync::Arc;

use girb_safety::Redactor;
use girb_safety::gate::{Gate, Redactable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Event, Log};
use crate::batch::{Batch, SITE_BITS, mark};
use crate::failure::{Cause, Exception, Failure, ThreadState};
use crate::index::shape_numbered;
use crate::program::{Kind, Loaded, Program, Role, Site, Source};
use crate::value::Shape;

/// What a string is given as its name when the source that wrote it out was found to be a secret.
const SECRET_LITERAL: &str = "password";

/// A string that the program kept under a name that suggests a secret.
struct Named<'a> {
    name: &'a str,
    text: &'a str,
    process: usize,
    identity: i64,
}

impl Log {
    /// Lets a gate know the secrets by their names, so that it also finds them inside other strings.
    pub fn teach(&self, gate: &Gate) {
        for Loaded { source, .. } in self.loaded() {
            gate.learn_file(source.shown_path.as_ref(), &String::from_utf8_lossy(&source.code));
        }
        self.named(&FxHashSet::default()).iter().for_each(|it| gate.learn_named(it.name, it.text));
    }

    /// Passes the program's strings, numbers and messages through a function, for what the gate does not know of.
    pub fn censor(&mut self, censor: &dyn Fn(&str) -> String) {
        // A short value is recognised only in quotes.
        let censored = |text: &str| {
            let quoted = censor(&format!("\"{}\"", censor(text)));
            Some(quoted.strip_prefix('"')?.strip_suffix('"')?.to_owned()).filter(|it| it != text)
        };
        for event in &mut self.events {
            match event {
                Event::Steps(_, steps) | Event::LastSteps(_, steps) => {
                    for batch in [&mut steps.lasting, &mut steps.recent] {
                        let other = batch.with_texts(|place, text| {
                            let shape = shape_numbered(batch.objects[place as usize].shape);
                            let is_name = matches!(shape, Shape::Symbol | Shape::Module);
                            Some(
                                censored(&same_length_text(Some(text).filter(|_| !is_name)?))?
                                    .into(),
                            )
                        });
                        other.into_iter().for_each(|other| *batch = Arc::new(other));
                        let other = batch.with_integers(|integer| {
                            let text = integer.to_string();
                            Some(censor(&text)).filter(|censored| *censored != text)
                        });
                        other.into_iter().for_each(|other| *batch = Arc::new(other));
                    }
                }
                Event::Failed(failure) => {
                    failure.cause.all_errors_mut().for_each(|it| it.message = censor(&it.message));
                }
                Event::Message(_, _, message) => *message = censor(message),
                Event::Request(_, request) => request.path = censor(&request.path),
                _ => {}
            }
        }
    }

    /// `literals` are sites, counted over all files from 0.
    fn named(&self, literals: &FxHashSet<usize>) -> Vec<Named<'_>> {
        let sites: Vec<&Site> = self.loaded().flat_map(|loaded| &loaded.sites).collect();
        let first = Program::default().ids().start as usize;
        let mut verdicts = FxHashMap::default();
        let mut is_telling =
            |name| *verdicts.entry(name).or_insert_with(|| Redactor::may_name_secret(name));
        let mut by_site = vec![None; sites.len()];
        let mut found = Vec::new();
        for event in &self.events {
            let (Event::Steps(process, steps) | Event::LastSteps(process, steps)) = event else {
                continue;
            };
            for batch in [&steps.lasting, &steps.recent] {
                let mut names = FxHashMap::default();
                for &[key, value] in batch.entries.iter().filter(|it| it[0] != mark::PICTURE) {
                    let index = ((key & ((1 << SITE_BITS) - 1)) as usize / 2).wrapping_sub(first);
                    let (Some(known), 0) = (by_site.get_mut(index), value & 1) else { continue };
                    let name = *known.get_or_insert_with(|| {
                        let implied =
                            |it: &&Site| Some(sites[it.implies.as_ref()?.site as usize - first]);
                        let same = std::iter::successors(Some(sites[index]), implied);
                        let mut names = same.flat_map(names_of).flatten();
                        let name = names.find(|name| is_telling(*name));
                        name.or(literals.contains(&index).then_some(SECRET_LITERAL))
                    });
                    names.extend(name.map(|name| (value as u32 / 2, name)));
                }
                let strings = strings_of(batch);
                let members = named_members(batch, &strings);
                names.extend(members.filter(|(_, name)| is_telling(*name)));
                found.extend(names.into_iter().filter_map(|(place, name)| {
                    let identity = batch.objects[place as usize].identity;
                    Some(Named {
                        name,
                        text: strings[place as usize]?,
                        process: *process,
                        identity,
                    })
                }));
            }
        }
        found
    }
}

fn names_of(site: &Site) -> [Option<&str>; 2] {
    let own = match &site.kind {
        Kind::Read(variable) => Some(&*variable.name),
        Kind::Call(message) => Some(&*message.name),
        _ => site.written().map(|(name, _)| name),
    };
    [own, if let Role::Keyed(key) = &site.role { Some(key) } else { None }]
}

/// By place, the longest text that each string had.
fn strings_of(batch: &Batch) -> Vec<Option<&str>> {
    let mut strings: Vec<Option<&str>> = vec![None; batch.objects.len()];
    for row in batch.pictures.iter().chain(&batch.last_pictures) {
        let text = batch.bytes(&row.text).utf8_chunks().next().map(|chunk| chunk.valid());
        let known = &mut strings[row.object as usize];
        *known = std::cmp::max_by_key(*known, text, |text| text.map(str::len));
    }
    strings
}

/// The strings in hashes, records and instance variables, each with its key.
fn named_members<'a>(
    batch: &'a Batch,
    strings: &[Option<&'a str>],
) -> impl Iterator<Item = (u32, &'a str)> {
    let pictures = batch.pictures.iter().chain(&batch.last_pictures);
    let keyed = pictures
        .filter(|it| shape_numbered(batch.objects[it.object as usize].shape) != Shape::Array);
    let pairs = keyed.flat_map(|it| {
        batch.members[it.members.start as usize..it.members.end as usize].as_chunks().0
    });
    pairs.filter(|[key, value]| (key | value) & 1 == 0).filter_map(|&[key, value]| {
        let (key, value) = (key as usize / 2, value as usize / 2);
        strings[value]?;
        let symbol = || str::from_utf8(batch.bytes(&batch.objects[key].text)).ok();
        Some((value as u32, strings[key].or_else(symbol)?))
    })
}

impl Redactable for Log {
    /// Paths and the names of methods, classes and variables stay exact, so that they can be asked about.
    fn redact(&mut self, redactor: &Redactor) {
        let (mut literals, mut sites) = (FxHashSet::default(), 0);
        for event in &mut self.events {
            let Event::Loaded(loaded) = event else { continue };
            literals.extend(redact_file(loaded, redactor).into_iter().map(|index| sites + index));
            sites += loaded.sites.len();
        }
        let named = self.named(&literals).into_iter();
        let secrets: FxHashSet<(usize, i64)> = named
            .filter(|it| Redactor::is_named_secret(it.name, it.text))
            .map(|it| (it.process, it.identity))
            .collect();
        for event in &mut self.events {
            match event {
                Event::Steps(process, steps) | Event::LastSteps(process, steps) => {
                    for batch in [&mut steps.lasting, &mut steps.recent] {
                        redact_batch(batch, |id| secrets.contains(&(*process, id)), redactor);
                    }
                }
                Event::Journal(_, _, names) => names.redact(redactor),
                Event::Request(_, request) => request.path.redact(redactor),
                Event::Failed(failure) => redact_failure(failure, redactor),
                Event::Message(_, _, message) => message.redact(redactor),
                Event::Loaded(_)
                | Event::LoadedAgain(_)
                | Event::Started(_)
                | Event::Ended(_)
                | Event::Observed(..) => {}
            }
        }
    }
}

fn redact_batch(batch: &mut Arc<Batch>, is_secret: impl Fn(i64) -> bool, redactor: &Redactor) {
    let mut known = FxHashMap::default();
    let redacted = batch.with_texts(|place, text| {
        if is_secret(batch.objects[place as usize].identity) {
            return Some(Redactor::mark(&String::from_utf8_lossy(text)).into_bytes());
        }
        known.entry(text).or_insert_with(|| Some(Marked::of(text, redactor)?.bytes)).clone()
    });
    if let Some(redacted) = redacted {
        *batch = Arc::new(redacted);
    }
}

fn redact_failure(failure: &mut Failure, redactor: &Redactor) {
    for Exception { message, name, unparsed, backtrace, .. } in failure.cause.all_errors_mut() {
        [message, name].into_iter().chain(backtrace).for_each(|it| it.redact(redactor));
        unparsed.iter_mut().for_each(|source| drop(redact_source(source, redactor)));
    }
    let Cause::Hang { threads, .. } = &mut failure.cause else { return };
    for ThreadState { name, backtrace, .. } in threads {
        backtrace.iter_mut().chain([name]).for_each(|it| it.redact(redactor));
    }
}

/// Returns the indexes of the literals that are a secret as a whole.
fn redact_file(loaded: &mut Arc<Loaded>, redactor: &Redactor) -> Vec<usize> {
    let Loaded { source, sites, .. } = Arc::make_mut(loaded);
    let marked = redact_source(source, redactor);
    let mut literals = Vec::new();
    for (index, site) in sites.iter_mut().enumerate() {
        let holds_secret = marked.as_ref().is_some_and(|it| it.touches(&site.span));
        if matches!(site.kind, Kind::Literal)
            && marked.as_ref().is_some_and(|it| it.fills(&site.span))
        {
            literals.push(index);
        }
        // A secret that only the code around it gives away takes the whole text.
        site.text = site.text.take().map(|text| match Marked::of(&text, redactor) {
            Some(marked) => marked.bytes.into(),
            None if holds_secret => {
                Redactor::mark(&String::from_utf8_lossy(&text)).into_bytes().into()
            }
            None => text,
        });
        marked.iter().for_each(|it| site.span = it.moved(&site.span));
    }
    literals
}

fn redact_source(source: &mut Source, redactor: &Redactor) -> Option<Marked> {
    if let Some(text) = source.template.as_mut().and_then(|template| template.text.as_mut())
        && let Some(marked) = Marked::of(text.as_bytes(), redactor)
    {
        *text = String::from_utf8_lossy(&marked.bytes).into_owned();
    }
    let mut marked = Marked::of(&source.code, redactor)?;
    source.code = std::mem::take(&mut marked.bytes);
    Some(marked)
}

/// Bytes with a mark in place of each line of each secret, so that lines keep their numbers.
struct Marked {
    bytes: Vec<u8>,
    /// Where each secret was, and where its mark is.
    places: Vec<(Range<u32>, Range<u32>)>,
}

impl Marked {
    /// Nothing if there is no secret.
    fn of(bytes: &[u8], redactor: &Redactor) -> Option<Marked> {
        let text = same_length_text(bytes);
        let secrets = Some(redactor.secrets_in(&text)).filter(|secrets| !secrets.is_empty())?;
        let (mut marked, mut copied) = (Marked { bytes: Vec::new(), places: Vec::new() }, 0);
        for secret in secrets {
            let mut start = secret.start;
            for line in text[secret].split('\n') {
                if !line.is_empty() {
                    marked.bytes.extend(&bytes[copied..start]);
                    let at = marked.bytes.len() as u32;
                    marked.bytes.extend(Redactor::mark(line).bytes());
                    copied = start + line.len();
                    marked
                        .places
                        .push((start as u32..copied as u32, at..marked.bytes.len() as u32));
                }
                start += line.len() + 1;
            }
        }
        marked.bytes.extend(&bytes[copied..]);
        Some(marked)
    }

    fn touches(&self, span: &Range<u32>) -> bool {
        let next = self.places.partition_point(|(old, _)| old.end <= span.start);
        self.places.get(next).is_some_and(|(old, _)| old.start < span.end)
    }

    /// Whether a span is a secret and its quotes.
    fn fills(&self, span: &Range<u32>) -> bool {
        self.places
            .binary_search_by_key(&(span.start + 1, span.end), |(old, _)| (old.start, old.end + 1))
            .is_ok()
    }

    /// An end that lay in a secret moves outwards.
    fn moved(&self, span: &Range<u32>) -> Range<u32> {
        let moved = |at: u32, inside: fn(&Range<u32>) -> u32| match self.places
            [..self.places.partition_point(|(old, _)| old.start < at)]
            .last()
        {
            Some((old, new)) if at < old.end => inside(new),
            Some((old, new)) => at - old.end + new.end,
            None => at,
        };
        moved(span.start, |mark| mark.start)..moved(span.end, |mark| mark.end)
    }
}

/// Each byte that is not UTF-8 becomes a letter, so that a place in the text is the same place in the bytes.
fn same_length_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let pieces =
        bytes.utf8_chunks().map(|it| it.valid().to_owned() + &"x".repeat(it.invalid().len()));
    str::from_utf8(bytes).map_or_else(|_| pieces.collect::<String>().into(), Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_and_lines_stay_with_their_code() {
        let mut redactor = Redactor::default();
        redactor.learn_secret("plum9tree\nfig7bush");
        let code = b"f(\xE9, 'plum9tree\nfig7bush', port)";
        let marked = Marked::of(code, &redactor).expect("it has a secret");
        let moved = |span: Range<u32>| {
            let span = marked.moved(&span);
            String::from_utf8_lossy(&marked.bytes[span.start as usize..span.end as usize])
        };
        assert_eq!(marked.bytes[..5], code[..5]);
        assert_eq!(moved(5..25), "'[redacted: 9 chars]\n[redacted: 8 chars]'");
        assert_eq!([moved(27..31), moved(8..9)], ["port", "[redacted: 9 chars]"]);
        assert!(marked.touches(&(5..25)) && !marked.touches(&(27..31)));
    }
}
