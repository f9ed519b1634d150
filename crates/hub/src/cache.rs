//! One model's part of the cache, laid out as `huggingface_hub` does it:
//!
//! ```text
//! models--OWNER--NAME/refs/BRANCH              the commit, as text
//! models--OWNER--NAME/snapshots/COMMIT/FILE    a relative link to a blob
//! models--OWNER--NAME/blobs/ETAG               the bytes
//! .locks/models--OWNER--NAME/ETAG.lock         held while the blob is written and linked
//! ```

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
#[cfg(unix)]
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::environment::Settings;
use crate::failure::{Failure, Result};

pub struct Cache {
    folder: PathBuf,
    locks: PathBuf,
    symlinks: bool,
}

impl Cache {
    pub fn new(settings: &Settings, model: &str) -> Self {
        let name = format!("models--{}", model.replace('/', "--"));
        Self {
            folder: settings.cache.join(&name),
            locks: settings.cache.join(".locks").join(name),
            symlinks: settings.symlinks,
        }
    }

    pub fn commit_of(&self, branch: &str) -> Option<String> {
        let text = fs::read_to_string(self.folder.join("refs").join(branch)).ok()?;
        Some(text.trim().to_owned()).filter(|commit| is_commit(commit))
    }

    pub fn set_commit_of(&self, branch: &str, commit: &str) -> Result<()> {
        if self.commit_of(branch).as_deref() == Some(commit) {
            return Ok(());
        }
        let path = self.folder.join("refs").join(branch);
        write_atomically(&path, commit.as_bytes()).map_err(Failure::at(&path))
    }

    pub fn snapshot(&self, commit: &str, file: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit).join(file)
    }

    pub fn blob(&self, etag: &str) -> PathBuf {
        self.folder.join("blobs").join(etag)
    }

    /// Locks a blob until the result is dropped. Calls `waiting` first if another process has the lock.
    pub fn lock(&self, etag: &str, waiting: impl FnOnce()) -> Result<File> {
        let path = self.locks.join(format!("{etag}.lock"));
        let file = open_lock(&path).map_err(Failure::at(&path))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                waiting();
                file.lock().map_err(Failure::at(&path))?;
            }
            // Some network file systems have no locks. The download is still verified.
            Ok(()) | Err(TryLockError::Error(_)) => {}
        }
        Ok(file)
    }

    /// Makes a blob appear at `path`, in a snapshot. Without links, a new blob is moved there. An older one is
    /// copied, as other snapshots may link to it.
    pub fn link(&self, etag: &str, path: &Path, is_new: bool) -> Result<()> {
        let depth = path.components().count() - self.folder.components().count() - 1;
        let target = Path::new(&"../".repeat(depth)).join("blobs").join(etag);
        create_parent(path).map_err(Failure::at(path))?;
        // A link whose blob has been deleted may be in the way.
        let _ = fs::remove_file(path);
        if self.symlinks && symlink(&target, path).is_ok() {
            return Ok(());
        }
        let blob = self.blob(etag);
        let placed = if is_new {
            fs::rename(blob, path)
        } else {
            File::open(blob).and_then(|blob| write_atomically(path, blob))
        };
        placed.map_err(Failure::at(path))
    }
}

pub fn is_commit(revision: &str) -> bool {
    revision.len() == 40 && revision.bytes().all(|digit| digit.is_ascii_hexdigit())
}

pub fn create_parent(path: &Path) -> io::Result<&Path> {
    let parent = path.parent().expect("the path is inside the cache");
    fs::create_dir_all(parent).map(|()| parent)
}

fn open_lock(path: &Path) -> io::Result<File> {
    create_parent(path)?;
    match File::options().append(true).create(true).open(path) {
        Ok(file) => {
            // The Python client gives locks this mode, and needs to write to those of other users.
            #[cfg(unix)]
            let _ = file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o664));
            Ok(file)
        }
        // Another user's file can be locked without the right to write to it.
        Err(error) => File::open(path).map_err(|_| error),
    }
}

fn write_atomically(path: &Path, mut content: impl Read) -> io::Result<()> {
    // `File` follows the umask, where `tempfile` itself would give the mode 0600.
    let mut file = tempfile::Builder::new().make_in(create_parent(path)?, |path| File::create_new(path))?;
    io::copy(&mut content, &mut file)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

#[cfg(not(unix))]
fn symlink(_target: &Path, _path: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
