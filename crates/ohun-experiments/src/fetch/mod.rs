//! Fetches corpora from their upstream repositories, and lays them out as recipes expect.

mod catalogue;
mod download;
mod extract;

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::num::NonZeroUsize;
use std::path::Path;

use ohun::text::{Orthography, Overlap, full_message};
use ureq::http::Uri;
use zip::ZipArchive;

pub use catalogue::{Catalogue, Entry};
use download::{Downloads, Fault};

use crate::error::Error;
use crate::files::write;
use ohun_corpus::CorpusReader;
use ohun_corpus::even_sample;

/// What became of an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fetched {
    /// Its file was there already, and is left as it is.
    Present,
    /// Its file was written, without this many lines of dev or test text.
    Written(usize),
    /// It could not be had, for this reason.
    Failed(String),
}

struct Fetcher<'a> {
    catalogue: &'a Catalogue,
    data: &'a Path,
    downloads: Downloads<'a>,
    /// The passages of each group of held-out files.
    overlaps: BTreeMap<Vec<&'a str>, Overlap>,
}

/// Makes the files of `entries` in the folder `data`, in order, from a server that is laid out as
/// GitHub is. One that fails does not stop the others.
pub fn fetch(
    catalogue: &Catalogue,
    entries: &[&Entry],
    server: &str,
    data: &Path,
    on_progress: &mut dyn FnMut(&Entry, Fetched),
) -> Result<(), Error> {
    let server = &Uri::try_from(server)
        .map_err(|fault| Error::setting(format!("the server is no URL: {fault}")))?;
    let downloads = Downloads::open(server, data.join("upstream"), &catalogue.sha256);
    let downloads =
        downloads.map_err(|fault| Error::setting(format!("nothing can be fetched: {fault}")))?;
    let mut fetcher = Fetcher { catalogue, data, downloads, overlaps: BTreeMap::new() };
    for entry in entries {
        let fetched = fetcher.make(entry);
        on_progress(entry, fetched.unwrap_or_else(|fault| Fetched::Failed(full_message(&*fault))));
    }
    Ok(())
}

impl<'a> Fetcher<'a> {
    fn make(&mut self, entry: &Entry) -> Result<Fetched, Fault> {
        let path = self.data.join(&entry.path);
        if path.exists() {
            return Ok(Fetched::Present);
        }
        let files = self.upstream(entry)?;
        if entry.verbatim {
            write(&path, &Vec::from_iter(files.into_iter().flat_map(|(_, bytes)| bytes)))?;
            return Ok(Fetched::Written(0));
        }
        let lines = files.iter().map(|(name, bytes)| entry.extract(name, bytes));
        let mut lines = lines.collect::<Result<Vec<_>, _>>()?.concat();
        let mut dropped = 0;
        if let Some(overlap) = self.held_out(entry)? {
            let mut seen = HashSet::new();
            lines.retain(|line| line.contains(char::is_alphabetic) && seen.insert(line.clone()));
            dropped = lines.extract_if(.., |line| overlap.touches(line)).count();
        }
        if lines.is_empty() {
            return Err("its upstream files hold no text that the catalogue's rules find".into());
        }
        let lines = even_sample(lines, entry.sample.unwrap_or(NonZeroUsize::MAX));
        write(&path, (lines.join("\n") + "\n").as_bytes())?;
        Ok(Fetched::Written(dropped))
    }

    /// The name and the bytes of each of an entry's upstream files.
    fn upstream(&mut self, entry: &Entry) -> Result<Vec<(String, Vec<u8>)>, Fault> {
        let Some(pattern) = &entry.pattern else {
            return entry
                .files
                .iter()
                .map(|name| Ok((name.clone(), fs::read(self.downloads.file(entry, name)?)?)))
                .collect();
        };
        let path = self.downloads.archive(entry)?;
        let mut files = Vec::new();
        let archive = ZipArchive::new(BufReader::new(File::open(&path)?));
        let mut archive = archive
            .map_err(|fault| format!("{} is damaged ({fault}); delete it", path.display()))?;
        for index in 0..archive.len() {
            let mut file = archive.by_index(index)?;
            // All are inside one folder, which is named for the commit.
            let name = String::from_utf8_lossy(file.name_raw())
                .split_once('/')
                .unwrap_or_default()
                .1
                .to_owned();
            if file.is_file()
                && pattern.0.is_match(&name)
                && entry.largest.is_none_or(|most| file.size() <= most)
            {
                let mut bytes = Vec::new();
                io::copy(&mut file, &mut bytes)?;
                files.push((name, bytes));
            }
        }
        files.sort();
        Ok(files)
    }

    /// The passages that must not be in an entry's text, if it is for training.
    fn held_out(&mut self, entry: &Entry) -> Result<Option<&Overlap>, Fault> {
        let paths: Vec<_> =
            self.catalogue.held_out(entry).map(|other| other.path.as_str()).collect();
        if !paths.is_empty() && !self.overlaps.contains_key(&paths) {
            let orthography = &Orthography::find_or_generic(Orthography::UNNAMED)?;
            let mut sentences = Vec::new();
            for path in &paths {
                let read = CorpusReader::new(orthography).content(&self.data.join(path));
                let (content, _) =
                    read.map_err(|_| format!("{path} is needed, to keep its sentences out"))?;
                sentences.extend(content.sentences());
            }
            self.overlaps.insert(paths.clone(), Overlap::new(sentences.iter()));
        }
        Ok(self.overlaps.get(&paths))
    }
}
