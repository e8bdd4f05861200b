//! Which files are recorded.

use std::path::{Path, PathBuf};

use girb_target::local_gems;
use girb_target::project::is_installed;

/// `--into all` leaves out what loads, runs and reports on the program, unless it is named too.
const TOOLS: &[&str] = &[
    "bootsnap",
    "bundler",
    "did_you_mean",
    "error_highlight",
    "minitest",
    "power_assert",
    "prism",
    "rake",
    "rspec",
    "rubygems",
    "syntax_suggest",
    "test-unit",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Owner {
    Project,
    Library,
}

pub struct Selection {
    roots: Vec<PathBuf>,
    into: Vec<String>,
    /// The names in `into` that some file has matched.
    matched: Vec<String>,
    probe: PathBuf,
}

impl Selection {
    pub fn new(root: PathBuf, into: Vec<String>, probe: PathBuf) -> Selection {
        let gems = local_gems::folders(&root);
        Selection { roots: [vec![root], gems].concat(), into, matched: Vec::new(), probe }
    }

    pub fn root(&self) -> &Path {
        &self.roots[0]
    }

    pub fn has_libraries(&self) -> bool {
        !self.into.is_empty()
    }

    /// A script outside the project is the user's too, and so is what lies beside it.
    /// Returns every folder of the user's code.
    pub fn add_script(&mut self, script: Option<&Path>) -> &[PathBuf] {
        let is_own = |script: &&Path| {
            script.extension().is_some_and(|it| it == "rb")
                && !is_installed(script)
                && !script.starts_with(self.root())
        };
        let folder = script.filter(is_own).and_then(Path::parent);
        self.roots.extend(folder.map(Path::to_owned));
        &self.roots
    }

    pub fn owner(&mut self, path: &Path) -> Option<Owner> {
        if path.starts_with(&self.probe) {
            return None;
        }
        // The nearest root, since a gem of the user's may be in `vendor`.
        let inside = self.roots.iter().filter_map(|root| path.strip_prefix(root).ok());
        let inside = inside.min_by_key(|inside| inside.as_os_str().len());
        let named = self.into.iter().find(|name| belongs_to(inside.unwrap_or(path), name)).cloned();
        let is_named = named.is_some();
        self.matched.extend(named.filter(|name| !self.matched.contains(name)));
        if inside.is_some_and(|inside| !is_installed(inside)) {
            return Some(Owner::Project);
        }
        let is_tool = || TOOLS.iter().any(|tool| belongs_to(path, tool));
        (is_named || (self.into.iter().any(|name| name == "all") && !is_tool()))
            .then_some(Owner::Library)
    }

    /// Whether a file is test code, going by where it is.
    pub fn holds_tests(&self, path: &Path) -> bool {
        let Some(inside) = self.roots.iter().find_map(|root| path.strip_prefix(root).ok()) else {
            return false;
        };
        let folders: Vec<_> = inside.parent().into_iter().flatten().collect();
        // What a project ships may have a folder of such a name, as `lib/rack/test` is.
        let outside_code =
            folders.iter().take_while(|it| !["lib", "app"].iter().any(|code| **it == *code));
        let name = inside.file_stem().unwrap_or_default().to_string_lossy();
        outside_code
            .clone()
            .any(|it| ["test", "tests", "spec", "specs"].iter().any(|tests| *it == *tests))
            || (outside_code.count() == folders.len()
                && (name.starts_with("test_")
                    || name.ends_with("_test")
                    || name.ends_with("_spec")))
    }

    pub fn unmatched(&self) -> impl Iterator<Item = &String> {
        self.into.iter().filter(|name| *name != "all" && !self.matched.contains(name))
    }
}

/// By the name of a gem, or by what is required: `net-imap`, `net/imap`, `csv`.
fn belongs_to(path: &Path, name: &str) -> bool {
    let name = if name == "yaml" { "psych" } else { name };
    let path = format!("/{}", path.to_string_lossy());
    let gem = format!("/gems/{}-", name.replace('/', "-"));
    let feature = name.replace('-', "/");
    path.contains(&gem)
        || [name, &feature]
            .iter()
            .any(|it| path.contains(&format!("/{it}/")) || path.ends_with(&format!("/{it}.rb")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owner(into: &[&str], path: &str) -> Option<Owner> {
        let into = into.iter().map(|name| name.to_string()).collect();
        Selection::new("/vendor/app".into(), into, "/cache/probe".into()).owner(Path::new(path))
    }

    #[test]
    fn installed_code_inside_the_project_is_not_the_projects() {
        assert_eq!(owner(&[], "/vendor/app/lib/cart.rb"), Some(Owner::Project));
        assert_eq!(owner(&[], "/vendor/app/gems/billing/lib/tax.rb"), Some(Owner::Project));
        assert_eq!(owner(&[], "/vendor/app/vendor/bundle/rack.rb"), None);
        assert_eq!(owner(&[], "/vendor/app/.rbenv/lib/ruby/3.4.0/csv.rb"), None);
        assert_eq!(owner(&[], "/vendor/app/.gem/gems/rack-3.1.0/lib/rack.rb"), None);
    }

    #[test]
    fn a_library_is_named_by_its_gem_or_its_feature() {
        let imap = "/r/lib/ruby/gems/3.2.0/gems/net-imap-0.3.4/lib/net/imap/flags.rb";
        for name in ["net-imap", "net/imap", "all"] {
            assert_eq!(owner(&[name], imap), Some(Owner::Library));
        }
        assert_eq!(owner(&["csv"], "/r/lib/ruby/3.2.0/csv.rb"), Some(Owner::Library));
        assert_eq!(owner(&["csv"], imap), None);
    }

    #[test]
    fn test_code_is_known_by_where_it_is() {
        let selection = Selection::new("/test/shop".into(), Vec::new(), "/cache/probe".into());
        let holds_tests = |path| selection.holds_tests(&Path::new("/test/shop").join(path));
        assert!(
            ["spec/support/money.rb", "billing/test/lib/a.rb", "cart_test.rb"]
                .into_iter()
                .all(holds_tests)
        );
        assert!(
            !["cart.rb", "lib/rack/test/utils.rb", "app/models/blood_test.rb"]
                .into_iter()
                .any(holds_tests)
        );
    }

    #[test]
    fn all_leaves_out_tools_and_girb() {
        let minitest = "/r/gems/minitest-5.0.0/lib/minitest.rb";
        assert_eq!(owner(&["all"], minitest), None);
        assert_eq!(owner(&["all", "minitest"], minitest), Some(Owner::Library));
        assert_eq!(owner(&["all"], "/cache/probe/girb.rb"), None);
    }
}
