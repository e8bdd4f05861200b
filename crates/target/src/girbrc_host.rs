//! A helper Ruby that hosts `.girbrc` for commands whose own target may be remote or dead.

use std::path::Path;
use std::process::Stdio;
use std::{env, io};

use tokio::process::Command;

use crate::connection::Connection;
use crate::{Target, embedded};

/// Starts the helper if there is anything for it to load. It ends when the target is dropped.
pub fn start_if_needed(directory: &Path) -> io::Result<Option<Target>> {
    let home = env::home_dir();
    let mut folders = directory.ancestors().chain(home.as_deref());
    let has_provider = env::var_os("GIRB_PROVIDER").is_some_and(|library| !library.is_empty());
    if !has_provider && !folders.any(|folder| folder.join(".girbrc").is_file()) {
        return Ok(None);
    }
    let library = embedded::unpack()?;
    let mut child = Command::new(embedded::ruby_executable())
        .arg("-I")
        .args([&library, &library.join("girb/boot/host.rb")])
        .current_dir(directory)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (reader, writer) = child.stdout.take().zip(child.stdin.take()).expect("both are piped");
    Ok(Some(Target::new(Connection::open(reader, writer).0)))
}
