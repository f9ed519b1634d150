//! Files that lie one after another in one file.

use std::collections::HashMap;
use std::ops::Range;

use ocellus_core::{Error, FileError, Result};
use sync_file::{ReadAt, SyncFile};

use super::limits::check_file_size;

pub struct Spool {
    pub file: SyncFile,
    /// Where the bytes of each file lie.
    pub spans: HashMap<String, Range<u64>>,
}

impl Spool {
    pub fn holds(&self, file: &str) -> bool {
        self.spans.contains_key(file)
    }

    pub fn read(&self, file: &str) -> Result<Vec<u8>> {
        let span = self.spans.get(file).ok_or(FileError::NotInSource)?;
        check_file_size(span.end - span.start)?;
        let mut bytes = vec![0; (span.end - span.start) as usize];
        self.file.read_exact_at(&mut bytes, span.start).map_err(Error::new)?;
        Ok(bytes)
    }
}
