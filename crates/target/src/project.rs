//! What counts as the user's project, and what as a library.

use std::path::{Path, PathBuf};

use girb_protocol::state::Surroundings;

/// The nearest folder upwards with a Gemfile or `.git`, or else `directory` itself.
pub fn root_of(directory: &Path) -> PathBuf {
    let is_root = |folder: &&Path| folder.join("Gemfile").exists() || folder.join(".git").exists();
    directory.ancestors().find(is_root).unwrap_or(directory).to_owned()
}

#[derive(Debug, Clone, Default)]
pub struct Project {
    pub root: PathBuf,
    pub surroundings: Surroundings,
}

impl Project {
    pub fn new(surroundings: Surroundings) -> Project {
        let root = surroundings.root.clone().unwrap_or_else(|| root_of(&surroundings.cwd));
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

    /// A relative path is taken from the current directory if it exists there, else from the root.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        let from_cwd = self.cwd().join(&path);
        let from_root = self.root.join(&path);
        let path = if !from_cwd.exists() && from_root.exists() { from_root } else { from_cwd };
        path.components().collect()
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
            .find_map(|root| path.strip_prefix(root).ok())?;
        let mut after_gems = inside.iter().skip_while(|part| *part != "gems");
        let gem = after_gems.find(|part| part.to_string_lossy().contains('-'));
        Some(gem.map_or("Ruby".into(), |gem| gem.to_string_lossy().into_owned()))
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
        self.surroundings.gem_roots.iter().find(is_named).map(PathBuf::as_path)
    }
}
