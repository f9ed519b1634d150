//! Where examples are cut from: objects in varied poses, and places that show none.

use itertools::Itertools;
use ocellus_core::{ClassId, Generator, Picture, Rect, Result, generator};
use ocellus_picture::{Window, retaken};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::augment::{Jitter, cut_off};
use super::training_set::Loaded;
use crate::class_detector::BATCH;
use crate::frame::Frame;
use crate::window_classifier::WindowClassifier;

/// A box that overlaps an object by more than this is no negative.
const NEAR_OBJECT: f32 = 0.3;
/// Draws per random negative, after which the pictures count as having no more.
const ATTEMPTS: usize = 4;
/// The share of patches that are [`cut_off`]. A crop has too little around its object to lose a side.
const CUT_OFF: f64 = 0.2;

/// A box, true or supposed, in one of the photos.
#[derive(Clone, Copy)]
pub struct SampledWindow {
    pub photo: usize,
    pub pose: Window,
}

/// The photos that one label is learned from.
pub struct ClassPhotos<'a> {
    pub photos: Vec<&'a Loaded>,
    pub class: ClassId,
    pub seed: u64,
}

impl ClassPhotos<'_> {
    /// The generator of one item of this label.
    pub fn random(&self, purpose: &str, index: usize) -> Generator {
        generator(self.seed, purpose, u64::from(self.class.0) << 48 | index as u64)
    }

    pub fn objects(&self) -> Vec<(usize, Rect)> {
        let boxes =
            self.photos.iter().enumerate().flat_map(|(at, photo)| photo.boxes.iter().map(move |it| (at, it)));
        let counted = boxes.filter(|(_, it)| it.class == self.class && !it.ignored);
        counted.map(|(photo, it)| (photo, it.rect)).collect()
    }

    /// `count` poses of the objects, each about equally often, with the true box that each strays from.
    pub fn positives(&self, count: usize, jitter: Jitter, purpose: &str) -> Vec<(SampledWindow, Rect)> {
        let (mut objects, mut random) = (self.objects(), self.random(purpose, 0));
        objects.shuffle(&mut random);
        let posed = |&(photo, object): &(usize, Rect)| {
            (SampledWindow { photo, pose: jitter.pose(object, &mut random) }, object)
        };
        objects.iter().cycle().take(count).map(posed).collect()
    }

    /// Up to `count` places of any size from `min_size` up that show no object.
    pub fn random_negatives(
        &self,
        count: usize,
        frame: Frame,
        min_size: f32,
        mirror: bool,
    ) -> Vec<SampledWindow> {
        let (scenery, mut random) = (self.scenery(), self.random("negatives", 0));
        let draw = |&photo: &usize| {
            let whole = self.photos[photo].scene.bounds();
            let largest = (whole.width / frame.aspect.sqrt()).min(whole.height * frame.aspect.sqrt());
            let least = min_size.min(0.8 * largest);
            let size = least * (largest / least).powf(random.random::<f32>().powi(2));
            let Rect { width, height, .. } = frame.usual((0.0, 0.0), size);
            let [x, y] =
                [whole.width - width, whole.height - height].map(|room| random.random::<f32>() * room);
            let mirrored = mirror && random.random();
            let pose = Window { rect: Rect { x, y, width, height }, degrees: 0.0, mirrored };
            SampledWindow { photo, pose }
        };
        let drawn = scenery.iter().cycle().take(ATTEMPTS * count).map(draw);
        drawn.filter(|sample| self.is_negative(*sample, frame)).take(count).collect()
    }

    /// The photos that negatives can come from, in random order.
    pub fn scenery(&self) -> Vec<usize> {
        let mut scenery = self.photos.iter().positions(|photo| !photo.is_crop).collect_vec();
        scenery.shuffle(&mut self.random("scenery", 0));
        scenery
    }

    /// An object of an unusual shape is also compared in the usual one, which is all that a window can say.
    pub fn is_negative(&self, SampledWindow { photo, pose }: SampledWindow, frame: Frame) -> bool {
        self.photos[photo].boxes.iter().filter(|object| object.class == self.class).all(|object| {
            let usual = frame.usual(object.rect.center(), object.rect.size());
            let overlap = pose.rect.iou(object.rect).max(pose.rect.iou(usual));
            overlap < NEAR_OBJECT && !(object.ignored && pose.rect.is_inside(object.rect))
        })
    }

    /// The classifier's patch at each window, as the photo has it.
    pub fn patches(&self, stage: &WindowClassifier, samples: &[SampledWindow]) -> Vec<Picture> {
        samples.par_iter().map(|sample| stage.patch(&self.photos[sample.photo].scene, sample.pose)).collect()
    }

    /// The same, each [`retaken`] in a way that follows from its window.
    pub fn augmented_patches(&self, stage: &WindowClassifier, samples: &[SampledWindow]) -> Vec<Picture> {
        let has_crops = self.photos.iter().any(|photo| photo.is_crop);
        let augment = |(patch, SampledWindow { photo, pose }): (Picture, &SampledWindow)| {
            let place = pose.rect.x.to_bits() ^ pose.rect.y.to_bits().rotate_left(16) ^ *photo as u32;
            let mut random = self.random("retake", place as usize);
            let is_cut = !has_crops && random.random_bool(CUT_OFF);
            retaken(if is_cut { cut_off(&patch, &mut random) } else { patch }, &mut random)
        };
        self.patches(stage, samples).into_par_iter().zip(samples).map(augment).collect()
    }

    /// The `count` windows whose augmented patches the classifier gets most wrong. `sign` is 1 for objects, else -1.
    pub fn hardest(
        &self,
        stage: &WindowClassifier,
        samples: &[SampledWindow],
        sign: f32,
        count: usize,
    ) -> Result<Vec<SampledWindow>> {
        let batches = samples.chunks(BATCH).map(|batch| stage.margins(&self.augmented_patches(stage, batch)));
        let margins: Vec<f32> = batches.flatten_ok().try_collect()?;
        let ranked = samples.iter().zip(margins).sorted_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)));
        Ok(ranked.take(count).map(|(sample, _)| *sample).collect())
    }
}

