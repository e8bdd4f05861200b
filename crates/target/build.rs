//! Fingerprints the Ruby source, so that each build of the probe unpacks into a folder of its own.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

const RUBY_SOURCE: &str = "../../ruby/lib";

#[allow(clippy::print_stdout, reason = "cargo reads its instructions from stdout")]
fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    hash_tree(Path::new(RUBY_SOURCE), &mut hasher)?;
    println!("cargo::rerun-if-changed={RUBY_SOURCE}");
    println!("cargo::rustc-env=GIRB_PROBE_FINGERPRINT={:016x}", hasher.finish());
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    path.hash(hasher);
    if !path.is_dir() {
        return fs::read(path).map(|content| content.hash(hasher));
    }
    let mut entries =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash_tree(entry, hasher))
}
