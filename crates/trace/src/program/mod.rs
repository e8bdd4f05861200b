//! The source that was recorded.

mod loaded;
mod rewrite;
mod site;
mod source;

use std::ops::{Index, Range};

pub use loaded::Loaded;
pub use rewrite::Rewritten;
use rewrite::{Catalogue, RESERVED_SITES};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use site::Implication;
pub use site::{
    ArmId, Home, Jump, Kind, Message, Name, Passing, Role, Scope, Site, SiteId, SiteKey, Style,
    Variable,
};
pub use source::{Excerpt, File, Source, Template};

/// Every source of a run, and their sites.
#[derive(Default)]
pub struct Program {
    catalogue: Catalogue,
    files: Vec<File>,
    rewritings: Vec<Option<Rewritten>>,
    by_ruby_path: FxHashMap<String, Vec<u32>>,
    writes: FxHashMap<Name, Vec<SiteId>>,
    read_names: FxHashSet<Name>,
}

impl Index<SiteId> for Program {
    type Output = Site;

    fn index(&self, id: SiteId) -> &Site {
        &self.catalogue.sites[id as usize]
    }
}

impl Program {
    /// The code to run in place of `source`, unless it cannot be recorded.
    pub fn add(&mut self, source: Source) -> Option<&Rewritten> {
        let versions = self.by_ruby_path.entry(source.ruby_path.clone()).or_default();
        let known = versions.iter().position(|&index| {
            let own = &self.files[index as usize].source;
            (&own.code, &own.shown_path, own.is_measured)
                == (&source.code, &source.shown_path, source.is_measured)
        });
        let index = known.map_or(self.files.len() as u32, |known| versions.remove(known));
        versions.push(index);
        if known.is_none() {
            let first = self.ids().end;
            let (file, rewritten) = rewrite::rewrite(source, index, &mut self.catalogue);
            self.files.push(file);
            self.rewritings.push(rewritten);
            self.note_variables(first);
        }
        self.rewriting_of(index)
    }

    pub(crate) fn rewriting_of(&self, file: u32) -> Option<&Rewritten> {
        self.rewritings[file as usize].as_ref()
    }

    fn note_variables(&mut self, first: SiteId) {
        for (site, id) in self.catalogue.sites[first as usize..].iter().zip(first..) {
            if let Some((name, _)) = site.written() {
                self.writes.entry(name.into()).or_default().push(id);
            } else if let Kind::Read(variable) = &site.kind {
                self.read_names.insert(variable.name.clone());
            }
        }
    }

