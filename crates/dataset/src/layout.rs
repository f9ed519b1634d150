//! What the folders of a source say: the class and the split of each picture.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ocellus_core::Skipped;

use crate::masks::photos_and_masks;
use crate::{Entry, Source, Split, spelling};

/// The labels of a source's pictures.
#[derive(Debug, Default)]
pub struct Layout {
    /// In byte order of path. Each is in [`Split::Train`] or [`Split::Test`].
    pub entries: Vec<Entry>,
    /// The pictures that have no class.
    pub strays: Vec<Skipped>,
    pub masks: Vec<Skipped>,
    /// The folders beside the training classes that hold no pictures.
    pub empty_classes: Vec<String>,
}

impl Layout {
    pub fn of(source: &Source) -> Self {
        let mut layout = match &source.listed {
            Some(entries) => {
                let strays = strays(source.pictures(), entries, "its table gives it no class");
                Self { entries: entries.clone(), strays, ..Self::default() }
            }
            None => {
                let (photos, masks) = photos_and_masks(source);
                let mut layout = Self::from_folders(&photos, &source.other_files);
                layout
                    .empty_classes
                    .retain(|name| !masks.iter().any(|mask| mask.path.split('/').contains(name.as_str())));
                Self { masks, ..layout }
            }
        };
        let has_test = layout.has_test();
        for entry in &mut layout.entries {
            entry.split = entry.split.settled(has_test);
            entry.label = spelling::label(&entry.label);
        }
        layout
    }

    pub fn has_test(&self) -> bool {
        self.entries.iter().any(|entry| entry.split == Split::Test)
    }

    fn from_folders(pictures: &[String], other_files: &[String]) -> Self {
        let top = Tree { prefix: 0, pictures }.unwrapped(&BTreeSet::new());
        let homes = split_homes(top).unwrap_or_else(|| vec![(Split::Train, top)]);
        let mut entries: Vec<_> = homes.iter().flat_map(|&(split, home)| home.entries(split)).collect();
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let strays = strays(pictures, &entries, "it lies in no class folder");
        let (home, classes) = (homes[0].1.path(), homes[0].1.folders());
        let folders = other_files.iter().filter_map(|file| Some(file.strip_prefix(home)?.split_once('/')?.0));
        let empty_classes =
            folders.filter(|folder| !classes.contains_key(folder)).dedup().map(str::to_owned).collect();
        Self { entries, strays, empty_classes, masks: Vec::new() }
    }
}

/// The `pictures` that are not among the `entries`, which are in byte order of path.
fn strays(pictures: &[String], entries: &[Entry], cause: &str) -> Vec<Skipped> {
    let is_stray = |path: &&String| entries.binary_search_by(|entry| entry.path.cmp(path)).is_err();
    pictures.iter().filter(is_stray).map(|path| Skipped { path: path.clone(), cause: cause.into() }).collect()
}

/// The folders that hold each split's classes, training first. A `train` beside `bus` and `car` is a class.
fn split_homes<'a>(top: Tree<'a>) -> Option<Vec<(Split, Tree<'a>)>> {
    let mut splits: Vec<_> =
        top.folders().into_iter().filter_map(|(name, tree)| Some((Split::named(name)?, tree))).collect();
    splits.sort_by_key(|&(split, _)| split);
    let &[(Split::Train, train), .., (Split::Validation | Split::Test, _)] = splits.as_slice() else {
        return None;
    };
    let classes: BTreeSet<_> = train.unwrapped(&BTreeSet::new()).folders().into_keys().collect();
    let home = |tree: Tree<'a>| {
        let inner = tree.unwrapped(&classes);
        if inner.folders().keys().any(|name| classes.contains(name)) { inner } else { tree }
    };
    Some(splits.into_iter().map(|(split, tree)| (split, home(tree))).collect())
}

/// The pictures below one folder, in byte order. The folder's path is the first `prefix` bytes of each.
#[derive(Clone, Copy)]
struct Tree<'a> {
    prefix: usize,
    pictures: &'a [String],
}

impl<'a> Tree<'a> {
    fn path(self) -> &'a str {
        self.pictures.first().map_or("", |picture| &picture[..self.prefix])
    }

    fn folders(self) -> BTreeMap<&'a str, Self> {
        let folder = |path: &'a String| path[self.prefix..].split_once('/').map(|(folder, _)| folder);
        let mut folders = BTreeMap::new();
        let mut rest = self.pictures;
        while let Some(first) = rest.first() {
            let name = folder(first);
            let pictures;
            (pictures, rest) = rest.split_at(rest.iter().take_while(|path| folder(path) == name).count());
            folders.extend(name.map(|name| (name, Self { prefix: self.prefix + name.len() + 1, pictures })));
        }
        folders
    }

    /// Descends through lone folders that hold further folders, but not into one of the `classes`.
    fn unwrapped(self, classes: &BTreeSet<&str>) -> Self {
        match Vec::from_iter(self.folders())[..] {
            [(name, lone)] if !classes.contains(name) && !lone.folders().is_empty() => {
                lone.unwrapped(classes)
            }
            _ => self,
        }
    }

    fn entries(self, split: Split) -> impl Iterator<Item = Entry> {
        self.pictures.iter().filter_map(move |path| {
            let (label, rest) = path[self.prefix..].split_once('/')?;
            let folder = rest.split_once('/').map_or("", |(folder, _)| folder);
            Some(Entry { folder: folder.to_owned(), ..Entry::new(path, label.to_owned(), split) })
        })
    }
}
