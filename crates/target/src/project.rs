//! What counts as the user's project, and what as a library.

use std::path::{Path, PathBuf};

use girb_protocol::state::Surroundings;

/// Folders of installed code, which may lie inside the project.
const INSTALLED: &[&str] =
    &["vendor", "vendor_ruby", "site_ruby", "node_modules", "rubygems-integration"];

/// The nearest folder upwards with a Gemfile or `.git`, or else `directory` itself.
pub fn root_of(directory: &Path) -> PathBuf {
    marked_root(directory).unwrap_or(directory).to_owned()
}

fn marked_root(directory: &Path) -> Option<&Path> {
    directory.ancestors().find(|it| it.join("Gemfile").exists() || it.join(".git").exists())
}

/// Whether the folders of `path` are those of installed code. Give a path inside the project without its root.
pub fn is_installed(path: &Path) -> bool {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    let starts_with_digit = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    parts.iter().any(|part| INSTALLED.contains(&&**part))
        || parts.windows(2).any(|pair| match (&*pair[0], &*pair[1]) {
            ("ruby", next) => next == "gems" || starts_with_digit(next),
            ("gems", next) => next.rsplit('-').any(starts_with_digit),
            ("bundler", next) => next == "gems",
            _ => false,
        })
}

#[derive(Debug, Clone, Default)]
pub struct Project {
    pub root: PathBuf,
    pub surroundings: Surroundings,
}

impl Project {
    pub fn new(surroundings: Surroundings) -> Project {
        // A program that changes directory, as tests do, stays in the project that it started in.
        let start = surroundings.started_in.as_ref().unwrap_or(&surroundings.cwd);
        let marked = || marked_root(start).or_else(|| marked_root(&surroundings.cwd));
        let root = surroundings.root.as_deref().or_else(marked).unwrap_or(start).to_owned();
        Project { root, surroundings }
    }

    /// For when there is no Ruby process to ask.
    pub fn around(cwd: PathBuf) -> Project {
        Project::new(Surroundings { cwd, ..Surroundings::default() })
    }

    pub fn cwd(&self) -> &Path {
        &self.surroundings.cwd
    }

    pub fn is_rails_production(&self) -> bool {
        self.surroundings.rails.as_ref().is_some_and(|rails| rails.environment == "production")
    }

    /// A relative path is taken from the first place where it exists: the current directory,
    /// the one that the program started in, or the root.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        let folders = [Some(self.cwd()), self.surroundings.started_in.as_deref(), Some(&self.root)];
        let found = folders.into_iter().flatten().map(|it| it.join(&path)).find(|it| it.exists());
        found.unwrap_or_else(|| self.cwd().join(&path)).components().collect()
    }

    /// Relative to the current directory when inside it, and otherwise absolute.
    pub fn display(&self, path: &Path) -> String {
        let inside = path.strip_prefix(self.cwd()).ok().filter(|path| !path.as_os_str().is_empty());
        inside.unwrap_or(path).display().to_string()
    }

    /// The folders that may be read without asking.
    pub fn readable_roots(&self) -> Vec<PathBuf> {
        let Surroundings { library_roots, gem_roots, .. } = &self.surroundings;
        [&self.root].into_iter().chain(library_roots).chain(gem_roots).cloned().collect()
    }

    /// The library that a file belongs to, such as `csv-3.3.2` or `Ruby`. `None` for the user's code.
    pub fn library_of(&self, path: &Path) -> Option<String> {
        if path.to_string_lossy().starts_with("<internal:") {
            return Some("Ruby".to_owned());
        }
        // A project can itself be inside a gem folder, as when a gem is being debugged in place.
        let roots = self.surroundings.library_roots.iter();
        let inside = roots
            .filter(|root| !(self.root.starts_with(root) && path.starts_with(&self.root)))
            .find_map(|root| path.strip_prefix(root).ok());
        let relative = path.strip_prefix(&self.root).unwrap_or(path);
        let inside = inside.or(is_installed(relative).then_some(relative))?;
        let mut after_gems = inside.iter().skip_while(|part| *part != "gems");
        let gem = after_gems.find(|part| part.to_string_lossy().contains('-'));
        // What is copied into the project, as into `vendor`, goes by that folder.
        let name = gem.or(inside.iter().next().filter(|_| path.starts_with(&self.root)));
        Some(name.map_or("Ruby".into(), |name| name.to_string_lossy().into_owned()))
    }

    /// The folder of a loaded gem, by its name.
    pub fn gem_folder(&self, name: &str) -> Option<&Path> {
        let is_named = |folder: &&PathBuf| {
            let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
            folder_name.strip_prefix(name).is_some_and(|rest| {
                let version = rest.strip_prefix('-').unwrap_or_default();
                rest.is_empty() || version.starts_with(|first: char| first.is_ascii_digit())
            })
        };
        let Surroundings { default_gems, gem_roots, .. } = &self.surroundings;
        default_gems.get(name).or_else(|| gem_roots.iter().find(is_named)).map(PathBuf::as_path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn installed_code_is_a_library_even_when_no_ruby_has_said_where_that_is() {
        let project = Project { root: "/vendor/app".into(), ..Project::default() };
        for (path, library) in [
            ("/vendor/app/gems/billing/lib/tax.rb", None),
            (
                "/vendor/app/vendor/bundle/ruby/3.4.0/gems/rack-3.1.0/lib/rack.rb",
                Some("rack-3.1.0"),
            ),
            ("/vendor/app/vendor/old.rb", Some("vendor")),
            ("/usr/lib/ruby/3.4.0/set.rb", Some("Ruby")),
        ] {
            assert_eq!(project.library_of(Path::new(path)).as_deref(), library, "{path}");
        }
    }
}