/// A shift in the axes of what `pose` shows, in the picture's axes.
pub fn outward(pose: Window, (across, down): (f32, f32)) -> (f32, f32) {
    let (across, (sine, cosine)) =
        (if pose.mirrored { -across } else { across }, pose.degrees.to_radians().sin_cos());
    (across * cosine - down * sine, across * sine + down * cosine)
}

/// The inverse of [`outward`].
pub fn inward(pose: Window, shift: (f32, f32)) -> (f32, f32) {
    outward(Window { degrees: if pose.mirrored { pose.degrees } else { -pose.degrees }, ..pose }, shift)
}

/// The pose of `rect`, which lies in the plane of `pose` with the middle of that at `origin`.
pub fn placed(pose: Window, origin: (f32, f32), rect: Rect) -> Window {
    let (center, middle) = (rect.center(), pose.rect.center());
    let (across, down) = outward(pose, (center.0 - origin.0, center.1 - origin.1));
    Window { rect: Rect::around((middle.0 + across, middle.1 + down), rect.width, rect.height), ..pose }
}

#[cfg(test)]
mod tests {
    use ocellus_core::Shape;
    use ocellus_picture::warp;

    use super::*;

    #[test]
    fn a_box_in_a_turned_view_is_placed_where_it_shows_the_same_pixels() {
        let picture = Picture::from_bytes(Shape::gray(12, 12), (0..144).collect());
        for (degrees, mirrored) in [(90.0, false), (90.0, true), (180.0, true), (-90.0, false)] {
            let pose = Window { rect: Rect::around((6.0, 6.0), 12.0, 12.0), degrees, mirrored };
            let part = placed(pose, (6.0, 6.0), Rect { x: 1.0, y: 7.0, width: 4.0, height: 2.0 });
            assert_eq!(warp(&picture, part, 4, 2), warp(&picture, pose, 12, 12).crop(1, 7, 4, 2));
            let (x, y) = inward(pose, outward(pose, (2.0, 5.0)));
            assert!((x - 2.0).abs() + (y - 5.0).abs() < 1e-5);
        }
    }
}
