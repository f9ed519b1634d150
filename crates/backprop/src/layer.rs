//! The layers, each with its way forward and its gradients.

use ocellus_math::{add_outer_products, add_scaled, dot, gelu, gelu_gradient, normalize};

use crate::depthwise;
use crate::grid::Grid;
use crate::weights::Weights;

pub const EPSILON: f32 = 1e-5;

/// Those with weights come from [`Parameters`](crate::Parameters), and hold the number of their block.
pub enum Layer {
    Linear(usize),
    Depthwise {
        block: usize,
        side: usize,
    },
    /// Each place to a mean of 0 and a variance of 1.
    Normalize,
    Gelu,
    /// See [`Grid::depth_to_space`].
    DepthToSpace,
    SpaceToDepth,
    /// `x + layers(x)`.
    Residual(Vec<Layer>),
}

/// What the way forward leaves for the way back. Layers have to go back in the reverse order.
#[derive(Default)]
pub struct Tape(Vec<Grid>);

impl Tape {
    fn take(&mut self) -> Grid {
        self.0.pop().expect("each layer went forward")
    }
}

pub fn forward(layers: &[Layer], weights: &Weights, input: Grid, mut tape: Option<&mut Tape>) -> Grid {
    layers.iter().fold(input, |input, layer| layer.forward(weights, input, tape.as_deref_mut()))
}

/// Adds to `gradients`, given the gradient of the output. Returns that of the input if it is `wanted`.
pub fn backward(
    layers: &[Layer],
    weights: &Weights,
    output: Grid,
    tape: &mut Tape,
    gradients: &mut [f32],
    wanted: bool,
) -> Option<Grid> {
    let mut layers = layers.iter().enumerate().rev();
    layers.try_fold(output, |output, (index, layer)| {
        layer.backward(weights, output, tape, gradients, wanted || index > 0)
    })
}

impl Layer {
    fn forward(&self, weights: &Weights, mut input: Grid, tape: Option<&mut Tape>) -> Grid {
        let Grid { width, height, .. } = input;
        let (output, kept) = match self {
            Self::Linear(block) => {
                let mut output = Grid::new(width, height, weights.of(*block).1.repeat(width * height));
                multiply(&weights.packed(*block)[0], &input, &mut output);
                (output, vec![input])
            }
            Self::Depthwise { block, side } => {
                let (padded, (kernels, bias)) = (depthwise::padded(&input, *side), weights.of(*block));
                (depthwise::convolve(&padded, kernels, bias), vec![padded])
            }
            Self::Normalize => {
                let factors = input.places_mut().map(|place| normalize(place, EPSILON)).collect();
                let kept = tape.is_some().then(|| vec![Grid::new(width, height, factors), input.clone()]);
                (input, kept.unwrap_or_default())
            }
            Self::Gelu => {
                let kept = Vec::from_iter(tape.is_some().then(|| input.clone()));
                gelu(input.values_mut());
                (input, kept)
            }
            Self::DepthToSpace => return input.depth_to_space(),
            Self::SpaceToDepth => return input.space_to_depth(),
            Self::Residual(layers) => {
                let mut output = forward(layers, weights, input.clone(), tape);
                add_scaled(output.values_mut(), 1.0, input.values());
                return output;
            }
        };
        if let Some(tape) = tape {
            tape.0.extend(kept);
        }
        output
    }

    fn backward(
        &self,
        weights: &Weights,
        mut output: Grid,
        tape: &mut Tape,
        gradients: &mut [f32],
        wanted: bool,
    ) -> Option<Grid> {
        match self {
            Self::Linear(block) => {
                let (input, (of_matrix, of_bias)) = (tape.take(), weights.gradients(*block, gradients));
                add_outer_products(of_matrix, output.rows.view(), input.rows.view());
                add_places(of_bias, &output);
                wanted.then(|| {
                    let mut gradient = Grid::zeros(input.width, input.height, input.channels());
                    multiply(&weights.packed(*block)[1], &output, &mut gradient);
                    gradient
                })
            }
            Self::Depthwise { block, side } => {
                let (of_kernels, of_bias) = weights.gradients(*block, gradients);
                depthwise::add_gradient(of_kernels, &tape.take(), &output);
                add_places(of_bias, &output);
                let turned: Vec<_> = weights.of(*block).0.rchunks(of_bias.len()).flatten().copied().collect();
                wanted.then(|| {
                    depthwise::convolve(
                        &depthwise::padded(&output, *side),
                        &turned,
                        &vec![0.0; of_bias.len()],
                    )
                })
            }
            Self::Normalize => {
                let (normalized, factors, ones) = (tape.take(), tape.take(), vec![1.0; output.channels()]);
                for ((gradient, place), factor) in
                    output.places_mut().zip(normalized.places()).zip(factors.values())
                {
                    let [mean, along] = [&ones, place].map(|other| dot(gradient, other) / ones.len() as f32);
                    gradient
                        .iter_mut()
                        .zip(place)
                        .for_each(|(it, value)| *it = (*it - mean - value * along) * factor);
                }
                Some(output)
            }
            Self::Gelu => {
                gelu_gradient(output.values_mut(), tape.take().values());
                Some(output)
            }
            Self::DepthToSpace => Some(output.space_to_depth()),
            Self::SpaceToDepth => Some(output.depth_to_space()),
            Self::Residual(layers) => {
                let mut gradient = backward(layers, weights, output.clone(), tape, gradients, wanted)?;
                add_scaled(gradient.values_mut(), 1.0, output.values());
                Some(gradient)
            }
        }
    }
}

/// Adds each place's product with the matrix, for as many places at a time as stay in the cache.
fn multiply(matrix: &ocellus_math::Panels, input: &Grid, output: &mut Grid) {
    const PLACES: usize = 48;
    let (rows, mut results): (Vec<_>, Vec<_>) = input.places().zip(output.places_mut()).unzip();
    rows.chunks(PLACES)
        .zip(results.chunks_mut(PLACES))
        .for_each(|(rows, results)| matrix.add_dots(rows, results));
}

fn add_places(sums: &mut [f32], grid: &Grid) {
    ocellus_math::vectorized!(_ => for place in grid.places() {
        sums.iter_mut().zip(place).for_each(|(sum, value)| *sum += value);
    });
}
