//! The pictures that a detector learns from, in memory at no more detail than its windows need.

use itertools::Itertools;
use ocellus_core::{Annotation, ClassId, Digest, Generator, LearningError, Picture, Rect, Result, Shape};
use rayon::prelude::*;

use crate::scene::Scene;

/// A crop gets a border of this share of its sides.
const BORDER: f32 = 0.3;
/// Pictures are decoded this many at a time, between checks of the memory that they take.
const LOADING_BATCH: usize = 64;

/// What there is to learn from.
pub struct TrainingSet<'a> {
    pub labels: Vec<String>,
    pub photos: Vec<Photo>,
    /// Gives the pixels of the photo at a position.
    pub decode: &'a (dyn Fn(usize) -> Result<Picture> + Sync),
}

/// A picture in which every object has its box; a background has none.
pub struct Photo {
    /// Of its file.
    pub digest: Digest,
    pub shape: Shape,
    pub boxes: Vec<Annotation>,
    /// Whether it is set aside to choose the threshold.
    pub held_out: bool,
    /// Whether the picture is one object of the first label from edge to edge, and so has no negatives.
    pub is_crop: bool,
    pub group: u32,
}

/// A photo in memory.
pub struct Loaded {
    /// Of the photo that it is, or that it was made from.
    pub position: usize,
    pub scene: Scene,
    pub boxes: Vec<Annotation>,
    pub is_crop: bool,
    pub held_out: bool,
}

impl TrainingSet<'_> {
    pub fn has_crops(&self) -> bool {
        self.photos.iter().any(|photo| photo.is_crop)
    }

    /// The boxes of one label that count.
    pub fn objects(&self, class: ClassId) -> Vec<Rect> {
        let boxes = self.photos.iter().flat_map(|photo| &photo.boxes);
        boxes.filter(|object| object.class == class && !object.ignored).map(|object| object.rect).collect()
    }

    pub fn is_mostly_color(&self) -> bool {
        let with_objects = || self.photos.iter().filter(|photo| !photo.boxes.is_empty());
        // If only the objects had colour, colour would be all that is learned.
        let mut scenery = self.photos.iter().filter(|photo| !photo.is_crop);
        2 * with_objects().filter(|photo| photo.shape.channels > 1).count() > with_objects().count()
            && scenery.any(|photo| photo.shape.channels > 1)
    }

    /// `details` say how many pixels each photo needs to one of its own. Refuses more than `budget` bytes.
    pub(super) fn load(&self, color: bool, details: &[f32], budget: usize) -> Result<Vec<Loaded>> {
        let (mut loaded, mut bytes) = (Vec::new(), 0);
        for batch in self.photos.iter().zip(details).enumerate().collect_vec().chunks(LOADING_BATCH) {
            let batch = batch
                .par_iter()
                .map(|&(at, (photo, detail))| Ok(photo.load(at, (self.decode)(at)?, color, *detail)));
            let batch: Vec<_> = batch.collect::<Result<_>>()?;
            bytes += batch.iter().map(|photo| photo.scene.bytes()).sum::<usize>();
            loaded.extend(batch);
            (bytes <= budget)
                .ok_or(LearningError::PicturesExceedMemory { pictures: loaded.len(), room: budget })?;
        }
        Ok(loaded)
    }
}

impl Loaded {
    /// Another background, made from this one, with bends about as large as objects of `object_size`.
    pub fn rippled(&self, object_size: f32, random: &mut Generator) -> Self {
        let picture = super::augment::rippled(self.scene.finest(), object_size * self.scene.detail(), random);
        Self { scene: self.scene.repainted(picture), boxes: Vec::new(), ..*self }
    }
}

impl Photo {
    /// Where a found box of the loaded photo lies in the picture.
    pub(super) fn place(&self, rect: Rect) -> Rect {
        let [left, top] = self.border();
        Rect { x: rect.x - left as f32, y: rect.y - top as f32, ..rect }
    }

    fn border(&self) -> [usize; 2] {
        [self.shape.width, self.shape.height]
            .map(|side| if self.is_crop { (side as f32 * BORDER) as usize } else { 0 })
    }

    fn load(&self, position: usize, mut picture: Picture, color: bool, detail: f32) -> Loaded {
        let (mut boxes, [left, top]) = (self.boxes.clone(), self.border());
        if self.is_crop {
            picture = reflected(&picture, left, top);
            (boxes[0].rect.x, boxes[0].rect.y) = (left as f32, top as f32);
        }
        let scene = Scene::new(picture, color, detail);
        Loaded { position, scene, boxes, is_crop: self.is_crop, held_out: self.held_out }
    }
}

/// The picture with a border of its own reflection. Repeated edges would leave streaks that only objects have.
fn reflected(picture: &Picture, left: usize, top: usize) -> Picture {
    let (Shape { width, height, channels }, bytes) = (picture.shape, picture.bytes());
    let line =
        |side: usize, border: usize| (0..border).rev().chain(0..side).chain((side - border..side).rev());
    let pixels = line(height, top).flat_map(|y| line(width, left).map(move |x| (y * width + x) * channels));
    let shape = Shape { width: width + 2 * left, height: height + 2 * top, channels };
    Picture::from_bytes(shape, pixels.flat_map(|at| &bytes[at..at + channels]).copied().collect())
}
