//! A learned dictionary of patches (Coates, Lee and Ng, 2011): each atom's response is cut at a threshold
//! on either side of zero, and averaged over the regions of a grid.

use ndarray::{Array2, s};
use ocellus_artifact::stored;
use ocellus_core::{Error, Explanation, LearningError, Picture, Plane, Result, Shape, Tile, random};
use ocellus_math::{Aligned, Panels};
use rand::RngExt;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Describe, Pictures};
use crate::atoms::Atoms;
use crate::grid;
use crate::patches::{Content, PatchSettings, Patches};
use crate::planar::{flat, flat_mut};
use crate::step::Step;

/// Atoms are learned from patches of this many pictures, drawn with replacement.
const SAMPLED_PICTURES: usize = 400;
const PATCHES_PER_ATOM: usize = 100;
const SHOWN_ATOMS: usize = 48;

pub struct Dictionary {
    scales: Vec<Scale>,
    grid: usize,
    threshold: f32,
}
stored! { only Dictionary { scales: Vec<Scale>, grid: usize, threshold: f32 } }

/// Responses to patches that are learned from the training pictures.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Which patches are taken at the finest scale.
    patches: PatchSettings,
    /// The number of scales, each with cells twice the size of the last. Those that do not fit are left out.
    scales: usize,
    /// The number of atoms at each scale.
    atoms: usize,
    /// Responses count only beyond this many standard deviations.
    threshold: f64,
    /// Responses are averaged over each of `grid` x `grid` regions.
    grid: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { patches: PatchSettings::default(), scales: 2, atoms: 64, threshold: 0.5, grid: 3 }
    }
}

