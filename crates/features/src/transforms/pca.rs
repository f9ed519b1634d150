//! Principal components: the k leading eigenvectors of XᵀX / (n - 1), for n centred rows X of d features.
//!
//! With few features that matrix is decomposed outright, in O(nd²). With many, subspace iteration (Halko,
//! Martinsson and Tropp, 2011) first finds a few more than k directions that hold the answer, in O(ndk).

use ndarray::{Array2, ArrayView2, Axis, aview1, s};
use ocellus_artifact::stored;
use ocellus_core::{Error, Result, Value, random};
use ocellus_math::product;
use rand::RngExt;
use rand::seq::index;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Reshape, change_rows, columns};
use crate::decompose::{eigen, orthonormal};
use crate::step::Step;

const ITERATIONS: usize = 4;
/// A variance below this share of the greatest is rounding, which whitening must not blow up.
const LEAST_VARIANCE_SHARE: f32 = 1e-6;

pub struct Pca {
    means: Vec<f32>,
    /// One column for each component.
    axes: Array2<f32>,
}
stored! { Pca { means: Vec<f32>, axes: Array2<f32> } }

/// Projects rows onto the directions in which the training rows vary most.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The number of components; fewer if there are fewer features or rows.
    components: usize,
    /// Whether each component is scaled to a variance of 1.
    whiten: bool,
    /// The directions are found from at most this many rows, drawn at random.
    samples: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { components: 100, whiten: false, samples: 20_000 }
    }
}

impl Step for Pca {
    const NAME: &'static str = "pca";
    const MAIN_SETTING: Option<&'static str> = Some("components");
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        Error::require(settings.components >= 1, "components", "at least 1")?;
        Error::require(settings.samples >= 2, "samples", "at least 2")
    }
}

impl Reshape for Pca {
    const KEEPS_COLUMNS: bool = false;

    fn fit(settings: Settings, rows: ArrayView2<f32>, seed: u64) -> Result<Self> {
        let mut generator = random::generator(seed, Self::NAME, 0);
        let mut drawn =
            index::sample(&mut generator, rows.nrows(), rows.nrows().min(settings.samples)).into_vec();
        drawn.sort_unstable();
        let sample = rows.select(Axis(0), &drawn);
        let means = columns::means(sample.view());
        let centred = sample - aview1(&means);
        let components = settings.components.min(centred.nrows()).min(centred.ncols());
        let (variances, axes) = leading_axes(centred.view(), components, &mut generator)?;
        let mut axes = axes.slice(s![.., ..components]).as_standard_layout().into_owned();
        let least = (variances[0] * LEAST_VARIANCE_SHARE).max(f32::MIN_POSITIVE);
        for (mut axis, &variance) in axes.columns_mut().into_iter().zip(&variances) {
            // An eigenvector's sign is arbitrary; like scikit-learn, make its greatest entry positive.
            let greatest =
                axis.fold(0.0f32, |best, &entry| if entry.abs() > best.abs() { entry } else { best });
            let whitened = if variance > least { variance.sqrt().recip() } else { 0.0 };
            axis *= greatest.signum() * if settings.whiten { whitened } else { 1.0 };
        }
        Ok(Self { means, axes })
    }

    fn apply(&self, rows: Array2<f32>) -> Array2<f32> {
        let centre =
            |row: &mut [f32]| row.iter_mut().zip(&self.means).for_each(|(value, mean)| *value -= mean);
        product(change_rows(rows, centre).view(), self.axes.view())
    }

    fn export<'g>(&self, rows: Value<'g>) -> Value<'g> {
        (rows - rows.graph.floats(&self.means)).dot(rows.graph.table(self.axes.view()))
    }
}

/// At least `components` variances, and their axes as columns.
fn leading_axes(
    centred: ArrayView2<f32>,
    components: usize,
    generator: &mut random::Generator,
) -> Result<(Vec<f32>, Array2<f32>)> {
    let (rows, features) = centred.dim();
    let directions = (components + components / 8 + 16).min(rows);
    if features <= 512.max(2 * directions) {
        return all_axes(centred);
    }
    let mixtures = Array2::from_shape_simple_fn((rows, directions), || generator.random_range(-1.0..1.0));
    let mut basis = orthonormal(product(centred.t(), mixtures.view()).view());
    // As many mixtures as rows span them all, and need no improving.
    for _ in 1..if directions < rows { ITERATIONS } else { 0 } {
        basis = orthonormal(product(centred.t(), product(centred, basis.view()).view()).view());
    }
    let (variances, axes) = all_axes(product(centred, basis.view()).view())?;
    Ok((variances, product(basis.view(), axes.view())))
}

fn all_axes(centred: ArrayView2<f32>) -> Result<(Vec<f32>, Array2<f32>)> {
    eigen((product(centred.t(), centred) / (centred.nrows() - 1).max(1) as f32).view())
}
