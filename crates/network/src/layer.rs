//! What networks are made of. Each layer is one of ONNX's standard operators, or a few of them.

use ocellus_artifact::{Floats, stored};
use serde::{Deserialize, Serialize};

use crate::linear::Linear;
use crate::positions::Positions;
use crate::window::Window;

/// A step from a row of channels for each token, or for each place in a picture, to another such table.
// Model files hold these by position: add new ones at the end.
#[derive(Serialize, Deserialize)]
pub enum Layer {
    Linear(Linear),
    Affine(Affine),
    /// To a mean of 0 and a variance of 1. With an [`Affine`] after it, this is layer normalisation.
    Normalize {
        epsilon: f32,
    },
    Gelu,
    Relu,
    /// A row of all values under each window. With a [`Linear`] after it, this is a convolution.
    Unfold(Window),
    MaxPool(Window),
    /// Puts a class token before the places, and adds its position to each.
    Positions(Positions),
    /// Each row holds the queries of all heads, then their keys, and then their values.
    Attention {
        heads: usize,
    },
}

/// A factor and then a term for each channel.
pub struct Affine {
    pub scale: Floats,
    pub shift: Floats,
}

/// `after(branch(x) + shortcut(x))`. An empty list of layers leaves its input as it is.
#[derive(Default)]
pub struct Residual {
    pub branch: Vec<Layer>,
    pub shortcut: Vec<Layer>,
    pub after: Vec<Layer>,
}

stored! {
    Affine { scale: Floats, shift: Floats }
    Residual { branch: Vec<Layer>, shortcut: Vec<Layer>, after: Vec<Layer> }
}

/// What is known of a layer's input or output at any size of picture.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Layout {
    pub channels: usize,
    /// The pixels from one place to the next.
    pub stride: usize,
    /// Places lie so far inside the picture's edges, in all, where windows are not padded.
    pub margin: usize,
    pub has_class_token: bool,
}

impl Layer {
    pub fn affine(scale: Vec<f32>, shift: Vec<f32>) -> Self {
        Self::Affine(Affine { scale: Floats(scale), shift: Floats(shift) })
    }

    /// Whether each row of the output depends on other rows than its own.
    pub(crate) fn mixes_rows(&self) -> bool {
        matches!(self, Self::Unfold(_) | Self::MaxPool(_) | Self::Positions(_) | Self::Attention { .. })
    }

    /// The layout of the output, if the layer can take this input. Running it then cannot fail.
    fn output(&self, input: Layout) -> Option<Layout> {
        let Layout { channels, has_class_token, .. } = input;
        let windowed = |window: &Window| {
            let margin = input.margin.checked_add(window.margin()?.checked_mul(input.stride)?)?;
            let stride = input.stride.checked_mul(window.stride)?;
            (!has_class_token).then_some(Layout { stride, margin, ..input })
        };
        match self {
            Self::Linear(linear) => {
                let (outputs, inputs) = linear.shape()?;
                (inputs == channels).then_some(Layout { channels: outputs, ..input })
            }
            Self::Affine(Affine { scale, shift }) => {
                ([scale.0.len(), shift.0.len()] == [channels; 2]).then_some(input)
            }
            Self::Normalize { .. } | Self::Gelu | Self::Relu => Some(input),
            Self::Unfold(window) => {
                windowed(window).map(|layout| Layout { channels: channels * window.side.pow(2), ..layout })
            }
            Self::MaxPool(window) => windowed(window),
            Self::Positions(positions) => (!has_class_token && positions.channels()? == channels)
                .then_some(Layout { has_class_token: true, ..input }),
            Self::Attention { heads } => channels
                .is_multiple_of(heads.checked_mul(3)?)
                .then_some(Layout { channels: channels / 3, ..input }),
        }
    }
}

impl Layout {
    pub const PIXELS: Self = Self { channels: 3, stride: 1, margin: 0, has_class_token: false };

    pub fn after(self, layers: &[Layer]) -> Option<Self> {
        layers.iter().try_fold(self, |layout, layer| layer.output(layout))
    }

    pub fn after_block(self, block: &[Residual]) -> Option<Self> {
        block.iter().try_fold(self, |layout, Residual { branch, shortcut, after }| {
            layout.after(branch).filter(|&sum| Some(sum) == layout.after(shortcut))?.after(after)
        })
    }
}
