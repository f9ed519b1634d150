//! The one look that each picture gets: its digest and, if that is new, one decoding.

use ocellus_artifact::Store;
use ocellus_core::{Digest, Error, Picture, Prepare, Result, Shape, Skipped};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::decode::DECODER;
use crate::duplicates::Fingerprint;
use crate::prepare::{decode_for, prepare_region, prepared_shape};
use crate::shelved::{chunk_length, picture_shelf, read_unchanged};
use crate::{Source, peek};

/// Files are held from hashing to decoding, and so read only once, if all together stay below this.
const HELD_BYTES: usize = 128 << 20;
/// Larger pictures are likely to be photos that lack a resize, and would only fill the disk.
const MOST_SHELVED_VALUES: usize = 1 << 20;

/// Lets a picture be decoded at the smallest scale that gives its fingerprint.
const GLANCE: &[Prepare] = &[Prepare::Resize([1, 1])];

/// Files that have been read and hashed.
pub struct Survey<'a> {
    source: &'a Source,
    files: Vec<Result<Hashed<'a>>>,
}

struct Hashed<'a> {
    path: &'a str,
    digest: Digest,
    bytes: Option<Vec<u8>>,
}

/// What is known of a readable picture.
pub struct Facts {
    pub digest: Digest,
    pub fingerprint: Fingerprint,
}

/// What decoding found, as the store keeps it.
#[derive(Clone, Serialize, Deserialize)]
enum Finding {
    Readable(Box<Fingerprint>),
    Unreadable { cause: String, remedy: Option<String> },
}

impl<'a> Survey<'a> {
    pub fn new(source: &'a Source, paths: &[&'a str]) -> Self {
        let hash = |&path: &&'a str| {
            let bytes = source.read(path)?;
            let is_held = bytes.len() <= HELD_BYTES / paths.len();
            Ok(Hashed { path, digest: Digest::of(&bytes), bytes: is_held.then_some(bytes) })
        };
        Self { source, files: paths.par_iter().map(hash).collect() }
    }

    /// Changes whenever the content of any file does.
    pub fn digest(&self) -> Digest {
        let digest = |file: &Result<Hashed>| {
            file.as_ref().map_or_else(|error| Digest::of(error.cause.as_bytes()), |file| file.digest)
        };
        Digest::of(self.files.iter().map(|file| digest(file).0).collect::<Vec<_>>().as_flattened())
    }

    /// The facts of each file, or why it is unreadable. The store is left with the pictures after
    /// `preparation`, if there is one.
    pub fn examine(self, preparation: Option<&[Prepare]>, store: &Store) -> Result<Vec<Result<Facts>>> {
        let steps = preparation.unwrap_or(GLANCE);
        let files: Vec<&Hashed> = self.files.iter().flatten().collect();
        let digests: Vec<_> = files.iter().map(|file| file.digest).collect();
        let first =
            preparation.and_then(|_| files.iter().find_map(|file| self.with_bytes(file, peek).ok()?.ok()));
        let shape = first
            .map(|shape| prepared_shape(shape, steps))
            .filter(|shape| shape.values() <= MOST_SHELVED_VALUES);
        let shelf = store.shelf(Digest::of_value(&("findings", DECODER, steps)));
        let findings = shelf.get(&digests, shape.map_or(1024, chunk_length), |positions| {
            let look =
                |&position: &usize| self.with_bytes(files[position], |bytes| look(bytes, steps, shape));
            let looks: Vec<_> = positions.par_iter().map(look).collect::<Result<_>>()?;
            let (findings, pictures): (_, Vec<_>) = looks.into_iter().unzip();
            let keyed = positions
                .iter()
                .zip(pictures)
                .filter_map(|(&position, picture)| Some((digests[position], picture?)));
            picture_shelf(store, steps).put(keyed)?;
            Ok(findings)
        })?;
        let mut findings = findings.into_iter();
        let facts =
            |file: Result<Hashed>| match (file?.digest, findings.next().expect("each file has a finding")) {
                (digest, Finding::Readable(fingerprint)) => Ok(Facts { digest, fingerprint: *fingerprint }),
                (_, Finding::Unreadable { cause, remedy }) => Err(Error { remedy, ..Error::new(cause) }),
            };
        Ok(self.files.into_iter().map(facts).collect())
    }

    fn with_bytes<T>(&self, file: &Hashed, work: impl FnOnce(&[u8]) -> T) -> Result<T> {
        match &file.bytes {
            Some(bytes) => Ok(work(bytes)),
            None => read_unchanged(self.source, file.path, file.digest)
                .map(|bytes| work(&bytes))
                .map_err(|error| error.at(self.source.locate(file.path))),
        }
    }
}

pub fn warn_of(unreadable: &[Skipped]) {
    if let Some(Skipped { path, cause }) = unreadable.first() {
        tracing::warn!("{} pictures are left out, such as {path}: {cause}", unreadable.len());
    }
}

/// Decodes one file. The prepared picture comes too if it has the `wanted` shape.
fn look(bytes: &[u8], steps: &[Prepare], wanted: Option<Shape>) -> (Finding, Option<Picture>) {
    match decode_for(bytes, steps) {
        Ok(decoded) => {
            let finding = Finding::Readable(Box::new(Fingerprint::of(&decoded)));
            let is_wanted = wanted == Some(prepared_shape(decoded.original, steps));
            (finding, is_wanted.then(|| prepare_region(decoded.picture, decoded.region, steps)))
        }
        Err(Error { cause, remedy, .. }) => (Finding::Unreadable { cause, remedy }, None),
    }
}
