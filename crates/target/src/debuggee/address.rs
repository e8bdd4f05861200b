//! Where an `rdbg --open` process listens.

use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use nix::errno::Errno;
use nix::sys::signal::kill;
use nix::unistd::{Pid, getuid};

use super::DebuggeeError;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Address {
    Socket(PathBuf),
    Tcp { host: String, port: u16 },
}

impl Address {
    /// Reads `SOCKET`, `PORT` or `HOST:PORT`. With nothing, it is the only local socket.
    pub fn choose(text: Option<&str>) -> Result<Address, DebuggeeError> {
        if let Some(text) = text.map(str::trim).filter(|text| !text.is_empty()) {
            return Address::parse(text).map_err(DebuggeeError::Invalid);
        }
        let problem = match &discover()[..] {
            [only] => return Ok(Address::Socket(only.clone())),
            [] => "no debugger is listening here. Start the program with `rdbg --open`, or with \
                RUBY_DEBUG_OPEN=true if it loads the debug gem, or give its address"
                .to_owned(),
            several => several
                .iter()
                .fold("several debuggers are listening. Name one:".to_owned(), |text, socket| {
                    format!("{text}\n  {}", socket.display())
                }),
        };
        Err(DebuggeeError::Invalid(problem))
    }

    fn parse(text: &str) -> Result<Address, String> {
        let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
        if text.contains('/') || port.is_empty() || !port.bytes().all(|it| it.is_ascii_digit()) {
            // `rdbg --attach` takes a socket's bare name too.
            let named = discover().into_iter().find(|socket| socket.ends_with(text));
            return Ok(Address::Socket(named.unwrap_or_else(|| text.into())));
        }
        let port = port.parse().map_err(|_| format!("{port} is not a port"))?;
        let host = if host.is_empty() { "localhost" } else { host.trim_matches(['[', ']']) };
        Ok(Address::Tcp { host: host.to_owned(), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Address::Socket(path) => path.display().fmt(formatter),
            Address::Tcp { host, port } if host.contains(':') => {
                write!(formatter, "[{host}]:{port}")
            }
            Address::Tcp { host, port } => write!(formatter, "{host}:{port}"),
        }
    }
}

/// The sockets of this user's live `rdbg --open` processes. None is connected to.
pub fn discover() -> Vec<PathBuf> {
    let entries = folders().into_iter().flat_map(fs::read_dir).flatten().flatten();
    let mut sockets: Vec<_> = entries.map(|entry| entry.path()).filter(|it| is_live(it)).collect();
    sockets.sort();
    sockets.dedup();
    sockets
}

/// Where the debug gem has put its sockets, from version 1.7 on.
fn folders() -> Vec<PathBuf> {
    let named = |variable| env::var_os(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
    if let Some(folder) = named("RUBY_DEBUG_SOCK_DIR") {
        return vec![folder];
    }
    let temporary = ["rdbg", "ruby-debug-sock"]
        .map(|prefix| env::temp_dir().join(format!("{prefix}-{}", getuid())));
    let in_home = [".rdbg-sock", ".ruby-debug-sock"].map(|name| Some(env::home_dir()?.join(name)));
    named("XDG_RUNTIME_DIR")
        .into_iter()
        .chain(temporary)
        .chain(in_home.into_iter().flatten())
        .collect()
}

/// A killed process leaves its socket behind.
fn is_live(path: &Path) -> bool {
    let is_own_socket =
        |file: fs::Metadata| file.file_type().is_socket() && file.uid() == getuid().as_raw();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let owner = name.split('-').find_map(|part| part.parse().ok()).map(Pid::from_raw);
    (name.starts_with("rdbg-") || name.starts_with("ruby-debug-"))
        && fs::metadata(path).is_ok_and(is_own_socket)
        && owner.is_none_or(|pid| kill(pid, None) != Err(Errno::ESRCH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_ports_and_hosts() {
        let read = |text| Address::parse(text).map(|address| address.to_string());
        assert_eq!(read("12345").unwrap(), "localhost:12345");
        assert_eq!(read("web:12345").unwrap(), "web:12345");
        assert_eq!(read("[::1]:80").unwrap(), "[::1]:80");
        assert_eq!(read("70000").unwrap_err(), "70000 is not a port");
    }
}
