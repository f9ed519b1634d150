//! The pictures that a detector learns from, in memory at no more detail than its windows need.

use std::collections::HashSet;

use itertools::Itertools;
use ocellus_core::random::Generator;
use ocellus_core::{Annotation, ClassId, Error, Picture, Rect, Result, Sample, Shape};
use ocellus_data::{Source, decode, hold_out};
use rayon::prelude::*;

use super::vary::rippled;
use crate::scene::{Scene, bounds};

/// A crop gets a border of this share of its sides.
const BORDER: f32 = 0.3;
/// Pictures are decoded this many at a time, between checks of the memory that they take.
const LOADING_BATCH: usize = 64;

/// What there is to learn from.
pub struct Material<'a> {
    pub labels: Vec<String>,
    pub photos: Vec<Photo<'a>>,
}

/// A picture in which every object has its box; a background has none.
pub struct Photo<'a> {
    pub source: &'a Source,
    pub sample: Sample,
    pub shape: Shape,
    /// Whether the picture is one object of the first label from edge to edge, and so has no negatives.
    pub is_crop: bool,
}

/// A photo in memory.
pub struct Loaded {
    pub scene: Scene,
    pub boxes: Vec<Annotation>,
    pub is_crop: bool,
    pub held_out: bool,
}

impl Material<'_> {
    pub fn has_crops(&self) -> bool {
        self.photos.iter().any(|photo| photo.is_crop)
    }

    /// The boxes of one label that count.
    pub fn objects(&self, class: ClassId) -> Vec<Rect> {
        let boxes = self.photos.iter().flat_map(Photo::boxes);
        boxes.filter(|object| object.class == class && !object.ignored).map(|object| object.rect).collect()
    }

    pub fn is_mostly_color(&self) -> bool {
        let with_objects = || self.photos.iter().filter(|photo| !photo.boxes().is_empty());
        // If only the objects had colour, colour would be all that is learned.
        let mut scenery = self.photos.iter().filter(|photo| !photo.is_crop);
        2 * with_objects().filter(|photo| photo.shape.channels > 1).count() > with_objects().count()
            && scenery.any(|photo| photo.shape.channels > 1)
    }

    /// For each photo, whether it is among the `share` of each kind that is set aside. Copies stay together,
    /// and every label keeps an object to learn from.
    pub(super) fn held_out(&self, share: f64, seed: u64) -> Vec<bool> {
        let of_kind = |photo: &Photo| {
            let class = photo.boxes().first().map_or(ClassId::new(self.labels.len()), |first| first.class);
            Sample { class, ..photo.sample.clone() }
        };
        let (_, held) = hold_out(self.photos.iter().map(of_kind).collect(), share, seed);
        let groups: HashSet<_> = held.iter().map(|sample| sample.group).collect();
        let mut held = self.photos.iter().map(|photo| groups.contains(&photo.sample.group)).collect_vec();
        for class in (0..self.labels.len()).map(ClassId::new) {
            let shows = |photo: &Photo| photo.boxes().iter().any(|it| it.class == class && !it.ignored);
            let showing = self.photos.iter().positions(shows).collect_vec();
            if showing.iter().all(|&photo| held[photo]) {
                showing.into_iter().for_each(|photo| held[photo] = false);
            }
        }
        held
    }

    /// `details` say how many pixels each photo needs to one of its own. Refuses more than `budget` bytes.
    pub(super) fn load(
        &self,
        held_out: &[bool],
        color: bool,
        details: &[f32],
        budget: usize,
    ) -> Result<Vec<Loaded>> {
        let mut loaded: Vec<Loaded> = Vec::new();
        let mut bytes = 0;
        for batch in itertools::izip!(&self.photos, details, held_out).collect_vec().chunks(LOADING_BATCH) {
            let batch = batch.par_iter().map(|(photo, detail, held)| photo.load(color, **detail, **held));
            let batch: Vec<_> = batch.collect::<Result<_>>()?;
            bytes += batch.iter().map(|photo| photo.scene.bytes()).sum::<usize>();
            if bytes > budget {
                let (count, mebibytes) = (loaded.len() + batch.len(), budget >> 20);
                return Err(Error::new(format!(
                    "{count} of the pictures fill the {mebibytes} MiB that are left for them"
                ))
                .remedy("raise --memory or `min_size`, or use fewer pictures"));
            }
            loaded.extend(batch);
        }
        Ok(loaded)
    }
}

impl Loaded {
    /// Another background, made from this one, with bends about as large as objects of `object_size`.
    pub fn rippled(&self, object_size: f32, random: &mut Generator) -> Self {
        let picture = rippled(self.scene.finest(), object_size * self.scene.detail(), random);
        Self { scene: self.scene.repainted(picture), boxes: Vec::new(), ..*self }
    }
}

impl Photo<'_> {
    pub fn picture(&self) -> Result<Picture> {
        let path = &self.sample.path;
        self.source
            .read(path)
            .and_then(|bytes| decode(&bytes))
            .map_err(|error| error.at(self.source.locate(path)))
    }

    /// Where a found box of the loaded photo lies in the picture.
    pub fn place(&self, rect: Rect) -> Rect {
        let [left, top] = self.border();
        Rect { x: rect.x - left as f32, y: rect.y - top as f32, ..rect }
    }

    pub fn boxes(&self) -> Vec<Annotation> {
        let whole = Annotation { rect: bounds(self.shape), class: ClassId(0), ignored: false };
        if self.is_crop { vec![whole] } else { self.sample.boxes.clone() }
    }

    fn border(&self) -> [usize; 2] {
        [self.shape.width, self.shape.height]
            .map(|side| if self.is_crop { (side as f32 * BORDER) as usize } else { 0 })
    }

    fn load(&self, color: bool, detail: f32, held_out: bool) -> Result<Loaded> {
        let (mut picture, mut boxes, [left, top]) = (self.picture()?, self.boxes(), self.border());
        if self.is_crop {
            picture = reflected(&picture, left, top);
            (boxes[0].rect.x, boxes[0].rect.y) = (left as f32, top as f32);
        }
        Ok(Loaded { scene: Scene::new(picture, color, detail), boxes, is_crop: self.is_crop, held_out })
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
