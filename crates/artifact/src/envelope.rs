//! The envelope of every binary file that Ocellus writes; `docs/formats.md` gives its layout.

use std::fs;
use std::path::Path;

use ocellus_core::{At, Digest, FileError, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{body, write_atomically};

pub const MAGIC: &[u8; 8] = b"\x89OCELLUS";
const KIND_BYTES: usize = 16;
const CHECKED_BYTES: usize = MAGIC.len() + KIND_BYTES + size_of::<u32>() + size_of::<u64>();
const HEADER_BYTES: usize = CHECKED_BYTES + size_of::<Digest>();

/// A type that is written to files.
pub trait Artifact: Serialize + DeserializeOwned {
    /// At most 16 bytes.
    const KIND: &'static str;
    const VERSION: u32 = 1;
}

/// Makes a type an [`Artifact`] of this kind, in its first version.
#[macro_export]
macro_rules! artifact {
    ($type:ty, $kind:literal) => {
        impl $crate::Artifact for $type {
            const KIND: &'static str = $kind;
        }
    };
}

artifact!(ocellus_core::Dataset, "dataset");

/// What an intact file says of itself.
#[derive(Debug)]
pub struct Header {
    pub kind: String,
    pub version: u32,
}

pub fn to_bytes<T: Artifact>(value: &T) -> Vec<u8> {
    let mut bytes = vec![0; HEADER_BYTES];
    body::encode(value, &mut bytes);
    let (header, body) = bytes.split_at_mut(HEADER_BYTES);
    let mut kind = [0; KIND_BYTES];
    kind[..T::KIND.len()].copy_from_slice(T::KIND.as_bytes());
    let checked = [&MAGIC[..], &kind, &T::VERSION.to_le_bytes(), &(body.len() as u64).to_le_bytes()].concat();
    header.copy_from_slice(&[&checked[..], &checksum(&checked, body)].concat());
    bytes
}

pub fn from_bytes<T: Artifact>(bytes: &[u8]) -> Result<T> {
    let Header { kind, version } = Header::of(bytes)?;
    (kind == T::KIND).ok_or(FileError::OtherKind { found: kind, wanted: T::KIND })?;
    (version == T::VERSION)
        .ok_or_else(|| FileError::OtherVersion { found: version.into(), known: T::VERSION })?;
    body::decode(&bytes[HEADER_BYTES..])
}

pub fn read<T: Artifact>(path: &Path) -> Result<T> {
    from_bytes(&fs::read(path).at(path.display())?).at(path.display())
}

pub fn write<T: Artifact>(path: &Path, value: &T) -> Result<()> {
    write_atomically(path, &to_bytes(value))
}

impl Header {
    /// Checks a whole file against its length and checksum.
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(FileError::NotOurs)?;
        let fields = || {
            let (kind, rest) = rest.split_first_chunk::<KIND_BYTES>()?;
            let (version, rest) = rest.split_first_chunk()?;
            let (length, rest) = rest.split_first_chunk()?;
            let (sum, body) = rest.split_first_chunk()?;
            (u64::from_le_bytes(*length) == body.len() as u64).then_some((kind, version, sum, body))
        };
        let (kind, version, sum, body) =
            fields().ok_or(FileError::Damaged { how: "it is cut short or has grown" })?;
        (*sum == checksum(&bytes[..CHECKED_BYTES], body))
            .ok_or(FileError::Damaged { how: "its checksum does not match" })?;
        let kind = String::from_utf8_lossy(kind).trim_end_matches('\0').to_owned();
        Ok(Self { kind, version: u32::from_le_bytes(*version) })
    }
}

fn checksum(header: &[u8], body: &[u8]) -> [u8; 32] {
    *blake3::Hasher::new().update(header).update(body).finalize().as_bytes()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Note<const VERSION: u32>(Vec<String>);

    impl<const VERSION: u32> Artifact for Note<VERSION> {
        const KIND: &'static str = "note";
        const VERSION: u32 = VERSION;
    }

    #[test]
    fn a_newer_version_and_another_kind_are_named() {
        let bytes = to_bytes(&Note::<2>(Vec::new()));
        assert!(from_bytes::<Note<1>>(&bytes).unwrap_err().cause.contains("format version 2"));
        assert!(from_bytes::<ocellus_core::Dataset>(&bytes).unwrap_err().cause.contains("note file"));
    }

    #[test]
    fn parts_nested_without_end_are_refused() {
        let level = [&[0; 20][..], &1u64.to_le_bytes()].concat();
        let error = body::decode::<ocellus_core::Part>(&level.repeat(1 << 20)).unwrap_err();
        assert!(error.cause.contains("nested more than 64 deep"), "{error}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_changed_or_missing_byte_is_noticed(lines: Vec<String>, at: prop::sample::Index, flip in 1..=255u8) {
            let note = Note::<1>(lines);
            let mut bytes = to_bytes(&note);
            prop_assert_eq!(from_bytes::<Note<1>>(&bytes).unwrap(), note);
            let at = at.index(bytes.len());
            prop_assert!(from_bytes::<Note<1>>(&bytes[..at]).is_err());
            bytes[at] ^= flip;
            prop_assert!(from_bytes::<Note<1>>(&bytes).is_err());
        }

        #[test]
        fn a_body_that_claims_a_huge_length_is_refused(length in 1u64 << 20.., rest: Vec<u8>) {
            let bytes = [&1u64.to_le_bytes()[..], &length.to_le_bytes(), &rest].concat();
            prop_assert!(body::decode::<Note<1>>(&bytes).is_err());
        }
    }
}
