//! From pictures to labelled boxes.

use ocellus_artifact::Cache;
use ocellus_core::{Detection, Picture, Result, Shape};
use ocellus_picture::{Input, peek, with_range};
use rayon::prelude::*;

use crate::model::{DetectorModel, Sought};

/// The files and pixels that are in memory at once, unless one picture has more.
const BATCH_BYTES: usize = 128 << 20;

/// All that is needed to find objects of one or more labels.
pub struct Detector(Box<dyn DetectorModel>);

impl Detector {
    pub fn new(model: impl DetectorModel + 'static) -> Self {
        Self(Box::new(model))
    }

    /// The objects in a picture, the surest first. It may be a path, a file's bytes or pixels.
    pub fn detect(&self, picture: impl Input, sought: Sought) -> Result<Vec<Detection>> {
        self.detect_picture(picture.load(&with_range(&[], self.range()))?, sought)
    }

    pub fn detect_picture(&self, picture: Picture, sought: Sought) -> Result<Vec<Detection>> {
        self.search(picture, sought, None)
    }

    fn search(&self, picture: Picture, sought: Sought, cache: Option<&dyn Cache>) -> Result<Vec<Detection>> {
        ocellus_core::check_interrupt();
        self.check(sought)?;
        let mut found = self.find(picture, sought, cache)?;
        found.retain(|found| found.score >= sought.threshold);
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(found)
    }

    /// An outcome for each input, which `read` turns into a picture file's bytes. Pictures are searched on
    /// all threads, and only some tens of megapixels at a time.
    pub fn detect_each<T>(
        &self,
        inputs: &[T],
        read: impl Fn(&T) -> Result<Vec<u8>>,
        sought: Sought,
    ) -> Vec<Result<(Shape, Vec<Detection>)>> {
        self.detect_each_cached(inputs, read, sought, None)
    }

    /// The same with a cache for what a pretrained network makes of the pictures.
    pub fn detect_each_cached<T>(
        &self,
        inputs: &[T],
        read: impl Fn(&T) -> Result<Vec<u8>>,
        sought: Sought,
        cache: Option<&dyn Cache>,
    ) -> Vec<Result<(Shape, Vec<Detection>)>> {
        let detect = |bytes: Result<Vec<u8>>| {
            let picture = ocellus_picture::load(&bytes?, &with_range(&[], self.range()))?;
            Ok((picture.shape, self.search(picture, sought, cache)?))
        };
        let (mut outcomes, mut batch, mut load) = (Vec::with_capacity(inputs.len()), Vec::new(), 0);
        for bytes in inputs.iter().map(read) {
            let weight = bytes.as_ref().map_or(0, |bytes| bytes.len() + peek(bytes).map_or(0, Shape::values));
            if load + weight > BATCH_BYTES {
                outcomes.par_extend(batch.par_drain(..).with_max_len(1).map(detect));
                load = 0;
            }
            batch.push(bytes);
            load += weight;
        }
        outcomes.par_extend(batch.into_par_iter().with_max_len(1).map(detect));
        outcomes
    }
}

impl std::ops::Deref for Detector {
    type Target = dyn DetectorModel;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}
