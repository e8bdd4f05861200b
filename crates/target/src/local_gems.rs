//! The gems that a Gemfile names by `path:`, which are the user's own code.

use std::fs;
use std::path::{Path, PathBuf};

use ruby_prism::{AssocNode, CallNode, Node, Visit};

/// The lock file has those whose path is computed, and the Gemfile those that are not locked yet.
pub fn folders(root: &Path) -> Vec<PathBuf> {
    let mut paths = Paths::default();
    let gemfile = fs::read(root.join("Gemfile")).unwrap_or_default();
    paths.visit(&ruby_prism::parse(&gemfile).node());
    let lock = fs::read_to_string(root.join("Gemfile.lock")).unwrap_or_default();
    let sources = lock.lines().zip(lock.lines().skip(1)).filter(|(kind, _)| *kind == "PATH");
    let locked = sources.filter_map(|(_, line)| line.trim().strip_prefix("remote: "));
    let paths = paths.0.iter().map(String::as_str).chain(locked);
    let mut folders: Vec<_> = paths.filter_map(|it| root.join(it).canonicalize().ok()).collect();
    folders.sort();
    folders.dedup();
    folders
}

#[derive(Default)]
struct Paths(Vec<String>);

impl Paths {
    fn add(&mut self, node: &Node) {
        let text = node.as_string_node().map(|it| String::from_utf8_lossy(it.unescaped()).into());
        self.0.extend(text);
    }
}

impl<'pr> Visit<'pr> for Paths {
    fn visit_assoc_node(&mut self, node: &AssocNode<'pr>) {
        if node.key().as_symbol_node().is_some_and(|key| key.unescaped() == b"path") {
            self.add(&node.value());
        }
    }

    fn visit_call_node(&mut self, node: &CallNode<'pr>) {
        if node.receiver().is_none()
            && node.name().as_slice() == b"path"
            && let Some(first) = node.arguments().and_then(|it| it.arguments().iter().next())
        {
            self.add(&first);
        }
        ruby_prism::visit_call_node(self, node);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_naming_a_folder_counts() {
        let parent = tempfile::tempdir().unwrap();
        let parent = parent.path().canonicalize().unwrap();
        for name in ["app", "a", "b", "c", "d", "e"] {
            fs::create_dir(parent.join(name)).unwrap();
        }
        let gemfile = "gem 'a', path: '../a'\ngroup(:test) { gem 'b', :path => '../b' }\n\
            path('../c') { gem 'c' }\n# gem 'e', path: '../e'\ngem 'gone', path: '../gone'";
        fs::write(parent.join("app/Gemfile"), gemfile).unwrap();
        let lock = "PATH\r\n  remote: ../d\r\n\r\nGIT\r\n  remote: ../e\r\n";
        fs::write(parent.join("app/Gemfile.lock"), lock).unwrap();
        assert_eq!(folders(&parent.join("app")), ["a", "b", "c", "d"].map(|it| parent.join(it)));
    }
}
