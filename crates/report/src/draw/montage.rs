//! Many small pictures in one file.

use ocellus_core::{Picture, Shape};

use super::raster::fitted;

const SHEET_WIDTH: usize = 900;
/// JPEG's block size, so that with cells of 96 or 128 pixels no block straddles a cell's edge.
const GAP: usize = 8;
/// Below this many pixels a side, each pixel is meant to be seen, and JPEG would smear it.
const LEAST_PHOTO_SIDE: usize = 48;

pub struct Montage {
    pub cells: Vec<Cell>,
    pub(super) photographic: bool,
    cell_size: (usize, usize),
}

pub struct Cell {
    pub picture: Picture,
    pub caption: String,
    /// The file that the picture came from; may be empty.
    pub source: String,
}

impl Montage {
    /// Pictures of values, each brought to about `side` pixels and stored without loss.
    pub fn exact(cells: impl IntoIterator<Item = Cell>, side: usize) -> Self {
        let fit = |cell: Cell| Cell { picture: fitted(&cell.picture, side), ..cell };
        let cells: Vec<_> =
            cells.into_iter().filter(|cell| cell.picture.shape.values() > 0).map(fit).collect();
        let shapes = cells.iter().map(|cell| cell.picture.shape);
        let cell_size =
            shapes.fold((0, 0), |(width, height), it| (it.width.max(width), it.height.max(height)));
        Self { cells, photographic: false, cell_size }
    }

    /// A person's pictures. Photos are shown larger than patches, and stored as JPEG. Whole scenes come three to a row.
    pub fn of_samples(cells: Vec<Cell>) -> Self {
        let is_photo = |shape: Shape| shape.width.max(shape.height) >= LEAST_PHOTO_SIDE;
        let photographic = cells.iter().any(|cell| is_photo(cell.picture.shape));
        let are_scenes =
            cells.iter().any(|cell| cell.picture.shape.width.max(cell.picture.shape.height) > 256);
        let roomy = photographic || cells.iter().any(|cell| !cell.caption.is_empty());
        Self {
            photographic,
            ..Self::exact(
                cells,
                if are_scenes {
                    SHEET_WIDTH / 3 - GAP
                } else if roomy {
                    96
                } else {
                    60
                },
            )
        }
    }

    pub fn has_captions(&self) -> bool {
        self.cells.iter().any(|cell| !cell.caption.is_empty())
    }

    /// Width and height.
    pub fn cell_size(&self) -> (usize, usize) {
        self.cell_size
    }

    /// Where a cell starts on the sheet.
    pub fn corner(&self, index: usize) -> (usize, usize) {
        let (width, height) = self.cell_size;
        (index % self.columns() * (width + GAP), index / self.columns() * (height + GAP))
    }

    fn columns(&self) -> usize {
        (SHEET_WIDTH / (self.cell_size.0 + GAP)).min(self.cells.len()).max(1)
    }

    /// All cells on white, each in the middle of its place.
    pub(super) fn sheet(&self) -> Picture {
        let (width, height) = self.cell_size;
        let shape = Shape {
            width: self.columns() * (width + GAP) - GAP,
            height: self.corner(self.cells.len() - 1).1 + height,
            channels: self.cells.iter().map(|cell| cell.picture.shape.channels).fold(1, usize::max),
        };
        let mut sheet = vec![255; shape.values()];
        for (index, Cell { picture, .. }) in self.cells.iter().enumerate() {
            let (x, y) = self.corner(index);
            let (x, y) = (x + (width - picture.shape.width) / 2, y + (height - picture.shape.height) / 2);
            let bytes = if shape.channels == 1 { picture.bytes() } else { picture.rgb_bytes() };
            for (row, line) in bytes.chunks_exact(picture.shape.width * shape.channels).enumerate() {
                sheet[((y + row) * shape.width + x) * shape.channels..][..line.len()].copy_from_slice(line);
            }
        }
        Picture::from_bytes(shape, sheet)
    }
}
