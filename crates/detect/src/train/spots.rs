//! Where examples are cut from: objects in varied poses, and places that show none.

use itertools::Itertools;
use ocellus_core::random::{Generator, generator};
use ocellus_core::{ClassId, Picture, Rect, Result};
use ocellus_data::{Window, retaken};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::material::Loaded;
use super::vary::{Jitter, cut_off};
use crate::evaluate::is_inside;
use crate::finder::BATCH;
use crate::frame::Frame;
use crate::scorer::Scorer;

/// A box that overlaps an object by more than this is no negative.
const NEAR_OBJECT: f32 = 0.3;
/// Draws per random negative, after which the pictures count as having no more.
const ATTEMPTS: usize = 4;
/// The share of patches that are [`cut_off`]. A crop has too little around its object to lose a side.
const CUT_OFF: f64 = 0.2;

/// A box, true or supposed, in one of the photos.
#[derive(Clone, Copy)]
pub struct Spot {
    pub photo: usize,
    pub pose: Window,
}

/// The photos that one label is learned from.
pub struct Ground<'a> {
    pub photos: Vec<&'a Loaded>,
    pub class: ClassId,
    pub seed: u64,
}

impl Ground<'_> {
    /// The generator of one item of this label.
    pub fn random(&self, purpose: &str, index: usize) -> Generator {
        generator(self.seed, purpose, u64::from(self.class.0) << 48 | index as u64)
    }

    pub fn objects(&self) -> Vec<(usize, Rect)> {
        let boxes =
            self.photos.iter().enumerate().flat_map(|(at, photo)| photo.boxes.iter().map(move |it| (at, it)));
        boxes
            .filter(|(_, it)| it.class == self.class && !it.ignored)
            .map(|(photo, it)| (photo, it.rect))
            .collect()
    }

    /// `count` poses of the objects, each about equally often, with the true box that each strays from.
    pub fn positives(&self, count: usize, jitter: Jitter, purpose: &str) -> Vec<(Spot, Rect)> {
        let (mut objects, mut random) = (self.objects(), self.random(purpose, 0));
        objects.shuffle(&mut random);
        let posed = |&(photo, object): &(usize, Rect)| {
            (Spot { photo, pose: jitter.pose(object, &mut random) }, object)
        };
        objects.iter().cycle().take(count).map(posed).collect()
    }

    /// Up to `count` places of any size from `min_size` up that show no object.
    pub fn random_negatives(&self, count: usize, frame: Frame, min_size: f32, mirror: bool) -> Vec<Spot> {
        let (scenery, mut random) = (self.scenery(), self.random("negatives", 0));
        let draw = |&photo: &usize| {
            let whole = self.photos[photo].scene.bounds();
            let largest = (whole.width / frame.aspect.sqrt()).min(whole.height * frame.aspect.sqrt());
            let least = min_size.min(0.8 * largest);
            let size = least * (largest / least).powf(random.random::<f32>().powi(2));
            let Rect { width, height, .. } = frame.usual((0.0, 0.0), size);
            let (x, y) = (
                random.random::<f32>() * (whole.width - width),
                random.random::<f32>() * (whole.height - height),
            );
            let pose = Window {
                rect: Rect { x, y, width, height },
                degrees: 0.0,
                mirrored: mirror && random.random(),
            };
            Spot { photo, pose }
        };
        let drawn = scenery.iter().cycle().take(ATTEMPTS * count).map(draw);
        drawn.filter(|spot| self.is_negative(*spot, frame)).take(count).collect()
    }

    /// The photos that negatives can come from, in random order.
    pub fn scenery(&self) -> Vec<usize> {
        let mut scenery = self.photos.iter().positions(|photo| !photo.is_crop).collect_vec();
        scenery.shuffle(&mut self.random("scenery", 0));
        scenery
    }

    /// An object of an unusual shape is also compared in the usual one, which is all that a window can say.
    pub fn is_negative(&self, Spot { photo, pose }: Spot, frame: Frame) -> bool {
        self.photos[photo].boxes.iter().filter(|object| object.class == self.class).all(|object| {
            let overlap = pose
                .rect
                .iou(object.rect)
                .max(pose.rect.iou(frame.usual(object.rect.center(), object.rect.size())));
            overlap < NEAR_OBJECT && !(object.ignored && is_inside(pose.rect, object.rect))
        })
    }

    /// The scorer's patch at each spot, as the photo has it.
    pub fn patches(&self, scorer: &Scorer, spots: &[Spot]) -> Vec<Picture> {
        spots.par_iter().map(|spot| scorer.patch(&self.photos[spot.photo].scene, spot.pose)).collect()
    }

    /// The same, each [`retaken`] in a way that follows from its spot.
    pub fn varied_patches(&self, scorer: &Scorer, spots: &[Spot]) -> Vec<Picture> {
        let has_crops = self.photos.iter().any(|photo| photo.is_crop);
        let vary = |(patch, Spot { photo, pose }): (Picture, &Spot)| {
            let place = pose.rect.x.to_bits() ^ pose.rect.y.to_bits().rotate_left(16) ^ *photo as u32;
            let mut random = self.random("retake", place as usize);
            let is_cut = !has_crops && random.random_bool(CUT_OFF);
            retaken(if is_cut { cut_off(&patch, &mut random) } else { patch }, &mut random)
        };
        self.patches(scorer, spots).into_par_iter().zip(spots).map(vary).collect()
    }

    /// The `count` spots whose varied patches the scorer gets most wrong. `sign` is 1 for objects, else -1.
    pub fn hardest(&self, scorer: &Scorer, spots: &[Spot], sign: f32, count: usize) -> Result<Vec<Spot>> {
        let batches = spots.chunks(BATCH).map(|batch| scorer.margins(&self.varied_patches(scorer, batch)));
        let margins: Vec<f32> = batches.flatten_ok().try_collect()?;
        let ranked = spots.iter().zip(margins).sorted_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)));
        Ok(ranked.take(count).map(|(spot, _)| *spot).collect())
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
    use ocellus_data::warp;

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
