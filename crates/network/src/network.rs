//! A network that is ready for pictures of any shape, and its form in a model file.

use ndarray::Array2;
use ocellus_artifact::{pack, stored, unpack};
use ocellus_core::{NetworkError, Part, Picture, Result, Shape};
use rayon::prelude::*;

use crate::fold::fold;
use crate::layer::{Layer, Layout, Residual};
use crate::linear::{Linear, Precision};
use crate::map::FeatureMap;
use crate::run::Run;

const PART: &str = "network";
const VERSION: u32 = 1;

pub struct Network {
    pub(crate) description: Description,
    precision: Precision,
    /// The output of each block.
    layouts: Vec<Layout>,
}

/// What a network computes from a picture's normalised red, green and blue.
pub struct Description {
    pub stem: Vec<Layer>,
    pub blocks: Vec<Vec<Residual>>,
    /// Applied to the output of any block that is asked for.
    pub end: Vec<Layer>,
}
stored! { Description { stem: Vec<Layer>, blocks: Vec<Vec<Residual>>, end: Vec<Layer> } }

/// What to compute. No block after the last of `blocks` is run.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Counted from 0, in rising order.
    pub blocks: &'a [usize],
    pub tokens: Tokens,
    /// How many threads each picture should keep busy. The result is the same for any number.
    pub threads: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tokens {
    All,
    /// The last map may lack its places, if it has a class token.
    Class,
}

impl Description {
    /// Makes the network take values from 0 to 1, and normalise each channel itself.
    #[must_use]
    pub fn normalizing(mut self, mean: [f32; 3], deviation: [f32; 3]) -> Self {
        let shift = mean.iter().zip(deviation).map(|(mean, deviation)| -mean / deviation);
        self.stem.insert(0, Layer::affine(deviation.map(f32::recip).into(), shift.collect()));
        self
    }

    fn layouts(&self) -> Result<Vec<Layout>> {
        let misfit = |name: String| NetworkError::Misfit { name };
        let mut layout = Layout::PIXELS.after(&self.stem).ok_or_else(|| misfit("the stem".into()))?;
        (!self.blocks.is_empty()).ok_or_else(|| misfit("block 1".into()))?;
        let output = |(index, block): (usize, &Vec<_>)| {
            let block = layout.after_block(block).inspect(|&output| layout = output);
            Ok(block
                .and_then(|it| it.after(&self.end))
                .ok_or_else(|| misfit(format!("block {}", index + 1)))?)
        };
        self.blocks.iter().enumerate().map(output).collect()
    }

    /// The stem comes first.
    fn lists(&mut self) -> Vec<&mut Vec<Layer>> {
        let blocks =
            self.blocks.iter_mut().flatten().flat_map(|it| [&mut it.branch, &mut it.shortcut, &mut it.after]);
        std::iter::once(&mut self.stem).chain(blocks).chain([&mut self.end]).collect()
    }
}

impl Network {
    pub fn new(mut description: Description, precision: Precision) -> Result<Self> {
        description.layouts()?;
        description.lists().into_par_iter().enumerate().for_each(|(index, layers)| {
            fold(layers);
            // The stem's filters pick faint patterns out of bright pixels, and it is a small part of the work.
            if precision == Precision::Int8 && index > 0 {
                linears(layers).for_each(Linear::quantize);
            }
        });
        Self::packed(description, precision)
    }

    fn packed(mut description: Description, precision: Precision) -> Result<Self> {
        let layouts = description.layouts()?;
        description.lists().into_par_iter().for_each(|layers| linears(layers).for_each(Linear::pack));
        Ok(Self { description, precision, layouts })
    }

    /// The first so many blocks, whose outputs are then only normalised: the published scaling is for the last block's.
    pub fn first_blocks(mut self, count: usize) -> Result<Self> {
        self.description.blocks.truncate(count);
        self.description.end = vec![Layer::Normalize { epsilon: 1e-6 }];
        Ok(Self { layouts: self.description.layouts()?, ..self })
    }

    pub fn save(&self) -> Part {
        pack(PART, VERSION, &(self.precision, &self.description))
    }

    pub fn load(part: &Part) -> Result<Self> {
        let (precision, description) = unpack(part, VERSION)?;
        Self::packed(description, precision).map_err(|_| part.damaged())
    }

    pub fn blocks(&self) -> usize {
        self.layouts.len()
    }

    /// The length of a row in this block's map.
    pub fn channels(&self, block: usize) -> usize {
        self.layouts[block].channels
    }

    /// The pixels from one place of this block's map to the next.
    pub fn stride(&self, block: usize) -> usize {
        self.layouts[block].stride
    }

    /// Refuses a picture that is too small for any window.
    pub fn admit(&self, shape: Shape) -> Result<()> {
        let fits = self.layouts.iter().all(|layout| shape.width.min(shape.height) > layout.margin);
        fits.ok_or_else(|| NetworkError::SmallInput { shape }.into())
    }

    /// A map for each block that is asked for. A grey picture's one channel serves for all three.
    pub fn maps(
        &self,
        picture: &Picture,
        Request { blocks, tokens, threads }: Request,
    ) -> Result<Vec<FeatureMap>> {
        self.admit(picture.shape)?;
        let (Description { stem, end, .. }, last) = (&self.description, blocks.last().copied());
        let run = Run { precision: self.precision, threads: threads.max(1), class_token_only: false };
        let (mut map, mut maps) = (run.layers(stem, &pixels(picture)), Vec::new());
        for (index, block) in self.description.blocks[..last.map_or(0, |last| last + 1)].iter().enumerate() {
            map = Run { class_token_only: tokens == Tokens::Class && Some(index) == last, ..run }
                .block(block, map);
            maps.extend(blocks.contains(&index).then(|| run.layers(end, &map)));
        }
        let is_finite = |band: &Array2<f32>| band.fold(true, |all, value| all & value.is_finite());
        maps.iter().flat_map(|map| &map.bands).all(is_finite).ok_or(NetworkError::NotFinite)?;
        Ok(maps)
    }
}

fn linears(layers: &mut [Layer]) -> impl Iterator<Item = &mut Linear> {
    layers.iter_mut().filter_map(|layer| if let Layer::Linear(linear) = layer { Some(linear) } else { None })
}

/// A band for each line of pixels.
fn pixels(picture: &Picture) -> FeatureMap {
    let Shape { width, height, channels } = picture.shape;
    let band = |line: &[f32]| match channels {
        1 => Array2::from_shape_fn((width, 3), |(x, _)| line[x]),
        _ => Array2::from_shape_vec((width, 3), line.to_vec()).expect("a whole line"),
    };
    FeatureMap {
        width,
        height,
        has_class_token: false,
        bands: picture.floats().chunks(width * channels).map(band).collect(),
    }
}
