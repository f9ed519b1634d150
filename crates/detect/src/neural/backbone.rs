//! From pixels to the maps that a head reads, through the cache.

use itertools::Itertools;
use ocellus_artifact::{Cache, Rounded};
use ocellus_backprop::Grid;
use ocellus_core::{Digest, NetworkError, Part, Picture, RELEASE, Result, Shape};
use ocellus_network::{Network, Request, Tokens};
use serde::{Deserialize, Serialize};

/// A tile has about so many patches at most, since attention's time grows with their square.
const TILE_PATCHES: usize = 1700;
/// Neighbouring tiles share twice so many patches, so that each place is seen with its surroundings.
const MARGIN: usize = 3;

pub struct Backbone {
    network: Network,

    /// Of the network's part.
    digest: Digest,
    blocks: Vec<usize>,
}

/// For each patch, the features of several blocks.
#[derive(Serialize, Deserialize)]
pub struct Maps {
    pub width: usize,
    pub lines: Vec<Rounded>,
}
ocellus_artifact::artifact!(Maps, "maps");

/// A part of a picture, in patches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Backbone {
    pub fn load(part: &Part) -> Result<Self> {
        let network = Network::load(part)?;
        let depth = network.blocks();
        let blocks =
            [5, 8, 12].map(|twelfths| (twelfths * depth).div_ceil(12) - 1).into_iter().dedup().collect_vec();
        (network.stride(depth - 1) == network.stride(0)).ok_or(NetworkError::NotATransformer)?;
        Ok(Self { digest: Digest::of(&part.bytes), network, blocks })
    }

    pub fn save(&self) -> Part {
        self.network.save()
    }

    /// The side of a patch, in pixels.
    pub fn patch(&self) -> usize {
        self.network.stride(0)
    }

    pub fn channels(&self) -> usize {
        self.blocks.iter().map(|&block| self.network.channels(block)).sum()
    }

    /// The key of a tile's maps. It follows from the pixels, so training and testing share their work.
    pub fn key(&self, tile: &Picture) -> Digest {
        Digest::of_value(&(
            RELEASE,
            self.digest.to_string(),
            tile.shape,
            Digest::of(&tile.bytes()).to_string(),
        ))
    }

    /// The maps of a tile of whole patches.
    pub fn maps(&self, tile: &Picture, cache: Option<&dyn Cache>) -> Result<Maps> {
        let Some(cache) = cache else { return self.compute(tile) };
        let key = self.key(tile);
        cache
            .get(key)
            .map_or_else(|| self.compute(tile).and_then(|maps| cache.put(key, &maps).map(|()| maps)), Ok)
    }

    fn compute(&self, tile: &Picture) -> Result<Maps> {
        let request = Request { blocks: &self.blocks, tokens: Tokens::All, threads: 1 };
        let maps = self.network.maps(tile, request)?;
        let (width, mut places) = (maps[0].width, maps.iter().map(|map| map.places()).collect_vec());
        let line = |_| {
            let patch = |at: usize| places[at % maps.len()].next().expect("a row for each patch");
            Rounded::new(&(0..width * maps.len()).map(patch).collect_vec().concat(), 8)
        };
        Ok(Maps { width, lines: (0..maps[0].height).map(line).collect() })
    }

    /// The pixels of a tile of a picture of whole patches.
    pub fn cut(&self, picture: &Picture, Tile { x, y, width, height }: Tile) -> Picture {
        let [x, y, width, height] = [x, y, width, height].map(|patches| patches * self.patch());
        picture.crop(x, y, width, height)
    }

    /// The patches across and down of a picture that is resized to `size` and then stretched by `factors`.
    pub fn patches(&self, shape: Shape, size: f32, factors: [f32; 2]) -> [usize; 2] {
        let scale = size / shape.bounds().size() / self.patch() as f32;
        // However narrow a picture is, it is not given more than four times the patches.
        let most = 4 * (size as usize / self.patch()).pow(2).max(1);
        let side =
            |pixels: usize, factor: f32| ((pixels as f32 * scale * factor).round() as usize).clamp(1, most);
        [side(shape.width, factors[0]), side(shape.height, factors[1])]
    }
}

impl Maps {
    /// A part of them, with a row for each patch.
    pub fn part(&self, Tile { x, y, width, height }: Tile) -> Grid {
        let channels = self.lines[0].length() / self.width;
        let mut values = Vec::with_capacity(width * height * channels);
        for line in &self.lines[y..y + height] {
            line.extend_with(x * channels..(x + width) * channels, &mut values);
        }
        Grid::new(width, height, values)
    }

    pub fn whole(&self) -> Tile {
        Tile { x: 0, y: 0, width: self.width, height: self.lines.len() }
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
