//! A test is named after what it is about, so the words that it shares with a method point to that method.

use girb_trace::{Program, SiteId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::signals::{Evidence, Signal};

const ENDINGS: [&str; 6] = ["ing", "ed", "es", "er", "s", "e"];
/// `normalize` and `normalization` are one word.
const STEM_LENGTH: usize = 7;
/// A message can hold a whole page.
const WORDS_OF_ERROR: usize = 60;
const WORDS_OF_ANY_TEST_FILE: [&str; 2] = ["test", "spec"];

type Words = FxHashSet<String>;

/// What a failure is called, and what the code that met it says.
pub struct Vocabulary {
    file: Words,
    /// With its class or its groups. A script has no name, so its code stands in.
    full_name: Words,
    own_name: Words,
    code: Words,
    error: Words,
}

impl Vocabulary {
    pub fn new(path: &str, test: &str, code: &str, error: &str) -> Vocabulary {
        let own_name = test.rsplit_once("#test_").map_or(test, |(_, own)| own);
        Vocabulary {
            file: words(file_stem(path))
                .filter(|it| !WORDS_OF_ANY_TEST_FILE.contains(&it.as_str()))
                .collect(),
            full_name: words(if test.is_empty() { code } else { test }).collect(),
            own_name: words(own_name).collect(),
            code: words(code).collect(),
            error: words(error).take(WORDS_OF_ERROR).collect(),
        }
    }

    pub fn weigh(&self, program: &Program, methods: &mut [(SiteId, &mut Evidence)]) {
        let source_of = |method: SiteId| program.file_of(method).text(&program[method].span);
        let is_shared = |word: &String| self.own_name.contains(word) || self.code.contains(word);
        let shared: Vec<Words> = methods
            .iter()
            .map(|(it, _)| words(&source_of(*it)).filter(is_shared).collect())
            .collect();
        let mut users: FxHashMap<&str, f32> = FxHashMap::default();
        shared.iter().flatten().for_each(|word| *users.entry(word).or_default() += 1.0);
        let all = methods.len() as f32 + 1.0;
        for ((method, evidence), shared) in methods.iter_mut().zip(&shared) {
            let scope = program.scope_of(*method);
            let owner = scope.title.rsplit_once(['#', '.']).map_or("", |(owner, _)| owner);
            let class = owner.rsplit("::").next().unwrap_or(owner);
            // A word that every method has says nothing, and one that a single method has counts as 1.
            let uncommon = |known: &Words| {
                let rarities = shared
                    .iter()
                    .filter(|it| known.contains(*it))
                    .map(|it| (all / users[it.as_str()]).ln());
                (rarities.sum::<f32>() / all.ln()).ln_1p()
            };
            evidence[Signal::FileName] =
                share(file_stem(&program.file_of(*method).source.shown_path), &self.file);
            evidence[Signal::ClassInTestName] = share(class, &self.full_name);
            evidence[Signal::NameInTestName] = share(&scope.name, &self.full_name);
            evidence[Signal::NameInError] = share(&scope.name, &self.error);
            evidence[Signal::WordsOfTestName] = uncommon(&self.own_name);
            evidence[Signal::WordsOfTestCode] = uncommon(&self.code);
        }
    }
}

fn file_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}

/// How much of a name is among some words.
fn share(name: &str, known: &Words) -> f32 {
    words(name).filter(|word| known.contains(word)).count() as f32
        / words(name).count().max(1) as f32
}

/// The stems of the words in prose, `snake_case` and `CamelCase`.
fn words(text: &str) -> impl Iterator<Item = String> {
    let runs = text.split(|letter: char| !letter.is_alphabetic()).filter(|run| run.len() > 1);
    runs.flat_map(humps).filter(|word| word.len() > 1).map(|word| {
        let word = word.to_lowercase();
        let stem = ENDINGS
            .iter()
            .find_map(|ending| word.strip_suffix(ending).filter(|rest| rest.len() > 2));
        stem.unwrap_or(&word).chars().take(STEM_LENGTH).collect()
    })
}

fn humps(mut run: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut pairs = run.chars().zip(run.char_indices().skip(1));
        let next =
            pairs.find(|(before, (_, letter))| before.is_lowercase() && letter.is_uppercase());
        let hump;
        (hump, run) = run.split_at(next.map_or(run.len(), |(_, (at, _))| at));
        Some(hump).filter(|hump| !hump.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_one_word_meet_however_they_are_joined() {
        let stems = |text| words(text).collect::<Vec<_>>();
        assert_eq!(
            stems("MediaType#normalize_params"),
            stems("media types: normalization of a param")
                .into_iter()
                .filter(|it| it != "of")
                .collect::<Vec<_>>()
        );
        assert_eq!(share("parse_query", &words("it parses a cookie").collect()), 0.5);
    }
}
