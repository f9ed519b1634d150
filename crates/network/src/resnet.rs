//! ResNet (He, Zhang, Ren and Sun, 2016), under timm's names.

use ocellus_core::Result;

use crate::layer::{Layer, Residual};
use crate::linear::Linear;
use crate::network::Description;
use crate::weights::Weights;
use crate::window::Window;

/// PyTorch's default for batch normalisation.
const EPSILON: f32 = 1e-5;

pub fn resnet(weights: &Weights) -> Result<Description> {
    let mut stem = convolution(weights, "conv1", "bn1", 2)?;
    stem.extend([Layer::Relu, Layer::MaxPool(Window { side: 3, stride: 2, padding: 1 })]);
    let mut blocks = Vec::new();
    for stage in 1..=4 {
        for (index, name) in weights.numbered(&format!("layer{stage}")).iter().enumerate() {
            blocks.push(vec![block(weights, name, if stage > 1 && index == 0 { 2 } else { 1 })?]);
        }
    }
    Ok(Description { stem, blocks, end: Vec::new() })
}

fn block(weights: &Weights, name: &str, stride: usize) -> Result<Residual> {
    let layers = |kernels: &str, norm: &str, stride| {
        convolution(weights, &format!("{name}.{kernels}"), &format!("{name}.{norm}"), stride)
    };
    // A bottleneck has three convolutions and strides in the second; a basic block in the first of two.
    let (depth, mut branch) = (if weights.has(&format!("{name}.conv3")) { 3 } else { 2 }, Vec::new());
    for number in 1..=depth {
        branch.extend(layers(
            &format!("conv{number}"),
            &format!("bn{number}"),
            if number == depth - 1 { stride } else { 1 },
        )?);
        branch.extend((number < depth).then_some(Layer::Relu));
    }
    let shortcut =
        weights.has(&format!("{name}.downsample")).then(|| layers("downsample.0", "downsample.1", stride));
    Ok(Residual { branch, shortcut: shortcut.transpose()?.unwrap_or_default(), after: vec![Layer::Relu] })
}

/// A convolution and the batch normalisation after it.
fn convolution(weights: &Weights, name: &str, norm: &str, stride: usize) -> Result<Vec<Layer>> {
    let (side, kernels) = weights.kernels(name)?;
    let outputs = kernels.nrows();
    let vector = |part| weights.vector(&format!("{norm}.{part}"), outputs);
    let (mut scale, mut shift) = (vector("weight")?, vector("bias")?);
    let statistics = vector("running_mean")?.into_iter().zip(vector("running_var")?);
    for ((scale, shift), (mean, variance)) in scale.iter_mut().zip(&mut shift).zip(statistics) {
        *scale /= (variance + EPSILON).sqrt();
        *shift -= mean * *scale;
    }
    Ok(vec![
        Layer::Unfold(Window { side, stride, padding: side / 2 }),
        Layer::Linear(Linear::new(kernels, vec![0.0; outputs])),
        Layer::affine(scale, shift),
    ])
}
