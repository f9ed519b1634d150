//! The picture that a list or a box file means, which may have been written on another machine.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use itertools::Itertools;

use super::files::{Source, Storage};
use super::folder::Folder;
use crate::names;
use crate::spelling::folded;

pub struct Resolver<'a> {
    source: &'a Source,
    /// Every picture in reach, under its folded stem. Made when the usual places first fail.
    by_stem: OnceLock<HashMap<String, Vec<String>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, by_stem: OnceLock::new() }
    }

    /// The picture that the file `mentioner` calls `written`.
    pub fn find(&self, mentioner: &str, written: &str) -> Option<String> {
        let (folder, path) = (names::parent(mentioner), names::tidy(written));
        // COCO keeps the pictures of `annotations/instances_val.json` in `val`.
        let namesake = names::stem(mentioner).trim_start_matches("instances_");
        let homes = ["", namesake, "images", "..", "../images", "../JPEGImages"].map(str::to_owned);
        let homes = homes.into_iter().chain([format!("../{namesake}"), format!("../images/{namesake}")]);
        let mut usual = homes.map(|home| names::tidy(&format!("{folder}/{home}/{path}")));
        let found = usual.find(|file| self.holds(file));
        found.or_else(|| self.absolute(written)).or_else(|| self.by_name(folder, written))
    }

    /// The picture with this stem that lies nearest to `folder`, in a tree such as `labels/train` beside
    /// `images/train`.
    pub fn by_stem(&self, folder: &str, stem: &str) -> Option<String> {
        nearest(self.namesakes(stem).iter(), folder)
    }

    fn holds(&self, file: &str) -> bool {
        match &self.source.storage {
            Storage::Folder(folder) => folder.path(file).is_file(),
            Storage::Zip(archive) => archive.holds(file),
            Storage::Memory(files) => files.contains_key(file),
        }
    }

    /// A path from the root of this machine, made relative to the source.
    fn absolute(&self, written: &str) -> Option<String> {
        let Storage::Folder(folder) = &self.source.storage else { return None };
        let path = Path::new(written);
        (path.is_absolute() && path.is_file()).then_some(())?;
        let root = folder.root.join(".").canonicalize().ok()?;
        let path = path.parent()?.canonicalize().ok()?.join(path.file_name()?);
        let shared = root.iter().zip(&path).take_while(|(ours, theirs)| ours == theirs).count();
        let up = root.iter().skip(shared).map(|_| "..".into());
        let mut parts = up.chain(path.iter().skip(shared).map(|part| part.to_string_lossy()));
        Some(if shared == 0 { written.to_owned() } else { parts.join("/") })
    }

    /// A picture whose path ends as the written one does, in any letter case, or the other way round.
    fn by_name(&self, folder: &str, written: &str) -> Option<String> {
        let path = format!("/{}", folded(&names::tidy(written)));
        let from_elsewhere = written.starts_with(['/', '\\']) || written.contains(':');
        let fits = |file: &&String| {
            let file = format!("/{}", folded(file));
            let same_name = names::file_name(&file) == names::file_name(&path);
            file.ends_with(&path) || path.ends_with(&file) || (from_elsewhere && same_name)
        };
        let candidates = self.namesakes(names::stem(&path)).iter().filter(fits);
        let bare = || self.by_stem(folder, &path[1..]);
        nearest(candidates, &format!("{folder}/{}", names::parent(&path))).or_else(bare)
    }

    fn namesakes(&self, stem: &str) -> &[String] {
        let index = self.by_stem.get_or_init(|| {
            let pictures = match &self.source.storage {
                Storage::Folder(folder) if self.source.pictures.is_empty() => {
                    Folder::list(&folder.root.join(".")).map(|(_, files)| files).unwrap_or_default()
                }
                _ => self.source.pictures.clone(),
            };
            let pictures = pictures.into_iter().filter(|file| names::is_picture(file));
            pictures.into_group_map_by(|file| folded(names::stem(file)))
        });
        index.get(&folded(stem)).map_or(&[], Vec::as_slice)
    }
}

/// The one file that shares the most folder names with `folder`. A tie is not guessed at.
fn nearest<'a>(files: impl Iterator<Item = &'a String>, folder: &str) -> Option<String> {
    let is_shared = |name: &&str| folder.split('/').any(|ours| ours.eq_ignore_ascii_case(name));
    let best = files.max_set_by_key(|file| names::parent(file).split('/').filter(is_shared).count());
    best.into_iter().exactly_one().ok().cloned()
}
