//! From pixels to the maps that a head reads, through the cache.

use itertools::Itertools;
use ocellus_artifact::{Cache, Rounded};
use ocellus_backprop::Grid;
use ocellus_core::{Digest, Part, Picture, RELEASE, Result, Value};
use ocellus_network::{Network, Request, Tile, Tokens};
use serde::{Deserialize, Serialize};

pub struct Backbone {
    pub network: Network,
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

impl Backbone {
    pub fn load(part: &Part) -> Result<Self> {
        let network = Network::load(part)?;
        let depth = network.blocks();
        let blocks =
            [5, 8, 12].map(|twelfths| (twelfths * depth).div_ceil(12) - 1).into_iter().dedup().collect_vec();
        network.require_patches()?;
        Ok(Self { digest: Digest::of(&part.bytes), network, blocks })
    }

    pub fn save(&self) -> Part {
        self.network.save()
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
        cache.get_or(self.key(tile), || self.compute(tile))
    }

    /// The same for a batch of tiles, as nodes of a graph.
    pub fn export<'g>(&self, tiles: Value<'g>) -> Result<Value<'g>> {
        let maps = self.network.export(tiles, &self.blocks)?;
        Ok(Value::concat(&maps.iter().map(|map| map.places()).collect_vec(), 3))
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
