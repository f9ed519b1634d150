//! Tensors by name from a safetensors file. Every shape is checked here, so that running a network cannot fail.

use ocellus_core::{NetworkError, Result};
use rten_tensor::NdTensor;
use safetensors::{Dtype, SafeTensors};

/// In a wanted shape, any length but zero.
pub const ANY: usize = 0;

pub struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let tensors = SafeTensors::deserialize(file);
        Ok(Self(tensors.map_err(|error| NetworkError::BrokenWeights { detail: error.to_string() })?))
    }

    /// `name(first)`, `name(first + 1)` and so on, for as long as there is a tensor under that name.
    pub fn numbered(&self, first: usize, name: impl Fn(usize) -> String) -> Vec<String> {
        (first..).map(name).take_while(|name| self.has(name)).collect()
    }

    pub fn has(&self, module: &str) -> bool {
        let prefix = format!("{module}.");
        self.0.names().iter().any(|name| name.starts_with(&prefix))
    }

    pub fn tensor<const N: usize>(&self, name: &str, wanted: [usize; N]) -> Result<NdTensor<f32, N>> {
        let tensor = self.0.tensor(name).map_err(|_| NetworkError::MissingTensor { name: name.into() })?;
        let found = format!("{:?}", tensor.dtype());
        (tensor.dtype() == Dtype::F32).ok_or(NetworkError::NotFloats { name: name.into(), found })?;
        let fits = |shape: &[usize; N]| {
            shape.iter().zip(wanted).all(|(&length, wanted)| length > 0 && [ANY, length].contains(&wanted))
        };
        let shape = tensor.shape().try_into().ok().filter(fits);
        let shape = shape.ok_or_else(|| NetworkError::Misfit { name: name.into() })?;
        let values = tensor.data().as_chunks().0.iter().map(|&word| f32::from_le_bytes(word));
        Ok(NdTensor::from_data(shape, values.collect::<Vec<_>>()))
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        self.tensor(name, [length]).map(NdTensor::into_data)
    }
}
