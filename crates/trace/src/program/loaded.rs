//! A source together with its sites. A saved run keeps both, so that it does not depend on the rewriter.

use serde::{Deserialize, Serialize};

use super::{File, Kind, Name, Program, Site, SiteId, Source, Style};

/// The rewriter nests no deeper, so no more steps follow from one.
const LONGEST_IMPLICATION: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Loaded {
    pub(crate) source: Source,
    encoding: String,
    has_frozen_literals: bool,
    pub(crate) sites: Vec<Site>,
    /// The names that it was the first to give to `attr_reader` and the like.
    readers: Vec<Name>,
    writers: Vec<Name>,
}

impl Program {
    /// The file that was added last. `earlier` are those before it.
    pub(crate) fn latest<'a>(&self, earlier: impl Iterator<Item = &'a Loaded> + Clone) -> Loaded {
        let index = self.files.len() - 1;
        let (file, sites) =
            (&self.files[index], &self.catalogue.sites[self.ids().start as usize..]);
        let (mut readers, mut writers) =
            (self.catalogue.readers.clone(), self.catalogue.writers.clone());
        for loaded in earlier {
            loaded.readers.iter().for_each(|name| drop(readers.take(name)));
            loaded.writers.iter().for_each(|name| drop(writers.take(name)));
        }
        Loaded {
            source: file.source.clone(),
            encoding: file.encoding_name().to_owned(),
            has_frozen_literals: file.has_frozen_literals,
            sites: sites[sites.partition_point(|site| site.file < index as u32)..].to_vec(),
            readers: readers.into_iter().collect(),
            writers: writers.into_iter().collect(),
        }
    }

    /// The index of the version of a file that ran last.
    pub(crate) fn version_of(&self, ruby_path: &str) -> Option<u32> {
        self.by_ruby_path.get(ruby_path)?.last().copied()
    }

    /// Fails if the sites are no tree over the source.
    pub(crate) fn restore(&mut self, loaded: &Loaded) -> Option<()> {
        let (first, index) = (self.ids().end, self.files.len() as u32);
        self.catalogue.sites.extend_from_slice(&loaded.sites);
        let file = File::known(loaded.source.clone(), &loaded.encoding, loaded.has_frozen_literals);
        self.files.push(file);
        self.rewritings.push(None);
        self.catalogue.readers.extend(loaded.readers.iter().cloned());
        self.catalogue.writers.extend(loaded.writers.iter().cloned());
        self.note_variables(first);
        (first..self.ids().end).all(|id| self.is_sound(id, first, index)).then_some(())?;
        self.run_again(index)
    }

    /// A version that was loaded before is the current one again.
    pub(crate) fn run_again(&mut self, index: u32) -> Option<()> {
        let path = self.files.get(index as usize)?.source.ruby_path.clone();
        let versions = self.by_ruby_path.entry(path).or_default();
        versions.retain(|&version| version != index);
        versions.push(index);
        Some(())
    }

    /// Whatever walks the sites trusts this, and ends because of it.
    fn is_sound(&self, id: SiteId, first: SiteId, file: u32) -> bool {
        let (site, own) = (&self[id], first..self.ids().end);
        let length = self.files[file as usize].source.code.len() as u32;
        let is_placed = match &site.kind {
            Kind::Scope(scope) if site.parent == id => {
                site.scope == id && scope.style != Style::Block
            }
            Kind::Scope(_) => site.scope == id && (first..id).contains(&site.parent),
            _ => (first..id).contains(&site.parent) && site.scope == self[site.parent].scope,
        };
        let next = |&id: &SiteId| Some(own.contains(&id).then(|| self[id].implies.as_ref())??.site);
        let mut implied = std::iter::successors(Some(id), next).enumerate();
        is_placed
            && site.file == file
            && (id + 1..=own.end).contains(&site.end)
            && site.span.start <= site.span.end
            && site.span.end <= length
            && !matches!(site.kind, Kind::Target { source, .. } if !own.contains(&source))
            && implied.all(|(count, id)| count < LONGEST_IMPLICATION && own.contains(&id))
    }
}
