//! The files of a source, wherever they lie.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use ocellus_core::{Error, FileError, PictureError, Result};

use super::folder::Folder;
use super::spool::Spool;
use super::zip::Zip;
use crate::{Entry, names};

/// Pictures under relative paths, which any number of threads can read at once.
pub struct Source {
    /// As the user gave it.
    pub(super) path: PathBuf,
    pub(super) name: String,
    pub(super) storage: Storage,
    pub(super) pictures: Vec<String>,
    /// The files that are not named as pictures, such as box files, and the folders, which end in a slash.
    pub other_files: Vec<String>,
    /// The rows of a list, which says itself what folders would.
    pub(crate) listed: Option<Vec<Entry>>,
    /// Why the tables of classes in it cannot be read, which matters only to whoever needs the classes.
    pub(crate) list_fault: Option<Error>,
    /// The pictures that are frames of its videos.
    pub(super) frames: Option<Spool>,
}

pub(super) enum Storage {
    Folder(Folder),
    Zip(Zip),
    Tar(Spool),
    Memory(HashMap<String, Vec<u8>>),
}

impl Source {
    /// The source's file name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Relative paths with forward slashes, in byte order.
    pub fn pictures(&self) -> &[String] {
        &self.pictures
    }

    /// Its files that are named as videos, but for those with boxes drawn on them that were only found in a folder.
    pub fn videos(&self) -> impl Iterator<Item = &str> {
        let found = self.other_files.iter().filter(|file| !file.ends_with(ocellus_video::DRAWING));
        self.pictures.iter().chain(found).map(String::as_str).filter(|file| ocellus_video::is_video(file))
    }

    /// Where one of its [`videos`](Self::videos) lies.
    pub fn video_file(&self, video: &str) -> Result<PathBuf> {
        match &self.storage {
            Storage::Folder(folder) => Ok(folder.path(video)),
            _ => Err(PictureError::PackedVideo.at(self.locate(video))),
        }
    }

    /// The bytes of one file. The error does not name it: see [`locate`](Self::locate).
    pub fn read(&self, file: &str) -> Result<Vec<u8>> {
        ocellus_core::check_interrupt();
        if let Some(frames) = self.frames.as_ref().filter(|frames| frames.holds(file)) {
            return frames.read(file);
        }
        match &self.storage {
            Storage::Folder(folder) => folder.read(file),
            Storage::Zip(zip) => zip.read(file),
            Storage::Tar(tar) => tar.read(file),
            Storage::Memory(files) => Ok(files.get(file).ok_or(FileError::NotInSource)?.clone()),
        }
    }

    /// The path of one file to show to a user, which starts as the source's did.
    pub fn locate(&self, file: &str) -> String {
        match &self.storage {
            Storage::Folder(folder) => folder.path(file),
            _ => self.path.join(file),
        }
        .display()
        .to_string()
    }

    /// The path that the source was opened with.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether its files lie in a folder, and not in an archive or in memory.
    pub fn is_on_disk(&self) -> bool {
        matches!(self.storage, Storage::Folder(_))
    }

    /// A source without pictures that reads from the folder in which `file` lies.
    pub fn beside(file: &Path) -> Self {
        Self::new(file, Storage::Folder(Folder::around(file)), Vec::new())
    }

    /// The same source with only these `pictures`.
    pub fn narrowed(self, pictures: Vec<String>) -> Self {
        Self { pictures, ..self }
    }

    pub(super) fn new(path: &Path, storage: Storage, mut files: Vec<String>) -> Self {
        files.sort_unstable();
        files.dedup();
        files.retain(|file| !file.ends_with(names::DRAWING));
        let (pictures, other_files) = files.into_iter().partition(|file| names::is_picture(file));
        let named =
            path.file_name().map_or_else(|| fs::canonicalize(path).unwrap_or_default(), PathBuf::from);
        let name = named.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        Self {
            path: path.to_owned(),
            name,
            storage,
            pictures,
            other_files,
            listed: None,
            list_fault: None,
            frames: None,
        }
    }
}
