//! A classifier slid over a scene at every scale, a tile at a time, so that memory stays bounded.

use std::ops::Range;

use itertools::{Itertools, iproduct};
use ocellus_artifact::stored;
use ocellus_core::{Hit, Rect, Result, Shape};
use rayon::prelude::*;

use crate::scene::{Scene, rescaled};
use crate::suppress::Candidate;
use crate::window_classifier::WindowClassifier;

/// A tile has at most this many windows across and down: its features then stay in the cache.
const TILE: [usize; 2] = [160, 96];
/// A tile gives no more than its best so many windows, however poor the classifier.
const MOST_HITS: usize = 1024;
/// The share of an object that may lie beyond the picture's edge.
const OVERHANG: f32 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pyramid {
    /// The pixels from one window to the next. Shared features have their cell in its place.
    pub step: usize,
    pub scales_per_octave: usize,
}
stored! { Pyramid { step: usize, scales_per_octave: usize } }

/// Some windows of one level, by their corners in steps from the level's own.
struct Tile {
    level: Shape,
    columns: Range<isize>,
    rows: Range<isize>,
}

impl Pyramid {
    /// The boxes, of these `sizes`, whose windows may show the object.
    pub fn sweep(self, stage: &WindowClassifier, scene: &Scene, sizes: Range<f32>) -> Result<Vec<Candidate>> {
        let tiles = self.tiles(stage, scene.shape, sizes);
        let found = tiles.par_iter().with_max_len(1).map(|tile| self.search(stage, scene, tile));
        Ok(found.collect::<Result<Vec<_>>>()?.concat())
    }

    /// How many windows a [sweep](Self::sweep) scores.
    pub fn windows(self, stage: &WindowClassifier, shape: Shape, sizes: Range<f32>) -> usize {
        self.tiles(stage, shape, sizes).iter().map(|tile| tile.columns.len() * tile.rows.len()).sum()
    }

    fn step(self, stage: &WindowClassifier) -> usize {
        stage.dense().map_or(self.step, |dense| dense.cell())
    }

    fn tiles(self, stage: &WindowClassifier, shape: Shape, sizes: Range<f32>) -> Vec<Tile> {
        let (frame, step) = (stage.frame, self.step(stage));
        let overhang = (0.5 - (0.5 - OVERHANG) / frame.context).max(0.0);
        let runs = |side: usize, axis: usize| {
            let (window, most) = (frame.pixels[axis] as f32, TILE[axis]);
            let first = -(overhang * window / step as f32).round() as isize;
            let end = ((side as f32 - window) / step as f32).floor() as isize + 1 - first;
            (first..end).step_by(most).map(|start| start..end.min(start + most as isize)).collect_vec()
        };
        let all = (0..).map(|index| sizes.start * (index as f32 / self.scales_per_octave as f32).exp2());
        let levels = all.take_while(|size| *size <= sizes.end).map(|size| {
            let scaled = |side: usize| (side as f32 * frame.object_size() / size).round() as usize;
            Shape { width: scaled(shape.width), height: scaled(shape.height), ..shape }
        });
        let tiles = levels.take_while(|level| level.values() > 0).map(|level| {
            let places = iproduct!(runs(level.height, 1), runs(level.width, 0));
            places.map(|(rows, columns)| Tile { level, columns, rows }).collect_vec()
        });
        tiles.take_while(|tiles| !tiles.is_empty()).flatten().collect()
    }

    fn search(self, stage: &WindowClassifier, scene: &Scene, tile: &Tile) -> Result<Vec<Candidate>> {
        let (step, border) = (self.step(stage) as isize, stage.border() as isize);
        let [width, height] = stage.frame.pixels;
        let pixels = |run: &Range<isize>, window: usize| {
            run.start * step - border..(run.end - 1) * step + window as isize + border
        };
        let picture = scene.tile(tile.level, pixels(&tile.columns, width), pixels(&tile.rows, height));
        let mut hits = stage.hits(&picture, step as usize)?;
        if hits.len() > MOST_HITS {
            hits.select_nth_unstable_by(MOST_HITS, |a, b| b.margin.total_cmp(&a.margin));
            hits.truncate(MOST_HITS);
        }
        let candidate = |hit: Hit| {
            let corner = |run: &Range<isize>, index: usize| ((run.start + index as isize) * step) as f32;
            let (x, y) = (corner(&tile.columns, hit.x), corner(&tile.rows, hit.y));
            let window = Rect { x, y, width: width as f32, height: height as f32 };
            let rect = stage.frame.object(rescaled(window, tile.level, scene.shape));
            Candidate { rect, score: hit.margin }
        };
        Ok(hits.into_iter().map(candidate).collect())
    }
}
