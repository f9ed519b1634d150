//! Files in a zip, read without unpacking it.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use ocellus_core::{Error, FileError, Result};
use sync_file::SyncFile;
use zip::ZipArchive;

use super::limits::{MOST_UNPACKED_GIB, check_file_size};
use crate::names;

pub struct Zip {
    zip: ZipArchive<Handle>,
    positions: HashMap<String, usize>,
}

impl Zip {
    /// The zip with its files and folders, junk apart.
    pub fn open(path: &Path) -> Result<(Self, Vec<String>)> {
        let file = SyncFile::open(path).map_err(Error::new)?;
        let zip = ZipArchive::new(Handle::new(file)).map_err(broken)?;
        let gibibytes = zip.decompressed_size().unwrap_or(0).div_ceil(1 << 30);
        (gibibytes <= MOST_UNPACKED_GIB).ok_or(FileError::LargeZip { gibibytes, most: MOST_UNPACKED_GIB })?;
        let mut positions = HashMap::with_capacity(zip.len());
        let mut files = Vec::with_capacity(zip.len());
        for (position, name) in zip.file_names().enumerate() {
            let name = name.map_err(broken)?;
            let Some(file) = names::of_member(&name, name.ends_with(['/', '\\'])) else { continue };
            positions.insert(file.clone(), position);
            files.push(file);
        }
        Ok((Self { zip, positions }, files))
    }

    pub fn holds(&self, file: &str) -> bool {
        self.positions.contains_key(file)
    }

    pub fn read(&self, file: &str) -> Result<Vec<u8>> {
        let &position = self.positions.get(file).ok_or(FileError::NotInSource)?;
        let mut zip = self.zip.clone();
        let entry = zip.by_index(position).map_err(broken)?;
        let size = entry.size();
        check_file_size(size)?;
        let mut bytes = Vec::with_capacity(size as usize + 1);
        // The extra byte lets the reader meet the end, where it tests the checksum.
        entry.take(size + 1).read_to_end(&mut bytes).map_err(broken)?;
        if bytes.len() as u64 == size { Ok(bytes) } else { Err(broken("a file is not of its stated size")) }
    }
}

fn broken(error: impl std::fmt::Display) -> Error {
    FileError::BrokenZip { detail: error.to_string() }.into()
}

/// A buffered reader whose clones each have a position of their own in one open file.
struct Handle(BufReader<SyncFile>);

impl Handle {
    fn new(file: SyncFile) -> Self {
        Self(BufReader::with_capacity(2048, file))
    }
}

impl Clone for Handle {
    fn clone(&self) -> Self {
        Self::new(self.0.get_ref().clone())
    }
}

impl Read for Handle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Handle {
    /// Keeps the buffer where it can: the zip reader seeks at every entry.
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let distance = match to {
            SeekFrom::Start(position) => position.wrapping_sub(self.0.stream_position()?) as i64,
            SeekFrom::Current(distance) => distance,
            SeekFrom::End(_) => return self.0.seek(to),
        };
        self.0.seek_relative(distance)?;
        self.0.stream_position()
    }
}
