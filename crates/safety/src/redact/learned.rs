//! Secrets that were seen under their names, so that they are hidden wherever they come up again.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::names::is_path;
use super::{Span, run_end, starts_word};
use crate::listed;

/// Past either limit, the secrets that were noticed longest ago are forgotten.
const MAX_NOTICED: usize = 1024;
const MAX_NOTICED_BYTES: usize = 256 * 1024;
/// Only the start of a longer secret is remembered.
const MAX_SECRET_BYTES: usize = 8 * 1024;

const INDEXED_BYTES: usize = 4;
/// How much of a secret's start counts as the secret: next to a sign of truncation, at the end, and anywhere.
const MIN_BESIDE_CUT: usize = 6;
const MIN_AT_END: usize = 10;
const MIN_ANYWHERE: usize = 20;
const CUTS: [&str; 2] = ["…", "..."];

/// Stand-ins for a secret that are also ordinary words. They are hidden under their names only.
const COMMON_WORDS: &str = "password secret token test testing true false none null empty dummy example default \
    changeme development production staging localhost postgres postgresql database username required optional \
    disabled undefined placeholder ollama unused anything identifier constant operator whitespace";

#[derive(Default)]
pub(super) struct Learned {
    /// Every spelling of every secret, by its first bytes.
    spellings: BTreeMap<[u8; INDEXED_BYTES], Vec<Spelling>>,
    /// A bit for each byte that a spelling has begun with. It spares most of a text the look-up.
    first_bytes: [u64; 4],
    noticed: VecDeque<Arc<str>>,
    noticed_bytes: usize,
}

struct Spelling {
    text: String,
    /// The noticed secret that this spells. One that is kept for good has none.
    of: Option<Arc<str>>,
}

impl Learned {
    pub(super) fn keep(&mut self, secret: &str) {
        if !is_common(secret) {
            self.index(secret, None);
        }
    }

    /// Remembers a likely secret, unless hiding it everywhere would blank out ordinary text.
    pub(super) fn notice(&mut self, secret: &str) {
        let secret = &secret[..secret.floor_char_boundary(MAX_SECRET_BYTES)];
        let is_mixed =
            secret.contains(char::is_alphabetic) && !secret.chars().all(char::is_alphabetic);
        if secret.len() < if is_mixed { 6 } else { 8 } || is_common(secret) || is_path(secret) {
            return;
        }
        if let Some(position) = self.noticed.iter().position(|known| **known == *secret) {
            return self.noticed.make_contiguous()[position..].rotate_left(1);
        }
        let secret: Arc<str> = secret.into();
        self.index(&secret, Some(&secret));
        self.noticed_bytes += secret.len();
        self.noticed.push_back(secret);
        while self.noticed.len() > MAX_NOTICED || self.noticed_bytes > MAX_NOTICED_BYTES {
            self.forget_oldest();
        }
    }

    fn forget_oldest(&mut self) {
        let Some(oldest) = self.noticed.pop_front() else { return };
        self.noticed_bytes -= oldest.len();
        self.spellings.retain(|_, spellings| {
            spellings.retain(|spelling| {
                spelling.of.as_ref().is_none_or(|secret| !Arc::ptr_eq(secret, &oldest))
            });
            !spellings.is_empty()
        });
    }

    fn index(&mut self, secret: &str, of: Option<&Arc<str>>) {
        for text in spellings_of(secret) {
            let Some(&start) = text.as_bytes().first_chunk() else { continue };
            self.first_bytes[usize::from(start[0] / 64)] |= 1 << (start[0] % 64);
            let spellings = self.spellings.entry(start).or_default();
            if !spellings.iter().any(|known| known.text == text && known.of.as_ref() == of) {
                spellings.push(Spelling { text, of: of.cloned() });
            }
        }
    }

    pub(super) fn find(&self, text: &str, spans: &mut Vec<Span>) {
        let mut index = 0;
        while let Some(start) = text.as_bytes()[index..].first_chunk() {
            if self.first_bytes[usize::from(start[0] / 64)] & (1 << (start[0] % 64)) == 0 {
                index += 1;
                continue;
            }
            let candidates = self.spellings.get(start).into_iter().flatten();
            let end =
                candidates.filter_map(|spelling| match_end(text, index, &spelling.text)).max();
            spans.extend(end.map(|end| index..end));
            index = end.unwrap_or(index + 1);
        }
        // Finding out that there is none is cheaper than listing them.
        let cuts = CUTS.iter().filter(|cut| text.contains(*cut));
        for (index, cut) in cuts.flat_map(|cut| text.match_indices(cut)) {
            spans.extend(self.ending_at(text, index + cut.len()));
        }
    }

    /// The end of a secret whose start or middle was cut out.
    fn ending_at(&self, text: &str, start: usize) -> Option<Span> {
        let end =
            run_end(text, start, |byte| byte.is_ascii_alphanumeric() || b"_-+/=".contains(&byte));
        let mut spellings = self.spellings.values().flatten();
        (end - start >= MIN_BESIDE_CUT
            && spellings.any(|known| known.text.ends_with(&text[start..end])))
        .then_some(start..end)
    }
}

fn is_common(secret: &str) -> bool {
    listed(COMMON_WORDS, &secret.to_ascii_lowercase())
}

fn match_end(text: &str, start: usize, secret: &str) -> Option<usize> {
    let shared =
        text.as_bytes()[start..].iter().zip(secret.as_bytes()).take_while(|(a, b)| a == b).count();
    let end = text.floor_char_boundary(start + shared);
    let rest = &text[end..];
    let is_match = if shared == secret.len() {
        // A short word or number also occurs within longer ones.
        let is_word = shared < 12
            && (secret.chars().all(char::is_alphabetic) || secret.chars().all(char::is_numeric));
        !is_word
            || (starts_word(text, start)
                && !rest.starts_with(|next: char| next.is_ascii_alphanumeric()))
    } else {
        let is_cut = (rest.is_empty() && shared >= MIN_AT_END)
            || CUTS.iter().any(|cut| rest.trim_start_matches(['"', ' ']).starts_with(cut));
        shared >= if is_cut { MIN_BESIDE_CUT } else { MIN_ANYWHERE }
    };
    is_match.then_some(end)
}

/// The secret as it is, and as `inspect`, JSON, both at once, and URLs write it.
pub(crate) fn spellings_of(secret: &str) -> [String; 8] {
    let json = |text: &str| {
        let quoted = serde_json::Value::from(text).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let escapes = [("#{", "\\#{"), ("#$", "\\#$"), ("#@", "\\#@"), ("\\u001b", "\\e")];
    let inspected = escapes.iter().fold(json(secret), |text, (from, to)| text.replace(from, to));
    let html_safe =
        json(secret).replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e");
    let encode = |byte: u8| match byte {
        b'-' | b'_' | b'.' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let in_url: String = secret.bytes().map(encode).collect();
    let in_query = in_url.replace("%20", "+");
    let in_form = in_query.replace("%2A", "*").replace('~', "%7E");
    [
        secret.to_owned(),
        json(secret),
        json(&inspected),
        inspected,
        html_safe,
        in_url,
        in_query,
        in_form,
    ]
}
