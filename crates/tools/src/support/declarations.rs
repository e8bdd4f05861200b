//! Finds where a model declares something, which Rails itself does not record.

use std::path::PathBuf;

use girb_protocol::state::Location;
use girb_toolbox::ToolContext;
use ruby_prism::{CallNode, Visit};

/// A call without a receiver, such as `validates :name, presence: true`.
pub struct Macro {
    pub location: Location,
    pub name: String,
    pub source: String,
    /// Its symbol and string arguments, and the keys of its options.
    words: Vec<String>,
}

impl Macro {
    /// `enum status: …, role: …` declares several.
    pub fn declares(&self, word: &str) -> bool {
        let is_keyed = self.source.contains(&format!("{word}:")) && self.name == "enum";
        is_keyed || self.words.first().is_some_and(|first| first == word)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.words.iter().any(|known| known == word)
    }
}

/// `files` are those of a model and its ancestors. Of a library's, only the first is read.
pub async fn macros_of(files: &[PathBuf], context: &ToolContext) -> Vec<Macro> {
    let mut macros = Vec::new();
    let is_own = |file: &&PathBuf| context.project.library_of(file).is_none();
    for file in files.iter().take(1).chain(files.iter().skip(1).filter(is_own)) {
        if let Ok(source) = context.files().read_text(file).await {
            macros.extend(macros_in(file.clone(), &source));
        }
    }
    macros
}

fn macros_in(file: PathBuf, source: &str) -> Vec<Macro> {
    let mut finder = Finder { file, found: Vec::new() };
    finder.visit(&ruby_prism::parse(source.as_bytes()).node());
    finder.found
}

struct Finder {
    file: PathBuf,
    found: Vec<Macro>,
}

impl<'pr> Visit<'pr> for Finder {
    fn visit_call_node(&mut self, call: &CallNode<'pr>) {
        if let (None, Some(arguments)) = (call.receiver(), call.arguments()) {
            let nodes = arguments.arguments().iter().flat_map(|argument| {
                let Some(options) = argument.as_keyword_hash_node() else { return vec![argument] };
                options.elements().iter().filter_map(|it| Some(it.as_assoc_node()?.key())).collect()
            });
            let words = nodes.filter_map(|node| {
                let symbol = node.as_symbol_node().map(|it| text(it.unescaped()));
                symbol.or_else(|| node.as_string_node().map(|it| text(it.unescaped())))
            });
            let line = i64::from(call.location().start_line());
            self.found.push(Macro {
                location: Location { file: self.file.clone(), line },
                name: text(call.name().as_slice()),
                source: text(call.location().as_slice()),
                words: words.collect(),
            });
        }
        ruby_prism::visit_call_node(self, call);
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