struct Scale {
    patches: PatchSettings,
    atoms: Atoms,
}
stored! { Scale { #[serde(with = "Stored")] patches: PatchSettings, atoms: Atoms } }

impl Step for Dictionary {
    const NAME: &'static str = "dictionary";
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        settings.patches.check().map_err(|error| error.under("patches"))?;
        Error::require((1..=8).contains(&settings.scales), "scales", "from 1 to 8")?;
        Error::require((1..=2048).contains(&settings.atoms), "atoms", "from 1 to 2048")?;
        Error::require((0.0..=10.0).contains(&settings.threshold), "threshold", "from 0 to 10")?;
        grid::check(settings.grid)
    }
}

impl Describe for Dictionary {
    const LEARNS: bool = true;

    fn build(settings: Settings, pictures: &Pictures) -> Result<Self> {
        let Settings { patches, scales, atoms, threshold, grid } = settings;
        pictures.require_side(patches.span(grid), "patches")?;
        (!pictures.training.is_empty()).ok_or(LearningError::NothingToLearn { step: Self::NAME })?;
        let scales = (0..scales).map(|scale| PatchSettings { cell: patches.cell << scale, ..patches });
        let fitting = scales.filter(|patches| pictures.require_side(patches.span(grid), "patches").is_ok());
        let learn = |patches| {
            let atoms = Atoms::learn(sample(pictures, patches, atoms.max(64) * PATCHES_PER_ATOM), atoms)?;
            Ok(Scale { patches, atoms })
        };
        Ok(Self { scales: fitting.map(learn).collect::<Result<_>>()?, grid, threshold: threshold as f32 })
    }

    fn describe(&self, picture: &Picture, row: &mut [f32]) {
        for (scale, row) in self.scales.iter().zip(row.chunks_exact_mut(row.len() / self.scales.len())) {
            self.pool(scale, &Patches::new(picture, scale.patches), row);
        }
    }

    fn planes(&self) -> Vec<Plane> {
        let plane = |scale: &Scale| Plane {
            name: format!("patches of {} pixels", scale.patches.span(1)),
            shape: Shape { width: self.grid, height: self.grid, channels: 2 * scale.atoms.offsets.len() },
        };
        self.scales.iter().map(plane).collect()
    }

    fn explain(&self, picture: &Picture) -> Vec<Explanation> {
        let show = |Scale { patches, atoms, .. }: &Scale| {
            let shape = Shape { width: patches.side, height: patches.side, ..picture.shape };
            let filters = atoms.filters.outer_iter().take(SHOWN_ATOMS);
            let tiles = filters.map(|filter| Tile { caption: String::new(), shape, values: filter.to_vec() });
            let title = format!("Learned filters of {} pixels", patches.span(1));
            Explanation::Tiles { title, tiles: tiles.collect() }
        };
        self.scales.iter().filter(|scale| scale.patches.of == Content::Pixels).map(show).collect()
    }
}

impl Dictionary {
    /// Each region gets the mean excess of each atom's response above the threshold, and then below it.
    fn pool(&self, scale: &Scale, patches: &Patches, row: &mut [f32]) {
        let (atoms, values) = scale.atoms.filters.dim();
        let panels = Panels::new(scale.atoms.filters.view());
        let mut inputs = Array2::zeros((patches.across, values.next_multiple_of(Aligned::LANES)));
        let mut responses = Array2::zeros((patches.across, atoms));
        for (rows, regions) in
            grid::runs(patches.down, self.grid).zip(row.chunks_exact_mut(self.grid * 2 * atoms))
        {
            for y in rows.clone() {
                scale.respond(&panels, patches, y, &mut inputs, &mut responses);
                for (columns, means) in
                    grid::runs(patches.across, self.grid).zip(regions.chunks_exact_mut(2 * atoms))
                {
                    let weight = 1.0 / (rows.len() * columns.len()) as f32;
                    self.add_excesses(
                        &flat(&responses)[columns.start * atoms..columns.end * atoms],
                        weight,
                        means,
                    );
                }
            }
        }
    }

    fn add_excesses(&self, responses: &[f32], weight: f32, means: &mut [f32]) {
        let (aboves, belows) = means.split_at_mut(means.len() / 2);
        let threshold = self.threshold;
        let positive = |value: f32| if value > 0.0 { value } else { 0.0 };
        ocellus_math::vectorized!(_ => for responses in responses.chunks_exact(aboves.len()) {
            for ((above, below), response) in aboves.iter_mut().zip(belows.iter_mut()).zip(responses) {
                *above += weight * positive(response - threshold);
                *below += weight * positive(-response - threshold);
            }
        });
    }
}

impl Scale {
    /// Writes the responses to the patches of row `y`, which it reads into `inputs`.
    fn respond(
        &self,
        panels: &Panels,
        patches: &Patches,
        y: usize,
        inputs: &mut Array2<f32>,
        responses: &mut Array2<f32>,
    ) {
        let Atoms { filters, offsets } = &self.atoms;
        let ((atoms, values), width) = (filters.dim(), inputs.ncols());
        patches.read(y, 0..patches.across, flat_mut(inputs), width);
        let rows: Vec<_> = flat(inputs).chunks_exact(width).map(|row| &row[..values]).collect();
        let mut responses: Vec<_> = flat_mut(responses).chunks_exact_mut(atoms).collect();
        responses.iter_mut().for_each(|responses| responses.copy_from_slice(flat(offsets)));
        panels.add_dots(&rows, &mut responses);
    }
}

/// At least `count` patches of the training pictures, as rows in which neighbours are of different pictures.
fn sample(pictures: &Pictures, settings: PatchSettings, count: usize) -> Array2<f32> {
    let values = settings.values(pictures.shape.channels);
    let width = values.next_multiple_of(Aligned::LANES);
    let mut rows = Array2::zeros((count.div_ceil(SAMPLED_PICTURES), SAMPLED_PICTURES * width));
    let strips = rows.axis_chunks_iter_mut(ndarray::Axis(1), width).into_par_iter();
    strips.enumerate().for_each(|(index, mut strip)| {
        let mut generator = random::generator(pictures.seed, Dictionary::NAME, index as u64);
        let mut below = |limit: usize| generator.random_range(0..limit);
        let patches = Patches::new(pictures.training[below(pictures.training.len())], settings);
        for mut row in strip.rows_mut() {
            let (y, x) = (below(patches.down), below(patches.across));
            patches.read(y, x..x + 1, flat_mut(&mut row), width);
        }
    });
    let shape = (rows.len() / width, width);
    rows.into_shape_with_order(shape).expect("the same size").slice(s![.., ..values]).to_owned()
}
