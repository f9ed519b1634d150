//! A picture that windows of any size can be cut from cheaply.

use std::ops::Range;

use ocellus_core::{Picture, Prepare, Rect, Shape};
use ocellus_picture::{Window, prepare, resize, resize_part, warp};

/// No octave is made with a side below this.
const LEAST_SIDE: usize = 16;

/// A picture at successive halvings. Positions are always in pixels of the original.
pub struct Scene {
    pub shape: Shape,
    /// The finest first.
    octaves: Vec<Picture>,
}

impl Scene {
    /// Keeps no more detail than windows need that have `finest` pixels to one of the picture.
    pub fn new(picture: Picture, color: bool, finest: f32) -> Self {
        let picture = prepare(picture, &[if color { Prepare::Rgb } else { Prepare::Gray }]);
        let shape = picture.shape;
        let half = |picture: &Picture| {
            let Shape { width, height, .. } = picture.shape;
            (width.min(height) >= 2 * LEAST_SIDE)
                .then(|| resize(picture, width.div_ceil(2), height.div_ceil(2)))
        };
        let mut scene = Self { shape, octaves: std::iter::successors(Some(picture), half).collect() };
        scene.octaves.drain(..scene.octave(finest));
        scene
    }

    /// A scene of the same size with other pixels in its [`finest`](Self::finest) octave.
    pub fn repainted(&self, finest: Picture) -> Self {
        Self { shape: self.shape, ..Self::new(finest, self.shape.channels > 1, 1.0) }
    }

    pub fn bounds(&self) -> Rect {
        self.shape.bounds()
    }

    pub fn bytes(&self) -> usize {
        self.octaves.iter().map(|octave| octave.shape.values()).sum()
    }

    pub fn finest(&self) -> &Picture {
        &self.octaves[0]
    }

    /// The pixels that the finest octave has to one of the original.
    pub fn detail(&self) -> f32 {
        self.octaves[0].shape.width as f32 / self.shape.width as f32
    }

    /// What `window` shows, at this size. Beyond the picture its edges repeat.
    pub fn cut(&self, window: Window, [width, height]: [usize; 2]) -> Picture {
        let octave = &self.octaves[self.octave(width as f32 / window.rect.width)];
        let rect = rescaled(window.rect, self.shape, octave.shape);
        warp(octave, Window { rect, ..window }, width, height)
    }

    /// Columns and rows of the picture as resized to `level`. They may reach beyond its edges, which repeat.
    pub fn tile(&self, level: Shape, columns: Range<isize>, rows: Range<isize>) -> Picture {
        let inside = |range: &Range<isize>, side: usize| {
            let start = range.start.clamp(0, side as isize - 1);
            (start, (range.end.clamp(start + 1, side as isize) - start) as usize)
        };
        let ((x, width), (y, height)) = (inside(&columns, level.width), inside(&rows, level.height));
        let octave = &self.octaves[self.octave(level.width as f32 / self.shape.width as f32)];
        let part = Rect { x: x as f32, y: y as f32, width: width as f32, height: height as f32 };
        let resized = resize_part(octave, rescaled(part, level, octave.shape), [width, height]);
        extended(&resized, columns.start - x..columns.end - x, rows.start - y..rows.end - y)
    }

    /// The coarsest octave that has at least `scale` pixels to one of the original, or else the finest.
    fn octave(&self, scale: f32) -> usize {
        let enough = |octave: &Picture| octave.shape.width as f32 >= scale * self.shape.width as f32;
        self.octaves.iter().rposition(enough).unwrap_or(0)
    }
}

/// Where a rectangle lies once its picture is resized.
pub fn rescaled(rect: Rect, from: Shape, to: Shape) -> Rect {
    let (across, down) = (to.width as f32 / from.width as f32, to.height as f32 / from.height as f32);
    Rect { x: rect.x * across, y: rect.y * down, width: rect.width * across, height: rect.height * down }
}

/// Columns and rows of a picture whose edges repeat.
pub fn extended(picture: &Picture, columns: Range<isize>, rows: Range<isize>) -> Picture {
    let (Shape { width, height, channels }, bytes) = (picture.shape, picture.bytes());
    let shape = Shape { width: columns.len(), height: rows.len(), channels };
    let before = (-columns.start).clamp(0, shape.width as isize) as usize;
    let within =
        columns.start.clamp(0, width as isize) as usize..columns.end.clamp(0, width as isize) as usize;
    let after = shape.width - before - within.len();
    let mut result = Vec::with_capacity(shape.values());
    for y in rows {
        let row = &bytes[y.clamp(0, height as isize - 1) as usize * width * channels..][..width * channels];
        result.extend(row[..channels].iter().cycle().take(before * channels));
        result.extend_from_slice(&row[within.start * channels..within.end * channels]);
        result.extend(row[row.len() - channels..].iter().cycle().take(after * channels));
    }
    Picture::from_bytes(shape, result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_repeats_the_edges_however_far_out_it_lies() {
        let scene = Scene::new(Picture::from_bytes(Shape::gray(2, 2), vec![1, 2, 3, 4]), false, 1.0);
        let tile = |columns, rows| scene.tile(scene.shape, columns, rows).bytes().into_owned();
        assert_eq!(tile(-1..3, 1..3), [3, 3, 4, 4, 3, 3, 4, 4]);
        assert_eq!(tile(5..7, -3..-2), [2, 2]);
        assert_eq!(tile(-7..-5, 0..1), [1, 1]);
    }
}
