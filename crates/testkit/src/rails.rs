//! Real Rails, RSpec and Bootsnap, as `bin/support/gems.sh` installs them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::{Project, Ruby, dev_cache};

pub struct Rails;

static PREPARED_APP: LazyLock<PathBuf> = LazyLock::new(prepared_app);

impl Rails {
    /// An empty project whose `ruby` finds the gems, with `rspec`, `rails` and `puma` on its PATH.
    pub fn empty_project() -> Project {
        // The file's PATH replaces this Ruby with the one that the gems are built for.
        let mut project = Project::new(Ruby::newest());
        for (name, value) in environment().lines().filter_map(|line| line.split_once('=')) {
            project.set_env(name, value);
        }
        project
    }

    /// A value for RUBYLIB with which any Ruby finds Pry, which has no native code.
    pub fn pry_load_path() -> &'static str {
        static PATH: LazyLock<String> = LazyLock::new(|| {
            let code = "require 'pry'; print %w[pry coderay method_source]\
                .map { File.dirname($LOAD_PATH.resolve_feature_path(_1).last) }.join(':')";
            let output = Rails::empty_project().command("ruby").args(["-e", code]).output();
            String::from_utf8(output.expect("Ruby starts").stdout).expect("the paths are UTF-8")
        });
        &PATH
    }

    /// An empty project in which any Ruby finds those of the gems that have no extension, and `rspec`.
    pub fn pure_gems_on(ruby: &Ruby) -> Project {
        let mut project = Project::new(ruby);
        let environment = environment();
        let variable = |name: &str| {
            environment.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default()
        };
        // Active Support needs its own Minitest, which the newest Ruby's would hide.
        let gems = variable("GEM_PATH=")
            .split(':')
            .flat_map(|it| fs::read_dir(Path::new(it).join("gems")))
            .flatten()
            .flatten();
        let minitest =
            gems.filter(|it| it.file_name().to_string_lossy().starts_with("minitest-5")).last();
        let libraries = minitest.map(|it| it.path().join("lib")).into_iter().chain(
            variable("RUBYLIB=").split(':').next().filter(|it| !it.is_empty()).map(PathBuf::from),
        );
        project.set_env("RUBYLIB", std::env::join_paths(libraries).expect("plain paths"));
        project.set_env("PATH", format!("{}:{}", ruby.bin_folder().display(), variable("PATH=")));
        // The first holds the gems of the other Ruby. An empty last one stands for those of this.
        let folders: Vec<&str> = variable("GEM_PATH=").split(':').skip(1).chain([""]).collect();
        project.set_env("GEM_PATH", folders.join(":"));
        // Rails' plugin for Minitest needs gems that have one.
        project.set_env("MT_NO_PLUGINS", "1");
        project
    }

    /// A private copy of one small application of `tests/fixtures/rails_cases`.
    pub fn case(name: &str) -> Project {
        let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/rails_cases");
        let project = Rails::empty_project();
        copy_files(&cases.join(name), project.root());
        project.write("../boot.rb", fs::read(cases.join("boot.rb")).expect("it is readable"));
        project
    }

    /// A private copy of `tests/fixtures/rails_app`: bundled, with a seeded development database,
    /// an empty test database and a warm Bootsnap cache.
    pub fn app() -> Project {
        let project = Rails::empty_project();
        copy_files(&PREPARED_APP, project.root());
        project
    }
}

fn environment() -> String {
    let file = prefix().join("environment");
    fs::read_to_string(&file).unwrap_or_else(|error| {
        panic!("{}: {error}. Run bin/test, which installs Rails", file.display())
    })
}

fn prefix() -> PathBuf {
    dev_cache().join("rails")
}

/// Preparing takes seconds and copying does not, so each version of the fixture is prepared once.
fn prepared_app() -> PathBuf {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/rails_app");
    let prepared = prefix().join(format!("app-{:016x}", fingerprint(&fixture)));
    if prepared.exists() {
        return prepared;
    }
    let project = Rails::empty_project();
    copy_files(&fixture, project.root());
    run(&project, "bundle", &["install", "--local"]);
    run(&project, "ruby", &["bin/rails", "db:prepare"]);
    run(&project, "ruby", &["bin/rails", "test"]);
    fs::remove_dir_all(project.root().join("log")).expect("Rails has written logs");

    let staging = tempfile::tempdir_in(prefix()).expect("the cache is writable");
    let copy = staging.path().join("app");
    copy_files(project.root(), &copy);
    // Another test process may have got there first, with the same result.
    if let Err(error) = fs::rename(&copy, &prepared) {
        assert!(prepared.exists(), "{}: {error}", prepared.display());
    }
    prepared
}

fn run(project: &Project, program: &str, arguments: &[&str]) {
    let output = project.command(program).args(arguments).output().expect("the command starts");
    assert!(
        output.status.success(),
        "{program} {} failed:\n{}{}",
        arguments.join(" "),
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

fn fingerprint(folder: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    for file in relative_files(folder) {
        (&file, fs::read(folder.join(&file)).expect("the file is readable")).hash(&mut hasher);
    }
    hasher.finish()
}

fn copy_files(from: &Path, to: &Path) {
    for file in relative_files(from) {
        let copy = to.join(&file);
        fs::create_dir_all(copy.parent().expect("a file has a folder")).expect("its folder");
        fs::copy(from.join(&file), copy).expect("the file is copied");
    }
}

/// Every file below `folder`, sorted.
fn relative_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).expect("the folder is readable") {
        let entry = entry.expect("the folder is readable");
        let name = PathBuf::from(entry.file_name());
        if entry.file_type().expect("it has a type").is_dir() {
            files.extend(relative_files(&entry.path()).into_iter().map(|file| name.join(file)));
        } else {
            files.push(name);
        }
    }
    files.sort();
    files
}
