//! In every command that girb runs, `app.rb` is short for `ruby app.rb`, and leading
//! `NAME=value` words set variables.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nix::unistd::{AccessFlags, access};

use crate::embedded;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no such file")]
pub struct MissingScript;

/// The variables that the first words set, as in a shell, and the command after them.
pub fn split_variables(words: &[OsString]) -> (Vec<(OsString, OsString)>, &[OsString]) {
    let variables: Vec<_> = words.iter().map_while(|word| assignment(word.as_bytes())).collect();
    let command = &words[variables.len()..];
    (variables, command)
}

fn assignment(word: &[u8]) -> Option<(OsString, OsString)> {
    let (name, value) = word.split_at(word.iter().position(|byte| *byte == b'=')?);
    let is_name = !name.first()?.is_ascii_digit()
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    is_name.then(|| (OsStr::from_bytes(name).into(), OsStr::from_bytes(&value[1..]).into()))
}

/// `words`, after Ruby if the first is a script in `directory` that cannot be run by itself.
pub fn with_interpreter(
    words: &[OsString],
    directory: &Path,
) -> Result<Vec<OsString>, MissingScript> {
    let first = words.first().map(Path::new);
    let Some(script) = first.filter(|path| path.extension().is_some_and(|it| it == "rb")) else {
        return Ok(words.to_vec());
    };
    let is_path = script.as_os_str().as_encoded_bytes().contains(&b'/');
    let needs_ruby = match directory.join(script) {
        // One that can be run by itself may name its own Ruby.
        file if file.is_file() => !(is_path && is_executable(&file)),
        _ if !is_path && is_command(script) => false,
        _ => return Err(MissingScript),
    };
    Ok(needs_ruby.then(embedded::ruby_executable).into_iter().chain(words.to_vec()).collect())
}

fn is_executable(file: &Path) -> bool {
    access(file, AccessFlags::X_OK).is_ok()
}

fn is_command(name: &Path) -> bool {
    let folders = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&folders).any(|folder| is_executable(&folder.join(name)))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn only_leading_assignments_are_variables() {
        let words = ["A=1=2", "_b=", "./c=3", "D=4"].map(OsString::from);
        let (variables, command) = split_variables(&words);
        assert_eq!(variables, [("A".into(), "1=2".into()), ("_b".into(), "".into())]);
        assert_eq!(command, &words[2..]);
        assert!(["=1", "1A=2"].iter().all(|word| assignment(word.as_bytes()).is_none()));
    }

    #[test]
    fn only_a_script_that_cannot_run_by_itself_gets_ruby() {
        let folder = tempfile::tempdir().unwrap();
        for (name, mode) in [("plain.rb", 0o644), ("own.rb", 0o755)] {
            let file = folder.path().join(name);
            fs::write(&file, "").unwrap();
            fs::set_permissions(file, fs::Permissions::from_mode(mode)).unwrap();
        }
        let gets_ruby = |first: &str| {
            let words = with_interpreter(&[first.into(), "-v".into()], folder.path())?;
            assert_eq!(words[words.len() - 2..], [first, "-v"]);
            Ok(words.len() == 3)
        };
        assert_eq!(["plain.rb", "./plain.rb", "own.rb"].map(gets_ruby), [const { Ok(true) }; 3]);
        assert_eq!(["./own.rb", "rake"].map(gets_ruby), [const { Ok(false) }; 2]);
        assert_eq!(["no.rb", "./no.rb"].map(gets_ruby), [const { Err(MissingScript) }; 2]);
    }
}
