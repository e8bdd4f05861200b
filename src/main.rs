//! The `girb` binary. The Ruby source is embedded here, so that an edit to it rebuilds nothing else.

use std::process::ExitCode;

use include_dir::{Dir, include_dir};

static RUBY_SOURCE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/ruby/lib");
/// What build.rs has made of `crates/tape`.
static EXTENSION: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/extension"));

fn main() -> ExitCode {
    let mut files = files_in(&RUBY_SOURCE);
    let ending = if cfg!(target_os = "macos") { "bundle" } else { "so" };
    files.insert(format!("girb/recorder/extension.{ending}").into(), EXTENSION.into());
    girb_cli::run(files)
}

fn files_in(folder: &'static Dir) -> girb_cli::RubyFiles {
    let own = folder.files().map(|file| (file.path().to_owned(), file.contents().into()));
    own.chain(folder.dirs().flat_map(files_in)).collect()
}
