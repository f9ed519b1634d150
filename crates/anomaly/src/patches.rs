//! From pixels to a unit vector for each patch.

use std::ops::Range;

use itertools::iproduct;
use ndarray::{Array2, Array3, Axis, aview1, s};
use ocellus_artifact::Rounded;
use ocellus_core::{Part, Picture, Result};
use ocellus_neighbours::to_unit_length;
use ocellus_network::{Network, Request, Tile, Tokens, tiles};
use ocellus_picture::resize;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub struct Backbone {
    pub network: Network,
}

/// In 8 bits, as the cache holds them.
#[derive(Serialize, Deserialize)]
pub struct Patches {
    pub width: usize,
    lines: Vec<Rounded>,
}
ocellus_artifact::artifact!(Patches, "patches");

impl Backbone {
    /// The share of a patch's vector that is the mean of the 3 x 3 patches around it.
    pub const NEIGHBOURHOOD: f32 = 0.5;

    /// From a published network. Its last quarter knows more of things than of their surfaces, and is left out.
    pub fn published(part: &Part) -> Result<Self> {
        let Self { network } = Self::load(part)?;
        let kept = (3 * network.blocks()).div_ceil(4);
        Ok(Self { network: network.first_blocks(kept)? })
    }

    pub fn load(part: &Part) -> Result<Self> {
        let network = Network::load(part)?;
        network.require_patches().map(|()| Self { network })
    }

    /// Those whose outputs are added up. The very first mostly tell the light.
    pub fn blocks(&self) -> Range<usize> {
        self.network.blocks() / 8..self.network.blocks()
    }

    pub fn channels(&self) -> usize {
        self.network.channels(0)
    }

    /// Of a whole picture that is resized, in its own proportions, to the area of a square of this `size`.
    pub(crate) fn patches(&self, picture: &Picture, size: u32, threads: usize) -> Result<Patches> {
        let (network, blocks) = (&self.network, &Vec::from_iter(self.blocks()));
        let [width, height] = network.patches(picture.shape, size as f32, [1.0; 2]);
        let seen = resize(picture, width * network.patch(), height * network.patch());
        let of_tile = |(tile, own): (Tile, Tile)| {
            let mut sum = Array3::zeros((tile.height, tile.width, self.channels()));
            for map in
                network.maps(&network.cut(&seen, tile), Request { blocks, tokens: Tokens::All, threads })?
            {
                sum.rows_mut()
                    .into_iter()
                    .zip(map.places())
                    .for_each(|(mut sum, place)| sum += &aview1(place));
            }
            let (x, y) = (own.x - tile.x, own.y - tile.y);
            Ok((own, sum.slice_move(s![y..y + own.height, x..x + own.width, ..])))
        };
        let mut sums = Array3::zeros((height, width, self.channels()));
        for (own, part) in tiles([width, height]).into_par_iter().map(of_tile).collect::<Result<Vec<_>>>()? {
            sums.slice_mut(s![own.y..own.y + own.height, own.x..own.x + own.width, ..]).assign(&part);
        }
        let mut rows = with_neighbourhoods(&sums);
        to_unit_length(&mut rows);
        let round =
            |line: ndarray::ArrayView2<f32>| Rounded::new(line.to_slice().expect("rows are adjacent"), 8);
        Ok(Patches { width, lines: rows.axis_chunks_iter(Axis(0), width).map(round).collect() })
    }
}

fn with_neighbourhoods(map: &Array3<f32>) -> Array2<f32> {
    let (height, width, channels) = map.dim();
    let around = |at: usize, length: usize| at.saturating_sub(1)..length.min(at + 2);
    let mut rows = Array2::zeros((height * width, channels));
    for ((y, x), mut row) in iproduct!(0..height, 0..width).zip(rows.outer_iter_mut()) {
        let share = Backbone::NEIGHBOURHOOD / (around(y, height).len() * around(x, width).len()) as f32;
        iproduct!(around(y, height), around(x, width))
            .for_each(|(y, x)| row.scaled_add(share, &map.slice(s![y, x, ..])));
        row.scaled_add(1.0 - Backbone::NEIGHBOURHOOD, &map.slice(s![y, x, ..]));
    }
    rows
}

impl Patches {
    /// From the top left.
    pub fn rows(&self) -> Array2<f32> {
        let (count, mut values) = (self.width * self.lines.len(), Vec::new());
        self.lines.iter().for_each(|line| line.extend_with(0..line.length(), &mut values));
        Array2::from_shape_vec((count, values.len() / count), values).expect("the lines have one length")
    }
}
