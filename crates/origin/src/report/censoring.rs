//! Passes every text that came from the program through a function, before any is cut or coloured.

use girb_trace::Excerpt;

use super::{Error, Failure, Finding, Location, Polluter, Report, SourceLine, Step, Suspect};

type Censor<'a> = &'a dyn Fn(&str) -> String;

impl Report {
    /// Paths stay exact, so that they can be opened.
    pub fn censor(&mut self, censor: Censor) {
        let texts = [&mut self.stdout, &mut self.stderr].into_iter().chain(&mut self.notes);
        texts.chain(&mut self.answer).for_each(|text| *text = censor(text));
        self.failures.iter_mut().for_each(|failure| failure.censor(censor));
        for Finding { kind: _, location, reason, chain, suspects } in &mut self.findings {
            censor_remark(location, [reason], censor);
            censor_trail(chain, suspects, censor);
        }
    }
}

impl Failure {
    fn censor(&mut self, censor: Censor) {
        // Taken apart, so that a new field cannot be forgotten here.
        let Failure {
            test,
            request,
            error,
            raised_at,
            asserted_at,
            handled,
            query,
            origin,
            polluter,
            chain,
            suspects,
            evidence,
            difference,
            confidence: _,
            source,
            calls,
            notes,
            threads,
        } = self;
        error.censor(censor);
        let mut texts: Vec<&mut String> = test.iter_mut().chain(notes).collect();
        texts.extend(request.iter_mut().map(|it| &mut it.path));
        let mut places: Vec<&mut Location> = raised_at.iter_mut().chain(asserted_at).collect();
        if let Some(handled) = handled {
            handled.error.censor(censor);
            places.extend(handled.raised_at.iter_mut().chain(&mut handled.handler));
        }
        if let Some(query) = query {
            texts.push(&mut query.sql);
            for condition in &mut query.conditions {
                texts.extend([&mut condition.sql].into_iter().chain(&mut condition.verdict));
            }
        }
        for origin in origin.iter_mut().chain(evidence) {
            texts.push(&mut origin.reason);
            places.push(&mut origin.location);
        }
        if let Some(Polluter { test, location, reason, from, command }) = polluter {
            texts.extend([test, reason].into_iter().chain(command));
            places.extend([location].into_iter().chain(from));
        }
        censor_trail(chain, suspects, censor);
        if let Some(difference) = difference {
            texts.extend(
                [&mut difference.path]
                    .into_iter()
                    .chain(&mut difference.expected)
                    .chain(&mut difference.actual),
            );
        }
        censor_source(source, censor);
        texts.extend(source.iter_mut().flat_map(|it| &mut it.value));
        for call in calls {
            texts.extend(call.arguments.iter_mut().chain(&mut call.result));
            places.push(&mut call.location);
        }
        texts.extend(threads.iter_mut().flat_map(|it| it.name.iter_mut().chain(&mut it.backtrace)));
        texts.into_iter().for_each(|text| *text = censor(text));
        places.into_iter().flat_map(|it| &mut it.excerpt).for_each(|it| censor_excerpt(it, censor));
    }
}

fn censor_trail(chain: &mut [Step], suspects: &mut [Suspect], censor: Censor) {
    for Step { location, expression, value, is_element: _ } in chain {
        censor_remark(location, [expression, value], censor);
    }
    for Suspect { location, method: _, reason, change, is_remote: _ } in suspects {
        let change = change.iter_mut().flat_map(|it| it.before.iter_mut().chain(&mut it.subject));
        censor_remark(location, change.chain([reason]), censor);
    }
}

fn censor_remark<'a>(
    place: &mut Location,
    texts: impl IntoIterator<Item = &'a mut String>,
    censor: Censor,
) {
    texts.into_iter().for_each(|text| *text = censor(text));
    place.excerpt.iter_mut().for_each(|it| censor_excerpt(it, censor));
}

impl Error {
    fn censor(&mut self, censor: Censor) {
        self.message = censor(&self.message);
        self.cause.iter_mut().for_each(|cause| cause.censor(censor));
    }
}

/// As one text, since a key may span lines. If a mark takes the place of several, none is shown.
fn censor_source(source: &mut Vec<SourceLine>, censor: Censor) {
    let whole = censor(&source.iter().map(|it| format!("{}\n", it.text)).collect::<String>());
    if whole.lines().count() != source.len() {
        source.clear();
    }
    source.iter_mut().zip(whole.lines()).for_each(|(line, text)| line.text = text.to_owned());
}

/// An end of the span that lay in what changed moves outwards.
fn censor_excerpt(excerpt: &mut Excerpt, censor: Censor) {
    let (old, new) = (&excerpt.text, censor(&excerpt.text));
    let same = |(old, new): (char, char)| (old == new).then_some(old.len_utf8());
    let head: usize = old.chars().zip(new.chars()).map_while(same).sum();
    let tail: usize =
        old[head..].chars().rev().zip(new[head..].chars().rev()).map_while(same).sum();
    let moved = |at: usize, otherwise: usize| match at {
        _ if at <= head => at,
        _ if at >= old.len() - tail => at + new.len() - old.len(),
        _ => otherwise,
    };
    let span = moved(excerpt.span.start, head)..moved(excerpt.span.end, new.len() - tail);
    *excerpt = Excerpt { text: new, span };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_still_marks_its_code() {
        let marked = |code: &str| {
            let text = r#"log_in(é, "plum9tree", port)"#.to_owned();
            let start = text.find(code).unwrap();
            let mut excerpt = Excerpt { span: start..start + code.len(), text };
            censor_excerpt(&mut excerpt, &|text| text.replace("plum9tree", "…"));
            excerpt.text[excerpt.span].to_owned()
        };
        assert_eq!(["é", "port", r#""plum9tree""#, "9"].map(marked), ["é", "port", r#""…""#, "…"]);
    }
}
