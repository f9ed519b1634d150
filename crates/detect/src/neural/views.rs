//! The views of the training pictures that the backbone sees, and the parts of them that a batch takes.

use itertools::Itertools;
use ocellus_core::{Annotation, Digest, Generator, Picture, Rect, generator};
use ocellus_network::{Tile, tiles};
use ocellus_picture::{Augmentation, resize};
use rand::RngExt;

use super::backbone::Backbone;

/// An object with less of its box in sight is neither asked for nor held against the head.
const LEAST_VISIBLE: f32 = 0.5;

/// A batch takes parts of up to so many patches a side, or more where an object needs them.
const PART: usize = 22;

/// One tile of one view of a photo.
pub struct Example {
    pub photo: usize,
    pub view: usize,
    /// Its position among the view's tiles.
    pub tile: usize,
    pub key: Digest,
    /// In cells.
    pub boxes: Vec<Annotation>,
}

/// How the pictures are shown to the backbone.
#[derive(Clone, Copy)]
pub struct Framing<'a> {
    pub backbone: &'a Backbone,
    pub size: f32,
    pub mirror: bool,
    pub seed: u64,
}

impl Framing<'_> {
    /// The picture as detection sees it, in whole patches.
    pub fn plain(&self, picture: &Picture) -> Picture {
        self.resized(picture, [1.0; 2])
    }

    fn resized(&self, picture: &Picture, factors: [f32; 2]) -> Picture {
        let [width, height] = self
            .backbone
            .network
            .patches(picture.shape, self.size, factors)
            .map(|count| count * self.backbone.network.patch());
        resize(picture, width, height)
    }

    /// The tiles of a view, with their boxes. The first view is the plain one. The others depend on the picture's own
    /// `digest`, so that they stay the same as other pictures are added.
    pub fn view(
        &self,
        picture: &Picture,
        digest: Digest,
        boxes: &[Annotation],
        view: usize,
    ) -> Vec<(Picture, Vec<Annotation>)> {
        let mut random = generator(digest.child(self.seed).to_u64(), "view", view as u64);
        let is_mirrored = self.mirror && view % 2 == 1;
        let seen = if view == 0 {
            self.plain(picture)
        } else {
            let (scale, stretch): (f32, f32) =
                (random.random_range(0.65..1.1), random.random_range(0.88..1.14));
            let light =
                Augmentation { copies: 1, mirror: is_mirrored, brightness: 0.25, ..Augmentation::default() };
            light.view(&self.resized(picture, [scale * stretch, scale / stretch]), 1, random.random())
        };
        let patches =
            [seen.shape.width, seen.shape.height].map(|pixels| pixels / self.backbone.network.patch());
        let [across, down] = [(patches[0], picture.shape.width), (patches[1], picture.shape.height)]
            .map(|(to, from)| 2.0 * to as f32 / from as f32);
        let in_cells = |it: &Annotation| {
            let x =
                if is_mirrored { picture.shape.width as f32 - it.rect.x - it.rect.width } else { it.rect.x };
            Annotation { rect: Rect { x, ..it.rect }.scaled(across, down), ..*it }
        };
        let boxes = boxes.iter().map(in_cells).collect_vec();
        tiles(patches)
            .into_iter()
            .map(|(tile, _)| (self.backbone.network.cut(&seen, tile), within(&boxes, tile)))
            .collect()
    }
}

pub fn mirrored(picture: &Picture) -> Picture {
    Augmentation { copies: 1, mirror: true, ..Augmentation::default() }.view(picture, 1, 0)
}

/// The boxes that reach into a tile, cut to it and from its corner.
pub fn within(boxes: &[Annotation], tile: Tile) -> Vec<Annotation> {
    let [x, y, width, height] = [tile.x, tile.y, tile.width, tile.height].map(|patches| 2.0 * patches as f32);
    let cut = |it: &Annotation| {
        let part = it.rect.intersection(Rect { x, y, width, height });
        let ignored = it.ignored || part.area() < LEAST_VISIBLE * it.rect.area().min(width * height);
        (part.area() > 0.0).then_some(Annotation {
            rect: Rect { x: part.x - x, y: part.y - y, ..part },
            ignored,
            ..*it
        })
    };
    boxes.iter().filter_map(cut).collect()
}

/// A random part of a tile of this size, which usually holds one of its objects whole.
pub fn random_part(whole: Tile, boxes: &[Annotation], random: &mut Generator) -> Tile {
    let counted = boxes.iter().filter(|it| !it.ignored).collect_vec();
    let object = (!counted.is_empty() && random.random_bool(0.8))
        .then(|| counted[random.random_range(0..counted.len())].rect);

    let mut span = |length: usize, wanted: Option<(f32, f32)>| {
        let held = wanted.map(|(start, size)| {
            (((start / 2.0) as usize).min(length - 1), (((start + size) / 2.0).ceil() as usize).min(length))
        });
        let part = random
            .random_range(PART.min(length) * 3 / 4..=PART.min(length))
            .max(held.map_or(1, |(start, end)| end - start))
            .max(1);
        let (first, last) = held
            .map_or((0, length - part), |(start, end)| (end.saturating_sub(part), start.min(length - part)));
        (random.random_range(first..=last), part)
    };
    let (x, width) = span(whole.width, object.map(|it| (it.x, it.width)));
    let (y, height) = span(whole.height, object.map(|it| (it.y, it.height)));
    Tile { x, y, width, height }
}
