//! Secrets that their own shape gives away: tokens of known services, private keys and credentials in URLs.

use super::names::{Secrecy, is_secret_value, looks_random};
use super::{Span, is_word_byte, run_end, starts_word};

/// Prefixes, the fewest characters that follow, and the punctuation among those besides `_` and `-`.
const TOKENS: &[(&[&str], usize, &str)] = &[
    (&["sk-", "gsk_", "xai-", "pplx-", "hf_", "r8_"], 20, ""),
    (&["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], 10, ""),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-"], 16, ""),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], 10, ""),
    (&["AKIA", "ASIA"], 16, ""),
    (&["AIza", "GOCSPX-"], 24, ""),
    (&["ya29.", "hvs.", "SG."], 24, "."),
    (&["rubygems_", "npm_", "pypi-", "dckr_pat_", "dop_v1_", "doo_v1_", "HRKU-"], 24, ""),
    (
        &[
            "shpat_",
            "shpss_",
            "shpca_",
            "sq0atp-",
            "sq0csp-",
            "lin_api_",
            "ntn_",
            "key-",
            "AGE-SECRET-KEY-",
        ],
        22,
        "",
    ),
    (&["sntrys_", "sntryu_"], 24, "+/="),
    (&["eyJ"], 30, "."),
    (&["$2a$", "$2b$", "$2y$", "$argon2"], 40, "$./+=,"),
];
/// Text that stays, and is followed by a secret.
const LEAD_INS: [&str; 4] =
    ["Bearer ", "hooks.slack.com/services/", "discord.com/api/webhooks/", "api.telegram.org/bot"];

const KEY_LABELS: [&str; 2] = ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"];
/// PEM's and OpenSSH's.
const KEY_LINE_WIDTHS: [usize; 2] = [64, 70];
const MAX_BLOCK_BYTES: usize = 4096;
const MIN_KEY_LINE: usize = 20;
/// What may come between two lines of a key: escapes, indentation, line numbers. Headers come before the first.
const MAX_LINE_GAP: usize = 64;
const MAX_HEADER_GAP: usize = 160;
/// As in `://:p@h`.
const SHORTEST_FORMAT: usize = 7;
const MAX_USER_INFO: usize = 512;

pub(super) fn find(text: &str, spans: &mut Vec<Span>) {
    // Most texts are short keys and values, for which setting up a search is most of the work.
    if text.len() < SHORTEST_FORMAT {
        return;
    }
    for &(prefixes, min_length, punctuation) in TOKENS.iter().filter(|it| it.1 < text.len()) {
        for prefix in prefixes {
            let is_token =
                |tail: &Span| tail.len() >= min_length && is_generated(prefix, &text[tail.clone()]);
            let tokens = tails(text, prefix, punctuation).filter(is_token);
            spans.extend(tokens.map(|tail| tail.start - prefix.len()..tail.end));
        }
    }
    for lead_in in LEAD_INS {
        let is_secret =
            |tail: &Span| tail.len() >= 12 && is_generated(lead_in, &text[tail.clone()]);
        spans.extend(tails(text, lead_in, "./+=~:").filter(is_secret));
    }
    spans
        .extend(text.match_indices("://").filter_map(|(index, _)| url_credential(text, index + 3)));
    spans.extend(private_keys(text));
    spans.extend(unlabelled_key_lines(text));
}

fn private_keys(text: &str) -> impl Iterator<Item = Span> {
    let labels = KEY_LABELS.iter().flat_map(|label| text.match_indices(label));
    labels.filter_map(|(index, label)| private_key(text, index..index + label.len()))
}

/// Each line of each private key in `text`.
pub(super) fn key_lines(text: &str) -> impl Iterator<Item = &str> {
    private_keys(text).flat_map(|key| base64_runs(text, key)).map(|line| &text[line])
}

/// Lines from the middle of a key are known only by their width, and by being random.
fn unlabelled_key_lines(text: &str) -> impl Iterator<Item = Span> {
    base64_runs(text, 0..text.len()).into_iter().filter(|run| {
        let line = &text[run.clone()];
        let share = |is_kind: fn(&u8) -> bool| line.bytes().filter(is_kind).count();
        // A path or a name of this length has far fewer capitals.
        KEY_LINE_WIDTHS.contains(&line.len())
            && share(u8::is_ascii_uppercase) >= line.len() / 5
            && share(u8::is_ascii_lowercase) >= line.len() / 8
            && share(u8::is_ascii_digit) >= 2
            && !is_in_public_block(text, run.start)
    })
}

fn is_in_public_block(text: &str, index: usize) -> bool {
    let before = &text[text.ceil_char_boundary(index.saturating_sub(MAX_BLOCK_BYTES))..index];
    let label = before.rsplit("-----").nth(1).unwrap_or_default();
    label.starts_with("BEGIN ") && !label.contains("PRIVATE")
}

