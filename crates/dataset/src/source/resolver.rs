//! The picture that a list or a box file means, which may have been written on another machine.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use itertools::Itertools;

use super::files::{Source, Storage};
use super::folder::Folder;
use crate::names;
use crate::spelling::folded;

/// Pictures, under a key that several may share.
type Index = HashMap<String, Vec<String>>;

/// Each index is made when it is first asked.
pub struct Resolver<'a> {
    source: &'a Source,
    /// For a source that is one file, the pictures below its folder.
    around: OnceLock<Vec<String>>,
    by_place: OnceLock<Index>,
    by_stem: OnceLock<Index>,
    by_letters: OnceLock<Index>,
}

impl<'a> Resolver<'a> {
    pub fn new(source: &'a Source) -> Self {
        let (around, by_place, by_stem, by_letters) = Default::default();
        Self { source, around, by_place, by_stem, by_letters }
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

    /// The picture with this stem where a box file in `folder` has its own: beside it, or in the same place under
    /// `images` as the file has under a folder such as `labels`.
    pub fn counterpart(&self, folder: &str, stem: &str) -> Option<String> {
        let place = |folder: &str, stem: &str| folded(&names::tidy(&format!("{folder}/{stem}")));
        let index = self.index(&self.by_place, |file| place(names::parent(file), names::stem(file)));
        let mirrors = names::ancestors(folder).cartesian_product(names::PICTURE_FOLDERS);
        let mirrors =
            mirrors.map(|(own, name)| format!("{}/{name}/{}", names::parent(own), &folder[own.len()..]));
        let found =
            std::iter::once(folder.to_owned()).chain(mirrors).find_map(|it| index.get(&place(&it, stem)));
        found?.iter().exactly_one().ok().cloned()
    }

    /// The picture with this stem that lies nearest to `folder`, in a tree such as `labels/train` beside
    /// `photos/train`.
    pub fn by_stem(&self, folder: &str, stem: &str) -> Option<String> {
        nearest(self.namesakes(stem).iter(), folder)
    }

    /// The same for a stem from which a server has dropped or replaced spaces and punctuation.
    pub fn by_letters(&self, folder: &str, stem: &str) -> Option<String> {
        let letters = |stem: &str| folded(stem).replace(|letter: char| !letter.is_alphanumeric(), "");
        let index = self.index(&self.by_letters, |file| letters(names::stem(file)));
        nearest(index.get(&letters(stem))?.iter(), folder)
    }

    fn holds(&self, file: &str) -> bool {
        match &self.source.storage {
            Storage::Folder(folder) => folder.path(file).is_file(),
            Storage::Zip(zip) => zip.holds(file),
            Storage::Tar(tar) => tar.holds(file),
            Storage::Memory(files) => files.contains_key(file),
        }
    }

    /// A path from the root of this machine, made relative to the source.
    fn absolute(&self, written: &str) -> Option<String> {
        let Storage::Folder(folder) = &self.source.storage else { return None };
        let path = Path::new(written);
        (path.is_absolute() && path.is_file()).then(|| path_from(&folder.root, path))?
    }

    /// A picture whose path ends as the written one does, in any letter case, or the other way round.
    fn by_name(&self, folder: &str, written: &str) -> Option<String> {
        let path = format!("/{}", folded(&names::tidy(written)));
        let from_elsewhere =
            written.starts_with(['/', '\\']) || written.contains(':') || path.starts_with("/../");
        let fits = |file: &&String| {
            let file = format!("/{}", folded(file));
            let [same_name, same_folder] = [(&*file, &*path), (names::parent(&file), names::parent(&path))]
                .map(|(ours, theirs)| names::file_name(ours) == names::file_name(theirs));
            file.ends_with(&path) || path.ends_with(&file) || (same_name && (from_elsewhere || same_folder))
        };
        let candidates = self.namesakes(names::stem(&path)).iter().filter(fits);
        let bare = || self.by_stem(folder, &path[1..]);
        nearest(candidates, &format!("{folder}/{}", names::parent(&path))).or_else(bare)
    }

    fn namesakes(&self, stem: &str) -> &[String] {
        let index = self.index(&self.by_stem, |file| folded(names::stem(file)));
        index.get(&folded(stem)).map_or(&[], Vec::as_slice)
    }

    fn index<'i>(&self, index: &'i OnceLock<Index>, key: impl Fn(&str) -> String) -> &'i Index {
        let pictures = match &self.source.storage {
            Storage::Folder(folder) if self.source.pictures.is_empty() => self
                .around
                .get_or_init(|| Folder::list(&folder.root.join(".")).map_or_default(|(_, files)| files)),
            _ => &self.source.pictures,
        };
        let pictures = pictures.iter().filter(|file| names::is_picture(file)).cloned();
        index.get_or_init(|| pictures.into_group_map_by(|file| key(file)))
    }
}

/// The way from a folder to a file, with forward slashes, if both of their folders exist.
pub fn path_from(folder: &Path, file: &Path) -> Option<String> {
    let root = folder.join(".").canonicalize().ok()?;
    let path = file.parent()?.join(".").canonicalize().ok()?.join(file.file_name()?);
    let shared = root.iter().zip(&path).take_while(|(ours, theirs)| ours == theirs).count();
    let up = root.iter().skip(shared).map(|_| "..".into());
    let mut parts = up.chain(path.iter().skip(shared).map(|part| part.to_string_lossy()));
    Some(if shared == 0 { file.display().to_string() } else { parts.join("/") })
}

/// The one file that shares the most folder names with `folder`, or else lies under `images`. A tie is not guessed at.
fn nearest<'a>(files: impl Iterator<Item = &'a String>, folder: &str) -> Option<String> {
    let is_shared = |name: &&str| folder.split('/').any(|ours| ours.eq_ignore_ascii_case(name));
    let best = files.max_set_by_key(|file| {
        let mut folders = names::parent(file).split('/');
        (folders.clone().filter(is_shared).count(), folders.any(names::is_picture_folder))
    });
    best.into_iter().exactly_one().ok().cloned()
}
