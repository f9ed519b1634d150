//! Where pictures come from: a file, a folder, a zip or a list.

mod archive;
mod finder;
mod folder;
mod list;
pub(crate) mod names;

use std::fs;
use std::path::{Path, PathBuf};

use ocellus_core::{At, Error, Result};

use self::archive::Archive;
pub(crate) use self::finder::Finder;
use self::folder::Folder;
use crate::layout::Entry;

/// No file is read, or unpacked, that is larger.
const MOST_FILE_BYTES: u64 = 1 << 30;

/// Pictures under relative paths, which any number of threads can read at once.
pub struct Source {
    /// As the user gave it.
    path: PathBuf,
    name: String,
    storage: Storage,
    pictures: Vec<String>,
    /// The files that are not named as pictures, such as box files, and the folders, which end in a slash.
    pub(crate) other_files: Vec<String>,
    /// The rows of a list, which says itself what folders would.
    pub(crate) listed: Option<Vec<Entry>>,
}

enum Storage {
    Folder(Folder),
    Zip(Archive),
}

impl Source {
    /// Opens a picture, a folder, a zip, or a CSV of path and label.
    pub fn open(path: &Path) -> Result<Self> {
        if is_folder(path)? {
            let (folder, files) = Folder::list(path)?;
            return Ok(Self::new(path, Storage::Folder(folder), files));
        }
        let mut source = Self::beside(path);
        match names::extension(&source.name).as_str() {
            "zip" => {
                let (archive, files) = Archive::open(path).at(path.display())?;
                return Ok(Self::new(path, Storage::Zip(archive), files));
            }
            "csv" | "tsv" => {
                let entries = list::read(&source).at(path.display())?;
                source.pictures = entries.iter().map(|entry| entry.path.clone()).collect();
                source.listed = Some(entries);
            }
            _ => source.pictures = vec![source.name.clone()],
        }
        Ok(source)
    }

    /// The source's file name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Relative paths with forward slashes, in byte order.
    pub fn pictures(&self) -> &[String] {
        &self.pictures
    }

    /// The bytes of one file. The error does not name it: see [`locate`](Self::locate).
    pub fn read(&self, file: &str) -> Result<Vec<u8>> {
        match &self.storage {
            Storage::Folder(folder) => folder.read(file),
            Storage::Zip(archive) => archive.read(file),
        }
    }

    /// The path of one file to show to a user, which starts as the source's did.
    pub fn locate(&self, file: &str) -> String {
        match &self.storage {
            Storage::Folder(folder) => folder.path(file),
            Storage::Zip(_) => self.path.join(file),
        }
        .display()
        .to_string()
    }

    /// The path that the source was opened with.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A source without pictures that reads from the folder in which `file` lies.
    pub(crate) fn beside(file: &Path) -> Self {
        Self::new(file, Storage::Folder(Folder::around(file)), Vec::new())
    }

    /// The same source with only these `pictures`.
    pub(crate) fn narrowed(self, pictures: Vec<String>) -> Self {
        Self { pictures, ..self }
    }

    fn new(path: &Path, storage: Storage, mut files: Vec<String>) -> Self {
        files.sort_unstable();
        files.dedup();
        let (pictures, other_files) = files.into_iter().partition(|file| names::is_picture(file));
        let named =
            path.file_name().map_or_else(|| fs::canonicalize(path).unwrap_or_default(), PathBuf::from);
        let name = named.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        Self { path: path.to_owned(), name, storage, pictures, other_files, listed: None }
    }
}

/// Whether `path` is a folder; an error if there is nothing at all.
pub(crate) fn is_folder(path: &Path) -> Result<bool> {
    let metadata = fs::metadata(path).map_err(|error| Error::new(error).remedy("check the path"));
    Ok(metadata.at(path.display())?.is_dir())
}

fn check_file_size(bytes: u64) -> Result<()> {
    if bytes <= MOST_FILE_BYTES {
        return Ok(());
    }
    let (size, limit) = (bytes >> 20, MOST_FILE_BYTES >> 20);
    Err(Error::new(format!("the file has {size} MiB, and the limit is {limit} MiB"))
        .remedy("save it smaller"))
}
