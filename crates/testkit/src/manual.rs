//! The Markdown pages of the manual, taken apart for the tests that check their examples.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is in crates/")
}

#[derive(Default)]
pub struct Page {
    /// Relative to the checkout.
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    pub inline_code: Vec<String>,
    /// Of images too.
    pub links: Vec<String>,
    /// Each heading, as the fragment of a link to it.
    pub anchors: Vec<String>,
}

#[derive(Default)]
pub struct Block {
    /// Such as `docs/why.md:12`.
    pub place: String,
    pub language: String,
    /// The text of the HTML comment just before it.
    pub mark: String,
    pub code: String,
}

impl Page {
    pub fn all() -> Vec<Page> {
        let entries = ["", "docs"].map(|folder| fs::read_dir(checkout().join(folder)).unwrap());
        let mut paths: Vec<_> =
            entries.into_iter().flatten().map(|it| it.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
        paths.sort();
        let read = |path: &PathBuf| {
            Page::parse(path.strip_prefix(checkout()).unwrap(), &fs::read_to_string(path).unwrap())
        };
        paths.iter().map(read).collect()
    }

    pub fn parse(path: &Path, markdown: &str) -> Page {
        let mut page = Page { path: path.to_owned(), ..Page::default() };
        let (mut mark, mut text) = (String::new(), String::new());
        for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Html(html) | Event::InlineHtml(html) => {
                    let comment =
                        html.trim().strip_prefix("<!--").and_then(|it| it.strip_suffix("-->"));
                    mark = comment.unwrap_or_default().trim().to_owned();
                    let targets = [" src=\"", " href=\""].map(|name| html.split(name).skip(1));
                    let targets =
                        targets.into_iter().flatten().filter_map(|it| it.split('"').next());
                    page.links.extend(targets.map(str::to_owned));
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language = match kind {
                        CodeBlockKind::Fenced(language) => language.to_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                    let line = markdown[..range.start].matches('\n').count() + 1;
                    let place = format!("{}:{line}", path.display());
                    let mark = std::mem::take(&mut mark);
                    page.blocks.push(Block { place, language, mark, ..Block::default() });
                    text.clear();
                }
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.last_mut().unwrap().code = text.clone()
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor_of(&text)),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Code(code) => {
                    text += &code;
                    page.inline_code.push(code.to_string());
                }
                Event::Text(more) => text += &more,
                _ => {}
            }
        }
        page.blocks.retain(|block| block.mark != "unchecked");
        page
    }
}

fn anchor_of(heading: &str) -> String {
    let is_kept = |character: &char| character.is_alphanumeric() || " -_".contains(*character);
    heading.to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")
}

impl Block {
    /// The lines that a reader would type into a shell, each with the output shown for it.
    pub fn commands(&self) -> Vec<(String, Vec<String>)> {
        let mut commands: Vec<(String, Vec<String>)> = Vec::new();
        let is_script = ["sh", "bash", "shell"].contains(&self.language.as_str());
        for line in self.code.replace("\\\n", " ").lines() {
            match (line.strip_prefix("$ ").or(is_script.then_some(line)), commands.last_mut()) {
                (Some(command), _) => commands.push((command.to_owned(), Vec::new())),
                (None, Some((_, output))) => output.push(line.to_owned()),
                (None, None) => {}
            }
        }
        commands
    }
}