/// What follows each `prefix` that starts a word. No byte is scanned twice.
fn tails(text: &str, prefix: &str, punctuation: &str) -> impl Iterator<Item = Span> {
    let mut scanned = 0;
    text.match_indices(prefix).filter_map(move |(index, _)| {
        if index < scanned || !starts_word(text, index) {
            return None;
        }
        let start = index + prefix.len();
        scanned = run_end(text, start, |byte| {
            is_word_byte(byte) || punctuation.as_bytes().contains(&byte)
        });
        Some(start..start + text[start..scanned].trim_end_matches(['.', ',', ':']).len())
    })
}

/// Tells a token from a name such as `npm_config_user_agent` or `sk-spinner-rotating-plane`.
fn is_generated(prefix: &str, tail: &str) -> bool {
    let has_long_stretch = tail.split(['_', '-', '.']).any(|stretch| stretch.len() >= 16);
    let has_capital_and_digit =
        tail.contains(char::is_uppercase) && tail.contains(char::is_numeric);
    let is_distinctive =
        prefix.starts_with("xox") || prefix.contains("k_live") || prefix.contains("k_test");
    match prefix {
        // Any JSON in Base64 starts like this. A signed token has more parts.
        "eyJ" => tail.contains('.'),
        "AKIA" | "ASIA" => {
            tail.len() == 16 && !tail.contains(|c: char| c.is_lowercase() || c == '_')
        }
        _ => is_distinctive || has_long_stretch || has_capital_and_digit || looks_random(tail),
    }
}

fn url_credential(text: &str, start: usize) -> Option<Span> {
    let rest = &text[start..text.floor_char_boundary(start + MAX_USER_INFO)];
    let address = &rest
        [..run_end(rest, 0, |byte| !byte.is_ascii_whitespace() && !b"\"'<>`\\".contains(&byte))];
    // A password may hold an unescaped `@`, `/` or `#`, which is often the very bug being looked at.
    let first_at = address.find('@')?;
    let host_end = run_end(address, first_at, |byte| !b"?,".contains(&byte));
    let user_info = &address[..address[..host_end].rfind('@')?];
    let Some((user, password)) = user_info.split_once(':') else {
        let is_token = !user_info.contains('/') && is_secret_value(Secrecy::IfRandom, user_info);
        return is_token.then_some(start..start + user_info.len());
    };
    let is_port =
        password.split_once(['/', '?', ',']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    let is_secret =
        !user.contains(['/', '?', '[']) && !is_port && is_secret_value(Secrecy::Certain, password);
    is_secret.then_some(start + user.len() + 1..start + user_info.len())
}

/// The body of a key, from either of its labels, so that one cut off at either end is found too.
fn private_key(text: &str, label: Span) -> Option<Span> {
    let label_start = text[..label.start].rfind("-----")?;
    let is_beginning = text[label_start..].starts_with("-----BEGIN");
    let (body, is_whole) = if is_beginning {
        let next_label = text[label.end..].find("-----").map(|length| label.end + length);
        (
            label.end..next_label.unwrap_or(text.len()),
            next_label.is_some_and(|at| text[at..].starts_with("-----END")),
        )
    } else if text[label_start..].starts_with("-----END") {
        (text[..label_start].rfind("-----").map_or(0, |index| index + 5)..label_start, false)
    } else {
        return None;
    };
    let mut runs = base64_runs(text, body.clone());
    if !is_beginning {
        runs.reverse();
    }
    let edge = if is_beginning { body.start } else { body.end };
    let gap = |from: &Span, run: &Span| {
        run.start.saturating_sub(from.end).max(from.start.saturating_sub(run.end))
    };
    let mut lines = runs.iter().filter(|run| run.len() >= MIN_KEY_LINE);
    let mut key = lines.next().filter(|line| gap(&(edge..edge), line) <= MAX_HEADER_GAP)?.clone();
    for line in lines {
        if gap(&key, line) <= MAX_LINE_GAP {
            key = key.start.min(line.start)..key.end.max(line.end);
        }
    }
    // The last line is short, by nature or because it was cut.
    let is_last_line = |run: &&Span| {
        let is_cut = run.end == text.len()
            || ["…", "..."].iter().any(|dots| text[run.end..].starts_with(dots));
        run.start > key.end
            && gap(&key, run) <= MAX_LINE_GAP
            && (is_whole || !is_beginning || is_cut)
    };
    let end = runs.iter().filter(is_last_line).map(|run| run.end).max().unwrap_or(key.end);
    Some(key.start..end)
}

fn base64_runs(text: &str, within: Span) -> Vec<Span> {
    let text = &text[..within.end];
    let mut runs = Vec::new();
    let mut start = within.start;
    while start < text.len() {
        let end =
            run_end(text, start, |byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        runs.extend((end > start).then_some(start..end));
        start = end + if text.as_bytes()[end..].starts_with(b"\\n") { 2 } else { 1 };
    }
    runs
}
