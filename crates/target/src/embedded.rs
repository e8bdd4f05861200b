//! The Ruby source inside the binary, and how a Ruby process is made to load it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};
use std::{env, fs, io};

/// The contents of `ruby/lib`, by paths such as `girb/probe.rb`.
pub type RubyFiles = BTreeMap<PathBuf, Cow<'static, [u8]>>;

static RUBY_FILES: OnceLock<RubyFiles> = OnceLock::new();

/// Takes the source from the binary's `main`, which alone is rebuilt when it changes. The first call wins.
pub fn install(files: RubyFiles) {
    RUBY_FILES.get_or_init(|| files);
}

fn files() -> &'static RubyFiles {
    RUBY_FILES.get().expect("the Ruby source has been installed")
}

/// Tells this build of the probe from any other.
pub fn fingerprint() -> &'static str {
    static FINGERPRINT: LazyLock<String> = LazyLock::new(|| {
        format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(files()))
    });
    &FINGERPRINT
}

fn source(path: &str) -> Option<&'static str> {
    str::from_utf8(files().get(Path::new(path))?).ok()
}

/// Adds a file and all that it requires to `files`, in loading order and without the `require` lines.
pub fn with_requirements(path: &str, files: &mut Vec<(String, String)>) {
    if files.iter().any(|(known, _)| known == path) {
        return;
    }
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let mut text = String::new();
    for line in source(path).expect("a required file is embedded").lines() {
        match line.strip_prefix("require_relative ").map(|name| name.trim_matches('"')) {
            Some(name) => with_requirements(&required_path(folder, name), files),
            None => text += line,
        }
        text.push('\n');
    }
    files.push((path.to_owned(), text));
}

fn required_path(folder: &str, name: &str) -> String {
    match (name.strip_prefix("../"), folder.rsplit_once('/')) {
        (Some(name), Some((parent, _))) => required_path(parent, name),
        _ => format!("{folder}/{name}.rb"),
    }
}

/// The Ruby that girb starts when the user has not named a command.
pub fn ruby_executable() -> OsString {
    env::var_os("GIRB_RUBY").filter(|ruby| !ruby.is_empty()).unwrap_or_else(|| "ruby".into())
}

/// Makes every Ruby that `command` starts require `feature` before the program's own code.
pub fn preload(command: &mut Command, feature: &str) -> io::Result<()> {
    // RUBYOPT cannot hold a path with spaces, so the folder goes on RUBYLIB.
    put_first(command, "RUBYLIB", unpack()?.into(), ":");
    put_first(command, "RUBYOPT", format!("-r{feature}").into(), " ");
    command.env("GIRB_CORE", env::current_exe()?);
    Ok(())
}

/// Ahead of what the command has set, or else inherits.
fn put_first(command: &mut Command, variable: &str, mut value: OsString, separator: &str) {
    let own = command.get_envs().find(|(name, _)| *name == variable).and_then(|(_, value)| value);
    let current = own.map(OsString::from).or_else(|| env::var_os(variable));
    if let Some(current) = current.filter(|current| !current.is_empty()) {
        value.push(separator);
        value.push(current);
    }
    command.env(variable, value);
}

/// Writes the Ruby source to the user's cache unless it is there, and returns its folder.
pub fn unpack() -> io::Result<PathBuf> {
    let home_cache = env::home_dir().map(|home| home.join(".cache"));
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    if let Some(Ok(folder)) = cache.or(home_cache).map(|cache| unpack_in(&cache.join("girb"))) {
        return Ok(folder);
    }
    // Containers often have no home, or a read-only one.
    unpack_in(&env::temp_dir().join(format!("girb-{}", nix::unistd::geteuid())))
}

fn unpack_in(cache: &Path) -> io::Result<PathBuf> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(cache)?;
    if fs::metadata(cache)?.uid() != nix::unistd::geteuid().as_raw() {
        let problem = format!("{} belongs to another user", cache.display());
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, problem));
    }
    let folder = cache.join(format!("probe-{}-{}", env!("CARGO_PKG_VERSION"), fingerprint()));
    if folder.exists() {
        return Ok(folder);
    }
    let staging = tempfile::tempdir_in(cache)?;
    for (path, content) in files() {
        let path = staging.path().join(path);
        fs::create_dir_all(path.parent().expect("it is inside the staging folder"))?;
        fs::write(path, content)?;
    }
    match fs::rename(staging.path(), &folder) {
        // Another girb may have won the race, with the same files.
        Err(error) if !folder.exists() => Err(error),
        _ => Ok(folder),
    }
}
