//! The sizes past which files and archives are refused.

use ocellus_core::{FileError, Result};

/// No file is read, or unpacked, that is larger.
const MOST_FILE_BYTES: u64 = 1 << 30;
/// No archive is opened that unpacks to more than this in all.
pub const MOST_UNPACKED_GIB: u128 = 256;

pub fn check_file_size(bytes: u64) -> Result<()> {
    (bytes <= MOST_FILE_BYTES)
        .ok_or_else(|| FileError::TooLarge { mebibytes: bytes >> 20, most: MOST_FILE_BYTES >> 20 }.into())
}
