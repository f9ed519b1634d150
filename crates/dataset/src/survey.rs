//! The one look that each picture gets: its digest and, if that is new, one decoding.

use itertools::Itertools;
use ocellus_artifact::{Cache, ItemCache};
use ocellus_core::{
    DataError, Digest, Error, ErrorKind, Picture, PictureError, Prepare, Result, Shape, Skipped,
};
use ocellus_picture::{
    DECODER, common_range, decode_for, extent, peek, prepared_shape, time_taken, with_range,
};
use rayon::prelude::*;

use crate::Source;
use crate::cached::{chunk_length, is_worth_storing, picture_cache, read_unchanged};
use crate::fingerprint::Fingerprint;

/// Files are held from hashing to decoding, and so read only once, if all together stay below this.
const HELD_BYTES: usize = 128 << 20;
/// Larger pictures are likely to be photos that lack a resize, and would only fill the disk.
const MOST_CACHED_VALUES: usize = 1 << 20;

/// The range of pictures with more than eight bits is chosen from about so many.
const RANGE_SAMPLES: usize = 400;

/// Lets a picture be decoded at the smallest scale that gives its fingerprint.
const GLANCE: &[Prepare] = &[Prepare::Resize([1, 1])];

/// Files that have been read and hashed.
pub struct Survey<'a> {
    source: &'a Source,
    paths: Vec<String>,
    files: Vec<Result<Hashed>>,
}

struct Hashed {
    path: String,
    digest: Digest,
    bytes: Option<Vec<u8>>,
}

/// What is known of a readable picture.
#[derive(Clone)]
pub struct Facts {
    pub digest: Digest,
    pub fingerprint: Fingerprint,
    /// See [`time_taken`].
    pub taken: Option<u64>,
}

/// The files that cannot be read, each with the reason.
pub struct Unreadable(pub Vec<(String, Error)>);

/// What decoding found, as the cache keeps it.
type Finding = Result<(Box<Fingerprint>, Option<u64>), PictureError>;

impl<'a> Survey<'a> {
    pub fn new(source: &'a Source, paths: Vec<String>) -> Self {
        let hash = |path: &String| {
            let bytes = source.read(path)?;
            let is_held = bytes.len() <= HELD_BYTES / paths.len();
            Ok(Hashed { path: path.clone(), digest: Digest::of(&bytes), bytes: is_held.then_some(bytes) })
        };
        Self { source, files: paths.par_iter().map(hash).collect(), paths }
    }

    /// Changes whenever the content of any file does.
    pub fn digest(&self) -> Digest {
        let digest = |file: &Result<Hashed>| {
            file.as_ref().map_or_else(|error| Digest::of(error.cause.as_bytes()), |file| file.digest)
        };
        Digest::of(self.files.iter().map(|file| digest(file).0).collect::<Vec<_>>().as_flattened())
    }

    /// One range for the first `count` files, if some of them have more than eight bits.
    pub fn range(&self, count: usize, cache: &dyn Cache) -> Result<Option<[f64; 2]>> {
        let files = self.files[..count].iter().flatten().collect_vec();
        let files = files.iter().step_by(files.len().div_ceil(RANGE_SAMPLES).max(1)).collect_vec();
        let digests = files.iter().map(|file| file.digest).collect_vec();
        let extents =
            ItemCache::new(cache, &("extents", DECODER)).get(&digests, RANGE_SAMPLES, |positions| {
                positions.par_iter().map(|&position| self.with_bytes(files[position], extent)).collect()
            })?;
        Ok(common_range(&extents.into_iter().flatten().collect_vec()))
    }

