//! A command as a model gives it.

use std::path::Path;

/// Models often put a whole command line in one word.
pub fn words_of(command: &[String], directory: &Path) -> Vec<String> {
    let split = match command {
        [line] if !directory.join(line).exists() => shlex::split(line),
        _ => None,
    };
    split.unwrap_or_else(|| command.to_vec())
}
