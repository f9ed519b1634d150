//! Prepared pictures, cached under the digest of their file.

use ocellus_artifact::{Cache, ItemCache};
use ocellus_core::{At, DataError, Digest, FileError, Picture, Prepare, Result, Sample, Shape};
use ocellus_picture::{DECODER, load, peek, prepared_shape};
use rayon::prelude::*;

use crate::Source;

/// About how much is prepared, and then stored, at a time.
const CHUNK_BYTES: usize = 16 << 20;

/// The prepared picture of every sample, in order. They must all come out in one shape.
pub fn prepared(
    source: &Source,
    samples: &[&Sample],
    steps: &[Prepare],
    cache: &dyn Cache,
) -> Result<Vec<Picture>> {
    let Some(first) = samples.first() else { return Ok(Vec::new()) };
    let header = read_unchanged(source, &first.path, first.digest).and_then(|bytes| peek(&bytes));
    let shape = prepared_shape(header.at(source.locate(&first.path))?, steps);
    let check = |sample: &Sample, picture: &Picture| -> Result<()> {
        let paths = || [first, sample].map(|sample| source.locate(&sample.path));
        (picture.shape == shape)
            .ok_or_else(|| DataError::MixedShapes { paths: paths(), shapes: [shape, picture.shape] }.into())
    };
    let compute = |&position: &usize| {
        let sample = samples[position];
        let picture =
            read_unchanged(source, &sample.path, sample.digest).and_then(|bytes| load(&bytes, steps));
        let picture = picture.at(source.locate(&sample.path))?;
        check(sample, &picture).map(|()| picture)
    };
    let digests: Vec<_> = samples.iter().map(|sample| sample.digest).collect();
    let pictures = picture_cache(cache, steps).get(&digests, chunk_length(shape), |positions| {
        // Collected before `?`, so that the error is the first in order and not in time.
        positions.par_iter().map(compute).collect::<Vec<_>>().into_iter().collect()
    })?;
    samples.iter().zip(&pictures).try_for_each(|(sample, picture)| check(sample, picture))?;
    Ok(pictures)
}

pub fn picture_cache<'a>(cache: &'a dyn Cache, steps: &[Prepare]) -> ItemCache<'a, Picture> {
    ItemCache::new(cache, &("pictures", DECODER, steps))
}

/// How many pictures of this shape go into a chunk of the cache.
pub fn chunk_length(shape: Shape) -> usize {
    (CHUNK_BYTES / shape.values()).clamp(rayon::current_num_threads().min(16), 8192)
}

pub fn read_unchanged(source: &Source, path: &str, digest: Digest) -> Result<Vec<u8>> {
    let bytes = source.read(path)?;
    if Digest::of(&bytes) == digest {
        return Ok(bytes);
    }
    Err(FileError::Changed.into())
}
