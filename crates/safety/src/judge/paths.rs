//! Whether a path stays within the project and its gems.

use std::path::{Component, Path, PathBuf};

use super::value::HOLE;
use super::{Risk, RiskKind, Scope};

/// The number of links after which operating systems give up too.
const MAX_LINKS: usize = 40;

/// The risk of reading `path`, once `~`, `..` and symbolic links are resolved. The path need not exist.
pub fn judge_read(path: &Path, scope: &Scope) -> Option<Risk> {
    let resolved = absolute(path, scope).and_then(|path| resolve(&path, &mut { MAX_LINKS }));
    let mut roots = scope
        .readable
        .iter()
        .filter_map(|root| resolve(&absolute(root, scope)?, &mut { MAX_LINKS }));
    let is_inside = resolved.as_ref().is_some_and(|path| roots.any(|root| path.starts_with(root)));
    let evidence = resolved.as_deref().unwrap_or(path).display().to_string();
    (!is_inside).then_some(Risk { kind: RiskKind::ReadOutside, evidence })
}

/// Whether a path or glob in Ruby code, of which parts may be unknown, can be shown to stay inside.
pub(super) fn stays_inside(pattern: &str, scope: &Scope) -> bool {
    let (known, rest) = pattern.split_at(pattern.find([HOLE, '*', '{']).unwrap_or(pattern.len()));
    let may_be_absolute =
        known.is_empty() && (rest.starts_with(HOLE) || rest.contains("{/") || rest.contains(",/"));
    let folder = if rest.is_empty() {
        known
    } else {
        &known[..known.rfind('/').map_or(0, |slash| slash + 1)]
    };
    !may_be_absolute && !rest.contains("..") && judge_read(Path::new(folder), scope).is_none()
}

fn absolute(path: &Path, scope: &Scope) -> Option<PathBuf> {
    match path.strip_prefix("~") {
        Ok(rest) => Some(scope.home.as_ref()?.join(rest)),
        // Another user's home, as in `~root`.
        Err(_) if path.as_os_str().as_encoded_bytes().starts_with(b"~") => None,
        Err(_) => Some(scope.cwd.join(path)),
    }
}

/// Unlike `canonicalize`, this works for what does not exist here, such as the files of a remote target.
fn resolve(path: &Path, links_left: &mut usize) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(component);
        if let Ok(target) = resolved.read_link() {
            *links_left = links_left.checked_sub(1)?;
            resolved.pop();
            resolved = resolve(&resolved.join(target), links_left)?;
        }
    }
    Some(resolved)
}