    /// The `items`, one for each file, whose files are readable, and the other files. The cache is left with the
    /// pictures after `preparation`, if there is one.
    pub fn examine<T>(
        self,
        items: impl IntoIterator<Item = T>,
        preparation: Option<&[Prepare]>,
        range: Option<[f64; 2]>,
        cache: &dyn Cache,
    ) -> Result<(Vec<(T, Facts)>, Unreadable)> {
        let steps = &with_range(preparation.unwrap_or(GLANCE), range)[..];
        let files: Vec<&Hashed> = self.files.iter().flatten().collect();
        let digests: Vec<_> = files.iter().map(|file| file.digest).collect();
        let first =
            preparation.and_then(|_| files.iter().find_map(|file| self.with_bytes(file, peek).ok()?.ok()));
        let shape = first
            .map(|shape| prepared_shape(shape, steps))
            .filter(|shape| shape.values() <= MOST_CACHED_VALUES);
        let findings = ItemCache::new(cache, &("findings", DECODER, steps)).get(
            &digests,
            shape.map_or(1024, chunk_length),
            |positions| {
                let look = |&position: &usize| {
                    self.with_bytes(files[position], |bytes| look(bytes, steps, shape))?
                };
                let looks: Vec<_> = positions.par_iter().map(look).collect::<Result<_>>()?;
                let (findings, pictures): (_, Vec<_>) = looks.into_iter().unzip();
                let keyed = positions.iter().zip(pictures).filter_map(|(&at, it)| Some((digests[at], it?)));
                picture_cache(cache, steps).put(keyed)?;
                Ok(findings)
            },
        )?;
        let mut findings = findings.into_iter();
        let mut facts = |file: Result<Hashed>| {
            let (digest, finding) = (file?.digest, findings.next().expect("each file has a finding"));
            let (fingerprint, taken) = finding?;
            Ok(Facts { digest, fingerprint: *fingerprint, taken })
        };
        let (readable, unreadable) = itertools::izip!(items, self.files, self.paths)
            .map(|(item, file, path)| facts(file).map(|facts| (item, facts)).map_err(|error| (path, error)))
            .partition_result();
        Ok((readable, Unreadable(unreadable)))
    }

    fn with_bytes<T>(&self, file: &Hashed, work: impl FnOnce(&[u8]) -> T) -> Result<T> {
        match &file.bytes {
            Some(bytes) => Ok(work(bytes)),
            None => read_unchanged(self.source, &file.path, file.digest)
                .map(|bytes| work(&bytes))
                .map_err(|error| error.at(self.source.locate(&file.path))),
        }
    }
}

impl Unreadable {
    /// An error that lists them all, if there are any.
    pub fn refuse(&self, source: &Source) -> Result<()> {
        let located =
            |(path, it): &(String, Error)| Skipped { path: source.locate(path), cause: it.cause.clone() };
        let remedies = self.0.iter().filter_map(|(_, error)| error.remedy.clone()).unique().collect();
        self.0.is_empty().ok_or_else(|| {
            DataError::Unreadable { pictures: self.0.iter().map(located).collect(), remedies }.into()
        })
    }

    pub fn skipped(self) -> impl Iterator<Item = Skipped> {
        self.0.into_iter().map(|(path, error)| Skipped { path, cause: error.cause })
    }
}

/// Decodes one file. The prepared picture comes too if it has the `wanted` shape and is worth storing.
fn look(bytes: &[u8], steps: &[Prepare], wanted: Option<Shape>) -> Result<(Finding, Option<Picture>)> {
    match decode_for(bytes, steps) {
        Ok(decoded) => {
            let shape = prepared_shape(decoded.original, steps);
            let is_wanted = wanted == Some(shape) && is_worth_storing(decoded.original, shape);
            Ok((
                Ok((Fingerprint::of(&decoded).into(), time_taken(bytes))),
                is_wanted.then(|| decoded.prepare(steps)),
            ))
        }
        Err(error) => match &*error.kind {
            ErrorKind::Picture(fault) => Ok((Err(fault.clone()), None)),
            _ => Err(error),
        },
    }
}

pub fn warn_of(unreadable: &[Skipped]) {
    if let Some(Skipped { path, cause }) = unreadable.first() {
        tracing::warn!("{} pictures are left out, such as {path}: {cause}", unreadable.len());
    }
}
