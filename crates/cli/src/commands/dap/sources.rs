//! The files of a run, as an editor names them. One that has changed since is served from the run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use girb_recorder::replay::File;
use serde_json::{Value, json};

pub struct Sources<'a> {
    files: &'a [File],
    directories: &'a [PathBuf; 2],
    described: HashMap<u32, Value>,
}

impl<'a> Sources<'a> {
    pub fn new(files: &'a [File], directories: &'a [PathBuf; 2]) -> Sources<'a> {
        Sources { files, directories, described: HashMap::new() }
    }

    pub fn describe(&mut self, index: u32) -> Value {
        let (file, directories) = (&self.files[index as usize], self.directories);
        let describe = || {
            let paths = directories.each_ref().map(|it| it.join(&file.source.shown_path));
            let path = paths.iter().find(|path| path.is_file()).unwrap_or(&paths[0]);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let mut source = json!({"name": name, "path": path.to_string_lossy()});
            if !is_unchanged(file, path) {
                source["sourceReference"] = (index + 1).into();
                source["origin"] = "as it ran".into();
            }
            source
        };
        self.described.entry(index).or_insert_with(describe).clone()
    }

    /// Every version of the file that a `Source` of the protocol names.
    pub fn named(&self, source: &Value) -> Vec<u32> {
        let path = Path::new(source["path"].as_str().unwrap_or_default());
        let path = path.canonicalize().unwrap_or(path.to_owned());
        let by_path = || {
            let is_it = |file: &&File| {
                self.directories.iter().any(|it| it.join(&file.source.shown_path) == path)
            };
            self.files.iter().find(is_it)
        };
        let shown = self
            .referred(&source["sourceReference"])
            .or_else(by_path)
            .map(|it| &it.source.shown_path);
        let versions =
            self.files.iter().zip(0..).filter(|(it, _)| Some(&it.source.shown_path) == shown);
        versions.map(|(_, index)| index).collect()
    }

    /// The answer to a `source` request.
    pub fn text(&self, arguments: &Value) -> Option<String> {
        let by_source = || self.files.get(*self.named(&arguments["source"]).last()? as usize);
        let file = self.referred(&arguments["source"]["sourceReference"]);
        let file = file.or(self.referred(&arguments["sourceReference"])).or_else(by_source)?;
        Some(file.shown_text().into_owned())
    }

    fn referred(&self, reference: &Value) -> Option<&'a File> {
        self.files.get(usize::try_from(reference.as_u64()?.checked_sub(1)?).ok()?)
    }
}

fn is_unchanged(file: &File, path: &Path) -> bool {
    let template = file.source.template.as_ref().and_then(|it| it.text.as_ref());
    let ran = template.map_or(&file.source.code[..], String::as_bytes);
    // A run may name any path, so only a plain file of the right size is read.
    path.metadata().is_ok_and(|it| it.is_file() && it.len() == ran.len() as u64)
        && std::fs::read(path).is_ok_and(|bytes| bytes == ran)
}
