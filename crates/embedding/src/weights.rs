//! Tensors by name from a safetensors file. Every shape is checked here, so that running a network cannot fail.

use ocellus_core::{Error, Result};
use rten_tensor::NdTensor;
use safetensors::{Dtype, SafeTensors};

/// In a wanted shape, any length but zero.
pub const ANY: usize = 0;

pub struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        SafeTensors::deserialize(file).map(Self).map_err(|error| {
            Error::new(format!("the weights are not a whole safetensors file ({error})")).remedy(
                "delete model.safetensors and download it again; a git clone needs Git LFS to fetch it",
            )
        })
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
        let refuse = |fault: String| Error::new(format!("the tensor `{name}` {fault}"));
        let tensor = self.0.tensor(name).map_err(|_| refuse("is missing from the weights".to_owned()))?;
        if tensor.dtype() != Dtype::F32 {
            let error = refuse(format!("holds {:?} values", tensor.dtype()));
            return Err(error.remedy("save the weights as 32-bit floats"));
        }
        let fits = |shape: &[usize; N]| {
            shape.iter().zip(wanted).all(|(&length, wanted)| length > 0 && [ANY, length].contains(&wanted))
        };
        let shape = tensor.shape().try_into().ok().filter(fits);
        let shape =
            shape.ok_or_else(|| refuse(format!("has the shape {:?}, which does not fit", tensor.shape())))?;
        let values = tensor.data().as_chunks().0.iter().map(|&word| f32::from_le_bytes(word));
        Ok(NdTensor::from_data(shape, values.collect::<Vec<_>>()))
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        self.tensor(name, [length]).map(NdTensor::into_data)
    }
}
