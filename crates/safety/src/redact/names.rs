//! Which names hold secrets.

use crate::{listed, words_of};

const MAX_NAME_BYTES: usize = 128;

const SECRET_NOUNS: &str = "*password passwords *passwd passphrase passcode *secret apikey accesskey secretkey privatekey \
    authtoken accesstoken apitoken authorization credential credentials jwt otp cvv cvc ssn sessionid mnemonic userpwd";
/// These may follow the noun without changing what is held.
const SUFFIXES: &str = "base confirmation digest hash value plain plaintext raw hex b64 base64 pem header old new \
    production prod staging development dev test live v1 v2";
const SECRET_KEYS: &str = "api secret private access signing encryption decryption master license auth client hmac \
    account subscription deploy ssh crypto aes deterministic";
const PLAIN_KEYS: &str = "sort primary foreign cache public publishable partition idempotency lookup routing i18n \
    translation object s3 storage blob hash row unique lock redis";
/// Tokens of parsers, language models and paging.
const PLAIN_TOKENS: &str = "next prev previous current cur last first peek lookahead expected unexpected unknown \
    start end stop eos bos eof pad page continuation cancellation per max min";
/// Values that stand in for a secret, and say something that debugging needs.
const PLACEHOLDER_STARTS: [&str; 7] = ["#{", "${", "<%", "{{", "%{", "[FILTERED]", "[REDACTED]"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Secrecy {
    Certain,
    /// Such as `stripe_key`: a secret only if the value looks generated.
    IfRandom,
    /// Such as `pwd` or `pass`: a secret unless the value is a path or plain words.
    IfOdd,
}

pub(super) fn secrecy(name: &str) -> Option<Secrecy> {
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let words = words_of(name);
    let mut words =
        words.iter().rev().filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit()));
    let noun =
        words.find(|word| !listed(SUFFIXES, word))?.trim_end_matches(|c: char| c.is_ascii_digit());
    let qualifier = words.next().map_or("", String::as_str);
    match noun {
        _ if listed(SECRET_NOUNS, noun) => Some(Secrecy::Certain),
        "token" if listed(PLAIN_TOKENS, qualifier) => None,
        "token" => Some(Secrecy::Certain),
        "key" if listed(SECRET_KEYS, qualifier) => Some(Secrecy::Certain),
        "key" if listed(PLAIN_KEYS, qualifier) => None,
        "pass" | "pwd" | "pw"
            if listed(
                "db database mysql pg redis smtp mail ftp user admin root auth",
                qualifier,
            ) =>
        {
            Some(Secrecy::Certain)
        }
        "pass" | "pwd" | "pw" => Some(Secrecy::IfOdd),
        "phrase" if listed("secret recovery seed pass backup", qualifier) => Some(Secrecy::Certain),
        "auth" if qualifier == "basic" => Some(Secrecy::Certain),
        "number" if qualifier == "card" => Some(Secrecy::Certain),
        // Bundler keeps the credentials of a gem server under its host name.
        "com" | "org" | "net" | "io" if name.starts_with("BUNDLE_") => Some(Secrecy::Certain),
        _ if listed("password secret token", qualifier) => Some(Secrecy::IfRandom),
        "id" if qualifier == "session" => Some(Secrecy::IfRandom),
        _ => listed("key keys auth salt pepper cookie session sig signature tokens secrets", noun)
            .then_some(Secrecy::IfRandom),
    }
}

pub(super) fn is_secret_entry(name: &str, value: &str) -> bool {
    secrecy(name).is_some_and(|secrecy| is_secret_value(secrecy, value))
}

pub(super) fn is_secret_value(secrecy: Secrecy, value: &str) -> bool {
    let is_placeholder = PLACEHOLDER_STARTS.iter().any(|start| value.starts_with(start))
        || listed("true false yes no", value);
    // A parser's token is often `+` or `==`.
    let is_operator = value.len() <= 3 && !value.contains(char::is_alphanumeric);
    match secrecy {
        _ if is_placeholder || is_operator || value.trim().is_empty() => false,
        Secrecy::Certain => true,
        Secrecy::IfOdd => {
            let is_plain = value
                .chars()
                .all(|character| character.is_alphabetic() || " _".contains(character));
            value.len() >= 6 && !is_plain && !value.starts_with('/')
        }
        Secrecy::IfRandom => value.len() >= 16 && looks_random(value),
    }
}

/// Whether a value seems generated: no spaces, and a stretch in which letters and digits keep alternating.
pub(super) fn looks_random(value: &str) -> bool {
    let alternates = |stretch: &str| {
        stretch
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
            .count()
            >= 3
    };
    !value.contains(char::is_whitespace)
        && !is_path(value)
        && value.split(|character: char| !character.is_ascii_alphanumeric()).any(alternates)
}

/// Whether a value that has no name is more like a password than like a host, a path, a name or a version.
pub(super) fn looks_like_password(value: &str) -> bool {
    let has = |test: fn(char) -> bool| value.contains(test);
    let is_address =
        value.contains(['/', ':']) || (value.contains('.') && !has(char::is_uppercase));
    let is_mixed = has(char::is_uppercase) && has(char::is_lowercase) && !value.contains('.');
    let is_word_with_digits = value.chars().all(char::is_alphanumeric) && value.len() >= 7;
    let is_odd = value.contains(['!', '$', '^', '&', '#', '+'])
        || (has(char::is_numeric) && (is_mixed || is_word_with_digits || looks_random(value)));
    is_odd
        && value.len() >= 6
        && has(char::is_alphabetic)
        && !(is_address || has(char::is_whitespace) || value.contains("#{"))
        && !listed("utf* sha* aes* tls* iso* ipv*", &value.to_ascii_lowercase())
}

/// Translations are YAML too, but their `password` is a label.
pub(super) fn is_configuration_file(name: &str) -> bool {
    let mut parts = name.rsplit('.');
    let (extension, stem) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let language = stem.split(['-', '_']).next().unwrap_or_default();
    let is_translation = language.len() == 2 && !listed("db ci cd s3 my pg qa", language);
    match extension {
        "yml" | "yaml" => !is_translation,
        _ => {
            name.starts_with(".env")
                || listed("env ini cfg cnf conf properties toml credentials", extension)
        }
    }
}

pub(super) fn is_path(value: &str) -> bool {
    value.starts_with(['/', '~', '.'])
        && value.contains('/')
        && (value.contains('.') || value.matches('/').count() > 2)
}
