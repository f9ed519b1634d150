//! Pictures of any size as whole patches, and as tiles that a transformer can afford.

use ocellus_core::{NetworkError, Picture, Result, Shape};

use crate::Network;

/// A tile has about so many patches at most, since attention's time grows with their square.
pub const TILE_PATCHES: usize = 1700;
/// Neighbouring tiles share twice so many patches, so that each place is seen with its surroundings.
pub const MARGIN: usize = 3;

/// A part of a picture, in patches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Network {
    /// Refuses a network whose blocks do not all have the same places.
    pub fn require_patches(&self) -> Result<()> {
        Ok((self.stride(self.blocks() - 1) == self.patch()).ok_or(NetworkError::NotATransformer)?)
    }

    /// The side of a patch, in pixels.
    pub fn patch(&self) -> usize {
        self.stride(0)
    }

    /// The pixels of a tile of a picture of whole patches.
    pub fn cut(&self, picture: &Picture, Tile { x, y, width, height }: Tile) -> Picture {
        let [x, y, width, height] = [x, y, width, height].map(|patches| patches * self.patch());
        picture.crop(x, y, width, height)
    }

    /// The patches across and down of a picture that is resized to `size` and then stretched by `factors`.
    pub fn patches(&self, shape: Shape, size: f32, factors: [f32; 2]) -> [usize; 2] {
        let scale = size / shape.bounds().size() / self.patch() as f32;
        let most = self.most_patches(size);
        let side =
            |pixels: usize, factor: f32| ((pixels as f32 * scale * factor).round() as usize).clamp(1, most);
        [side(shape.width, factors[0]), side(shape.height, factors[1])]
    }

    /// However narrow a picture is, it is not given more than four times the patches.
    pub(crate) fn most_patches(&self, size: f32) -> usize {
        4 * (size as usize / self.patch()).pow(2).max(1)
    }
}

/// The tiles that cover so many patches, each with the part of the picture that it answers for.
pub fn tiles([width, height]: [usize; 2]) -> Vec<(Tile, Tile)> {
    let side = |length: usize, count: usize| length.min((length + 2 * MARGIN * (count - 1)).div_ceil(count));
    let [mut across, mut down] = [1, 1];
    while side(width, across) * side(height, down) > TILE_PATCHES {
        *(if side(width, across) >= side(height, down) { &mut across } else { &mut down }) += 1;
    }
    let spans = |length: usize, count: usize| {
        let side = side(length, count);
        let start = move |index: usize| index * (length - side) / (count - 1).max(1);
        let border = move |index: usize| match index {
            0 => 0,
            _ if index == count => length,
            _ => (start(index - 1) + side + start(index)) / 2,
        };
        (0..count)
            .map(move |index| [(start(index), side), (border(index), border(index + 1) - border(index))])
    };
    let tile = |(y, height), (x, width)| Tile { x, y, width, height };
    itertools::iproduct!(spans(height, down), spans(width, across))
        .map(|(y, x)| (tile(y[0], x[0]), tile(y[1], x[1])))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_are_small_enough_and_answer_for_each_patch_once() {
        for size in [[1, 1], [40, 42], [41, 42], [3000, 1], [130, 97], [7, 500]] {
            let mut answers = vec![0; size[0] * size[1]];
            for (tile, own) in tiles(size) {
                assert!(tile.width * tile.height <= TILE_PATCHES && tile.x + tile.width <= size[0]);
                assert!(own.x == 0 || own.x >= tile.x + MARGIN);
                assert!(own.y >= tile.y && own.y + own.height <= tile.y + tile.height);
                itertools::iproduct!(own.y..own.y + own.height, own.x..own.x + own.width)
                    .for_each(|(y, x)| answers[y * size[0] + x] += 1);
            }
            assert!(answers.iter().all(|&count| count == 1), "{size:?}");
        }
    }
}
