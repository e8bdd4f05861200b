//! An editor that was started from the desktop has a bare PATH, without the user's Ruby.

use std::collections::HashMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};

const SHELL_PATIENCE: Duration = Duration::from_secs(5);
/// What version managers set to choose a Ruby.
const VARIABLES: [&str; 3] = ["PATH", "GEM_HOME", "GEM_PATH"];
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/bin", "/bin"];
/// In the home folder.
const SHIMS: [&str; 3] = [".rbenv/shims", ".asdf/shims", ".local/share/mise/shims"];
const END_MARK: &[u8] = b"girb: end";

type Variables = HashMap<&'static str, OsString>;

/// Starts girb again with the user's own Ruby, if PATH has none or only the system's, and there is one.
pub async fn restart_with_users_ruby() {
    let path = env::var_os("PATH").unwrap_or_default();
    if env::var_os("GIRB_RUBY").is_some_and(|it| !it.is_empty()) || has_users_ruby(&path) {
        return;
    }
    let from_shell = tokio::time::timeout(SHELL_PATIENCE, of_login_shell()).await.ok().flatten();
    let from_shell = from_shell.filter(|it| it.get("PATH").is_some_and(|it| has_users_ruby(it)));
    if let (Some(variables), Ok(girb)) =
        (from_shell.or_else(|| with_shims(&path)), env::current_exe())
    {
        // If this fails, the server runs on as it is.
        let _ = Command::new(girb).args(env::args_os().skip(1)).envs(variables).exec();
    }
}

fn has_users_ruby(path: &OsStr) -> bool {
    let folder = env::split_paths(path).find(|folder| folder.join("ruby").is_file());
    folder.is_some_and(|folder| !SYSTEM_FOLDERS.map(Path::new).contains(&&*folder))
}

/// Interactive too, as that is where version managers have people set them up.
async fn of_login_shell() -> Option<Variables> {
    // Under a terminal, the shell would take that over, and PATH is the user's already.
    if std::fs::File::open("/dev/tty").is_ok() {
        return None;
    }
    // The first NUL ends whatever the shell's own files print.
    let script = "printf '\\0'; env -0; printf 'girb: end\\0'";
    let mut shell = tokio::process::Command::new(env::var_os("SHELL")?)
        .args(["-l", "-i", "-c", script])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .ok()?;
    let mut entries = BufReader::new(shell.stdout.take()?).split(0);
    let mut variables = Variables::new();
    while let Some(entry) = entries.next_segment().await.ok()?.filter(|entry| entry != END_MARK) {
        variables.extend(VARIABLES.iter().find_map(|name| {
            let value = entry.strip_prefix(name.as_bytes())?.strip_prefix(b"=")?;
            Some((*name, OsStr::from_bytes(value).to_owned()))
        }));
    }
    shell.wait().await.ok()?;
    Some(variables)
}

fn with_shims(path: &OsStr) -> Option<Variables> {
    let home = env::home_dir()?;
    let shims: PathBuf =
        SHIMS.iter().map(|it| home.join(it)).find(|it| it.join("ruby").is_file())?;
    let path = env::join_paths([shims].into_iter().chain(env::split_paths(path))).ok()?;
    Some([("PATH", path)].into())
}
