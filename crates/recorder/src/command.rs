//! The command line that is run, with the recorder loaded into each of its Rubies.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Stdio;

use girb_target::{embedded, script};
use tokio::process::Command;

use crate::{Error, Options, Output};

/// Holds the file through which RubyGems starts the recorder before any `-r` of the command line.
const EARLY_START: &str = "girb/recorder/early";

pub fn recorded_command(
    words: &[OsString],
    options: &Options,
    folder: &Path,
) -> io::Result<Command> {
    let mut command = std::process::Command::new(&words[0]);
    command.args(&words[1..]);
    embedded::preload(&mut command, "girb/boot/record")?;
    command.env("GIRB_RECORDER_FEATURES", options.preload.join(" "));
    let early = (OsString::from("RUBYLIB"), embedded::unpack()?.join(EARLY_START).into());
    for (name, value) in [&early].into_iter().chain(&options.environment) {
        // These two also load the recorder, so the caller's value is added to ours.
        let separator =
            [("RUBYOPT", " "), ("RUBYLIB", ":")].into_iter().find(|(own, _)| name == own);
        let current = command.get_envs().find(|(own, _)| own == name).and_then(|(_, value)| value);
        let value = match separator.zip(current) {
            Some(((_, separator), current)) => [current, value].join(OsStr::new(separator)),
            None => value.clone(),
        };
        command.env(name, value);
    }
    // Spring would run the code in a server that started earlier.
    command.env("GIRB_RECORDER", folder).env("DISABLE_SPRING", "1");
    let mut command = Command::from(command);
    if options.output == Output::Capture {
        command.stdin(Stdio::null()).process_group(0);
    }
    if let Some(input) = &options.input {
        command.stdin(File::open(input)?);
    }
    Ok(command)
}

pub fn with_interpreter(words: &[OsString], directory: &Path) -> Result<Vec<OsString>, Error> {
    let command = words.first().ok_or(Error::NoCommand)?.display().to_string();
    script::with_interpreter(words, directory)
        .map_err(|missing| Error::Start { command, reason: missing.to_string() })
}

/// The program of a plain `ruby -e CODE`, which Ruby itself does not keep.
pub fn inline_script(words: &[OsString]) -> Option<Vec<u8>> {
    let is_ruby = Path::new(&words[0]).file_name()?.as_bytes().starts_with(b"ruby");
    let mut rest = words[1..].iter().map(|word| word.as_bytes());
    let mut code = Vec::new();
    while let Some(word) = rest.next().filter(|word| word.starts_with(b"-") && *word != b"--") {
        match word {
            b"-e" => code.extend([rest.next()?, b"\n"].concat()),
            b"-I" | b"-r" => drop(rest.next()),
            [b'-', b'I' | b'r' | b'W', ..] | b"-w" => {}
            // Others, such as -n, may change what the code means.
            _ => return None,
        }
    }
    Some(code).filter(|code| is_ruby && !code.is_empty())
}
