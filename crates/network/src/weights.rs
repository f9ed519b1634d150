//! Tensors by their published names, from a safetensors file.

use half::{bf16, f16};
use ndarray::{Array, Array2, Dim, Dimension, IntoDimension};
use ocellus_core::{NetworkError, Result};
use safetensors::{Dtype, SafeTensors};

/// In a wanted shape, any length but zero.
pub const ANY: usize = 0;

pub struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let tensors = SafeTensors::deserialize(file);
        Ok(Self(tensors.map_err(|error| NetworkError::BrokenWeights { detail: error.to_string() })?))
    }

    /// `prefix.0`, `prefix.1` and so on, for as long as there is a tensor under that name.
    pub(crate) fn numbered(&self, prefix: &str) -> Vec<String> {
        (0..).map(|index| format!("{prefix}.{index}")).take_while(|name| self.has(name)).collect()
    }

    pub(crate) fn has(&self, module: &str) -> bool {
        let prefix = format!("{module}.");
        self.0.names().iter().any(|name| name.starts_with(&prefix))
    }

    pub(crate) fn tensor<const N: usize>(
        &self,
        name: &str,
        wanted: [usize; N],
    ) -> Result<Array<f32, Dim<[usize; N]>>>
    where
        [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
        Dim<[usize; N]>: Dimension,
    {
        let tensor = self.0.tensor(name).map_err(|_| NetworkError::MissingTensor { name: name.into() })?;
        let values = match tensor.dtype() {
            Dtype::F32 => words(tensor.data(), f32::from_le_bytes),
            Dtype::F16 => words(tensor.data(), |word| f16::from_le_bytes(word).into()),
            Dtype::BF16 => words(tensor.data(), |word| bf16::from_le_bytes(word).into()),
            other => {
                return Err(NetworkError::NotFloats { name: name.into(), found: other.to_string() }.into());
            }
        };
        let fits = |shape: &[usize; N]| {
            shape.iter().zip(wanted).all(|(&length, wanted)| length > 0 && [ANY, length].contains(&wanted))
        };
        let shape = tensor.shape().try_into().ok().filter(fits);
        let tensor = shape.and_then(|shape: [usize; N]| Array::from_shape_vec(shape, values).ok());
        Ok(tensor.ok_or_else(|| NetworkError::Misfit { name: format!("`{name}`") })?)
    }

    pub(crate) fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        Ok(self.tensor(name, [length])?.to_vec())
    }

    /// The side of a convolution's square kernels, and a row for each in the order of an unfolded window.
    pub(crate) fn kernels(&self, module: &str) -> Result<(usize, Array2<f32>)> {
        let kernels = self.tensor(&format!("{module}.weight"), [ANY; 4])?;
        let (outputs, inputs, side, _) = kernels.dim();
        let values = kernels.permuted_axes([0, 2, 3, 1]).iter().copied().collect();
        let rows = Array2::from_shape_vec((outputs, side * side * inputs), values);
        Ok((side, rows.map_err(|_| NetworkError::Misfit { name: format!("`{module}`") })?))
    }
}

fn words<const N: usize>(bytes: &[u8], read: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(read).collect()
}
