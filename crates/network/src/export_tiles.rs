//! Whole patches and [`tiles`](crate::tiles()) as nodes of a graph, which learns a picture's size only when it runs.

use ocellus_core::graph::Element;
use ocellus_core::{Result, Value};

use crate::Network;
use crate::tiles::{MARGIN, TILE_PATCHES};

/// The tiles along one axis. All lengths are in patches.
#[derive(Clone, Copy)]
struct Spans<'g> {
    length: Value<'g>,
    count: Value<'g>,
}

impl Network {
    /// The width and height in pixels that [`patches`](Self::patches) gives a picture.
    pub fn export_size<'g>(&self, picture: Value<'g>, size: u32) -> [Value<'g>; 2] {
        let ([width, height], patch) = (picture.size(), self.patch() as f32);
        let scale = picture.graph.scalar(size as f32) / (width * height).unary("Sqrt") / patch;
        [width, height]
            .map(|side| (side * scale).round().max(1.0).min(self.most_patches(size as f32) as f32) * patch)
    }

    /// Cuts a batch that was resized to `size` into tiles, and joins what `compute` makes of them: so many `cells` across and
    /// down for each patch, by picture, row, column and channel.
    pub fn export_tiled<'g>(
        &self,
        pictures: Value<'g>,
        size: u32,
        cells: usize,
        compute: impl FnOnce(Value<'g>) -> Result<Value<'g>>,
    ) -> Result<Value<'g>> {
        let (graph, patch) = (pictures.graph, self.patch() as f32);
        let [mut across, mut down] =
            pictures.size().map(|side| Spans { length: side / patch, count: graph.scalar(1.0) });
        // The narrowest picture needs the most tiles.
        for _ in 0..self.most_patches(size as f32) / (TILE_PATCHES / 2) {
            let is_large = (across.side() * down.side()).is("Greater", TILE_PATCHES as f32);
            let is_wide = is_large * across.side().is("GreaterOrEqual", down.side());
            (across.count, down.count) = (across.count + is_wide, down.count + is_large - is_wide);
        }
        let tiles = pictures.gather(3, across.pixels(patch)).gather(2, down.pixels(patch));
        let shape = [graph.scalar(-1.0), graph.scalar(3.0), down.side() * patch, across.side() * patch];
        let maps = compute(tiles.transpose(&[0, 2, 4, 1, 3, 5]).reshape_to(&shape))?;

        let ([height, width, channels], batch) =
            ([1, 2, 3].map(|axis| maps.length(axis)), pictures.length(0));
        let maps = maps.reshape_to(&[batch, down.count, across.count, height, width, channels]);
        let sheet = maps.transpose(&[0, 1, 3, 2, 4, 5]);
        let sheet = sheet.reshape_to(&[batch, down.count * height, across.count * width, channels]);
        Ok(sheet.gather(1, down.answers(cells as f32)).gather(2, across.answers(cells as f32)))
    }
}

impl<'g> Spans<'g> {
    fn side(self) -> Value<'g> {
        ((self.length + (self.count - 1.0) * (2 * MARGIN) as f32) / self.count).unary("Ceil").min(self.length)
    }

    fn start(self, index: Value<'g>) -> Value<'g> {
        (index * (self.length - self.side()) / (self.count - 1.0).max(1.0)).floor()
    }

    /// For each tile, the positions of its pixels.
    fn pixels(self, patch: f32) -> Value<'g> {
        (self.start(self.count.range()).unsqueeze(1) * patch + (self.side() * patch).range())
            .cast(Element::Int64)
    }

    /// For each cell of the picture, its position among those of all tiles, in the tile that answers for it.
    fn answers(self, cells: f32) -> Value<'g> {
        let (index, cell) = (self.count.range(), (self.length * cells).range());
        let borders =
            ((self.start(index - 1.0) + self.side() + self.start(index)) / 2.0).floor() * index.min(1.0);
        let tile = cell.unsqueeze(1).is("GreaterOrEqual", borders * cells).reduce("ReduceSum", 1) - 1.0;
        (cell + (tile * self.side() - self.start(tile)) * cells).cast(Element::Int64)
    }
}
