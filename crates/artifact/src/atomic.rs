//! Writing a file so that a reader sees the old content or the new, never a part.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ocellus_core::{Error, FileError, Result};
use tempfile::TempPath;

pub const TEMPORARY: &str = ".ocellus-tmp";

/// Writes a file, and the folders above it.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    PendingFile::write(path, bytes)?.commit()
}

/// Content that is on the disk beside its destination, and is deleted unless it is committed.
pub struct PendingFile {
    temporary: TempPath,
    destination: PathBuf,
}

impl PendingFile {
    pub fn write(destination: &Path, bytes: &[u8]) -> Result<Self> {
        let attempt = || {
            let folder = destination.parent().unwrap_or(Path::new(""));
            fs::create_dir_all(folder)?;
            // Created by us, the file gets the usual permissions and not a temporary file's private ones.
            let mut file =
                tempfile::Builder::new().prefix(TEMPORARY).make_in(folder, |at| File::create_new(at))?;
            file.as_file_mut().write_all(bytes)?;
            Ok(Self { temporary: file.into_temp_path(), destination: destination.to_owned() })
        };
        attempt().map_err(|error| cannot_write(destination, &error))
    }

    pub fn commit(self) -> Result<()> {
        self.temporary
            .persist(&self.destination)
            .map_err(|failure| cannot_write(&self.destination, &failure.error))
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    FileError::CannotWrite { path: path.into(), detail: error.to_string() }.into()
}
