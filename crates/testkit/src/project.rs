//! A scratch project with a home folder and an environment of its own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use crate::Ruby;

/// Commands start from an empty environment, so no provider key or proxy of the developer's
/// reaches them.
pub struct Project {
    _folder: TempDir,
    root: PathBuf,
    home: PathBuf,
    env: BTreeMap<String, OsString>,
}

impl Project {
    pub fn new(ruby: &Ruby) -> Project {
        Project::named(ruby, "app")
    }

    pub fn named(ruby: &Ruby, name: &str) -> Project {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let base = folder.path().canonicalize().expect("it exists");
        let (root, home) = (base.join(name), base.join("home"));
        fs::create_dir_all(&root).expect("the project folder");
        fs::create_dir_all(&home).expect("the home folder");
        let path = env::join_paths([ruby.bin_folder(), Path::new("/usr/bin"), Path::new("/bin")]);
        let mut env = BTreeMap::from([
            ("PATH".to_owned(), path.expect("a valid PATH")),
            ("HOME".to_owned(), home.clone().into()),
            ("LANG".to_owned(), "C.UTF-8".into()),
            ("TERM".to_owned(), "xterm-256color".into()),
        ]);
        // By this, bin/signatures watches each Ruby.
        env.extend(env::var_os("GIRB_TEST_RUBYOPT").map(|options| ("RUBYOPT".to_owned(), options)));
        Project { _folder: folder, root, home, env }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// `path` is relative to the project, or absolute.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("its folder");
        fs::write(&path, content).expect("the file is written");
        path
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).expect("the file is readable")
    }

    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Project {
        self.env.insert(name.to_owned(), value.as_ref().to_owned());
        self
    }

    pub fn unset_env(&mut self, name: &str) -> &mut Project {
        self.env.remove(name);
        self
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().envs(&self.env).stdin(Stdio::null());
        command
    }
}