    /// In the order in which they were loaded.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    pub fn contains(&self, id: SiteId) -> bool {
        self.ids().contains(&id)
    }

    pub fn ids(&self) -> Range<SiteId> {
        RESERVED_SITES..self.catalogue.sites.len() as u32
    }

    pub fn key_of(&self, id: SiteId) -> SiteKey {
        let sites = &self.catalogue.sites[RESERVED_SITES as usize..];
        let first = RESERVED_SITES + sites.partition_point(|site| site.file < self[id].file) as u32;
        SiteKey { source: self.file_of(id).digest(), index: id - first }
    }

    /// The sites that set a variable of this name, in any scope.
    pub fn writes_of(&self, name: &str) -> &[SiteId] {
        self.writes.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether any site reads a variable of this name.
    pub fn is_read(&self, name: &str) -> bool {
        self.read_names.contains(name)
    }

    /// Whether some `attr_reader` or `attr_accessor` has this name.
    pub fn is_reader(&self, name: &str) -> bool {
        self.catalogue.readers.contains(name)
    }

    pub fn is_writer(&self, name: &str) -> bool {
        self.catalogue.writers.contains(name)
    }

    pub fn is_library(&self, id: SiteId) -> bool {
        self.file_of(id).source.is_library
    }

    pub fn file_of(&self, id: SiteId) -> &File {
        &self.files[self[id].file as usize]
    }

    pub fn file_named(&self, ruby_path: &str) -> Option<&File> {
        Some(&self.files[*self.by_ruby_path.get(ruby_path)?.last()? as usize])
    }

    pub fn is_generated(&self, id: SiteId) -> bool {
        self.file_of(id).is_generated(&self[id].span)
    }

    pub fn line_of(&self, id: SiteId) -> u32 {
        self.file_of(id).line_at(self[id].span.start)
    }

    pub fn covers(&self, id: SiteId, ruby_path: &str, line: u32) -> bool {
        let file = self.file_of(id);
        file.source.ruby_path == ruby_path
            && (self.line_of(id)..=file.line_at(self[id].span.end)).contains(&line)
    }

    pub fn is_within(&self, id: SiteId, ancestor: SiteId) -> bool {
        (ancestor..self[ancestor].end).contains(&id)
    }

    pub fn children(&self, id: SiteId) -> impl Iterator<Item = SiteId> {
        let end = self[id].end;
        let inside = move |child: SiteId| Some(child).filter(|&child| child < end);
        std::iter::successors(inside(id + 1), move |&child| inside(self[child].end))
    }

    /// The site and those around it, up to but without its scope.
    pub fn lineage(&self, id: SiteId) -> impl Iterator<Item = SiteId> + Clone {
        let scope = self[id].scope;
        std::iter::successors(Some(id), |&id| Some(self[id].parent))
            .take_while(move |&id| id != scope)
    }

    pub fn scope_of(&self, id: SiteId) -> &Scope {
        match &self[self[id].scope].kind {
            Kind::Scope(scope) => scope,
            kind => unreachable!("the rewriter made {kind:?} a scope"),
        }
    }

    /// The method, class body or file around a site, looking out of blocks.
    pub fn method_of(&self, id: SiteId) -> SiteId {
        let mut scope = self[id].scope;
        while self.scope_of(scope).style == Style::Block {
            scope = self[self[scope].parent].scope;
        }
        scope
    }

    /// What runs once the expression `id` has given its value, if that can call other code or raise.
    pub fn consumer_of(&self, id: SiteId) -> Option<SiteId> {
        for inner in self.lineage(id) {
            let site = &self[inner];
            match (&self[site.parent].kind, &site.role) {
                (Kind::Jump(_), _) | (_, Role::Discarded | Role::Condition) => return None,
                (_, Role::Value | Role::Left | Role::Ensure) => {}
                _ => return Some(site.parent).filter(|&parent| parent != site.scope),
            }
        }
        None
    }

    pub fn is_in_ensure(&self, id: SiteId) -> bool {
        self.lineage(id).any(|it| self[it].role == Role::Ensure)
    }

    /// Whether a site can run more than once in one call. A `retry` needs a `rescue` beside it.
    pub fn is_in_loop(&self, id: SiteId) -> bool {
        self.lineage(id).any(|it| match self[it].kind {
            Kind::Loop => true,
            Kind::Group => self.children(it).any(|child| matches!(self[child].kind, Kind::Rescue)),
            _ => false,
        })
    }

    /// The `return`, `next` or `break` that takes a site's value.
    pub fn jump_taking(&self, id: SiteId) -> Option<(SiteId, Jump)> {
        let passing =
            self.lineage(id).take_while(|&it| matches!(self[it].role, Role::Value | Role::Left));
        passing.map(|it| self[it].parent).find_map(|parent| match self[parent].kind {
            Kind::Jump(jump) => Some((parent, jump)),
            _ => None,
        })
    }

    /// Whether a site stands where its value can be that of its method or block.
    pub fn gives_result(&self, id: SiteId) -> bool {
        self.jump_taking(id).is_some()
            || self.lineage(id).all(|it| matches!(self[it].role, Role::Value | Role::Left))
    }

    /// Whether a site is written out in full, so that nothing can have gone wrong before it.
    pub fn is_constant(&self, id: SiteId) -> bool {
        (id..self[id].end).all(|inner| match &self[inner].kind {
            Kind::Literal | Kind::Array | Kind::Hash | Kind::Built | Kind::Group => true,
            Kind::Read(variable) => variable.home == Home::Constant,
            _ => false,
        })
    }

    /// As `file:line`.
    pub fn place(&self, id: SiteId) -> String {
        format!("{}:{}", self.file_of(id).source.shown_path, self.line_of(id))
    }

    /// The first line of a site's source, shortened.
    pub fn expression(&self, id: SiteId) -> String {
        const LENGTH: usize = 60;
        let text = self.file_of(id).text(&self[id].span);
        let mut lines = text.lines().map(str::trim);
        let mut shown = lines.next().unwrap_or_default().to_owned();
        let mut cut = false;
        for line in lines {
            // A chain of calls reads well on one line.
            cut |= !line.starts_with(['.', '&']);
            if !cut {
                shown.push_str(line);
            }
        }
        if cut || shown.chars().count() > LENGTH {
            shown = shown.chars().take(LENGTH - 1).chain(['…']).collect();
        }
        shown
    }
}
