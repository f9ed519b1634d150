//! Augmented copies of a picture.

use std::borrow::Cow;

use ndarray::Axis;
use ocellus_artifact::stored;
use ocellus_core::{Digest, Picture, Result, Scores, Shape, Value};
use ocellus_picture::{Augmentation, export};

/// One way to look at a picture. The default is the picture as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    augmentation: Augmentation,
    copy: usize,
    /// With a seed, every picture is changed in a way of its own; without, all in the same way.
    seed: Option<u64>,
}
stored! { View { #[serde(with = "Stored")] augmentation: Augmentation, copy: usize, seed: Option<u64> } }

impl View {
    /// The picture itself and its copies to learn from.
    pub fn for_training(augmentation: &Augmentation, seed: u64) -> Vec<Self> {
        // A plain mirror image needs no seed, and is then the same view as at prediction.
        let plain = Augmentation { copies: augmentation.copies, mirror: true, ..Augmentation::default() };
        Self::series(augmentation, augmentation.copies, (*augmentation != plain).then_some(seed))
    }

    /// The picture itself and `copies` to average over.
    pub fn for_prediction(augmentation: &Augmentation, copies: usize) -> Vec<Self> {
        Self::series(augmentation, copies.min(augmentation.copies), None)
    }

    fn series(augmentation: &Augmentation, copies: usize, seed: Option<u64>) -> Vec<Self> {
        let copies = (1..=copies).map(|copy| Self { augmentation: augmentation.clone(), copy, seed });
        std::iter::once(Self::default()).chain(copies).collect()
    }

    /// `digest` identifies the picture, and matters only to views for training.
    pub fn of<'a>(&self, picture: &'a Picture, digest: Option<Digest>) -> Cow<'a, Picture> {
        if self.copy == 0 {
            return Cow::Borrowed(picture);
        }
        let seed = digest.zip(self.seed).map_or(0, |(digest, seed)| digest.child(seed).to_u64());
        Cow::Owned(self.augmentation.view(picture, self.copy, seed))
    }

    /// The same for prediction, as nodes of a graph.
    pub(crate) fn export<'g>(&self, picture: Value<'g>, shape: Shape) -> Result<Value<'g>> {
        if self.copy == 0 { Ok(picture) } else { export::view(picture, shape, &self.augmentation, self.copy) }
    }
}

/// One row per picture, from scores that hold `views` rows for each in turn.
pub fn mean_over_views(scores: Scores, views: usize) -> Scores {
    if views == 1 {
        return scores;
    }
    let shape = (scores.nrows() / views, views, scores.ncols());
    scores.to_shape(shape).expect("each picture has every view").sum_axis(Axis(1)) / views as f32
}
