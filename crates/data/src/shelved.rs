//! Prepared pictures, kept in the store under the digest of their file.

use ocellus_artifact::{Shelf, Store};
use ocellus_core::{At, Digest, Error, Picture, Prepare, Result, Sample, Shape};
use rayon::prelude::*;

use crate::decode::DECODER;
use crate::prepare::prepared_shape;
use crate::{Source, load, peek};

/// About how much is prepared, and then stored, at a time.
const CHUNK_BYTES: usize = 16 << 20;

/// The prepared picture of every sample, in order. They must all come out in one shape.
pub fn prepared(
    source: &Source,
    samples: &[&Sample],
    steps: &[Prepare],
    store: &Store,
) -> Result<Vec<Picture>> {
    let Some(first) = samples.first() else { return Ok(Vec::new()) };
    let header = read_unchanged(source, &first.path, first.digest).and_then(|bytes| peek(&bytes));
    let shape = prepared_shape(header.at(source.locate(&first.path))?, steps);
    let check = |sample: &Sample, picture: &Picture| match picture.shape {
        found if found == shape => Ok(()),
        found => {
            Err(mixed_shapes([(source.locate(&first.path), shape), (source.locate(&sample.path), found)]))
        }
    };
    let compute = |&position: &usize| {
        let sample = samples[position];
        let picture =
            read_unchanged(source, &sample.path, sample.digest).and_then(|bytes| load(&bytes, steps));
        let picture = picture.at(source.locate(&sample.path))?;
        check(sample, &picture).map(|()| picture)
    };
    let digests: Vec<_> = samples.iter().map(|sample| sample.digest).collect();
    let pictures = picture_shelf(store, steps).get(&digests, chunk_length(shape), |positions| {
        // Collected before `?`, so that the error is the first in order and not in time.
        positions.par_iter().map(compute).collect::<Vec<_>>().into_iter().collect()
    })?;
    samples.iter().zip(&pictures).try_for_each(|(sample, picture)| check(sample, picture))?;
    Ok(pictures)
}

pub(crate) fn picture_shelf<'a>(store: &'a Store, steps: &[Prepare]) -> Shelf<'a, Picture> {
    store.shelf(Digest::of_value(&("pictures", DECODER, steps)))
}

/// How many pictures of this shape go into a chunk of the shelf.
pub(crate) fn chunk_length(shape: Shape) -> usize {
    (CHUNK_BYTES / shape.values()).clamp(rayon::current_num_threads().min(16), 8192)
}

pub(crate) fn read_unchanged(source: &Source, path: &str, digest: Digest) -> Result<Vec<u8>> {
    let bytes = source.read(path)?;
    if Digest::of(&bytes) == digest {
        return Ok(bytes);
    }
    Err(Error::new("the file has changed since the data set was listed").remedy("run again"))
}

fn mixed_shapes([(first, expected), (second, found)]: [(String, Shape); 2]) -> Error {
    let remedy = if (expected.width, expected.height) == (found.width, found.height) {
        r#"add "gray" or "rgb" to `prepare`"#
    } else {
        r#"resize them, as in `prepare = ["rgb", "center_crop", { resize = [128, 128] }]`"#
    };
    Error::new(format!("the pictures differ in shape: {first} is {expected}, and {second} is {found}"))
        .remedy(remedy)
}
