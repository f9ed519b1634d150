//! Prepared pictures, cached under the digest of their file.

use ocellus_artifact::{Cache, ItemCache, MemoryCache};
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
    let original = header.at(source.locate(&first.path))?;
    let (shape, nowhere) = (prepared_shape(original, steps), MemoryCache::default());
    let cache = if is_worth_storing(original, shape) { cache } else { &nowhere };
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

/// A picture that is hardly shrunk would take more room than its file, and is quickly made again. For a tiny one,
/// opening the file is most of the work.
pub fn is_worth_storing(original: Shape, prepared: Shape) -> bool {
    const TINY_VALUES: usize = 4096;
    prepared.values() <= TINY_VALUES
        || 2 * prepared.width * prepared.height <= original.width * original.height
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
